// What answers a program's requests, as `crates/devices` does with no printer and no link.

const SLOW_OPERATIONS = new Set([Operation.Open, Operation.Create, Operation.Close, Operation.CountFiles]);

/** @typedef {{x: number, y: number}} Pixel */
/** @typedef {{hertz: number, millis: number}} Tone 0 hertz is a rest */
/** @typedef {{ink: number, paper: number}} Palette four bits for each of red, green and blue */

/** @param {boolean} holds @returns {number} Jack's true or false */
const truth = (holds) => (holds ? -1 : 0);

/** @returns {number} */
function freshSeed() {
  return crypto.getRandomValues(new Int16Array(1))[0];
}

/** @param {Int16Array} ram @param {number} address @param {number} length
 * @returns {string} empty if it cannot be a name */
function nameAt(ram, address, length) {
  const fits = address >= 0 && length >= 0 && length <= LONGEST_NAME && address + length <= ram.length;
  return fits ? String.fromCharCode(...ram.subarray(address, address + length)) : "";
}

class Devices {
  /** @param {number} clockHz @param {Folder} folder */
  constructor(clockHz, folder) {
    this.clockHz = clockHz;
    this.disk = new Disk(folder);
    this.pointer = { x: 0, y: 0, buttons: 0 };
    /** @type {Array<Pixel & {kind: number}>} */
    this.clicks = [];
    /** The last click that was taken. @type {Pixel} */
    this.clicked = { x: 0, y: 0 };
    /** @type {Palette} */
    this.palette = { ink: 0x000, paper: 0xFFF };
    /** Those that have yet to be taken away. @type {Tone[]} */
    this.tones = [];
    /** The millisecond at which the last tone ends. */
    this.quietAt = 0;
  }

  /** In two parts, so that no product outgrows a double. @param {number} cycle @returns {number} */
  millis(cycle) {
    const rest = cycle % this.clockHz;
    return (cycle - rest) / this.clockHz * 1000 + Math.floor(rest * 1000 / this.clockHz);
  }

  /** @param {Pixel & {kind: number}} click @returns {void} */
  addClick(click) {
    if (this.clicks.push(click) > MOST_CLICKS) this.clicks.shift();
  }

  /** @param {number} operation @param {number} first @param {number} second @param {Cpu} cpu
   * @returns {number} */
  answer(operation, first, second, { ram, cycles }) {
    const steady = this.steadyAnswer(operation, cycles), { disk } = this;
    if (steady !== undefined) return steady;
    switch (operation) {
      case Operation.Seed: return freshSeed();
      case Operation.NextClick: return (this.clicked = this.clicks.shift()).kind;
      case Operation.Open: return disk.open(nameAt(ram, first, second));
      case Operation.Create: return disk.create(nameAt(ram, first, second));
      case Operation.Read: return disk.read(first);
      case Operation.Write: return truth(disk.write(first, second));
      case Operation.Close: return truth(disk.close(first));
      case Operation.CountFiles: return disk.count();
      case Operation.NameLetter: return disk.letter(first, second);
      case Operation.Tone: return truth(this.queueTone(first, second, this.millis(cycles)));
      case Operation.Palette:
        this.palette = { ink: first & 0xFFF, paper: second & 0xFFF };
        return truth(true);
      default: return 0;
    }
  }

  /** The answer to an operation that would change nothing now, however often it were asked.
   * @param {number} operation @param {number} cycle @returns {number | undefined} */
  steadyAnswer(operation, cycle) {
    switch (operation) {
      case Operation.Millis: return this.millis(cycle) % 65536;
      case Operation.Seconds: return Math.floor(this.millis(cycle) / 1000) % 65536;
      case Operation.MouseX: return this.pointer.x;
      case Operation.MouseY: return this.pointer.y;
      case Operation.Buttons: return this.pointer.buttons;
      case Operation.NextClick: return this.clicks.length === 0 ? 0 : undefined;
      case Operation.ClickX: return this.clicked.x;
      case Operation.ClickY: return this.clicked.y;
      case Operation.DiskReady: return truth(this.disk.isReady);
      case Operation.PrinterReady: case Operation.Print: case Operation.FinishPrinting:
      case Operation.LinkUp: case Operation.Send: case Operation.HasWord: case Operation.Receive:
        return 0;
      default: return undefined;
    }
  }

  /** The first cycle after `cycle` at which time alone changes an operation's steady answer.
   * @param {number} operation @param {number} cycle @returns {number} */
  steadyUntil(operation, cycle) {
    if (operation !== Operation.Millis && operation !== Operation.Seconds) return Infinity;
    const { clockHz } = this, rest = cycle % clockHz;
    if (operation === Operation.Seconds) return cycle - rest + clockHz;
    return cycle - rest + Math.ceil((this.millis(rest) + 1) * clockHz / 1000);
  }

  /** @param {number} hertz @param {number} millis @param {number} now @returns {boolean} */
  queueTone(hertz, millis, now) {
    if (millis <= 0) return millis === 0;
    const end = Math.max(this.quietAt, now) + millis;
    if (end - now > MOST_QUEUED_MILLIS) return false;
    this.quietAt = end;
    this.tones.push({ hertz: hertz > 0 && hertz <= HIGHEST_HERTZ ? hertz : 0, millis });
    return true;
  }
}

