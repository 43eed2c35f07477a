// How a page reaches Python on a static site. It stands in for play/carrier.js, which says what each export does.
import { Interpreter } from "matchyard/site/interpreter.js";
import { opening } from "matchyard/site/opening.js";
import { Pool } from "matchyard/site/pool.js";
import { root, showLoading } from "matchyard/site/settings.js";
import { readJson, store } from "matchyard/site/store.js";

/** @typedef {import("matchyard/play/carrier.js").Listener} Listener */

const UNPLAYED_DAYS = 30; // as in saved.py

const fileOf = (/** @type {string} */ id) => `games/${id}.json`;

/** The interpreter that runs this page's channels. It passes its long work to the pool. */
class Host {
  #python = new Interpreter("host");
  #pool = new Pool();
  /** By number. @type {Map<number, {path: string, listener: Listener}>} */
  #channels = new Map();
  #opened = 0;
  #isReady = false;
  /** A message waits for the writes before it, so what a page has shown is kept. */
  #inOrder = Promise.resolve();
  /** The paths in each lot of games that it has been sent. @type {unknown[][]} */
  #sent = [];
  #endWait = showWait();

  constructor() {
    this.#python.onmessage = (message) => this.#receive(message);
    this.#python.onfailure = (reason) => {
      this.#endWait();
      for (const { listener } of this.#channels.values()) listener.closed(reason);
    };
    store.addEventListener("change", (event) => this.#follow(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {string} path @param {Listener} listener */
  connect(path, listener) {
    this.#channels.set(++this.#opened, { path, listener });
    if (this.#isReady) this.#open(this.#opened, path, listener);
  }

  /** @param {number} channel @param {string} path @param {Listener} listener */
  #open(channel, path, listener) {
    const python = this.#python;
    python.send({ kind: "open", channel, path });
    listener.opened((text) => python.send({ kind: "hear", channel, text }));
  }

  /** Takes in what another tab has saved. If that is this page's game, the page opens it again. @param {string[]} paths */
  #follow(paths) {
    if (!this.#isReady) return;
    const shown = fileOf(new URLSearchParams(location.hash.slice(1)).get("id") ?? "");
    const isShown = paths.includes(shown) && store.files.has(shown);
    const outdated = [...this.#channels].filter(([, { path }]) => isShown && path === "/channel/game");
    for (const [channel] of outdated) {
      this.#channels.delete(channel);
      this.#python.send({ kind: "close", channel });
    }
    this.#sendGames();
    for (const [, { path, listener }] of outdated) this.connect(path, listener);
  }

  #sendGames() {
    const files = this.#python.news();
    this.#sent.push(files.map(([path]) => path));
    this.#python.send({ kind: "games", files });
  }

  /** Stores a game, unless another tab's came first. `takes` counts the lots that Python had by then. @param {any} game */
  async #keep({ path, content, takes }) {
    if (this.#sent.slice(takes).flat().includes(path)) return;
    if (!(await this.#python.keep([[path, content]]))) this.#follow([path]);
  }

  /** @param {any} message */
  async #receive({ kind, worker, channel, ...rest }) {
    const python = this.#python;
    if (kind === "ready") {
      this.#isReady = true;
      this.#sendGames();
      for (const [channel, { path, listener }] of this.#channels) this.#open(channel, path, listener);
    } else if (kind === "call") {
      python.send({ kind: "result", worker, ...(await this.#pool.call(worker, rest)) });
    } else if (kind === "close") {
      this.#pool.close(worker);
    } else if (kind === "keep") {
      this.#inOrder = this.#inOrder.then(() => this.#keep(rest));
    } else if (kind === "say") {
      await this.#inOrder;
      this.#endWait();
      this.#channels.get(channel)?.listener.heard(rest.text);
    }
  }
}

/** Marks the page as waiting for Python. Returns the function that ends the wait, and removes the empty board. */
function showWait() {
  const { dataset } = document.documentElement;
  dataset.python = "starting";
  return () => {
    if (dataset.python !== "starting") return;
    dataset.python = "started";
    opening?.root.remove();
    showLoading();
    dispatchEvent(new Event("python"));
  };
}

/** @type {Host | undefined} */
let host;

/** @type {typeof import("matchyard/play/carrier.js").connect} */
export const connect = (path, listener) => (host ??= new Host()).connect(path, listener);

/** @type {typeof import("matchyard/play/carrier.js").link} */
export const link = (path) => new URL(`.${path.replace(/\/?$/, "/")}`, root).pathname;

/** @type {typeof import("matchyard/play/carrier.js").keptGames} */
export async function keptGames() {
  await store.ready;
  const games = [...store.files.keys()]
    .filter((path) => path.startsWith("games/"))
    .map(readJson)
    .filter((game) => game?.format === 1 && game.summary && game.setup)
    .sort((a, b) => b.summary.changed - a.summary.changed);
  const oldest = Date.now() / 1000 - UNPLAYED_DAYS * 86400;
  for (const { setup, summary } of games) if (!setup.played && summary.changed < oldest) removeGame(setup.id);
  const listed = (/** @type {boolean} */ over) =>
    games.filter(({ setup }) => setup.played && setup.over === over).map(({ summary }) => summary);
  return { unfinished: listed(false), finished: listed(true) };
}

/** @type {typeof import("matchyard/play/carrier.js").removeGame} */
export const removeGame = (id) => store.replace([[fileOf(id)]]);
