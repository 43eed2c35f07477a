// A picture on which a person picks moves, by pointer or by keyboard, and on which moves can bear notes.
import { find, html, paint, svg } from "matchyard/page.js";
import { Picture, outlined } from "matchyard/picture.js";

/** @typedef {{rank: number, text: string, colour: string, strength: number, beads?: number}} Note A place shows its best move's. */

/** @type {Record<string, Point>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const TILE_FOOT = 33; // where a note goes on a move's tile, in a game that has no board
const GOLDEN_ANGLE = 2.39996; // radians, by which a sunflower packs its seeds

export class Board extends Picture {
  #layer = svg("g", { class: "targets" });
  /** @type {Map<Target, SVGElement>} */
  #offered = new Map();
  /** @type {Waiting | null} */
  #choice = null;
  /** @type {Target[]} */
  #picked = [];
  /** @type {Map<string, Note>} */
  #notes = new Map();
  #pen = "";
  #hint = "";
  /** Where the keyboard was last, if it is in use. @type {{x: number, y: number} | null} */
  #cursor = null;
  #playable = true;
  /** The seat that the last click played for. */
  #clickedFor = -1;
  #play;

  /** @param {(seat: number, move: string) => void} play */
  constructor(play) {
    super(find("board"));
    this.#play = (/** @type {number} */ seat, /** @type {string} */ move) =>
      this.#playable && play(seat, move);
    const guard = (/** @type {MouseEvent} */ event) => {
      // The second half of a double click must not play for the next person.
      if (event.detail > 1 && this.#choice?.seat !== this.#clickedFor) event.stopPropagation();
      else this.#clickedFor = this.#choice?.seat ?? -1;
    };
    for (const id of ["board", "choices"]) find(id).addEventListener("click", guard, { capture: true });
    this.root.append(this.#layer);
    this.root.tabIndex = 0;
    this.root.addEventListener("keydown", (event) => this.#steer(event));
    this.root.addEventListener("pointerdown", () => (this.#cursor = null));
    this.root.addEventListener("click", (event) => {
      const choice = this.#choice;
      if (choice?.area) this.#play(choice.seat, within(choice.area, this.point(event)));
    });
  }

  /** The place of a pointer in the scene. @param {MouseEvent} event */
  point({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.root.getScreenCTM()?.inverse());
  }

  /**
   * Lets a person make this choice, or none. A choice that is not `playable` only bears notes.
   * A half-made move lasts as long as the choice.
   * @param {Waiting | null} choice
   */
  offer(choice, playable = true) {
    if (JSON.stringify(choice) === JSON.stringify(this.#choice) && playable === this.#playable) return;
    [this.#choice, this.#playable, this.#picked, this.#hint] = [choice, playable, [], ""];
    this.#layer.classList.toggle("watched", !playable);
    this.#lay();
  }

  /** Takes away the choice and its notes, as the position has changed. */
  clear() {
    this.#notes = new Map();
    this.offer(null);
  }

  /** @param {Map<string, Note>} notes */
  annotate(notes) {
    this.#notes = notes;
    this.#lay();
  }

  /** @param {string} move */
  suggest(move) {
    this.#pen = this.scene.targets?.find(({ pen, moves }) => pen && moves.includes(move))?.label ?? this.#pen;
    [this.#hint, this.#picked] = [move, []];
    this.#lay();
  }

  /** The legal moves that all these targets share. @param {Target[]} targets */
  #shared(targets) {
    return (this.#choice?.moves ?? []).filter((move) => targets.every(({ moves }) => moves.includes(move)));
  }

  #lay() {
    const focused =
      this.root.contains(document.activeElement) || find("choices").contains(document.activeElement);
    const targets = (this.scene.targets ?? []).filter((target) => this.#shared([target]).length);
    const pens = targets.filter(({ pen }) => pen);
    const pen = pens.find(({ label }) => label === this.#pen) ?? pens[0];
    const held = pen ? [pen, ...this.#picked] : this.#picked;
    this.#offered = new Map(targets.map((target) => [target, this.#button(target, held)]));
    this.#layer.replaceChildren(...this.#offered.values());
    this.#layer.style.setProperty("--seat", paint(this.scene.colours[this.#choice?.seat ?? 0]));
    // Buttons stand in for moves that no further click on the board could single out.
    const open = this.#shared(this.#picked);
    const apart = (/** @type {string} */ move) => targets.filter(({ moves }) => moves.includes(move));
    const listed = open.filter(
      (move) => !apart(move).length || (this.#picked.length && this.#shared(apart(move)).length > 1),
    );
    find("choices").replaceChildren(
      ...listed.filter(() => this.#playable).map((move) => this.#moveButton(move)),
    );
    if (focused) (this.#nearest([0, 0]) ?? this.root).focus({ preventScroll: true });
  }

  /** @param {string} move */
  #moveButton(move) {
    const button = html("button", {}, move);
    button.onclick = () => this.#choice && this.#play(this.#choice.seat, move);
    return button;
  }

  /** @param {Target} target @param {Target[]} held */
  #button(target, held) {
    const moves = this.#shared([...held, target]);
    const notes =
      target.pen || this.#picked.includes(target) ? [] : moves.flatMap((move) => this.#notes.get(move) ?? []);
    const note = notes.sort((a, b) => b.rank - a.rank)[0];
    const node = svg("g", {
      role: "button",
      tabindex: -1,
      class: !target.pen && target.moves.includes(this.#hint) && "hinted",
      "aria-label": note?.text ? `${target.label}: ${note.text}` : target.label,
      "aria-pressed": held.includes(target),
    });
    if (note)
      node.append(
        outlined(target, { class: "note", style: `fill: ${paint(note.colour)}; opacity: ${note.strength}` }),
      );
    node.append(outlined(target, { class: "place" }));
    if (target.reach) node.append(outlined(target, { d: target.reach, fill: "transparent" }));
    if (note?.text) node.append(this.#label(target, note));
    node.onclick = () => this.#pick(target, held);
    node.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#cursor = target;
      this.#pick(target, held);
    };
    return node;
  }

  /** A note's text, below any beads or large words. @param {Target} target @param {Note} note */
  #label({ x, y }, { text, beads }) {
    const { width, height } = this.scene;
    const side = Math.max(Math.min(width, height), 0.8 * width); // a flat scene is shrunk to fit its width
    const size = side / (this.#notes.size > 30 || width > 1000 ? 36 : 26);
    const heaped = beads !== undefined;
    const heap = Array.from({ length: heaped ? beads : 0 }, (_, bead) => {
      const [far, angle] = [0.36 * size * Math.sqrt(bead + 0.4), bead * GOLDEN_ANGLE];
      return svg("circle", { cx: far * Math.cos(angle), cy: far * Math.sin(angle) - size / 2, r: size / 4 });
    });
    const own = this.scene.shapes.findLast(
      (each) => each.text && each.x === x && Math.abs(each.y - y) < size,
    );
    const large = own?.size ?? 0; // the note simply covers small words
    const words = svg(
      "text",
      {
        y: this.scene.text ? TILE_FOOT : heaped ? 2.5 * size : 0.62 * (large > 2 * size ? large : 0),
        "font-size": size,
        "stroke-width": size / 5,
      },
      text,
    );
    return svg("g", { transform: `translate(${x} ${y})` }, ...heap, words);
  }

  /** @param {Target} target @param {Target[]} held */
  #pick(target, held) {
    const moves = this.#shared([...held, target]);
    if (target.pen) this.#pen = target.label;
    else if (this.#picked.includes(target)) this.#picked = [];
    else if (moves.length === 1 && this.#choice) return this.#play(this.#choice.seat, moves[0]);
    else this.#picked = moves.length ? [...this.#picked, target] : [target];
    this.#lay();
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    // After a click the board has the focus too, but then the arrows still step through the game.
    if (!ARROWS[event.key] || !this.#offered.size || !(this.#cursor || this.root.matches(":focus-visible")))
      return;
    event.preventDefault();
    const direction = this.#cursor ? ARROWS[event.key] : [0, 0];
    this.#cursor ??= { x: this.scene.width / 2, y: this.scene.height / 2 };
    this.#nearest(direction)?.focus();
  }

  /** Moves the cursor to the next target in a direction, or with none, to the closest. @param {number[]} direction */
  #nearest([dx, dy]) {
    const from = this.#cursor;
    if (!from) return null;
    let [best, least] = [/** @type {Target | null} */ (null), Infinity];
    for (const target of this.#offered.keys()) {
      const [x, y] = [target.x - from.x, target.y - from.y];
      const cost = Math.hypot(x, y) + 2 * Math.abs(x * dy - y * dx);
      if (cost < least && (x * dx + y * dy > 0 || !(dx || dy))) [best, least] = [target, cost];
    }
    this.#cursor = best ?? from;
    return best && this.#offered.get(best);
  }
}

/** The move nearest to a point. @param {{x: Point, y: Point}} area @param {{x: number, y: number}} point */
export function within(area, { x, y }) {
  const clamped = (/** @type {number} */ value, /** @type {Point} */ [low, high]) =>
    Math.min(Math.max(Math.round(value), low), high);
  return `${clamped(x, area.x)},${clamped(y, area.y)}`;
}
