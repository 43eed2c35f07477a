import { find, unpack } from "./page.js";
import { Picture } from "./picture.js";

const scenes = await unpack(find("scenes").textContent);
document.querySelectorAll(".picture").forEach((holder, place) => new Picture(holder).show(scenes[place]));
