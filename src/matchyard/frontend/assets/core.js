// A round of Core War, played back from its trace. See viewer.py for the format.

export const [UNTOUCHED, READ, WRITTEN, RUN] = [0, 1, 2, 3];

export class Core {
  /** Where each step begins in the trace. @type {number[]} */
  #starts = [];
  at = Infinity;
  /** @type {number[]} */
  processes = [];

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.owner = new Int8Array(trace.size);
    this.use = new Uint8Array(trace.size);
    this.cells = new Int32Array(trace.size * 3);
    for (let start = 0; start < trace.steps.length;) {
      this.#starts.push(start);
      start += 4 + trace.steps[start + 3];
      start += 1 + 4 * trace.steps[start];
    }
    this.length = this.#starts.length;
    this.seek(0);
  }

  /** @param {number} number */
  step(number) {
    const [steps, start] = [this.trace.steps, this.#starts[number]];
    const written = start + 4 + steps[start + 3];
    const writes = [];
    for (let each = 0; each < steps[written]; each++)
      writes.push(steps.slice(written + 1 + 4 * each, written + 5 + 4 * each));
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
      for (const cell of writes) this.#write(cell, warrior);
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
    const [form, a, b] = this.cells.subarray(3 * address);
    return this.trace.forms[form].replace("%", String(a)).replace("%", String(b));
  }

  #load() {
    const { size, blank, loaded } = this.trace;
    for (let address = 0; address < size; address++) this.cells.set(blank.slice(1), 3 * address);
    this.use.fill(UNTOUCHED);
    loaded.forEach((cells, warrior) => cells.forEach((cell) => this.#write(cell, warrior)));
    this.processes = loaded.map(() => 1);
    this.at = 0;
  }

  /** @param {number[]} cell @param {number} warrior */
  #write([address, ...content], warrior) {
    this.cells.set(content, 3 * address);
    this.#touch(address, warrior, WRITTEN);
  }

  /** @param {number} address @param {number} warrior @param {number} use */
  #touch(address, warrior, use) {
    this.owner[address] = warrior;
    this.use[address] = use;
  }
}
