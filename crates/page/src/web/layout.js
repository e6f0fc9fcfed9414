// What a key means on the user's layout. The Hack keyboard has only ASCII, so a key of another
// script stands for the key in the same place on a US keyboard.

/** The codes of the keys that type no character, by the browser's names. */
const NAMED_CODES = new Map([
  "Enter", "Backspace", "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown", "Home", "End", "PageUp", "PageDown",
  "Insert", "Delete", "Escape", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
].map((name, index) => [name, NEW_LINE + index])).set("Tab", TAB);

/** What a US keyboard types away from its letters, without Shift and with it. */
const US_KEYS = new Map([
  ...Object.entries({
    Backquote: "`~", Minus: "-_", Equal: "=+", BracketLeft: "[{", BracketRight: "]}", Backslash: "\\|",
    Semicolon: ";:", Quote: "'\"", Comma: ",<", Period: ".>", Slash: "/?",
  }),
  ...[...")!@#$%^&*("].map((shifted, digit) => [`Digit${digit}`, digit + shifted]),
]);

/** What a Latin layout might have: the blocks before Greek, the further Latin letters, and punctuation. */
const LATIN = /^[\0-\u036F\u1E00-\u1EFF\u2000-\u2BFF]/;
const PRINTABLE = /^[ -~]$/;

/** @param {string} key a character or a key's name @returns {number | undefined} */
function codeOf(key) {
  if (!PRINTABLE.test(key)) return NAMED_CODES.get(key);
  return (program.keysAsTyped ? key : key.toUpperCase()).charCodeAt(0);
}

/** @param {KeyboardEvent} event @returns {string} what a US keyboard types there, if the key is of another script */
function byPlace({ key, code, shiftKey }) {
  if (LATIN.test(key)) return key;
  const letter = /^Key([A-Z])$/.exec(code)?.[1];
  if (!letter) return US_KEYS.get(code)?.[Number(shiftKey)] ?? key;
  // Only the text shows Caps Lock, and only in a script that has capitals.
  const isCapital = key.toLowerCase() === key.toUpperCase() ? shiftKey : key === key.toUpperCase();
  return isCapital ? letter : letter.toLowerCase();
}

/** @param {KeyboardEvent} event @returns {string} what the key stands for while Ctrl or Cmd is down */
function keyInChord(event) {
  // French and Czech have a letter in the place of 0.
  return event.code === "Digit0" && !PRINTABLE.test(event.key) ? "0" : byPlace(event).toLowerCase();
}

/** Turns strokes into Hack codes, and remembers a dead key until the next stroke. */
class Typist {
  constructor() {
    this.isAfterDeadKey = false;
  }

  /** @param {KeyboardEvent} event @returns {number | undefined} */
  code(event) {
    const isAccented = this.isAfterDeadKey && !NAMED_CODES.has(event.key) && event.key.length === 1;
    const code = codeOf(isAccented ? byPlace(event).normalize("NFD")[0] : byPlace(event));
    this.isAfterDeadKey = event.key === "Dead" || (this.isAfterDeadKey && code === undefined);
    return code;
  }
}

