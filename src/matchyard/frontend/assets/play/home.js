import { find, unpack } from "matchyard/page.js";
import { Picture } from "matchyard/picture.js";

const scenes = await unpack(find("scenes").textContent);
document.querySelectorAll(".picture").forEach((holder, place) => new Picture(holder).show(scenes[place]));
