// The WebSocket to the server, which does one thing at a time.
import { find } from "matchyard/page.js";

const GONE = "The server has gone. Start it again and reload: the position is kept.";

/** Shows what went wrong, or with no text, clears it. */
export function complain(text = "") {
  find("problem").textContent = text;
  find("problem").hidden = !text;
}

/** A request cancels the one before. That one's promise never settles, so whatever awaited it just ends. */
export class Line {
  #socket;
  #ready;
  #latest = 0;
  /** Why the line is dead, if it is. */
  closed = "";
  /** @type {(reply: any) => void} */
  #settle = () => {};
  /** @type {(message: any) => void} */
  onpush = () => {};

  /** @param {string} kind */
  constructor(kind) {
    this.#socket = new WebSocket(`ws://${location.host}/line/${kind}`);
    this.#ready = new Promise((resolve) => (this.#socket.onopen = resolve));
    this.#socket.onclose = ({ reason }) => {
      this.closed = reason || GONE;
      complain(this.closed);
      this.#settle({ error: this.closed });
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.id === this.#latest || (!message.id && message.error)) this.#settle(message);
      else if (!message.id) this.onpush(message);
    };
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  /** @param {string} type @param {object} fields @returns {Promise<any>} Rejects with the server's message. */
  ask(type, fields = {}) {
    if (this.closed) return Promise.reject(new Error(this.closed));
    this.tell(type, { ...fields, id: ++this.#latest });
    return new Promise((resolve, reject) => {
      this.#settle = ({ result, error }) => (error ? reject(new Error(error)) : resolve(result));
    });
  }

  /** @param {string} type @param {object} fields */
  async tell(type, fields) {
    await this.#ready;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  /** A pause, which a request cancels too. @param {number} milliseconds @returns {Promise<void>} */
  wait(milliseconds) {
    const latest = this.#latest;
    return new Promise((resolve) => setTimeout(() => latest === this.#latest && resolve(), milliseconds));
  }
}
