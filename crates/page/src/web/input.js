// What the user has done and the program has yet to see, by the window's rules.

/** How long a change of key waits for a program that is not reading the keyboard. */
const KEY_PATIENCE_MILLIS = 2000;
/** A program that has not read the keyboard for so long gets its clicks ahead of earlier keys. */
const CLICK_PATIENCE_MILLIS = 300;
/** A tap takes no time, but a program that looks at the buttons once a frame must see it. */
const SHORTEST_PRESS_MILLIS = 70;
const LEFT_BUTTON = 1, RIGHT_BUTTON = 2;

/** The newest held key wins, and each change lasts until the program has read it. */
class Keyboard {
  constructor() {
    /** The code that each key or finger holds, oldest first. @type {Map<string, number>} */
    this.held = new Map();
    /** @type {Array<{code: number, when: number}>} */
    this.changes = [];
    /** With the count of reads when it was put up. */
    this.shown = { code: 0, when: -Infinity, reads: -1 };
  }

  /** @param {string} holder @param {number} code @param {number} now @returns {void} */
  press(holder, code, now) {
    this.held.delete(holder);
    this.held.set(holder, code);
    this.noteChange(now);
  }

  /** @param {string} holder @param {number} now @returns {void} */
  release(holder, now) {
    this.held.delete(holder);
    this.noteChange(now);
  }

  /** @param {number} now @returns {void} */
  releaseAll(now) {
    this.held.clear();
    this.noteChange(now);
  }

  /** Drops what a program that is not running did not read. @returns {void} */
  forgetChanges() {
    this.changes = [];
    this.shown = { code: this.newest(), when: -Infinity, reads: -1 };
  }

  /** @param {number} reads the program's so far @param {number} now @returns {number} the code to show */
  code(reads, now) {
    const { changes } = this;
    while (changes.length > 0 && (this.shown.reads !== reads || now - changes[0].when > KEY_PATIENCE_MILLIS)) {
      this.shown = { ...changes.shift(), reads };
    }
    return this.shown.code;
  }

  /** @param {number} when @param {number} reads
   * @returns {boolean} whether a change from before `when` is still to be read */
  isBehind(when, reads) {
    return (this.shown.reads === reads && this.shown.when <= when) || this.changes[0]?.when <= when;
  }

  /** @returns {number} */
  newest() {
    return [...this.held.values()].at(-1) ?? 0;
  }

  /** @param {number} now @returns {void} */
  noteChange(now) {
    const code = this.newest();
    if (code !== (this.changes.at(-1) ?? this.shown).code) this.changes.push({ code, when: now });
  }
}

class Mouse {
  constructor() {
    /** @type {Pixel} */
    this.place = { x: 0, y: 0 };
    this.held = 0;
    /** The buttons that were pressed of late, and until when they count as down. */
    this.tapped = { buttons: 0, until: 0 };
    /** A left click that another would make double. @type {?(Pixel & {when: number})} */
    this.single = null;
    /** Those that wait for earlier keys to be read. @type {Array<Pixel & {kind: number, when: number}>} */
    this.clicks = [];
    this.lastRead = { reads: 0, when: -Infinity };
  }

  /** @param {number} button @param {number} now @returns {void} */
  press(button, now) {
    const { place, single } = this;
    const isDouble = single && now - single.when <= DOUBLE_CLICK_MILLIS
      && Math.max(Math.abs(place.x - single.x), Math.abs(place.y - single.y)) <= DOUBLE_CLICK_PIXELS;
    const kind = button === RIGHT_BUTTON ? Click.Right : isDouble ? Click.Double : Click.Left;
    this.single = kind === Click.Left ? { ...place, when: now } : null;
    this.clicks.push({ ...place, kind, when: now });
    this.held |= button;
    this.tapped = { buttons: this.tapped.buttons | button, until: null };
  }

  /** @param {number} buttons @returns {void} */
  release(buttons) {
    this.held &= ~buttons;
  }

  /** Drops what a program that is not running did not see. @returns {void} */
  forgetChanges() {
    this.clicks = [];
    this.tapped = { buttons: 0, until: 0 };
  }

  /** @returns {boolean} whether time alone will change what the program sees */
  hasChanges() {
    return this.clicks.length > 0 || this.tapped.buttons !== 0;
  }

  /** A click on OK must not overtake what was typed before it.
   * @param {Machine} machine @param {Keyboard} keyboard @param {number} now @returns {void} */
  passOn(machine, keyboard, now) {
    const { devices, cpu: { keyReads: reads } } = machine, { tapped, clicks } = this;
    tapped.until ??= now + SHORTEST_PRESS_MILLIS;
    if (now > tapped.until) tapped.buttons = 0;
    const pointer = { ...this.place, buttons: this.held | tapped.buttons };
    if (Object.keys(pointer).some((part) => pointer[part] !== devices.pointer[part])) {
      devices.pointer = pointer;
      machine.inputChanges();
    }
    if (reads !== this.lastRead.reads) this.lastRead = { reads, when: now };
    const isReading = now - this.lastRead.when < CLICK_PATIENCE_MILLIS;
    while (clicks.length > 0 && !(isReading && keyboard.isBehind(clicks[0].when, reads))) {
      devices.addClick(clicks.shift());
      machine.inputChanges();
    }
  }
}

