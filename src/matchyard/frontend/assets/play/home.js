import { find, unpack } from "matchyard/page.js";
import { Picture } from "matchyard/picture.js";

const scenes = await unpack(find("scenes").textContent);
document.querySelectorAll(".picture").forEach((holder, place) => new Picture(holder).show(scenes[place]));
for (const time of document.querySelectorAll("time")) {
  const date = new Date(1000 * Number(time.dataset.seconds));
  time.textContent = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
