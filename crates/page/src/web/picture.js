// Which moment of the screen to show, by the window's rules.
//
// The Hack screen has no second buffer. A frame is likely whole once the screen has stood still for
// a while, or else when the program reads the keyboard. One that does neither is shown as it draws.

/** How long an old picture is kept in the hope of a whole new one. */
const LONGEST_HOLD_MILLIS = 100;

class Picture {
  constructor() {
    [this.shown, this.latest, this.atKeyRead] = [0, 1, 2].map(() => new Int32Array((KEYBOARD - SCREEN) / 2));
    /** Whether this tick has had a keyboard read. */
    this.hasKeyRead = false;
    /** Cycles since the screen changed. */
    this.stillFor = 0;
    this.wasStill = false;
    this.wholeAt = 0;
    /** Whether `shown` has changed since it was last drawn. */
    this.isNew = true;
  }

  /** Takes in the screen after `cycles` more cycles.
   * @param {Int32Array} screen @param {number} cycles @param {boolean} isAtKeyRead @returns {void} */
  observe(screen, cycles, isAtKeyRead) {
    if (isSameScreen(screen, this.latest)) {
      this.stillFor += cycles;
    } else {
      this.latest.set(screen);
      this.stillFor = 0;
    }
    if (isAtKeyRead) this.atKeyRead.set(screen);
    this.hasKeyRead ||= isAtKeyRead;
  }

  /** Ends a tick. @param {number} still the cycles after which a screen counts as still
   * @param {number} now @returns {void} */
  choose(still, now) {
    const isStill = this.stillFor >= still;
    // A program that rests between frames may read keys while its sprites are erased.
    if (isStill || (this.hasKeyRead && !this.wasStill)) {
      this.wholeAt = now;
      this.show(isStill ? this.latest : this.atKeyRead);
    } else if (now - this.wholeAt > LONGEST_HOLD_MILLIS) {
      this.show(this.latest);
    }
    this.wasStill = isStill;
    this.hasKeyRead = false;
  }

  /** @param {Int32Array} screen @returns {void} */
  show(screen) {
    if (isSameScreen(screen, this.shown)) return;
    this.shown.set(screen);
    this.isNew = true;
  }
}

