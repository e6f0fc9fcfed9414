// A program's files in the browser's local storage: an item each, with a character for a byte.

/** The format's version is in each key, so that a later one can lie beside it. */
const STORAGE_FORMAT = "hack-disk-1";
const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|clock\$|com\d|lpt\d) *(\.|$)/i;

/** The same names as on a real disk, so that a program fares the same.
 * @param {string} name @returns {boolean} */
const isFileName = (name) => name.length <= LONGEST_NAME && /^[ -~]+$/.test(name)
  && !/[/\\:*?"<>|]|\.\.|^[. ]|[. ]$/.test(name) && !WINDOWS_DEVICE.test(name);

class Folder {
  /** @param {string} programName */
  constructor(programName) {
    this.prefix = `${STORAGE_FORMAT}/${encodeURIComponent(programName)}/`;
  }

  /** A browser may refuse its storage at any time, or have none.
   * @template T @param {(storage: Storage) => T} use @param {T} refused @returns {T} */
  attempt(use, refused) {
    try {
      return use(localStorage);
    } catch {
      return refused;
    }
  }

  /** @returns {boolean} */
  isReady() {
    return this.attempt((storage) => storage.length >= 0, false);
  }

  /** @returns {string[]} */
  names() {
    const keys = this.attempt(Object.keys, []).filter((key) => key.startsWith(this.prefix));
    return keys.map((key) => key.slice(this.prefix.length)).filter(isFileName);
  }

  /** @param {string} name @returns {?string} */
  load(name) {
    const bytes = this.attempt((storage) => storage.getItem(this.prefix + name), null);
    return bytes === null || bytes.length > MOST_FILE_BYTES || /[^\0-\xFF]/.test(bytes) ? null : bytes;
  }

  /** Stores all of the bytes, or else changes nothing.
   * @param {string} name @param {string} bytes @returns {boolean} */
  store(name, bytes) {
    return this.attempt((storage) => {
      storage.setItem(this.prefix + name, bytes);
      return true;
    }, false);
  }
}

