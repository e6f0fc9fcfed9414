// Finds loops whose turns can be skipped: each goes the same way, and adds a constant, its *drift*,
// to each word. That covers halts, waits for a key, polling, and any counting that they do.
//
// A copy of the CPU runs ahead. Its path gives the length of a turn, and one turn gives the drifts.
// The next is run on values and drifts together. If it hands on the drifts that it was given, then
// so does every later turn, until a branch's value changes sign or a device's answer changes.

/** @typedef {{a: number, d: number, ram: Map<number, number>}} Drift words that have none are left out */
/** From cycle `start`, it makes `turns` turns of `period` cycles, `steps` steps and `keyReads` reads.
 * @typedef {{start: number, period: number, steps: number, turns: number, keyReads: number,
 *   drift: Drift, isHalt: boolean}} Loop */

/** A search looks at a path of one of these lengths, and so finds turns of up to half as many steps. */
const PATH_LENGTHS = [128, 1024, 8192, 65536];

/** @param {Drift} one @param {Drift} other @returns {boolean} */
const isSameDrift = (one, other) => one.a === other.a && one.d === other.d
  && one.ram.size === other.ram.size && [...one.ram].every(([at, by]) => other.ram.get(at) === by);

/** @param {Drift} drift @param {number} address @param {number} by @returns {void} */
function setDrift(drift, address, by) {
  if (by === 0) drift.ram.delete(address);
  else drift.ram.set(address, by);
}

/** The drift of the ALU's output, from its inputs and theirs.
 * @param {number} word @param {number} x @param {number} xBy @param {number} y @param {number} yBy
 * @returns {?number} null if it is not constant */
function aluDrift(word, x, xBy, y, yBy) {
  if (word & ZERO_X) x = xBy = 0;
  if (word & NOT_X) { x = ~x; xBy = -xBy; }
  if (word & ZERO_Y) y = yBy = 0;
  if (word & NOT_Y) { y = ~y; yBy = -yBy; }
  let by;
  if (word & ADD || (xBy === 0 && yBy === 0)) by = xBy + yBy;
  else if (xBy === 0 && (x === 0 || x === -1)) by = yBy & x;
  else if (yBy === 0 && (y === 0 || y === -1)) by = xBy & y;
  else return null;
  return toWord(word & NOT_OUT ? -by : by);
}

/** @param {number} value @param {number} by not 0 @returns {number} this turn included */
function turnsWithSameSign(value, by) {
  const [least, most] = value < 0 ? [-32768, -1] : value > 0 ? [1, 32767] : [0, 0];
  return 1 + Math.floor(((by < 0 ? least : most) - value) / by);
}

/** Moves `cpu`, which is at the start of a turn, on by so many.
 * @param {Cpu} cpu @param {Loop} loop @param {number} turns @returns {void} */
function skipTurns(cpu, { period, keyReads, drift }, turns) {
  const times = turns % 65536;
  cpu.a = toWord(cpu.a + drift.a * times);
  cpu.d = toWord(cpu.d + drift.d * times);
  for (const [address, by] of drift.ram) cpu.ram[address] += by * times;
  cpu.cycles += period * turns;
  cpu.keyReads += keyReads * turns;
}

class LoopFinder {
  /** @param {Int32Array} code @param {Devices} devices */
  constructor(code, devices) {
    this.cpu = new Cpu(code);
    this.path = new Int32Array(PATH_LENGTHS.at(-1));
    this.borders = new Int32Array(this.path.length);
    /** The cycle at which time changes an answer that the turn has had. */
    this.steadyUntil = Infinity;
    this.hasPolled = false;
    /** @type {Port} */
    this.port = (operation, _first, _second, { cycles }) => {
      this.hasPolled = true;
      this.steadyUntil = Math.min(this.steadyUntil, devices.steadyUntil(operation, cycles));
      return devices.steadyAnswer(operation, cycles);
    };
  }

