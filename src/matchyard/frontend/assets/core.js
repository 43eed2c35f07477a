// A round of Core War, played back from its trace. See corewar/viewer.py for the format.

export const [UNTOUCHED, READ, WRITTEN, RUN] = [0, 1, 2, 3];
const CELL = 4; // numbers: its form, its two fields, and its line of source

export class Core {
  /** Where each step begins in the trace. @type {number[]} */
  #starts = [];
  at = Infinity;
  /** @type {number[]} */
  processes = [];
  /** Each warrior's turns so far. @type {number[]} */
  #cycles = [];
  /** The last write to each cell that has had one. @type {Map<number, {warrior: number, cycle: number, line: number}>} */
  writes = new Map();

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.owner = new Int8Array(trace.size);
    this.use = new Uint8Array(trace.size);
    this.cells = new Int32Array(trace.size * CELL);
    for (let start = 0; start < trace.steps.length;) {
      this.#starts.push(start);
      start += 4 + trace.steps[start + 3];
      start += 1 + (1 + CELL) * trace.steps[start];
    }
    this.length = this.#starts.length;
    this.seek(0);
  }

  /** @param {number} number */
  step(number) {
    const [steps, start] = [this.trace.steps, this.#starts[number]];
    const written = start + 4 + steps[start + 3];
    const writes = [];
    for (let at = written + 1; writes.length < steps[written]; at += 1 + CELL)
      writes.push(steps.slice(at, at + 1 + CELL));
    return {
      warrior: steps[start],
      address: steps[start + 1],
      processes: steps[start + 2],
      reads: steps.slice(start + 4, written),
      writes,
    };
  }

  /** To go back is to start again, which takes only milliseconds. @param {number} at */
  seek(at) {
    if (at < this.at) this.#load();
    for (; this.at < at; this.at++) {
      const { warrior, address, processes, reads, writes } = this.step(this.at);
      for (const read of reads) if (this.use[read] <= READ) this.#touch(read, warrior, READ);
      this.#touch(address, warrior, RUN);
      const write = { warrior, cycle: ++this.#cycles[warrior], line: this.line(address) };
      for (const cell of writes) {
        this.#write(cell, warrior);
        this.writes.set(cell[0], write);
      }
      this.processes[warrior] = processes;
    }
  }

  /** Each warrior's processes, the next to run first. A queue is served in order, so they are its next steps. */
  queues() {
    const { steps, queues } = this.trace;
    const found = queues.map(() => /** @type {number[]} */ ([]));
    let missing = this.processes.reduce((sum, count) => sum + count);
    for (let number = this.at; number < this.length && missing; number++) {
      const warrior = steps[this.#starts[number]];
      if (found[warrior].length === this.processes[warrior]) continue;
      found[warrior].push(steps[this.#starts[number] + 1]);
      missing--;
    }
    return found.map((queue, warrior) => queue.concat(queues[warrior]).slice(0, this.processes[warrior]));
  }

  /** @param {number} address */
  text(address) {
    const [form, a, b] = this.cells.subarray(CELL * address);
    return this.trace.forms[form].replace("%", String(a)).replace("%", String(b));
  }

  /** The place in the trace's lines of the source that a cell came from, or -1. @param {number} address */
  line(address) {
    return this.cells[CELL * address + CELL - 1];
  }

  #load() {
    const { size, blank, loaded } = this.trace;
    for (let address = 0; address < size; address++) this.cells.set(blank.slice(1), CELL * address);
    this.use.fill(UNTOUCHED);
    loaded.forEach((cells, warrior) => cells.forEach((cell) => this.#write(cell, warrior)));
    this.processes = loaded.map(() => 1);
    this.#cycles = loaded.map(() => 0);
    this.writes.clear();
    this.at = 0;
  }

  /** @param {number[]} cell @param {number} warrior */
  #write([address, ...content], warrior) {
    this.cells.set(content, CELL * address);
    this.#touch(address, warrior, WRITTEN);
  }

  /** @param {number} address @param {number} warrior @param {number} use */
  #touch(address, warrior, use) {
    this.owner[address] = warrior;
    this.use[address] = use;
  }
}
