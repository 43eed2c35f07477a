// The review of a finished game: a curve of who was ahead, and the moves that lost it.
import { chip, find, html, paint, svg } from "matchyard/page.js";

const [WIDTH, HEIGHT] = [300, 90];
const TITLES = { chances: "Chance of winning", lead: "Who was ahead", score: "The score" };

/**
 * Where a seat tries again from the position after `at` steps: before the move on show if it is that seat's,
 * or else before its next move, or its last.
 * @param {Frame[]} steps @param {number} at @param {number} seat
 */
export function retryPoint(steps, at, seat) {
  const own = steps.flatMap(({ seats }, step) => (seats.includes(seat) ? [step] : []));
  return own.find((step) => step >= at - 1) ?? own.at(-1) ?? 0;
}

export class Review {
  #cursor = svg("path", { class: "cursor" });
  #length = 1;
  #jump;
  #retry;

  /**
   * @param {(at: number, better?: string) => void} jump Shows a position, with a move marked on it.
   * @param {(at: number, seat: number) => void} retry Lets a person play a seat from a position.
   */
  constructor(jump, retry) {
    this.#jump = jump;
    this.#retry = retry;
    find("lead").onclick = ({ clientX }) => {
      const { left, width } = find("lead").getBoundingClientRect();
      jump(Math.round((this.#length * (clientX - left)) / width));
    };
  }

  /**
   * @param {Curve} curve @param {string[]} names @param {string[]} colours
   * @param {number[]} retriable The seats that a person may try again with.
   * @param {number | null} blamed A step to mark on the curve, besides the slips.
   */
  show({ kind, points, slips }, names, colours, retriable, blamed = null) {
    this.#length = Math.max(points.at(-1)?.[0] ?? 0, 1);
    const values = kind === "chances" ? [-1, 1] : points.flatMap(([, each]) => each);
    const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
    const y = (/** @type {number} */ value) => HEIGHT - 4 - ((HEIGHT - 8) * (value - low)) / (high - low);
    /** @param {number} seat */
    const series = (seat) => {
      const line = points.map(([step, each]) => `${this.#x(step)},${y(each[kind === "chances" ? 0 : seat])}`);
      const style = `color: ${paint(colours[seat])}`;
      if (kind !== "chances") return svg("polyline", { points: line.join(" "), style });
      // One area, of which each seat shows the half on its side of the middle.
      const area = [`${this.#x(points[0][0])},${y(0)}`, ...line, `${WIDTH},${y(0)}`].join(" ");
      const half = { y: seat * y(0), height: y(0), viewBox: `0 ${seat * y(0)} ${WIDTH} ${y(0)}` };
      return svg("svg", half, svg("polygon", { points: area, style }));
    };
    const marked = [...slips.map(({ step }) => step), ...(blamed === null || !points.length ? [] : [blamed])];
    const dots = marked.map((step) => {
      const after = points.find(([at]) => at > step) ?? points[points.length - 1];
      return svg("circle", {
        cx: this.#x(Math.min(step + 1, this.#length)),
        cy: y(kind === "chances" ? after[1][0] : 0),
        r: 3.5,
      });
    });
    find("chart").hidden = !points.length;
    if (points.length) {
      const level = svg("path", { d: `M0 ${y(0)}H${WIDTH}` });
      find("lead").replaceChildren(level, ...names.map((_, seat) => series(seat)), ...dots, this.#cursor);
    }
    const legend = names.map((name, seat) => html("li", {}, chip(colours[seat]), name));
    find("lead-legend").replaceChildren(html("li", {}, `${TITLES[kind]}:`), ...legend);
    find("slips").replaceChildren(
      ...slips.map((slip) => this.#item(slip, names, retriable.includes(slip.seat))),
    );
  }

  /** Marks the position on show. @param {number} at */
  mark(at) {
    this.#cursor.setAttribute("d", `M${this.#x(at)} 0V${HEIGHT}`);
  }

  /** @param {number} step */
  #x(step) {
    return (WIDTH * step) / this.#length;
  }

  /** @param {Slip} slip @param {string[]} names @param {boolean} retriable */
  #item({ step, seat, move, better, change }, names, retriable) {
    const cost = change ? `, which turned ${change}. ${better} was better.` : `. ${better} looks better.`;
    const [show, retry] = [html("button", {}, "Show"), html("button", { hidden: !retriable }, "Try again")];
    show.onclick = () => this.#jump(step, better);
    retry.onclick = () => this.#retry(step, seat);
    const text = html("p", {}, `Move ${step + 1}: ${names[seat]} played ${move}${cost}`);
    return html("li", {}, text, html("div", { class: "buttons" }, show, retry));
  }
}
