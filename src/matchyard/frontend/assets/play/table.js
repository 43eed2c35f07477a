// One game in progress: whose turn it is, at what pace it goes, and its place in the URL.
import { Board } from "matchyard/play/board.js";
import { PERSON, playerName, remark, showOptions, showPlayers } from "matchyard/play/forms.js";
import { Line, complain } from "matchyard/play/line.js";
import { MoveList } from "matchyard/moves.js";
import { showFacts } from "matchyard/picture.js";
import { chip, field, find, shortcuts } from "matchyard/page.js";

const REPLY_PAUSE = 350; // milliseconds, so that a person sees their own move land first
const STEP_PAUSE = 600;

/** @typedef {{players?: string[], options?: string, seed?: number}} Changes */

const newSeed = () => Math.floor(Math.random() * 1e6);

export class Table {
  line = new Line("play");
  board = new Board((seat, move) => this.attempt(() => this.play(seat, move)));
  /** @type {About} */
  about = { players: {}, seats: [], options: [], searches: [], depth: 1, ticks: null };
  /** @type {View} */
  view = { frames: [], waiting: [], outcome: null };
  /** The game so far, and any steps that have been gone back over. @type {Frame[]} */
  steps = [];
  at = 0;
  /** No bot moves until a person does, or lets it go on. */
  held = false;
  /** `rest` is the wait for a person, and `busy` a move on its way. @type {"rest" | "thinking" | "busy"} */
  phase = "busy";
  #list = new MoveList((steps) => this.#browse(steps));
  /** @type {string[]} */
  players = [];
  #options = "";
  #seed = 0;
  #learnt = 0;

  // A page's panel replaces these.
  /** @type {() => void} */
  onphase = () => {};
  /** @type {(choice: Waiting) => Promise<void>} */
  onrest = async (choice) => this.board.offer(choice);
  /** @type {(seat: number) => Promise<{move: string | null, log: string, fault?: Fault | null}>} */
  think = (seat) => this.line.ask("think", { seat });
  responds = () => true;

  /** @param {string[]} usualPlayers */
  constructor(usualPlayers = []) {
    this.#bind();
    this.#begin(new URLSearchParams(location.hash.slice(1)), usualPlayers);
  }

  /** The choice that comes next. In a simultaneous step people go first, unseen by the bots. */
  get choice() {
    return this.view.waiting.find(({ seat }) => this.players[seat] === PERSON) ?? this.view.waiting.at(0);
  }

  /** Runs what a person asked for, and shows any refusal. @param {() => Promise<unknown>} action */
  async attempt(action) {
    complain();
    try {
      await action();
    } catch (error) {
      complain(error instanceof Error ? error.message : String(error));
      this.held = this.players[this.choice?.seat ?? 0] !== PERSON;
      this.#handBack();
    }
  }

  /** Runs a cancellable request while the board waits. @template T @param {() => Promise<T>} request */
  async pondering(request) {
    this.enter("thinking");
    const result = await request();
    this.enter("rest");
    return result;
  }

  /** @param {number} seat @param {string} move @param {{log?: string, fault?: Fault | null}} answer */
  async play(seat, move, { log = "", fault = null } = {}) {
    this.held = false;
    this.enter("busy");
    const view = await this.line.ask("play", { seat, move, fault: fault?.kind });
    remark(seat, fault ? `A fault (${fault.kind}): ${fault.detail}\n${log}` : log);
    await this.#advance(view, view.frames);
  }

