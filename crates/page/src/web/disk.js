// Open files. Each is held in memory, and stored in one piece when it is closed.

/** One that is being written has a `name`, and no `bytes` once too much has been.
 * @typedef {{bytes: ?string, name?: string, position?: number}} OpenFile */

/** @param {string} one @param {string} other @returns {number} */
const compareText = (one, other) => (one > other) - (one < other);

class Disk {
  /** @param {Folder} folder */
  constructor(folder) {
    this.folder = folder;
    this.isReady = folder.isReady();
    /** A handle is a place here, plus one. @type {Array<?OpenFile>} */
    this.files = Array(MOST_OPEN_FILES).fill(null);
    /** The files when they were last counted, in order. @type {?string[]} */
    this.listed = null;
  }

  /** @param {string} name @returns {number} a handle, or 0 */
  open(name) {
    const bytes = isFileName(name) ? this.folder.load(name) : null;
    return bytes === null ? 0 : this.add({ bytes, position: 0 });
  }

  /** @param {string} name @returns {number} a handle, or 0 */
  create(name) {
    return this.isReady && isFileName(name) && this.hasRoomFor(name) ? this.add({ bytes: "", name }) : 0;
  }

  /** @param {string} name @returns {boolean} */
  hasRoomFor(name) {
    const names = this.folder.names();
    return names.length < MOST_FILES || names.includes(name);
  }

  /** @param {OpenFile} file @returns {number} */
  add(file) {
    const free = this.files.indexOf(null);
    if (free >= 0) this.files[free] = file;
    return free + 1;
  }

  /** @param {number} handle @returns {number} a byte, or -1 */
  read(handle) {
    const file = this.files[handle - 1];
    if (!file || file.name || file.position === file.bytes.length) return -1;
    return file.bytes.charCodeAt(file.position++);
  }

  /** @param {number} handle @param {number} byte @returns {boolean} */
  write(handle, byte) {
    const file = this.files[handle - 1];
    if (!file?.name || file.bytes === null) return false;
    const fits = file.bytes.length < MOST_FILE_BYTES;
    file.bytes = fits ? file.bytes + String.fromCharCode(byte & 0xFF) : null;
    return fits;
  }

  /** @param {number} handle @returns {boolean} whether the file is on the disk */
  close(handle) {
    const file = this.files[handle - 1];
    if (!file) return false;
    this.files[handle - 1] = null;
    if (!file.name || file.bytes === null) return !file.name;
    this.listed = null;
    return this.hasRoomFor(file.name) && this.folder.store(file.name, file.bytes);
  }

  /** @returns {number} */
  count() {
    this.listed = null;
    return this.listing().length;
  }

  /** @param {number} index @param {number} position @returns {number} a character of a name, or 0 */
  letter(index, position) {
    return this.listing()[index]?.charCodeAt(position) || 0;
  }

  /** @returns {string[]} */
  listing() {
    return this.listed ??= this.folder.names().sort((one, other) => (
      compareText(one.toLowerCase(), other.toLowerCase()) || compareText(one, other)
    ));
  }
}

