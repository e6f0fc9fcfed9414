// Runs the machine by the wall clock, a tick to each of the display's frames, and sleeps while
// the program has nothing to show.

const FRAME_MILLIS = 1000 / 60;
/** The longest that a tick keeps the tab busy. */
const LONGEST_TICK_MILLIS = 12;
/** The screen is looked at after each slice of so much of the program's time. */
const SLICE_MILLIS = 2;
/** Time lost beyond this is not made up, so that a stall is not followed by a rush. */
const LONGEST_DEBT_MILLIS = 200;
/** So much time is kept back on waking, so that the new input lasts at least as long. */
const SHORTEST_INPUT_MILLIS = 8;
const LONGEST_SLEEP_FRAMES = 60;
/** A program is not waiting if it takes more instructions than this in a frame. */
const QUIET_FRAME_WORK = 40000;
const FASTEST_HZ = 1e10;

class Player {
  /** @param {Uint16Array} rom @param {Display} display @param {() => void} onChange of what the controls show */
  constructor(rom, display, onChange) {
    this.code = markedCode(rom);
    this.display = display;
    this.onChange = onChange;
    this.keyboard = new Keyboard();
    this.mouse = new Mouse();
    this.picture = new Picture();
    this.sound = new Sound();
    /** The cycles to a second of the wall clock. */
    this.hertz = program.clockHz;
    /** The time up to which the machine has run, and the end of the last sleep that was planned. */
    this.ranTo = this.sleepsTo = 0;
    /** The next tick is that of a frame or of a timer. */
    this.frame = this.timer = 0;
  }

  /** Starts the program afresh. @returns {void} */
  reset() {
    const devices = new Devices(program.clockHz, new Folder(program.name));
    this.machine = new Machine(this.code, devices);
    this.scout = new Scout(this.code, devices);
    this.sound.hush();
    this.setPaused(false);
  }

  /** @returns {boolean} */
  isRunning() {
    return !this.isPaused && !document.hidden && !this.machine.hasEnded();
  }

  /** @param {boolean} isPaused @returns {void} */
  setPaused(isPaused) {
    this.isPaused = isPaused;
    this.restart();
  }

  /** @param {number} hertz @returns {void} */
  setRate(hertz) {
    this.hertz = Math.max(1, Math.min(hertz, FASTEST_HZ));
    this.restart();
  }

  /** Stops or goes on, as the state now asks. The time before is not made up. @returns {void} */
  restart() {
    this.cancelTick();
    this.keyboard.forgetChanges();
    this.mouse.forgetChanges();
    this.sound.setPaused(this.isPaused || document.hidden);
    this.ranTo = this.sleepsTo = performance.now();
    if (this.isRunning()) {
      this.tickAtNextFrame();
    } else {
      this.picture.show(screenOf(this.machine.cpu.ram));
      this.display.draw(this.picture, this.machine.devices.palette);
    }
    this.onChange();
  }

  /** Takes in something that the user has done. A program that is not running loses it.
   * @param {(now: number) => void} change to the keyboard or the mouse @returns {void} */
  input(change) {
    const now = performance.now();
    if (this.timer) {
      // The time slept has passed with the old input.
      this.cancelTick();
      this.run(now - SHORTEST_INPUT_MILLIS, now, true);
      this.sleepsTo = now;
      this.tickAtNextFrame();
    }
    change(now);
    if (!this.isRunning()) {
      this.keyboard.forgetChanges();
      this.mouse.forgetChanges();
    }
  }

  /** @returns {void} */
  cancelTick() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    this.frame = this.timer = 0;
  }

  /** @returns {void} */
  tickAtNextFrame() {
    this.frame = requestAnimationFrame(() => this.tick());
  }

  /** @returns {void} */
  tick() {
    const { machine, keyboard, mouse, picture } = this, { cpu, devices } = machine;
    const now = performance.now(), workBefore = cpu.work, wasAsleep = this.timer !== 0;
    this.frame = this.timer = 0;
    machine.holdKey(keyboard.code(cpu.keyReads, now));
    mouse.passOn(machine, keyboard, now);
    const millis = this.run(now, now, wasAsleep);
    this.sound.play(devices.tones.splice(0));
    if (!this.isRunning()) {
      this.restart();
      return;
    }
    picture.choose(this.cyclesIn(SLICE_MILLIS), now);
    this.display.draw(picture, devices.palette);
    const isQuiet = picture.wasStill && keyboard.changes.length === 0 && !mouse.hasChanges()
      && now - this.ranTo < FRAME_MILLIS + 1000 / this.hertz
      && cpu.work - workBefore <= QUIET_FRAME_WORK * Math.max(1, millis / FRAME_MILLIS);
    const sleep = isQuiet ? this.quietMillis() : 0;
    if (sleep > FRAME_MILLIS) {
      this.sleepsTo = this.ranTo + sleep;
      this.timer = setTimeout(() => this.tick(), Math.ceil(this.sleepsTo - performance.now()) + 1);
    } else {
      this.tickAtNextFrame();
    }
  }

  /** @param {number} millis @returns {number} at least one */
  cyclesIn(millis) {
    return Math.ceil(millis * this.hertz / 1000);
  }

  /** @returns {number} how long the program would show nothing new */
  quietMillis() {
    const stride = this.cyclesIn(FRAME_MILLIS), strideMillis = stride * 1000 / this.hertz;
    const most = Math.ceil(LONGEST_SLEEP_FRAMES * FRAME_MILLIS / strideMillis);
    return this.scout.quietStrides(this.machine, stride, most, QUIET_FRAME_WORK) * strideMillis;
  }

  /** Runs the cycles that are due by `until`, for a tick at most.
   * @param {number} until @param {number} now @param {boolean} wasAsleep
   * @returns {number} the milliseconds that were due */
  run(until, now, wasAsleep) {
    const { machine, picture, hertz } = this, { cpu } = machine, screen = screenOf(cpu.ram);
    this.ranTo += Math.max(0, until - Math.max(this.ranTo + 1000 / hertz, this.sleepsTo) - LONGEST_DEBT_MILLIS);
    const millis = until - this.ranTo, start = cpu.cycles, end = start + Math.floor(millis * hertz / 1000);
    if (wasAsleep) this.scout.handOver(machine, end);
    // What the scout has found to be quiet needs no look.
    const quietEnd = start + Math.floor((this.sleepsTo - this.ranTo) * hertz / 1000);
    while (cpu.cycles < end && !machine.hasEnded() && performance.now() < now + LONGEST_TICK_MILLIS) {
      const { cycles, keyReads } = cpu, wantsRead = !picture.hasKeyRead && cycles >= quietEnd;
      const limit = Math.min(end, cycles < quietEnd ? quietEnd : cycles + this.cyclesIn(SLICE_MILLIS));
      machine.run(limit, wantsRead ? keyReads + 1 : Infinity);
      picture.observe(screen, cpu.cycles - cycles, wantsRead && cpu.keyReads > keyReads);
    }
    this.ranTo += (cpu.cycles - start) * 1000 / hertz;
    return millis;
  }
}

