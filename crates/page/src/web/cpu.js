// The Hack CPU and its memory. Every value is a signed 16-bit number.

const IS_COMPUTE = 0x8000, READS_M = 0x1000, TO_A = 0x20, TO_D = 0x10, TO_M = 0x08, JUMP = 0x07;
const ZERO_X = 0x800, NOT_X = 0x400, ZERO_Y = 0x200, NOT_Y = 0x100, ADD = 0x80, NOT_OUT = 0x40;

/** Marks in the code, above a word's own bits. This one is on `(L) @L D=D-1;JGT`. */
const COUNTDOWN = 0x10000;
const PAST_END = 0x20000;
const DECREMENT_AND_JUMP_IF_POSITIVE = 0xE391;

/** Gives the answer to a request, or undefined to hold the CPU back before it.
 * @typedef {(operation: number, first: number, second: number, cpu: Cpu) => number | undefined} Port */

/** @param {number} value @returns {number} */
const toWord = (value) => value << 16 >> 16;

/** Five masks for each of the ALU's 64 codes, which spare the host branches that it cannot predict. */
const MASKS = new Int32Array(64 * 8);
for (let code = 0; code < 64; code++) {
  const [zeroX, notX, zeroY, notY, notOut] = [ZERO_X, NOT_X, ZERO_Y, NOT_Y, NOT_OUT].map((bit) => (code << 6 & bit ? -1 : 0));
  MASKS.set([~zeroX, notX, ~zeroY, notY, notOut], 8 * code);
}

/** @param {number} word @param {number} x @param {number} y @returns {number} */
function alu(word, x, y) {
  const at = 8 * (word >> 6 & 63);
  const left = x & MASKS[at] ^ MASKS[at + 1], right = y & MASKS[at + 2] ^ MASKS[at + 3];
  return toWord(word & ADD ? left + right : left & right) ^ MASKS[at + 4];
}

/** @param {number} word @param {number} out @returns {boolean} */
const jumps = (word, out) => (word & (out < 0 ? 4 : out === 0 ? 2 : 1)) !== 0;

/** @param {Int16Array} ram @returns {Int32Array} the screen's part of it, in pairs of words for speed */
const screenOf = (ram) => new Int32Array(ram.buffer, 2 * SCREEN);

/** @param {Int32Array} one @param {Int32Array} other @returns {boolean} */
function isSameScreen(one, other) {
  for (let at = 0; at < one.length; at++) if (one[at] !== other[at]) return false;
  return true;
}

/** @param {Uint16Array} rom @returns {Int32Array} the words with their marks */
function markedCode(rom) {
  const code = new Int32Array(ROM_WORDS).fill(PAST_END);
  rom.forEach((word, at) => {
    const isCountdown = word === at && rom[at + 1] === DECREMENT_AND_JUMP_IF_POSITIVE;
    code[at] = isCountdown ? word | COUNTDOWN : word;
  });
  return code;
}

class Cpu {
  /** @param {Int32Array} code */
  constructor(code) {
    this.code = code;
    this.ram = new Int16Array(KEYBOARD);
    this.a = this.d = this.pc = this.key = 0;
    this.cycles = this.keyReads = 0;
    /** The instructions that the host has really run. */
    this.work = 0;
  }

  /** @param {Cpu} other with the same code @returns {void} */
  copyFrom(other) {
    const { ram } = this;
    Object.assign(this, other, { ram });
    ram.set(other.ram);
  }

  /** @returns {boolean} */
  isPastEnd() {
    return this.code[this.pc] === PAST_END;
  }

  /** Runs up to `most` instructions, and stops before one that is marked or reaches past RAM.
   * @param {number} most @returns {void} */
  sprint(most) {
    const { code, ram } = this;
    let a = this.a | 0, d = this.d | 0, pc = this.pc | 0, left = most | 0;
    for (; left > 0; left--) {
      const word = code[pc];
      if (word < IS_COMPUTE) {
        a = word;
        pc = pc + 1 & ADDRESS_MASK;
        continue;
      }
      const address = a & ADDRESS_MASK;
      if (word >= COUNTDOWN || (address >= KEYBOARD && word & (READS_M | TO_M))) break;
      const out = alu(word, d, word & READS_M ? ram[address] : a);
      if (word & TO_M) ram[address] = out;
      if (word & TO_D) d = out;
      if (word & TO_A) a = out;
      pc = word & JUMP && jumps(word, out) ? address : pc + 1 & ADDRESS_MASK;
    }
    this.a = a;
    this.d = d;
    this.pc = pc;
    this.cycles += most - left;
    this.work += most - left;
  }

  /** Runs any one instruction, or all but the last turn of a countdown, within `limit`.
   * @param {Port} port @param {number} limit @returns {boolean} false if it could not */
  step(port, limit) {
    const word = this.code[this.pc], address = this.a & ADDRESS_MASK;
    if (word === PAST_END) return false;
    this.work++;
    const turns = word & COUNTDOWN ? Math.min(this.d - 1, Math.floor((limit - this.cycles) / 2)) : 0;
    if (turns > 0) {
      this.a = this.pc;
      this.d -= turns;
      this.cycles += 2 * turns;
      return true;
    }
    let next = this.pc + 1 & ADDRESS_MASK;
    if (word & IS_COMPUTE) {
      const out = alu(word, this.d, this.operand(word)), isRam = address < KEYBOARD;
      if (word & TO_M) {
        if (isRam) this.ram[address] = out;
        else if (address === KEYBOARD && !this.request(out, port)) return false;
      }
      if (word & READS_M && !isRam) this.keyReads++;
      if (word & TO_D) this.d = out;
      if (word & TO_A) this.a = out;
      if (jumps(word, out)) next = address;
    } else {
      this.a = word & ADDRESS_MASK;
    }
    this.pc = next;
    this.cycles++;
    return true;
  }

  /** @param {number} word @returns {number} the ALU's second input */
  operand(word) {
    const address = this.a & ADDRESS_MASK;
    return word & READS_M ? (address < KEYBOARD ? this.ram[address] : this.key) : this.a;
  }

  /** @param {number} block @returns {boolean} whether a whole, signed block with a known operation is there */
  isRequest(block) {
    const { ram } = this;
    return block >= 0 && block + BLOCK_WORDS <= KEYBOARD
      && ram[block] === SIGNATURE[0] && ram[block + 1] === SIGNATURE[1]
      && ram[block + 2] >= 1 && ram[block + 2] <= LAST_OPERATION;
  }

  /** A write to the keyboard's word. @param {number} block @param {Port} port
   * @returns {boolean} false if it is a request that gets no answer */
  request(block, port) {
    if (!this.isRequest(block)) return true;
    const { ram } = this;
    const answer = port(ram[block + 2], ram[block + 3], ram[block + 4], this);
    if (answer === undefined) return false;
    ram[block] = ram[block + 1] = 0;
    ram[block + BLOCK_WORDS - 1] = answer;
    return true;
  }
}

