// Runs a copy of the machine ahead, to tell how long the page may sleep. It changes no device.

const LONGEST_SCOUTING_MILLIS = 8;

class Scout extends Machine {
  /** @param {Int32Array} code @param {Devices} devices */
  constructor(code, devices) {
    super(code, devices);
    this.port = (operation, _first, _second, { cycles }) => devices.steadyAnswer(operation, cycles);
    /** Whether it stands where the machine will, at the end of the sleep under way. */
    this.isAhead = false;
  }

  /** The strides for which `machine`, left alone, does little work and nothing to be seen or heard.
   * @param {Machine} machine @param {number} stride in cycles @param {number} most
   * @param {number} strideWork the instructions that a stride may take, on average @returns {number} */
  quietStrides(machine, stride, most, strideWork) {
    const { cpu } = this, { cycles, work, ram } = machine.cpu;
    const deadline = performance.now() + LONGEST_SCOUTING_MILLIS;
    this.copyFrom(machine);
    this.isAhead = false;
    let strides = 0;
    for (; strides < most && performance.now() < deadline; strides++) {
      const end = cycles + (strides + 1) * stride;
      const isQuiet = this.run(end) && cpu.cycles === end
        && cpu.work - work <= (strides + 1) * strideWork
        && isSameScreen(screenOf(cpu.ram), screenOf(ram));
      if (!isQuiet) return strides;
    }
    this.isAhead = true;
    return strides;
  }

  /** Ends a sleep, and spares `machine` the same run again if that ends by `limit`.
   * @param {Machine} machine @param {number} limit @returns {void} */
  handOver(machine, limit) {
    if (this.isAhead && this.cpu.cycles <= limit) machine.copyFrom(this);
    this.isAhead = false;
  }
}

