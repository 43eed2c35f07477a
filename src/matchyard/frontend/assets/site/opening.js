// Draws a game's empty board. The page runs this first, so it needs neither Python nor the page's other scripts.
import { find, unpack } from "matchyard/page.js";
import { Picture } from "matchyard/picture.js";
import { settings } from "matchyard/site/settings.js";

export const opening = settings.opening ? new Picture(find("board")) : undefined;
opening?.root.classList.add("opening");
opening?.show(await unpack(settings.opening));
