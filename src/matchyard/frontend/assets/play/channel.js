// The WebSocket to the server. It carries commands, questions, and whatever the server sends unasked.
import { find } from "matchyard/page.js";

const GONE = "The server has gone. Start it again and reload: the position is kept.";

/** Shows what went wrong, or with no text, clears it. */
export function complain(text = "") {
  find("problem").textContent = text;
  find("problem").hidden = !text;
}

export class Channel {
  #socket;
  #ready;
  #latest = 0;
  /** Takes the reply to the latest question, while that is open. @type {((reply: any) => void) | null} */
  #settle = null;
  /** Why the socket is closed, if it is. */
  closed = "";
  /** Gets each message that is not a reply to a question. @type {(message: any) => void} */
  onpush = () => {};

  /** @param {string} kind */
  constructor(kind) {
    this.#socket = new WebSocket(`ws://${location.host}/channel/${kind}`);
    this.#ready = new Promise((resolve) => (this.#socket.onopen = resolve));
    this.#socket.onclose = ({ reason }) => {
      this.closed = reason || GONE;
      complain(this.closed);
      this.#settle?.({ error: this.closed });
      this.onpush({ error: this.closed, running: false });
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (!message.id) this.onpush(message);
      else if (message.id === this.#latest) this.#settle?.(message);
    };
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  /** Whether a question awaits its reply. */
  get asking() {
    return this.#settle !== null;
  }

  /**
   * Asks a question, which cancels the one before. That one's promise never settles.
   * @param {string} type @param {object} fields @returns {Promise<any>} Rejects with the server's message.
   */
  ask(type, fields = {}) {
    if (this.closed) return Promise.reject(new Error(this.closed));
    this.tell(type, { ...fields, id: ++this.#latest });
    return new Promise((resolve, reject) => {
      this.#settle = ({ result, error }) => {
        this.#settle = null;
        if (error) reject(new Error(error));
        else resolve(result);
      };
    });
  }

  /** Cancels the open question, if there is one. */
  cancel() {
    if (this.#settle) this.tell("cancel", { id: ++this.#latest });
    this.#settle = null;
  }

  /** Sends a command. @param {string} type @param {object} fields */
  async tell(type, fields = {}) {
    if (this.closed) return this.onpush({ error: this.closed });
    await this.#ready;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ type, ...fields }));
  }
}
