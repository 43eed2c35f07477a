// The parts of a game's page that choose its players and its options.
import { chip, field, find, html } from "matchyard/page.js";
import { PERSON, playerName } from "matchyard/play/state.js";

/** @param {{about: About, players: string[]}} state @param {string[]} colours @param {(players: string[]) => void} changed */
export function showPlayers({ about, players }, colours, changed) {
  const rows = players.map((player, seat) => {
    const select = html("select", { id: `seat-${seat}`, "aria-label": `Who plays ${about.seats[seat]}` });
    const entries = html("optgroup", { label: "Entries" });
    for (const value of Object.keys(about.players)) {
      (value.startsWith("entry:") ? entries : select).append(new Option(playerName(value), value));
    }
    if (entries.children.length) select.append(entries);
    select.value = player;
    select.onchange = () => changed(players.with(seat, select.value));
    const summary = about.players[player].replaceAll("`", "");
    const score = html("span", { id: `score-${seat}`, class: "score" });
    return html(
      "div",
      { id: `player-${seat}`, class: "player" },
      html("div", { class: "row" }, chip(colours[seat]), html("b", {}, about.seats[seat]), score, select),
      html("p", { id: `remark-${seat}`, hidden: player === PERSON, title: summary }, summary),
    );
  });
  refill(find("players"), rows);
}

/** What a bot says takes the place of the line about it, so that nothing below moves. @param {number} seat @param {string} text */
export function remark(seat, text) {
  if (!text) return;
  const bubble = find(`remark-${seat}`);
  bubble.style.height ||= `${bubble.offsetHeight}px`;
  bubble.textContent = text;
  bubble.className = "remark";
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
  refill(form, rows.length ? [html("h3", {}, "Options"), ...rows] : []);
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = () => {
    const given = options.filter(({ name }) => field(`option-${name}`).value);
    if (form.reportValidity())
      changed(given.map(({ name }) => `${name}=${field(`option-${name}`).value}`).join(","));
  };
}

/** Keeps the keyboard's place. @param {HTMLElement} holder @param {Node[]} children */
function refill(holder, children) {
  const focused = holder.contains(document.activeElement) && document.activeElement?.id;
  holder.replaceChildren(...children);
  if (focused) find(focused)?.focus();
}
