// The program and the platform's facts, as `data.rs` writes them.

/** @param {string} id @returns {HTMLElement} */
const byId = (id) => document.getElementById(id);

const data = JSON.parse(byId("data").textContent);
const { program, Operation, Click } = data;
const LAST_OPERATION = Math.max(...Object.values(Operation));
const {
  ROM_WORDS, ADDRESS_MASK, SCREEN, SCREEN_WIDTH, SCREEN_HEIGHT, WORD_PIXELS, KEYBOARD,
  NEW_LINE, TAB, SIGNATURE, BLOCK_WORDS,
} = data.platform;
const {
  LONGEST_NAME, MOST_FILE_BYTES, MOST_FILES, MOST_OPEN_FILES,
  MOST_CLICKS, DOUBLE_CLICK_MILLIS, DOUBLE_CLICK_PIXELS, HIGHEST_HERTZ, MOST_QUEUED_MILLIS,
} = data.limits;

/** @param {string} base64 two bytes a word, the high one first @returns {Uint16Array} */
function decodeRom(base64) {
  const bytes = atob(base64);
  const words = new Uint16Array(bytes.length / 2);
  return words.map((_, at) => bytes.charCodeAt(2 * at) << 8 | bytes.charCodeAt(2 * at + 1));
}

