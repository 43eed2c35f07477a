// The Core War page: two editors, and the viewer for what they hold.
import { Channel, complain } from "matchyard/play/channel.js";
import { field, find, html, unpack } from "matchyard/page.js";
import { Viewer } from "matchyard/viewer.js";

const channel = new Channel("corewar");
const { seed, rounds } = find("bench").dataset;
const editors = [0, 1].map((warrior) => field(`source-${warrior}`));
/** @type {Viewer | undefined} */
let viewer;

/** Numbers an editor's lines. @param {number} warrior @param {{line: number, message: string}} [problem] */
function number(warrior, problem) {
  const [editor, gutter, note] = [editors[warrior], find(`lines-${warrior}`), find(`problem-${warrior}`)];
  const numbers = editor.value
    .split("\n")
    .map((_, at) => html("li", { class: at + 1 === problem?.line && "problem" }, `${at + 1}`));
  gutter.replaceChildren(...numbers);
  note.hidden = !problem;
  note.textContent = problem ? `Line ${problem.line}: ${problem.message}` : "";
  if (problem) editor.scrollTop = (numbers[problem.line - 1]?.offsetTop ?? 0) - editor.clientHeight / 2;
  gutter.scrollTop = editor.scrollTop;
}

/** @param {boolean} run */
async function load(run) {
  complain();
  viewer?.transport.pause();
  find("status").textContent = "Assembling";
  const [hill, strict, round] = [field("hill").value, field("strict").checked, field("round").valueAsNumber];
  const sources = editors.map(({ value }) => value);
  /** @type {{problems: {warrior: number, line: number, message: string}[], trace: string | null}} */
  const { problems, trace } = await channel
    .ask("load", { hill, strict, sources, rounds: Number(rounds), round, seed })
    .catch((error) => {
      complain(error.message);
      return { problems: [] };
    });
  editors.forEach((_, at) =>
    number(
      at,
      problems.find(({ warrior }) => warrior === at),
    ),
  );
  if (!trace) {
    find("status").textContent = "Nothing new was loaded";
    return;
  }
  const loaded = await unpack(trace);
  if (viewer) viewer.load(loaded);
  viewer ??= new Viewer(loaded);
  if (!run) return;
  find("core").scrollIntoView({ block: "nearest" }); // on a phone the editors are far below it
  viewer.transport.play();
}

// A draft outlasts a reload of its tab.
editors.forEach((editor, warrior) => {
  const key = `${location.search} ${warrior}`;
  editor.value = sessionStorage.getItem(key) ?? editor.value;
  editor.oninput = () => {
    sessionStorage.setItem(key, editor.value);
    number(warrior);
  };
  editor.onscroll = () => (find(`lines-${warrior}`).scrollTop = editor.scrollTop);
  editor.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) find("load").click();
  };
  number(warrior);
});
find("bench").onsubmit = (event) => {
  event.preventDefault();
  load(true);
};
load(false);
