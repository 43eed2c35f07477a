// The parts of a game's page that choose its players and its options.
import { chip, field, find, html } from "matchyard/page.js";
import { playerLabel } from "matchyard/play/state.js";

/** @typedef {import("matchyard/play/game.js").GamePage} GamePage */

/** @param {GamePage} page @param {string[]} colours */
export function showPlayers(page, colours) {
  const { about, players, people, keys } = page.state;
  const rows = players.map((player, seat) => {
    const score = html(
      "span",
      { id: `score-${seat}`, class: "score" },
      find(`score-${seat}`)?.textContent ?? "",
    );
    const summary = about.players[player] ?? "As it was in the game that you are trying again.";
    const who = page.guest ? html("span", {}, page.state.name(seat)) : playerSelect(page, seat);
    return html(
      "div",
      { id: `player-${seat}`, class: "player" },
      html("div", { class: "row" }, chip(colours[seat]), html("b", {}, about.seats[seat]), score, who),
      people.includes(seat) ? nameField(page, seat) : html("p", {}, summary.replaceAll("`", "")),
      keys[seat] ? invitation(keys[seat]) : "",
    );
  });
  refill(find("players"), rows);
  const sidelined = Object.entries(about.sidelined);
  find("sidelined").hidden = page.guest || !sidelined.length;
  find("why").replaceChildren(
    ...sidelined.map(([name, why]) => html("p", { class: "soft" }, html("b", {}, name), `: ${why}`)),
  );
}

/** @param {GamePage} page @param {number} seat */
function playerSelect(page, seat) {
  const { about, players } = page.state;
  const select = html("select", { id: `seat-${seat}`, "aria-label": `Who plays ${about.seats[seat]}` });
  const entries = html("optgroup", { label: "Entries" });
  for (const value of new Set([...Object.keys(about.players), players[seat]])) {
    const label = playerLabel(value) + (value.startsWith("played:") ? ", as it was" : "");
    (value.includes(":") ? entries : select).append(new Option(label, value));
  }
  if (entries.children.length) select.append(entries);
  select.value = players[seat];
  select.onchange = () => page.command("change", { players: { [seat]: select.value } });
  return select;
}

/** People need names only where several play. @param {GamePage} page @param {number} seat */
function nameField({ state, channel }, seat) {
  const name = state.names[seat] ?? "";
  if (state.people.length < 2) return "";
  if (!state.mine.includes(seat)) return state.keys[seat] && name ? html("p", {}, name) : "";
  const label = `The name of ${state.about.seats[seat]}`;
  const look = { type: "text", maxlength: 24, placeholder: "Name", "aria-label": label, value: name };
  const input = html("input", { id: `name-${seat}`, ...look });
  input.onchange = () => channel.tell("name", { seat, name: input.value });
  return input;
}

/** @param {string} key */
function invitation(key) {
  const link = `${location.origin}/seat/${key}`;
  const local = ["localhost", "127.0.0.1"].includes(location.hostname);
  const advice = local
    ? "This link opens only on this machine. For other devices, run matchyard serve --listen 0.0.0.0."
    : "Scan this on the other device, or send it the link.";
  return html(
    "div",
    { class: "invitation" },
    html("img", { src: `/seat/${key}/code.svg`, alt: "The link as a QR code" }),
    html("p", {}, advice, " ", html("a", { href: link, target: "_blank" }, link)),
  );
}

/** @param {Option[]} options @param {(text: string) => void} changed Gets them all, as in `size=4,misere=true`. */
export function showOptions(options, changed) {
  const form = /** @type {HTMLFormElement} */ (find("options"));
  const rows = options.map(({ name, value, kind, choices, lowest, highest }) => {
    const id = `option-${name}`;
    const step = kind === "number" ? "any" : 1;
    const control = choices
      ? html(
          "select",
          { id },
          ...choices.map(
            (each) => new Option(kind === "flag" ? (each ? "on" : "off") : `${each}`, `${each}`),
          ),
        )
      : html("input", { id, type: "number", min: lowest, max: highest, step, required: value !== null });
    control.value = String(value ?? "");
    return html("label", { class: "row" }, name.replaceAll("_", " "), control);
  });
  form.onchange = null; // to remove a field that is being edited is no change
  refill(form, rows.length ? [html("h3", {}, "Options"), ...rows] : []);
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = () => {
    const given = options.filter(({ name }) => field(`option-${name}`).value);
    if (form.reportValidity())
      changed(given.map(({ name }) => `${name}=${field(`option-${name}`).value}`).join(","));
  };
}

/** Keeps the keyboard's place, and any text that is being typed. @param {HTMLElement} holder @param {Node[]} children */
function refill(holder, children) {
  const focused = holder.contains(document.activeElement) ? document.activeElement : null;
  const typed = focused instanceof HTMLInputElement && focused.type === "text" ? focused : null;
  if (typed) typed.onchange = null;
  holder.replaceChildren(...children);
  const successor = focused && field(focused.id);
  successor?.focus();
  if (!typed || !successor || successor.value === typed.value) return;
  successor.value = typed.value;
  successor.onblur = () => successor.dispatchEvent(new Event("change")); // the browser saw no edit in this one
}
