// Shows a round of Core War: the core, the warriors, and the cells around an address.
import { Core, READ, RUN, UNTOUCHED } from "matchyard/core.js";
import { chip, field, figure, find, html, paint } from "matchyard/page.js";
import { Transport } from "matchyard/transport.js";

const LISTED = 5; // cells on each side of the inspected one

export class Viewer {
  transport = new Transport();
  #canvas = /** @type {HTMLCanvasElement} */ (find("core"));
  #core;
  #columns = 1;
  #pitch = 1;

  /** @param {Trace} trace */
  constructor(trace) {
    this.#core = new Core(trace);
    const redraw = () => this.#draw();
    addEventListener("theme", redraw);
    matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
    field("address").oninput = redraw;
    this.#canvas.onclick = ({ offsetX, offsetY }) => {
      const scale = this.#columns / this.#canvas.clientWidth;
      field("address").valueAsNumber =
        Math.floor(offsetY * scale) * this.#columns + Math.floor(offsetX * scale);
      redraw();
    };
    this.load(trace);
  }

  /** @param {Trace} trace */
  load(trace) {
    if (trace !== this.#core.trace) this.#core = new Core(trace);
    this.#columns = Math.ceil(Math.sqrt(trace.size * 1.25));
    this.#pitch = Math.ceil(1600 / this.#columns);
    this.#canvas.width = this.#columns * this.#pitch;
    this.#canvas.height = Math.ceil(trace.size / this.#columns) * this.#pitch;
    this.transport.load(this.#core.length, trace.size / 8, (at) => {
      this.#core.seek(at);
      this.#draw();
    });
  }

  /** @param {number} warrior */
  #colour(warrior) {
    return ["blue", "orange"][warrior - this.#core.trace.residents] ?? "purple";
  }

  #draw() {
    const core = this.#core;
    const { size, names } = core.trace;
    const queues = core.queues();
    const last = core.at ? core.step(core.at - 1) : null;
    const typed = Math.floor(field("address").valueAsNumber);
    const inspected = Number.isNaN(typed) ? (last?.address ?? queues[0][0]) : ((typed % size) + size) % size;
    this.#paint(queues, inspected);
    const rows = names.map((name, warrior) => {
      const count = core.processes[warrior];
      const state = count ? `${figure(count)} process${count > 1 ? "es" : ""}` : "dead";
      return html(
        "p",
        { class: "row" },
        chip(this.#colour(warrior)),
        html("b", {}, name),
        html("span", { class: "soft" }, state),
      );
    });
    find("warriors").replaceChildren(...rows);
    find("status").textContent = this.#status();
    const lines = [];
    for (let offset = -LISTED; offset <= LISTED; offset++) {
      const address = (inspected + offset + size) % size;
      const style = core.use[address] > READ && `--seat: ${paint(this.#colour(core.owner[address]))}`;
      const waiting = queues.flatMap((queue, warrior) =>
        queue.includes(address) ? [chip(this.#colour(warrior))] : [],
      );
      const wrote = last?.writes.some(([written]) => written === address);
      const did =
        last?.address === address ? "ran" : wrote ? "written" : last?.reads.includes(address) ? "read" : "";
      const parts = [
        html("span", { class: "soft" }, String(address)),
        html("code", {}, core.text(address)),
        ...waiting,
        html("small", {}, did),
      ];
      lines.push(html("li", { style, "aria-current": !offset }, ...parts));
    }
    find("listing").replaceChildren(...lines);
  }

  #status() {
    const { at, length, processes, trace } = this.#core;
    if (at < length) return at ? "The round is under way" : "The warriors are loaded";
    if (!trace.over) return `The viewer stops after ${figure(length)} instructions`;
    const alive = trace.names.filter((_, warrior) => processes[warrior]);
    return `${new Intl.ListFormat("en").format(alive)} ${alive.length > 1 ? "survive" : "wins"}`;
  }

  /** @param {number[][]} queues @param {number} inspected */
  #paint(queues, inspected) {
    const [core, pitch, columns] = [this.#core, this.#pitch, this.#columns];
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    /** A canvas takes no CSS variable, so the page resolves it. @param {string} colour */
    const resolved = (colour) => {
      this.#canvas.style.color = paint(colour);
      return getComputedStyle(this.#canvas).color;
    };
    /** @param {number} address @param {number} part Of the cell's width. @returns {[number, number, number, number]} */
    const square = (address, part) => {
      const [edge, side] = [Math.round((pitch * (1 - part)) / 2), Math.round(pitch * part)];
      return [(address % columns) * pitch + edge, Math.floor(address / columns) * pitch + edge, side, side];
    };
    const [blank, ink, colours] = [
      resolved("tile"),
      resolved("ink"),
      queues.map((_, each) => resolved(this.#colour(each))),
    ];
    pen.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    pen.fillStyle = blank;
    core.use.forEach((_, address) => pen.fillRect(...square(address, 0.86)));
    core.use.forEach((use, address) => {
      if (use === UNTOUCHED) return;
      pen.fillStyle = colours[core.owner[address]];
      pen.globalAlpha = use === RUN || use === READ ? 1 : 0.5;
      pen.fillRect(...square(address, use === READ ? 0.3 : 0.86));
    });
    pen.globalAlpha = 1;
    pen.fillStyle = pen.strokeStyle = ink;
    for (const address of new Set(queues.flat())) pen.fillRect(...square(address, 0.5));
    pen.lineWidth = 4;
    pen.strokeRect(...square(inspected, 1 + 12 / pitch));
  }
}
