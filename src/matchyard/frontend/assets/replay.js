// The page of a stored game.
import { Grid } from "matchyard/grid.js";
import { MoveList } from "matchyard/moves.js";
import { chip, duration, field, find, html, unpack, write } from "matchyard/page.js";
import { Picture, showFacts } from "matchyard/picture.js";
import { Review, retryPoint } from "matchyard/review.js";
import { Transport } from "matchyard/transport.js";

const CURVE_POINTS = 200;

/**
 * @type {{frames: Frame[], rounds: number[] | null, counts_cells: boolean, names: string[], rivals: string[],
 *   move_names: Record<string, string>,
 *   ticks: number | null, review: Judged | null, opening: number, times: number[][],
 *   notes: [number, number, string][], faults: Fault[], places: number[]}}
 */
const film = await unpack(find("film").textContent);
const steps = film.frames.slice(1);
/** The steps, with each move as people know it. */
const named = steps.map(({ move, seats }) => ({ seats, move: film.move_names[`${seats} ${move}`] ?? move }));
/** How many steps have been played at each place of the scrubber. */
const stops = film.rounds ?? [...film.frames.keys()];
const picture = film.frames[0].changes ? new Grid(find("board"), film.frames) : new Picture(find("board"));
const colours = film.frames[0].scene?.colours ?? [];
const transport = new Transport();
const list = new MoveList((step) => transport.seek(step));
const review = new Review(jump, retry);
const [notes, faults] = [
  Map.groupBy(film.notes, ([step]) => step),
  Map.groupBy(film.faults, ({ step }) => step),
];
const seatButtons = [...find("roll").querySelectorAll("button")];
/** The seat that the review is about. */
let reviewed = film.faults.at(-1)?.seat ?? film.places.indexOf(Math.max(...film.places));
/** The step that the verdict is about. @type {number | null} */
let blamed = null;
/** The seat whose moves are shown, in a game with too many to show them all. */
let followed = film.places.indexOf(1);

// A seat's times are in the order in which it was asked.
const asked = film.names.map(() => 0);
const times = steps.map(({ seats }, step) =>
  seats.map((seat) => step >= film.opening && film.times[seat][asked[seat]++]),
);

/** @param {number} stop @param {boolean} forward */
function show(stop, forward) {
  const at = stops[stop];
  let drawn = at;
  while (!film.frames[drawn].scene) drawn--;
  const { scene = picture.scene, played } = film.frames[drawn];
  if (picture instanceof Grid) picture.showAt(scene, drawn);
  else picture.show(scene, played, forward && !film.ticks && !film.rounds);
  showFacts(scene);
  review.mark(at);
  if (!find("moves").hidden) list.show(named, at, colours);
  const since = stops[stop - 1] ?? 0;
  const moves = steps.slice(since, at).flatMap((_, later) => moveDetail(since + later));
  const forfeits = (at === steps.length && faults.get(at)) || [];
  const start = html("p", { class: "soft" }, "The start. Step with ← and →, or press Space to play.");
  find("detail").replaceChildren(...(stop ? moves : [start]), ...forfeits.flatMap(faultDetail));
  write("retry", `Try again from move ${retried().step + 1}`);
}

/** @param {number} step */
function moveDetail(step) {
  const { move, seats } = named[step];
  if (!seats.length) return film.rounds ? [] : [html("p", {}, "Chance gave ", html("b", {}, move))];
  return seats.flatMap((seat, place) => {
    const missed = (faults.get(step) ?? []).filter((fault) => fault.seat === seat).flatMap(faultDetail);
    if (seatButtons.length && (film.rounds || seats.length > 1) && seat !== followed) return missed;
    const seconds = times[step][place];
    const untimed = seconds === false ? "given opening" : "retired: the referee's move";
    const took = html("span", { class: "soft" }, typeof seconds === "number" ? duration(seconds) : untimed);
    const who = missed.length ? `For ${film.names[seat]}, the referee` : film.names[seat];
    const played = html("span", {}, `${who} played `, html("b", {}, move.split(" ")[place]));
    const said = (notes.get(step) ?? []).filter((note) => note[1] === seat);
    return [
      html("p", { class: "row" }, chip(colours[seat]), played, took),
      ...said.map(([, , text]) => html("pre", {}, text)),
      ...missed,
    ];
  });
}

