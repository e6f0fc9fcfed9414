// Runs the CPU to a cycle, with its devices, and skips what it can of a loop.

/** The most instructions in one call of `run`, so that the caller can look at the time. */
const MOST_WORK = 1 << 18;
/** After a search that has not paid, so many times its length are run before the next. */
const SEARCH_REST = 64;
/** A search has paid if it saves so many times its own work. */
const SEARCH_GAIN = 4;

class Machine {
  /** @param {Int32Array} code @param {Devices} devices */
  constructor(code, devices) {
    this.cpu = new Cpu(code);
    this.devices = devices;
    this.finder = new LoopFinder(code, devices);
    /** @type {?Loop} */
    this.loop = null;
    /** Which of the path lengths the next search takes, and the CPU's work at which it is due. */
    this.search = { level: 0, due: 0 };
    this.isHalted = false;
    /** Whether a request has taken the host a while. */
    this.wasSlow = false;
    /** @type {Port} */
    this.port = (operation, first, second, cpu) => {
      this.wasSlow ||= SLOW_OPERATIONS.has(operation);
      return devices.answer(operation, first, second, cpu);
    };
  }

  /** @returns {boolean} whether nothing that can be seen will ever happen again */
  hasEnded() {
    return this.isHalted || this.cpu.isPastEnd();
  }

  /** @param {Machine} other with the same code and devices @returns {void} */
  copyFrom(other) {
    this.cpu.copyFrom(other.cpu);
    this.loop = other.loop;
    this.search = { ...other.search };
    this.isHalted = other.isHalted;
  }

  /** @param {number} code @returns {void} */
  holdKey(code) {
    if (code !== this.cpu.key) this.inputChanges();
    this.cpu.key = code;
  }

  /** What was known of a loop no longer holds. @returns {void} */
  inputChanges() {
    this.loop = null;
    this.search.level = 0;
    this.search.due = Math.min(this.search.due, this.cpu.work + SEARCH_REST * PATH_LENGTHS[0]);
  }

  /** Runs to cycle `limit`, or until the keyboard has had `readLimit` reads, or for a short while.
   * @param {number} limit @param {number} readLimit @returns {boolean} false if it cannot go on */
  run(limit, readLimit = Infinity) {
    const { cpu } = this, workLimit = cpu.work + MOST_WORK;
    this.wasSlow = false;
    while (cpu.cycles < limit && cpu.keyReads < readLimit && cpu.work < workLimit && !this.wasSlow) {
      if (!this.loop && cpu.work >= this.search.due) this.findLoop();
      const end = Math.min(limit, this.skip(limit, readLimit));
      const workEnd = this.loop ? workLimit : Math.min(workLimit, this.search.due);
      while (cpu.cycles < end && cpu.keyReads < readLimit && cpu.work < workEnd && !this.wasSlow) {
        cpu.sprint(Math.min(end - cpu.cycles, workEnd - cpu.work));
        if (cpu.cycles < end && !cpu.step(this.port, end)) return false;
      }
    }
    return true;
  }

  /** @returns {void} */
  findLoop() {
    const { cpu, search, finder } = this, length = PATH_LENGTHS[search.level];
    const loop = finder.find(cpu, length);
    const spent = finder.cpu.work - cpu.work;
    if (loop && loop.turns * loop.steps >= SEARCH_GAIN * spent) {
      this.loop = loop;
    } else {
      search.level = (search.level + 1) % PATH_LENGTHS.length;
      search.due = cpu.work + SEARCH_REST * Math.max(spent, PATH_LENGTHS[0]);
    }
  }

  /** Skips the loop's turns, if one starts now.
   * @param {number} limit @param {number} readLimit @returns {number} the cycle at which the next starts */
  skip(limit, readLimit) {
    const { cpu, loop } = this;
    if (!loop) return Infinity;
    if (cpu.cycles < loop.start) return loop.start;
    const done = Math.floor((cpu.cycles - loop.start) / loop.period);
    if (done >= loop.turns) {
      this.loop = null;
      return cpu.cycles;
    }
    this.isHalted ||= loop.isHalt;
    const next = loop.start + done * loop.period;
    if (cpu.cycles === next) {
      const byTime = Math.floor((limit - cpu.cycles) / loop.period);
      const byReads = loop.keyReads ? Math.floor((readLimit - cpu.keyReads - 1) / loop.keyReads) : Infinity;
      const turns = Math.min(loop.turns - done, byTime, byReads);
      skipTurns(cpu, loop, turns);
      if (turns > 0) return cpu.cycles;
    }
    return next + loop.period;
  }
}

