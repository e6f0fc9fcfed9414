// The keys on a touch screen. Each finger holds the key that it is on, and may slide to another.

/** The rows of each group of keys. Shift and More change the keyboard, and send nothing. */
const KEY_ROWS = {
  arrows: ["ArrowUp", "ArrowLeft ArrowRight", "ArrowDown"],
  actions: ["Escape Tab Enter", "z x r", "Space"],
  letters: [
    "1 2 3 4 5 6 7 8 9 0",
    "q w e r t y u i o p",
    "a s d f g h j k l Backspace",
    "Shift z x c v b n m , .",
    "More - Space ? Enter",
  ],
  signs: [
    "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12",
    "! @ # $ % ^ & * ( )",
    "+ = _ / \\ | [ ] { }",
    "` ~ ' \" ; : < > Backspace",
    "More Home End PageUp PageDown Insert Delete",
  ],
};
const KEY_FACES = {
  ArrowUp: "", ArrowLeft: "", ArrowRight: "", ArrowDown: "", Escape: "Esc", Backspace: "⌫", Shift: "⇧", More: "#+=",
  PageUp: "PgUp", PageDown: "PgDn", Insert: "Ins", Delete: "Del",
};
/** A finger keeps its key within so many CSS pixels, which bridges the gap to the next. */
const KEY_SLACK = 8;

/** @param {string} key @returns {HTMLElement} */
function keyElement(key) {
  const element = Object.assign(document.createElement("div"), { className: "key", textContent: KEY_FACES[key] ?? key });
  element.dataset.key = key;
  element.classList.toggle("named", key.length > 1);
  element.setAttribute("role", "button");
  element.setAttribute("aria-label", key);
  return element;
}

/** @param {HTMLElement} key @param {Point} point @returns {boolean} */
function isOnKey(key, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = key.getBoundingClientRect();
  return Math.max(left - x, x - right, top - y, y - bottom) <= KEY_SLACK;
}

class Keypad {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    /** The key that each pointer is on, if any. @type {Map<number, ?HTMLElement>} */
    this.fingers = new Map();
    this.setShift(false);
    for (const [id, rows] of Object.entries(KEY_ROWS)) {
      for (const row of rows) {
        byId(id).appendChild(document.createElement("div")).append(...row.split(" ").map(keyElement));
      }
      byId(id).addEventListener("pointerdown", (event) => this.land(event));
    }
    byId("signs").querySelector("[data-key=More]").textContent = "abc";
    document.body.classList.toggle("capitals", !program.keysAsTyped);
    addEventListener("pointermove", (event) => this.slide(event));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, ({ pointerId }) => {
        if (!this.fingers.has(pointerId)) return;
        this.hold(pointerId, null);
        this.fingers.delete(pointerId);
      });
    }
  }

  /** @param {boolean} isShifted for the next key @returns {void} */
  setShift(isShifted) {
    this.isShifted = isShifted;
    byId("letters").classList.toggle("shifted", isShifted);
  }

  /** @param {PointerEvent} event @returns {void} */
  land(event) {
    event.preventDefault();
    const key = event.target.closest(".key")
      ?? [...event.currentTarget.querySelectorAll(".key")].find((it) => isOnKey(it, event)) ?? null;
    if (key?.dataset.key === "Shift") this.setShift(!this.isShifted);
    else if (key?.dataset.key === "More") byId("typing").classList.toggle("more");
    else this.hold(event.pointerId, key);
  }

  /** @param {PointerEvent} event @returns {void} */
  slide(event) {
    const held = this.fingers.get(event.pointerId);
    if (held === undefined || (held && isOnKey(held, event))) return;
    const under = document.elementFromPoint(event.clientX, event.clientY);
    this.hold(event.pointerId, under?.closest(".key:not([data-key=Shift], [data-key=More])") ?? null);
  }

  /** @param {number} pointerId @param {?HTMLElement} key @returns {void} */
  hold(pointerId, key) {
    const { player, fingers } = this, holder = `finger ${pointerId}`, before = fingers.get(pointerId);
    fingers.set(pointerId, key);
    before?.classList.toggle("down", [...fingers.values()].includes(before));
    if (!key) {
      player.input((now) => player.keyboard.release(holder, now));
      return;
    }
    const name = key.dataset.key === "Space" ? " " : key.dataset.key;
    const code = codeOf(this.isShifted && name.length === 1 ? name.toUpperCase() : name);
    key.classList.add("down");
    this.setShift(false);
    player.input((now) => player.keyboard.press(holder, code, now));
  }
}