/** @param {Fault} fault */
function faultDetail({ seat, kind, detail, stderr }) {
  const summary = html("p", { class: "problem" }, `${film.names[seat]} (${kind}): ${detail}`);
  return stderr ? [summary, html("pre", {}, stderr)] : [summary];
}

/** Picks out a seat in a crowd: its moves, its log and its curve. @param {number} seat */
function follow(seat) {
  followed = seat;
  seatButtons.forEach((button, each) => (button.ariaPressed = String(each === seat)));
  if (seatButtons.length) review.highlight(seat);
  show(transport.at, false);
}

/** Shows a position, with the places of a better move lit. @param {number} at @param {string} [better] */
function jump(at, better) {
  transport.seek(stops.findIndex((stop) => stop >= Math.min(at, steps.length)));
  if (better && picture instanceof Picture)
    picture.show(
      picture.scene,
      picture.scene.targets?.filter(({ moves, pen }) => !pen && moves.includes(better)),
    );
  find("board").scrollIntoView({ block: "nearest" });
}

/**
 * Gives a person a seat after `at` steps. A server seats the others as they were, and a site's app seats
 * built-ins. Any other page gives the command for it.
 * @param {number} at @param {number} seat
 */
function retry(at, seat) {
  const moves = steps
    .slice(0, at)
    .map(({ move }) => move)
    .join(" ");
  const { game = "", id, live, app } = find("retry").dataset;
  if (live || app) {
    const [name, options = ""] = game.split(":");
    const address = new URLSearchParams({ options, moves });
    const rivals = live ? film.names.map((entry) => `played:${id}:${entry}`) : film.rivals;
    rivals.forEach((rival, each) => address.append("seat", each === seat ? "you" : rival));
    location.href = `../../play/${encodeURIComponent(name)}${live ? "" : "/"}#${address}`;
    return;
  }
  const quoted = /** @param {string} text */ (text) => `'${text.replaceAll("'", "'\\''")}'`;
  find("command").textContent = `matchyard play ${quoted(game)} --seat ${seat} --moves ${quoted(moves)}`;
  find("command").hidden = false;
}

/** Returns the scores that the frames hold, for a review that has no curve. @returns {Curve} */
function scoreCurve() {
  /** @type {Curve["points"]} */
  const all = film.frames.flatMap(({ scene }, at) => (scene?.scores ? [[at, scene.scores]] : []));
  const stride = Math.ceil(all.length / CURVE_POINTS);
  const points = all.filter((_, place) => place % stride === 0 || place === all.length - 1);
  return { kind: film.counts_cells ? "cells" : "score", points };
}

/** @param {Judged} judged */
function showReview(judged) {
  const { seat, step, better } = judged.verdict;
  [reviewed, blamed] = [seat ?? reviewed, step];
  field("blame").hidden = step === null || better !== null; // a slip has its own buttons
  field("blame").onclick = () => jump((step ?? 0) + 1);
  const curve = judged.curve.points.length > 1 ? judged.curve : scoreCurve();
  review.show({ ...judged, curve }, film.names, colours, field("retry").hidden ? [] : [...film.names.keys()]);
  follow(followed);
}

/** The move to try again. Until the replay has left its start, that is the one in the verdict beside the button. */
function retried() {
  const at = stops[transport.at];
  const seat = seatButtons.length ? followed : reviewed;
  if (!at && seat === reviewed && blamed !== null) return { step: blamed, seat };
  const forfeit = at === steps.length && faults.get(at)?.some((fault) => fault.seat === seat);
  return { step: forfeit ? at : retryPoint(steps, at, seat), seat };
}

find("retry").onclick = () => retry(retried().step, retried().seat);
seatButtons.forEach((button, seat) => (button.onclick = () => follow(seat)));
const pace = film.rounds ? Math.min(Math.max(stops.length / 60, 4), 60) : 1.6; // a minute for most arenas
transport.load(stops.length - 1, film.ticks ?? pace, show);
if (film.review) showReview(film.review);
else {
  const reply = await fetch(location.pathname.replace(/html$/, "json")).catch(() => null);
  if (reply?.ok) showReview(await reply.json());
  else write("verdict", "The review did not finish.");
}
