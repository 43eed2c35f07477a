// A game's page. It sends what a person does to the server, and shows the state that comes back.
import { MoveList } from "matchyard/moves.js";
import { chip, field, find, shortcuts } from "matchyard/page.js";
import { showFacts } from "matchyard/picture.js";
import { Board } from "matchyard/play/board.js";
import { Channel, complain } from "matchyard/play/channel.js";
import { remark, showOptions, showPlayers } from "matchyard/play/forms.js";
import { GameState } from "matchyard/play/state.js";

const [MOVE_PAUSE, DICE_PAUSE] = [350, 600]; // milliseconds for which a step stays on show, as in live.py

/** It sends the event "position" when a new position is on the board, and "render" after any change. */
export class GamePage extends EventTarget {
  state = new GameState();
  channel = new Channel("game");
  board = new Board((seat, move) => this.play(seat, move));
  /** Whether a command is on its way, or steps are still being shown. */
  busy = true;
  #list = new MoveList((at) => this.#seek(at));
  #timer = 0;

  /** @param {string[]} usualPlayers */
  constructor(usualPlayers = []) {
    super();
    this.#bind();
    this.channel.onpush = (update) => this.#receive(update);
    const address = new URLSearchParams(location.hash.slice(1));
    this.#open(address.get("options") ?? find("game").dataset.options ?? "", {
      players: address.has("seat") ? address.getAll("seat") : usualPlayers,
      moves: address.get("moves") ?? "",
      seed: Number.parseInt(address.get("seed") ?? "") || null,
    });
  }

  /** Sends a command, and locks the board until the server has answered. @param {string} type */
  command(type, fields = {}) {
    complain();
    this.busy = true;
    this.channel.cancel();
    this.channel.tell(type, fields);
    this.board.offer(null);
    this.#render();
  }

  /** Asks about the position. The promise never settles if that changes first. @param {string} type */
  ask(type, fields = {}) {
    const reply = this.channel.ask(type, fields).finally(() => this.#render());
    this.#render();
    return new Promise((resolve) => reply.then(resolve, (error) => complain(error.message)));
  }

  /** @param {number} seat @param {string} move */
  play(seat, move) {
    this.command("play", { seat, move, at: this.state.at });
  }

  /** Stops the bots and any search, or lets the bots go on. */
  togglePause() {
    if (this.state.running || (this.state.paused && !this.channel.asking)) {
      return this.command("change", { paused: this.state.running });
    }
    this.channel.cancel();
    this.#render();
  }

  /** @param {string} options @param {object} fields */
  #open(options, fields = { players: this.state.players }) {
    this.command("open", { game: `${find("game").dataset.game}:${options}`, ...fields });
  }

  /** @param {number} at */
  #seek(at) {
    if (at >= 0 && at <= this.state.steps.length && at !== this.state.at) this.command("change", { at });
  }

  #bind() {
    const state = this.state;
    const actions = {
      first: () => this.#seek(0),
      back: () => this.#seek(state.beforeLastMove),
      forward: () => this.#seek(state.at + 1),
      last: () => this.#seek(state.steps.length),
      undo: () => this.#seek(state.beforeOwnMove),
      hint: () => this.#hint(),
      pause: () => this.togglePause(),
      rematch: () => this.#open(this.#options()),
    };
    for (const [id, action] of Object.entries(actions)) find(id).onclick = action;
    const { first, back, forward, last, undo, hint } = actions;
    if (!find("game").dataset.ticks)
      shortcuts({ ArrowLeft: back, ArrowRight: forward, Home: first, End: last, u: undo, h: hint });
    find("typing").onsubmit = (event) => {
      event.preventDefault();
      if (state.choice && !this.busy) this.play(state.choice.seat, field("typed").value.trim());
      field("typed").value = "";
    };
    addEventListener("hashchange", () => location.reload());
  }

  /** @param {Update} update */
  #receive(update) {
    const { state } = this;
    const { view, error, about } = update;
    const forward = state.players.length > 0 && view?.at === state.at + 1;
    state.apply(update);
    if (error) complain(error);
    if (!state.players.length) return;
    if (about || error) {
      showPlayers(state, (view?.frames[0].scene ?? this.board.scene).colours, (players) =>
        this.command("change", { players }),
      );
      showOptions(state.about.options, (options) => this.#open(options));
    }
    for (const [seat, text] of Object.entries(view?.remarks ?? {})) remark(Number(seat), text);
    if (!view?.frames.length) return this.#timer || this.#settle(false);
    this.channel.cancel();
    this.#show(view.frames, !state.about.ticks && (!about || forward));
  }

  /** Shows each frame in turn. The last is of the present position. @param {Frame[]} frames @param {boolean} animated */
  #show([{ move, seats, scene = this.board.scene, played }, ...later], animated) {
    const { about, steps, at } = this.state;
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.board.show(scene, played, animated);
    showFacts(scene);
    if (!about.ticks) {
      this.#list.show(
        later.length ? steps.slice(0, at - later.length) : steps,
        at - later.length,
        scene.colours,
      );
      const who = seats.map((seat) => about.seats[seat]).join(" and ");
      find("told").textContent = `${who && `${who} played ${move}. `}${scene.caption ?? ""}`;
    }
    if (!later.length) return this.#settle(true);
    this.busy = true;
    this.#render();
    this.#timer = setTimeout(() => this.#show(later, true), seats.length ? MOVE_PAUSE : DICE_PAUSE);
  }

  /** Hands the board back to the person. @param {boolean} moved */
  #settle(moved) {
    const state = this.state;
    this.busy = false;
    if (!state.about.ticks) this.board.offer(state.choice);
    if (!state.about.ticks || !state.running) this.#saveAddress();
    if (moved) this.dispatchEvent(new Event("position"));
    this.#render();
  }

  #render() {
    const { state, busy } = this;
    const thinking = state.running || this.channel.asking;
    find("game").dataset.phase = busy ? "busy" : thinking ? "thinking" : "rest";
    const { text, seat } = state.status;
    if (!busy && text !== find("status").textContent)
      find("status").replaceChildren(seat === undefined ? "" : chip(this.board.scene.colours[seat]), text);
    state.players.forEach((_, each) =>
      find(`player-${each}`).classList.toggle("moving", each === state.next?.seat),
    );
    find("rematch").classList.toggle("primary", Boolean(state.outcome));
    field("hint").disabled = busy || !state.choice;
    field("undo").disabled = Boolean(state.about.ticks) || state.beforeOwnMove < 0;
    field("pause").disabled = !thinking && !state.paused;
    find("pause").textContent = state.paused && !thinking ? "Go on" : "Stop";
    this.dispatchEvent(new Event("render"));
  }

  async #hint() {
    const choice = this.state.choice;
    if (!choice || this.busy) return;
    const move = await this.ask("hint", { seat: choice.seat });
    this.board.suggest(move);
    find("caption").textContent = `Hint: try ${move}.`;
  }

  #options() {
    return this.state.about.options
      .flatMap(({ name, value }) => (value === null ? [] : `${name}=${value}`))
      .join();
  }

  #saveAddress() {
    const { players, steps, at } = this.state;
    const moves = steps.slice(0, at).map(({ move }) => move);
    const address = new URLSearchParams({ options: this.#options(), moves: moves.join(" ") });
    for (const player of players) address.append("seat", player);
    history.replaceState(null, "", `#${address}`);
  }
}