  /** Goes on from the position on the board. */
  async proceed() {
    const choice = this.choice;
    if (!choice) {
      this.enter("rest");
      if (this.#learnt === this.#seed) return; // another ending, after an undo, is not another game
      this.#learnt = this.#seed;
      await this.line.ask("remember");
    } else if (this.about.ticks || this.held || this.players[choice.seat] === PERSON || !this.responds()) {
      this.enter("rest");
      await this.onrest(choice);
    } else {
      const due = performance.now() + this.#pause();
      this.board.offer(null);
      this.enter("thinking");
      await this.line.wait(this.#pause() / 7); // on a slow machine a search would hold up the last move's paint
      const answer = await this.think(choice.seat);
      await this.line.wait(due - performance.now());
      await this.play(choice.seat, answer.move ?? "", answer);
    }
  }

  /** Takes the next step into the game, and onto the board. @param {Frame} frame */
  append(frame, animated = true) {
    const { move, seats, scene, played } = frame;
    if (this.steps[this.at]?.move !== move) this.steps.splice(this.at, Infinity, { move, seats });
    this.at++;
    if (scene) this.#draw(scene, played, animated);
  }

  /** @param {Table["phase"]} phase */
  enter(phase) {
    this.phase = phase;
    const { outcome } = this.view;
    if (phase === "busy") this.board.offer(null);
    else find("status").replaceChildren(...this.#status());
    this.players.forEach((_, seat) =>
      find(`player-${seat}`)?.classList.toggle("moving", seat === this.choice?.seat),
    );
    find("table").dataset.phase = phase;
    find("rematch").classList.toggle("primary", Boolean(outcome));
    field("hint").disabled = phase === "busy" || !this.choice;
    field("undo").disabled = this.#undone() < 0;
    field("hold").disabled = Boolean(outcome) || (phase === "rest" && !this.#holdsBot());
    find("hold").textContent = phase === "rest" && this.#holdsBot() ? "Go on" : "Stop";
    if (phase !== "busy") this.save();
    this.onphase();
  }

  save() {
    const address = new URLSearchParams({ options: this.#options, seed: String(this.#seed) });
    if (!this.#options) address.delete("options");
    for (const player of this.players) address.append("seat", player);
    address.append("moves", this.#moves(this.at));
    if (location.hash !== `#${address}`) history.replaceState(null, "", `#${address}`);
  }

  /** Goes on from the position on the board with other players. @param {string[]} players */
  reseat(players) {
    this.#restart(this.at, { players });
  }

  /** Stops whoever is thinking, or lets a stopped bot go on. */
  async hold() {
    this.held = this.phase !== "rest";
    if (this.phase === "rest") return this.proceed();
    if (this.phase === "busy") return; // the move on its way still lands
    await this.line.ask("cancel");
    this.#handBack();
  }

  /** Gives the board to a person, after something was cut short. */
  #handBack() {
    this.enter("rest");
    this.board.offer(this.about.ticks ? null : (this.choice ?? null));
  }

  #bind() {
    const forward = () => this.#browse(this.at + 1);
    const back = () => this.#browse(this.#decision((step) => step.seats.length > 0));
    const [first, last] = [() => this.#browse(0), () => this.#browse(this.steps.length)];
    const undo = () => this.#undone() >= 0 && this.#restart(this.#undone());
    const hint = () => !field("hint").disabled && this.attempt(() => this.#hint());
    const hold = () => this.attempt(() => this.hold());
    const rematch = () => this.#restart(0, { seed: newSeed() });
    for (const [id, action] of Object.entries({ first, back, forward, last, undo, hint, hold, rematch })) {
      find(id).onclick = action;
    }
    if (!find("table").dataset.ticks)
      shortcuts({ ArrowLeft: back, ArrowRight: forward, Home: first, End: last, u: undo, h: hint });
    find("typing").onsubmit = (event) => {
      event.preventDefault();
      const [choice, move] = [this.choice, field("typed").value.trim()];
      field("typed").value = "";
      if (choice && this.phase !== "busy") this.attempt(() => this.play(choice.seat, move));
    };
    addEventListener("hashchange", () => location.reload());
  }

  /** Keeps as much of an address as is valid. @param {URLSearchParams} address @param {string[]} usual */
  async #begin(address, usual) {
    const players = address.has("seat") ? address.getAll("seat") : usual;
    const seed = Number.parseInt(address.get("seed") ?? "") || newSeed();
    const [moves, options] = [
      address.get("moves") ?? "",
      address.get("options") ?? find("table").dataset.options,
    ];
    const tries = [
      () => this.#open(moves, { players, options, seed }),
      () => this.#open(moves, { players: usual, options, seed }),
      () => this.#open("", { players, options, seed }),
      () => this.#open("", { players: usual, seed: newSeed() }),
    ];
    let problem = "";
    for (const open of tries) {
      try {
        return await open();
      } catch (error) {
        const blameless = this.players.length || this.line.closed; // it opened and failed later, or nothing can
        if (blameless) return this.attempt(() => Promise.reject(error));
        complain(`Part of this address was left out: ${(problem ||= /** @type {Error} */ (error).message)}`);
      }
    }
  }

  /**
   * If the server refuses, the game that was open goes on.
   * @param {string} moves @param {Changes} changes @param {Frame[]} known The steps that may be gone forward to.
   */
  async #open(moves, { players = this.players, options = this.#options, seed = this.#seed }, known = []) {
    this.enter("busy");
    const game = `${find("table").dataset.game}:${options}`;
    const opened = await this.line.ask("open", { game, players, seed, moves }).catch((error) => {
      this.#showForms(this.board.scene.colours);
      throw error;
    });
    [this.#options, this.#seed] = [options, seed];
    if (opened.warning) complain(opened.warning);
    /** @type {{view: View, given: number, start: {scene: Scene}}} */
    const { view, given, start } = opened;
    const stepped = given > this.at && this.about.seats.length > 0;
    [this.about, this.players, this.steps, this.at] = [opened.about, opened.players, known, 0];
    this.#showForms(start.scene.colours);
    if (!given) this.#draw(start.scene, [], false);
    for (const frame of view.frames.slice(0, given)) this.append(frame, stepped);
    await this.#advance(view, view.frames.slice(given));
  }

  /** @param {string[]} colours */
  #showForms(colours) {
    showPlayers(this.about, this.players, colours, (players) => this.reseat(players));
    showOptions(this.about.options, (options) => this.#restart(0, { options }));
  }

  /** @param {View} view @param {Frame[]} frames Those of it that are yet to be shown. */
  async #advance(view, frames) {
    for (const [place, frame] of frames.entries()) {
      if (place) await this.line.wait(STEP_PAUSE);
      this.append(frame);
      const who = frame.seats.map((seat) => this.about.seats[seat]).join(" and ");
      find("told").textContent = `${who && `${who} played ${frame.move}. `}${frame.scene?.caption ?? ""}`;
      if (!who) find("status").textContent = frame.scene?.caption ?? `Chance gives ${frame.move}`;
    }
    this.view = view;
    await this.proceed();
  }

  /** @param {Scene} scene @param {Target[] | undefined} played @param {boolean} animated */
  #draw(scene, played, animated) {
    this.board.show(scene, played, animated);
    showFacts(scene);
    if (!this.about.ticks) this.#list.show(this.steps, this.at, scene.colours);
  }

  /** Plays on from an earlier position. @param {number} steps @param {Changes} changes */
  #restart(steps, changes = {}) {
    this.held = false;
    this.attempt(() => this.#open(this.#moves(steps), changes));
  }

  /** Looks at another position, with the game kept. Dice belong to the choice that follows them. @param {number} steps */
  #browse(steps) {
    while (this.steps[steps]?.seats.length === 0) steps++;
    if (steps < 0 || steps > this.steps.length || steps === this.at) return;
    this.held = steps < this.steps.length;
    this.attempt(() => this.#open(this.#moves(steps), {}, this.steps));
  }

  async #hint() {
    const choice = this.choice;
    if (!choice) return;
    this.held = this.players[choice.seat] !== PERSON;
    const move = await this.pondering(() => this.line.ask("hint", { seat: choice.seat }));
    this.board.offer(choice);
    this.board.suggest(move);
    find("caption").textContent = `Hint: try ${move}.`;
  }

  /** @param {number} steps */
  #moves(steps) {
    return this.steps
      .slice(0, steps)
      .map(({ move }) => move)
      .join(" ");
  }

  /** The steps before the latest one of a kind, or -1. @param {(step: Frame) => boolean} wanted */
  #decision(wanted) {
    return this.steps.slice(0, this.at).findLastIndex(wanted);
  }

  #undone() {
    const anyone = !this.players.includes(PERSON) || !this.responds();
    return this.#decision(({ seats }) => seats.some((seat) => anyone || this.players[seat] === PERSON));
  }

  /** How long the position stays on show before a bot's move. */
  #pause() {
    if (!this.view.frames.length) return 0; // nothing new is on show
    return this.steps[this.at - 1]?.seats.length === 0 ? STEP_PAUSE : REPLY_PAUSE;
  }

