// The list of a game's moves.
import { find, html, paint } from "matchyard/page.js";

const MAX_LISTED = 3000;

export class MoveList {
  #list = find("moves");
  /** @type {Frame[]} */
  #listed = [];

  /** @param {(steps: number) => void} jump Goes to the position after so many steps. */
  constructor(jump) {
    this.#list.onclick = ({ target }) => {
      if (target instanceof HTMLButtonElement) jump(Number(target.value));
    };
  }

  /** @param {Frame[]} frames One for each step. @param {number} steps @param {string[]} colours */
  show(frames, steps, colours) {
    frames = frames.slice(0, MAX_LISTED);
    let kept = 0;
    while (kept < frames.length && frames[kept] === this.#listed[kept]) kept++;
    while (this.#list.children.length > kept) this.#list.lastChild?.remove();
    for (const [place, { move, seats }] of frames.slice(kept).entries()) {
      const style = seats.length === 1 && `--seat: ${paint(colours[seats[0]])}`;
      const look = { value: kept + place + 1, style, class: seats.length ? "" : "chance", tabindex: -1 };
      this.#list.append(html("button", { ...look, title: `Move ${look.value}` }, move));
    }
    this.#listed = frames;
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = this.#list.children[steps - 1];
    if (!(current instanceof HTMLElement)) return;
    current.ariaCurrent = "step";
    this.#list.scrollTop = current.offsetTop - this.#list.clientHeight / 2;
  }
}
