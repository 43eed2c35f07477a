// The panel that shows a search at work: its controls, its figures and its heatmap.
import { PERSON } from "matchyard/play/state.js";
import { duration, field, figure, find, html, paint } from "matchyard/page.js";

const [SMALL, BIG] = [0.22, 0.62]; // how strongly a small and a big chance are painted
const LISTED = 5;
const estimate = new Intl.NumberFormat("en", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: "exceptZero",
});

/** @param {MoveScore} score */
function describe({ score, result, plies }) {
  if (!result) return estimate.format(score).replace("-", "−");
  return plies && result !== "draw" ? `${result} in ${plies}` : result;
}

/** A quick win is the best, and a quick loss the worst. @param {MoveScore} score */
const rank = ({ score, plies }) => score + (plies ? Math.sign(score) / plies : 0);

export class SearchPanel {
  #page;
  /** Whether the figures are for the position on the board. */
  #current = false;

  /** @param {import("matchyard/play/game.js").GamePage} page */
  constructor(page) {
    this.#page = page;
    const state = page.state;
    page.addEventListener("render", () => this.#refresh());
    page.addEventListener("position", () => {
      this.#current = false;
      field("depth").valueAsNumber = state.controls.depth;
      if (field("heat").checked) this.#analyse();
    });
    find("analyse").onclick = () => this.#analyse();
    find("next").onclick = () => this.#playNext();
    find("oppose").onclick = () => {
      const mine = state.people[0] ?? 0;
      page.command("change", {
        players: state.players.map((_, seat) => (seat === mine ? PERSON : field("engine").value)),
      });
    };
    field("depth").oninput = () => this.#refresh();
    for (const id of ["engine", "depth", "longest", "heat", "respond"]) {
      find(id).onchange = () => {
        if (id === "depth" || id === "longest") field("engine").value = "alphabeta";
        const [longest, respond] = [field("longest").checked, field("respond").checked];
        page.command("change", { controls: { depth: field("depth").valueAsNumber, longest, respond } });
      };
    }
  }

  #refresh() {
    const { state, board, busy } = this.#page;
    const { about, choice, players } = state;
    const engine = field("engine");
    find("search").hidden = !about.searches.length;
    if ([...engine.children].map((each) => each.textContent).join() !== about.searches.join()) {
      engine.replaceChildren(...about.searches.map((name) => new Option(name)));
    }
    find("oppose").hidden = players.includes(engine.value);
    for (const id of ["depth-row", "longest-row"]) {
      find(id).hidden = !about.searches.includes("alphabeta");
      find(id).classList.toggle("stale", engine.value !== "alphabeta");
    }
    find("plies").textContent = field("depth").value;
    field("analyse").disabled = field("next").disabled = busy || !choice;
    find("scores").classList.toggle("stale", !this.#current);
    find("legend").hidden = !field("heat").checked && !this.#current;
    const rows = about.seats.map((name, seat) => {
      const swatches = Object.entries({ small: SMALL, big: BIG }).flatMap(([size, opacity]) => [
        html("i", { style: `background: ${paint(board.scene.colours[seat])}; opacity: ${opacity}` }),
        size,
      ]);
      return html("li", {}, html("span", {}, `Chance for ${name}`), ...swatches);
    });
    find("legend").replaceChildren(...rows, html("li", {}, "W7 wins in 7 plies, L7 loses, D draws."));
  }

  async #search() {
    /** @type {Analysis} */
    const found = await this.#page.ask("analyse", { bot: field("engine").value });
    found.moves.sort(
      (a, b) => Number(b.move === found.best) - Number(a.move === found.best) || rank(b) - rank(a),
    );
    const figures = { nodes: found.nodes, cutoffs: found.cutoffs, hits: found.table_hits };
    for (const [id, count] of Object.entries(figures)) {
      find(id).textContent =
        count < 1e6 ? figure(count) : `${figure(Number((count / 1e6).toPrecision(3)))} M`;
    }
    find("time").textContent = duration(found.seconds);
    const rows = found.moves
      .slice(0, LISTED)
      .map((each) => html("li", {}, html("code", {}, each.move), describe(each)));
    find("scores").replaceChildren(...rows);
    this.#current = true;
    this.#refresh();
    return found;
  }

  async #analyse() {
    const { state, board } = this.#page;
    if (!state.choice) return;
    const { seat } = state.choice;
    const found = await this.#search();
    const colours = board.scene.colours;
    // Scores for a long game say nothing of who wins.
    const neutral = field("longest").checked && field("engine").value === "alphabeta";
    const notes = found.moves.map((each) => {
      const { move, score, result, plies } = each;
      const colour =
        neutral || (score < 0 && colours.length > 2) ? "soft" : colours[score < 0 ? 1 - seat : seat];
      const strength = score && (result ? BIG : SMALL * (0.3 + 2 * Math.abs(score)));
      const text = result
        ? `${result[0].toUpperCase()}${result === "draw" ? "" : (plies ?? "")}`
        : score
          ? describe(each).replace("0.", ".")
          : "";
      return /** @type {const} */ ([move, { rank: rank(each), text, colour, strength }]);
    });
    board.annotate(new Map(notes));
    if (notes.every(([, { text }]) => !text))
      find("caption").textContent = "Nothing is decided this few moves ahead.";
  }

  async #playNext() {
    const choice = this.#page.state.choice;
    if (choice) this.#page.play(choice.seat, (await this.#search()).best);
  }
}
