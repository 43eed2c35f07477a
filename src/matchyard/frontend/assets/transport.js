// The scrubber and the buttons of a replay, whether of a game or of a battle.
import { field, figure, find, shortcuts } from "matchyard/page.js";

export class Transport {
  at = 0;
  #last = 0;
  #rate = 1;
  #playing = 0;
  /** @type {(step: number, forward: boolean) => void} */
  #show = () => {};

  constructor() {
    const toggle = () => (this.#playing ? this.pause() : this.play());
    const [first, back, forward, last] = [-Infinity, -1, 1, Infinity].map(
      (by) => () => this.seek(this.at + by),
    );
    for (const [id, action] of Object.entries({ first, back, toggle, forward, last }))
      find(id).onclick = action;
    shortcuts({ Home: first, ArrowLeft: back, " ": toggle, ArrowRight: forward, End: last });
    field("scrubber").oninput = () => this.seek(field("scrubber").valueAsNumber);
  }

  /** @param {number} last @param {number} rate Steps a second. @param {(step: number, forward: boolean) => void} show */
  load(last, rate, show) {
    [this.#last, this.#rate, this.#show] = [last, rate, show];
    field("scrubber").max = String(last);
    this.seek(0);
  }

  /** @param {number} step */
  seek(step) {
    this.pause();
    this.#go(step);
  }

  pause() {
    cancelAnimationFrame(this.#playing);
    this.#playing = 0;
    find("toggle").ariaPressed = "false";
  }

  play() {
    if (this.at === this.#last) this.#go(0);
    let [owed, then] = [1, performance.now()];
    /** @param {number} now */
    const frame = (now) => {
      owed += (Math.min(Math.max(now - then, 0), 100) / 1000) * this.#rate * Number(field("speed").value);
      then = now;
      if (owed >= 1) this.#go(this.at + Math.floor(owed));
      owed %= 1;
      if (this.at === this.#last) this.pause();
      else this.#playing = requestAnimationFrame(frame);
    };
    this.#playing = requestAnimationFrame(frame);
    find("toggle").ariaPressed = "true";
  }

  /** @param {number} step */
  #go(step) {
    const before = this.at;
    this.at = Math.min(Math.max(step, 0), this.#last);
    field("scrubber").valueAsNumber = this.at;
    find("count").textContent = `${figure(this.at)} / ${figure(this.#last)}`;
    this.#show(this.at, this.at === before + 1);
  }
}
