// What the server has said about a game, and what follows from that. Nothing here touches the page.

export const PERSON = "you";

/** @param {string} player */
export const playerName = (player) => (player === PERSON ? "You" : player.replace(/^entry:/, ""));

export class GameState {
  /** @type {About} */
  about = { players: {}, seats: [], options: [], searches: [], ticks: null };
  /** @type {string[]} */
  players = [];
  /** @type {Controls} */
  controls = { depth: 1, longest: false, respond: true };
  /** The whole game, including any steps that have been gone back over. @type {Frame[]} */
  steps = [];
  at = 0;
  /** @type {Waiting[]} */
  waiting = [];
  /** @type {View["outcome"]} */
  outcome = null;
  /** The seats that this page may move for. @type {number[]} */
  seats = [];
  /** Whether the game goes on without a person's move. */
  running = false;

  /** @param {Update} update */
  apply({ view, error, ...rest }) {
    Object.assign(this, rest);
    if (!view) return;
    this.steps.length = view.kept;
    for (const step of view.steps) this.steps.push(step);
    [this.at, this.waiting, this.outcome] = [view.at, view.waiting, view.outcome];
  }

  /** The seats of the people at this screen. */
  get people() {
    return this.players.flatMap((player, seat) => (player === PERSON ? [seat] : []));
  }

  /** The choice that comes next. In a simultaneous step people go first. */
  get next() {
    return this.waiting.find(({ seat }) => this.people.includes(seat)) ?? this.waiting.at(0);
  }

  /** The choice that comes next, if this page may make it. */
  get choice() {
    return this.next && this.seats.includes(this.next.seat) && !this.running ? this.next : null;
  }

  /** Whether a bot would move now, had the game not been paused. */
  get paused() {
    if (this.running || !this.next) return false;
    return Boolean(this.about.ticks) || (this.controls.respond && !this.people.includes(this.next.seat));
  }

  /** The position before the last move of anyone, or -1. */
  get beforeLastMove() {
    return this.steps.slice(0, this.at).findLastIndex(({ seats }) => seats.length);
  }

  /** The position that Undo goes to, or -1. */
  get beforeOwnMove() {
    const people = this.people;
    if (!people.length || !this.controls.respond) return this.beforeLastMove;
    return this.steps
      .slice(0, this.at)
      .findLastIndex(({ seats }) => seats.some((seat) => people.includes(seat)));
  }

  /** The line above the board, and the seat that it is about. @returns {{text: string, seat?: number}} */
  get status() {
    const { outcome, next, people, about } = this;
    const mine = (/** @type {number} */ seat) => people.length === 1 && people[0] === seat;
    if (outcome) {
      const seat = outcome.places.indexOf(1);
      if (seat !== outcome.places.lastIndexOf(1)) return { text: `A draw: ${outcome.reason}` };
      return { seat, text: `${mine(seat) ? "You win" : `${about.seats[seat]} wins`}: ${outcome.reason}` };
    }
    if (about.ticks || !next) return { text: this.players.map(playerName).join(" against ") };
    const { seat } = next;
    if (this.running) return { seat, text: `${about.seats[seat]} is thinking` };
    return { seat, text: mine(seat) ? "Your move" : `${about.seats[seat]} to move` };
  }
}
