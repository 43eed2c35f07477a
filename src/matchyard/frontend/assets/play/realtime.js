// A game in real time. The server steps it, and each person's pointer or arrow keys say where to go.
import { ARROWS, within } from "matchyard/play/board.js";
import { PERSON, remark } from "matchyard/play/forms.js";
import { find, shortcuts } from "matchyard/page.js";

const KEY_STRIDE = 1 / 30; // of the scene's width, in a step

export class RealTime {
  #table;
  /** The seat that each pointer steers. @type {Map<number, number>} */
  #hands = new Map();
  /** @type {Set<string>} */
  #keys = new Set();

  /** @param {import("matchyard/play/table.js").Table} table */
  constructor(table) {
    this.#table = table;
    const root = table.board.root;
    root.classList.add("live");
    table.onrest = async () => {};
    table.onphase = () => {
      find("start").hidden = table.phase !== "rest" || !table.choice;
      find("start").textContent = table.at ? "Go on" : "Start";
    };
    table.line.onpush = (message) => this.#step(message);
    const toggle = () => table.attempt(() => (table.phase === "thinking" ? table.hold() : this.#run()));
    find("start").onclick = toggle;
    shortcuts({ " ": toggle });
    document.addEventListener("visibilitychange", () => table.phase === "thinking" && toggle());
    root.addEventListener("pointerdown", ({ pointerId }) => this.#hands.delete(pointerId));
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"]))
      addEventListener(type, (event) => this.#follow(event));
    root.addEventListener(
      "keydown",
      (event) => ARROWS[event.key] && this.#keys.add(event.key) && event.preventDefault(),
    );
    root.addEventListener("keyup", ({ key }) => this.#keys.delete(key));
    root.addEventListener("blur", () => this.#keys.clear());
  }

  get #people() {
    return this.#table.players.flatMap((player, seat) => (player === PERSON ? [seat] : []));
  }

  /** @param {number} seat */
  #handle(seat) {
    const [x, y] = this.#table.board.scene.handles?.[seat] ?? [0, 0];
    return { x, y };
  }

  async #run() {
    const table = this.#table;
    if (table.phase === "busy" || !table.choice) return;
    for (const seat of this.#people) this.#aim(seat, this.#handle(seat));
    table.board.root.focus({ preventScroll: true });
    await table.pondering(() => table.line.ask("run"));
    await table.proceed();
  }

  /** @param {{view: View, said: Record<string, string>}} message */
  #step({ view, said }) {
    const table = this.#table;
    const scores = String(table.board.scene.scores);
    table.view = view;
    for (const frame of view.frames) table.append(frame, false);
    for (const [seat, text] of Object.entries(said)) remark(Number(seat), text);
    if (scores !== String(table.board.scene.scores)) table.save();
    const [seat] = this.#people;
    if (!this.#keys.size || seat === undefined) return;
    const [point, stride] = [this.#handle(seat), table.board.scene.width * KEY_STRIDE];
    for (const key of this.#keys) {
      point.x += ARROWS[key][0] * stride;
      point.y += ARROWS[key][1] * stride;
    }
    this.#aim(seat, point);
  }

  /** A pointer takes the person's piece that is nearest when it comes, so two can share a tablet. @param {PointerEvent} event */
  #follow(event) {
    if (this.#table.phase !== "thinking") return;
    const point = this.#table.board.point(event);
    const gap = (/** @type {number} */ seat) =>
      Math.hypot(this.#handle(seat).x - point.x, this.#handle(seat).y - point.y);
    const held = this.#people.find((seat) => seat === this.#hands.get(event.pointerId));
    const seat = held ?? this.#people.sort((a, b) => gap(a) - gap(b)).at(0);
    if (seat === undefined) return;
    this.#hands.set(event.pointerId, seat);
    this.#aim(seat, point);
  }

  /** @param {number} seat @param {{x: number, y: number}} point */
  #aim(seat, point) {
    const area = this.#table.view.waiting.find((choice) => choice.seat === seat)?.area;
    if (area) this.#table.line.tell("aim", { seat, move: within(area, point) });
  }
}
