// The page of a stored game.
import { MoveList } from "matchyard/moves.js";
import { chip, duration, field, find, html, unpack } from "matchyard/page.js";
import { Picture, showFacts } from "matchyard/picture.js";
import { Transport } from "matchyard/transport.js";

/**
 * @type {{frames: Frame[], names: string[], ticks: number | null, verdict: Verdict | null, opening: number,
 *   times: number[][], notes: [number, number, string][], faults: Fault[]}}
 */
const film = await unpack(find("film").textContent);
const steps = film.frames.slice(1);
const picture = new Picture(find("board"));
const transport = new Transport();
const list = new MoveList((step) => transport.seek(step));

// A seat's times are in the order in which it was asked.
const asked = film.names.map(() => 0);
const times = steps.map(({ seats }, step) =>
  seats.map((seat) => step >= film.opening && film.times[seat][asked[seat]++]),
);

/** @param {number} at @param {boolean} forward */
function show(at, forward) {
  const { scene, played } = film.frames.findLast((frame, step) => step <= at && frame.scene) ?? {};
  if (!scene) return;
  picture.show(scene, played, forward && !film.ticks);
  showFacts(scene);
  if (!film.ticks) list.show(steps, at, scene.colours);
  const forfeits = at === steps.length ? film.faults.filter(({ step }) => step === at) : [];
  find("detail").replaceChildren(...moveDetail(at - 1), ...forfeits.flatMap(faultDetail));
}

/** @param {number} step */
function moveDetail(step) {
  if (step < 0)
    return [html("p", { class: "soft" }, "The start. Step with ← and →, or press Space to play.")];
  const { move, seats } = steps[step];
  if (!seats.length) return [html("p", {}, "Chance gave ", html("b", {}, move))];
  return seats.flatMap((seat, place) => {
    const mine = /** @param {{step: number, seat: number}} each */ (each) =>
      each.step === step && each.seat === seat;
    const seconds = times[step][place];
    const took = html("span", { class: "soft" }, seconds === false ? "given opening" : duration(seconds));
    const played = html("span", {}, `${film.names[seat]} played `, html("b", {}, move.split(" ")[place]));
    const notes = film.notes.filter(([step, seat]) => mine({ step, seat }));
    return [
      html("p", { class: "row" }, chip(picture.scene.colours[seat]), played, took),
      ...notes.map(([, , text]) => html("pre", {}, text)),
      ...film.faults.filter(mine).flatMap(faultDetail),
    ];
  });
}

/** @param {Fault} fault */
function faultDetail({ seat, kind, detail, stderr }) {
  const summary = html("p", { class: "problem" }, `${film.names[seat]} (${kind}): ${detail}`);
  return stderr ? [summary, html("pre", {}, stderr)] : [summary];
}

/** Only a server can play, so a static site gives the command for it. */
function takeOver() {
  let at = transport.at;
  while (at > 0 && !steps[at]?.seats.length) at--;
  const moves = steps
    .slice(0, at)
    .map(({ move }) => move)
    .join(" ");
  const { game = "", live } = find("take-over").dataset;
  const seat = steps[at]?.seats[0] ?? 0;
  if (live) {
    const [name, options = ""] = game.split(":");
    const address = new URLSearchParams({ options, moves });
    film.names.forEach((entry, each) => address.append("seat", each === seat ? "you" : `entry:${entry}`));
    location.href = `/play/${encodeURIComponent(name)}#${address}`;
    return;
  }
  const quoted = /** @param {string} text */ (text) => `'${text.replaceAll("'", "'\\''")}'`;
  find("command").textContent = `matchyard play ${quoted(game)} --seat ${seat} --moves ${quoted(moves)}`;
  find("command").hidden = false;
}

/** @param {Verdict} verdict */
function showVerdict({ text, step }) {
  find("verdict").textContent = text;
  field("blame").hidden = step === null;
  field("blame").onclick = () => transport.seek((step ?? 0) + 1);
}

find("take-over").onclick = takeOver;
transport.load(steps.length, film.ticks ?? 1.6, show);
if (film.verdict) showVerdict(film.verdict);
else {
  const reply = await fetch(location.pathname.replace(/html$/, "json")).catch(() => null);
  showVerdict(reply?.ok ? await reply.json() : { text: "The review did not finish.", step: null });
}
