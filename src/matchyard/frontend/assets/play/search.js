// The panel that shows a search at work: its controls, its figures and its heatmap.
import { PERSON } from "matchyard/play/forms.js";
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
  #table;
  /** Whether the figures are for the position on the board. */
  #current = false;

  /** @param {import("matchyard/play/table.js").Table} table */
  constructor(table) {
    this.#table = table;
    const { think, onrest, onphase } = table;
    table.responds = () => field("respond").checked;
    table.think = async (seat) => {
      if (table.players[seat] !== "alphabeta") return think(seat);
      const found = await this.#search(seat, "alphabeta");
      return { move: found.best, log: this.#remark(found) };
    };
    table.onrest = async (choice) => {
      await onrest(choice);
      if (field("heat").checked) await this.#analyse();
    };
    table.onphase = () => {
      onphase();
      this.#refresh();
    };
    find("analyse").onclick = () => table.attempt(() => this.#analyse());
    find("next").onclick = () => table.attempt(() => this.#playNext());
    find("oppose").onclick = () => {
      const mine = Math.max(table.players.indexOf(PERSON), 0);
      table.reseat(table.players.map((_, seat) => (seat === mine ? PERSON : field("engine").value)));
    };
    field("depth").oninput = () => this.#refresh();
    for (const id of ["engine", "depth", "longest", "heat", "respond"]) {
      find(id).onchange = () => {
        if (id === "respond") table.held = false;
        if (id === "depth" || id === "longest") field("engine").value = "alphabeta";
        this.#refresh();
        if (table.phase === "busy") return;
        table.board.annotate(new Map());
        table.attempt(() => table.line.ask("cancel").then(() => table.proceed()));
      };
    }
  }

  #refresh() {
    const { about, phase, choice, board, players } = this.#table;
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
    field("depth").defaultValue = String(about.depth); // it holds until a person moves the slider
    find("plies").textContent = field("depth").value;
    field("analyse").disabled = field("next").disabled = phase === "busy" || !choice;
    if (phase === "busy") this.#current = false;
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

  /** @param {number} seat @param {string} bot */
  async #search(seat, bot) {
    const [depth, longest] = [field("depth").valueAsNumber, field("longest").checked];
    /** @type {Analysis} */
    const found = await this.#table.line.ask("analyse", { seat, bot, depth, longest });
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
    return found;
  }

  async #analyse() {
    const table = this.#table;
    const choice = table.choice;
    if (!choice) return;
    table.board.offer(choice);
    const { seat } = choice;
    table.held = table.responds();
    const found = await table.pondering(() => this.#search(seat, field("engine").value));
    const colours = table.board.scene.colours;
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
    table.board.annotate(new Map(notes));
    if (notes.every(([, { text }]) => !text))
      find("caption").textContent = "Nothing is decided this few moves ahead.";
  }

  async #playNext() {
    const table = this.#table;
    const choice = table.choice;
    if (!choice) return;
    const found = await table.pondering(() => this.#search(choice.seat, field("engine").value));
    await table.play(choice.seat, found.best, { log: this.#remark(found) });
  }

  /** @param {Analysis} found */
  #remark({ best, moves }) {
    return `${best}: ${field("longest").checked && !moves[0].result ? "putting off the end" : describe(moves[0])}.`;
  }
}
