// The review of a finished game: a curve of who was ahead, and the moves that lost it.
import { chip, figure, find, html, paint, svg, write } from "matchyard/page.js";

const [WIDTH, HEIGHT] = [300, 90];
const MAX_LEGEND = 6; // the page of a bigger game lists its seats beside the chart
const TITLES = {
  chances: "Chance of winning",
  lead: "Who was ahead",
  score: "The score",
  cells: "Cells held",
};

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

  /** Empties the review while a game is being judged. */
  clear() {
    find("chart").hidden = true;
    find("slips").replaceChildren();
  }

  /**
   * @param {Judged} judged @param {string[]} names @param {string[]} colours
   * @param {number[]} retriable The seats that a person may try again with.
   */
  show({ verdict, slips, curve }, names, colours, retriable) {
    const blamed = slips.find(({ text }) => text === verdict.text);
    write("verdict", verdict.text);
    const buttons = (/** @type {Slip} */ slip) => this.#buttons(slip, retriable.includes(slip.seat));
    find("slips").replaceChildren(
      ...(blamed ? [html("li", {}, buttons(blamed))] : []),
      ...slips
        .filter((slip) => slip !== blamed)
        .map((slip) => html("li", {}, html("p", {}, slip.text), buttons(slip))),
    );
    find("chart").hidden = curve.points.length < 2;
    if (curve.points.length > 1) this.#draw(curve, slips, colours);
    const legend = names.map((name, seat) => html("li", {}, chip(colours[seat]), name));
    const title = html("li", {}, TITLES[curve.kind]);
    find("lead-legend").replaceChildren(title, ...(names.length > MAX_LEGEND ? [] : legend));
  }

  /** @param {Curve} curve @param {Slip[]} slips @param {string[]} colours */
  #draw({ kind, points }, slips, colours) {
    this.#length = points[points.length - 1][0];
    const values =
      kind === "chances" ? [-1, 1] : points.flatMap(([, each]) => [Math.min(...each), Math.max(...each)]);
    const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
    const y = (/** @type {number} */ value) => HEIGHT - 4 - ((HEIGHT - 8) * (value - low)) / (high - low);
    /** @param {number} seat */
    const line = (seat) => points.map(([step, each]) => `${this.#x(step)},${y(each[seat])}`).join(" ");
    const start = this.#x(points[0][0]);
    const halved = kind === "chances" && points[0][1].length === 2;
    /** Two seats' chances are one area, of which each seat shows the half on its side of the middle. @param {number} seat */
    const half = (seat) => {
      const box = { y: seat * y(0), height: y(0), viewBox: `0 ${seat * y(0)} ${WIDTH} ${y(0)}` };
      const area = `${start},${y(0)} ${line(0)} ${WIDTH},${y(0)}`;
      return svg("svg", box, svg("polygon", { points: area, style: `color: ${paint(colours[seat])}` }));
    };
    /** @param {number} seat */
    const trace = (seat) => svg("polyline", { points: line(seat), style: `color: ${paint(colours[seat])}` });
    const dots = slips.map(({ step, seat }) => {
      const [, after] = points.find(([at]) => at > step) ?? points[points.length - 1];
      const known = step + 1 >= points[0][0];
      return svg("circle", {
        cx: this.#x(step + 1),
        cy: y(known ? after[halved ? 0 : seat] : 0),
        r: 3.5,
      });
    });
    const unknown = start > WIDTH / 4 ? [svg("text", { x: start / 2, y: y(0) - 8 }, "cannot tell")] : [];
    const top = kind === "chances" ? [] : [svg("text", { x: 4, y: 12, class: "top" }, figure(high))];
    const series = [...points[0][1].keys()].map((seat) => (halved ? half : trace)(seat));
    const level = svg("path", { d: `M0 ${y(0)}H${WIDTH}` });
    find("lead").replaceChildren(level, ...unknown, ...top, ...series, ...dots, this.#cursor);
  }

  /** Makes one seat's line stand out from a crowd of them. @param {number} seat */
  highlight(seat) {
    find("lead")
      .querySelectorAll("polyline")
      .forEach((line, each) => line.classList.toggle("faint", each !== seat));
  }

  /** Marks the position on show. @param {number} at */
  mark(at) {
    this.#cursor.setAttribute("d", `M${this.#x(at)} 0V${HEIGHT}`);
  }

  /** @param {number} step */
  #x(step) {
    return (WIDTH * step) / this.#length;
  }

  /** @param {Slip} slip @param {boolean} retriable */
  #buttons({ step, seat, better }, retriable) {
    const [show, retry] = [html("button", {}, "Show"), html("button", { hidden: !retriable }, "Try again")];
    show.onclick = () => this.#jump(step, better);
    retry.onclick = () => this.#retry(step, seat);
    return html("div", { class: "buttons" }, show, retry);
  }
}