  #holdsBot() {
    return (
      this.held && !this.about.ticks && this.choice !== undefined && this.players[this.choice.seat] !== PERSON
    );
  }

  #status() {
    const { outcome } = this.view;
    const alone = this.players.filter((player) => player === PERSON).length === 1;
    const name = (/** @type {number} */ seat) => this.about.seats[seat];
    const mine = (/** @type {number} */ seat) => alone && this.players[seat] === PERSON;
    const said = (/** @type {number} */ seat, /** @type {string} */ text) => [
      chip(this.board.scene.colours[seat]),
      text,
    ];
    if (outcome) {
      const winner = outcome.places.indexOf(1);
      if (winner !== outcome.places.lastIndexOf(1)) return [`A draw: ${outcome.reason}`];
      return said(winner, `${mine(winner) ? "You win" : `${name(winner)} wins`}: ${outcome.reason}`);
    }
    if (!this.choice) return [];
    const { seat } = this.choice;
    if (this.about.ticks) {
      const called = this.players.map((player, each) =>
        player === PERSON && !alone ? name(each) : playerName(player),
      );
      return [called.join(" against ")];
    }
    if (this.phase === "thinking" && this.players[seat] !== PERSON)
      return said(seat, `${name(seat)} is thinking`);
    return said(seat, mine(seat) ? "Your move" : `${name(seat)} to move`);
  }
}
