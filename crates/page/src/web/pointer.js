// The mouse, and fingers on the screen, which work as on a touch pad: a drag only moves the
// pointer, and a tap clicks.

const LONG_PRESS_MILLIS = 500;
/** A finger that stays within so many CSS pixels has not moved. */
const FINGER_SLACK = 10;

/** @typedef {{clientX: number, clientY: number}} Point */

/** @param {Point} one @param {Point} other @returns {boolean} */
const isNear = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) <= FINGER_SLACK;

/** @param {Player} player @param {Display} display @returns {void} */
function connectMouse(player, display) {
  const { mouse } = player, buttons = [LEFT_BUTTON, 0, RIGHT_BUTTON];
  addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") player.input(() => { mouse.place = display.pixelAt(event); });
  });
  // Pointer events do not tell of a second button.
  display.canvas.addEventListener("mousedown", (event) => {
    if (buttons[event.button]) player.input((now) => mouse.press(buttons[event.button], now));
  });
  addEventListener("mouseup", (event) => player.input(() => mouse.release(buttons[event.button] ?? 0)));
  display.canvas.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") mouse.place = display.pixelAt(event);
  });
}

class Fingers {
  /** @param {Player} player @param {Display} display */
  constructor(player, display) {
    this.player = player;
    this.display = display;
    /** The one that points. It may be a tap while it has its timer, which makes it a long press.
     * @type {?{id: number, from: Point, timer: number}} */
    this.first = null;
    /** The button that each holds down. @type {Map<number, number>} */
    this.buttons = new Map();
    /** @type {?{from: Point, when: number}} */
    this.lastTap = null;
    const handlers = { pointerdown: this.land, pointermove: this.move, pointerup: this.lift, pointercancel: this.lift };
    for (const [type, handler] of Object.entries(handlers)) {
      display.canvas.addEventListener(type, (event) => {
        if (event.pointerType !== "touch") return;
        // Or the browser would act out a mouse as well.
        event.preventDefault();
        player.input((now) => handler.call(this, event, now));
      });
    }
  }

  /** @param {number} id @param {number} button @param {number} now @returns {void} */
  press(id, button, now) {
    this.endTap();
    this.buttons.set(id, button);
    this.player.mouse.press(button, now);
  }

  /** @returns {void} */
  endTap() {
    clearTimeout(this.first.timer);
    this.first.timer = 0;
  }

  /** @param {PointerEvent} event @param {number} now @returns {void} */
  land(event, now) {
    const { player, lastTap } = this, id = event.pointerId;
    if (this.first) {
      this.press(id, LEFT_BUTTON, now);
      return;
    }
    const isSecondTap = lastTap && now - lastTap.when <= DOUBLE_CLICK_MILLIS && isNear(lastTap.from, event);
    const from = isSecondTap ? lastTap.from : event;
    const longPress = () => player.input((later) => this.press(id, RIGHT_BUTTON, later));
    this.first = { id, from, timer: setTimeout(longPress, LONG_PRESS_MILLIS) };
    this.lastTap = null;
    player.mouse.place = this.display.pixelAt(from);
    if (isSecondTap) this.press(id, LEFT_BUTTON, now);
  }

  /** @param {PointerEvent} event @returns {void} */
  move(event) {
    const { first } = this;
    if (first?.id !== event.pointerId || (first.timer && isNear(first.from, event))) return;
    this.endTap();
    this.player.mouse.place = this.display.pixelAt(event);
  }

  /** @param {PointerEvent} event @param {number} now @returns {void} */
  lift(event, now) {
    const { first } = this, id = event.pointerId;
    if (first?.id === id) {
      if (first.timer && event.type === "pointerup") {
        this.press(id, LEFT_BUTTON, now);
        this.lastTap = { from: first.from, when: now };
      }
      this.endTap();
      this.first = null;
    }
    this.player.mouse.release(this.buttons.get(id) ?? 0);
    this.buttons.delete(id);
  }
}