  /** @param {Cpu} from @param {number} pathLength @returns {?Loop} */
  find(from, pathLength) {
    this.cpu.copyFrom(from);
    const steps = this.stepsOfTurn(pathLength);
    const drift = steps > 0 && this.turn(steps, { a: 0, d: 0, ram: new Map() })?.change;
    if (!drift) return null;
    const { cpu } = this, { cycles: start, keyReads: readsBefore, pc } = cpu;
    this.steadyUntil = Infinity;
    this.hasPolled = false;
    const turn = this.turn(steps, drift);
    if (!turn || cpu.pc !== pc) return null;
    if (!isSameDrift(turn.change, drift) || !isSameDrift(turn.handedOn, drift)) return null;
    const period = cpu.cycles - start, keyReads = cpu.keyReads - readsBefore;
    const turns = Math.min(turn.likeTurns, Math.floor((this.steadyUntil - start) / period));
    const isHalt = turns === Infinity && keyReads === 0 && !this.hasPolled && !turn.draws;
    return { start, period, steps, turns, keyReads, drift, isHalt };
  }

  /** @returns {boolean} */
  step() {
    return this.cpu.step(this.port, Infinity);
  }

  /** The period of the path, by Knuth, Morris and Pratt. @param {number} length @returns {number} or 0 */
  stepsOfTurn(length) {
    const { cpu, path, borders } = this;
    let border = 0;
    for (let at = 0; at < length; at++) {
      const pc = path[at] = cpu.pc;
      if (!this.step()) return 0;
      while (border > 0 && path[border] !== pc) border = borders[border - 1];
      if (at > 0 && path[border] === pc) border++;
      borders[at] = border;
      // The period never shrinks.
      if (at + 1 - border > length / 2) return 0;
    }
    return length - border;
  }

  /** Runs a turn in which the words start with these drifts. Gives null if later ones would differ
   * in more than their values.
   * @param {number} steps @param {Drift} given
   * @returns {?{change: Drift, handedOn: Drift, likeTurns: number, draws: boolean}} */
  turn(steps, given) {
    const { cpu } = this, { ram, a, d } = cpu, before = new Map();
    const drift = { ...given, ram: new Map(given.ram) };
    let likeTurns = Infinity, draws = false;
    /** @param {number} address @param {number} by @returns {void} */
    const willWrite = (address, by) => {
      if (!before.has(address)) before.set(address, ram[address]);
      setDrift(drift, address, by);
    };
    for (let left = steps; left > 0; left--) {
      const word = cpu.code[cpu.pc], address = cpu.a & ADDRESS_MASK;
      if (word & IS_COMPUTE) {
        const y = cpu.operand(word), yBy = word & READS_M ? drift.ram.get(address) ?? 0 : drift.a;
        const out = alu(word, cpu.d, y), by = aluDrift(word, cpu.d, drift.d, y, yBy);
        const usesAddress = word & (READS_M | TO_M) || jumps(word, out);
        if (by === null || (usesAddress && drift.a !== 0)) return null;
        const isBranch = word & JUMP && (word & JUMP) !== JUMP;
        if (isBranch && by !== 0) likeTurns = Math.min(likeTurns, turnsWithSameSign(out, by));
        if (word & TO_M && address < KEYBOARD) {
          willWrite(address, by);
          draws ||= address >= SCREEN && (by !== 0 || out !== ram[address]);
        } else if (word & TO_M && address === KEYBOARD) {
          const block = Array.from({ length: BLOCK_WORDS }, (_, at) => out + at);
          if (by !== 0 || block.some((at) => drift.ram.has(at))) return null;
          if (cpu.isRequest(out)) block.forEach((at) => willWrite(at, 0));
        }
        if (word & TO_D) drift.d = by;
        if (word & TO_A) drift.a = by;
      } else {
        if (word & COUNTDOWN && drift.d !== 0) return null;
        drift.a = 0;
      }
      if (!this.step()) return null;
    }
    const change = { a: toWord(cpu.a - a), d: toWord(cpu.d - d), ram: new Map() };
    for (const [address, old] of before) setDrift(change, address, toWord(ram[address] - old));
    return { change, handedOn: drift, likeTurns, draws };
  }
}

