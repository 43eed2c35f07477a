// The page of a stored battle.
import { find, unpack } from "./page.js";
import { Viewer } from "./viewer.js";

new Viewer(await unpack(find("trace").textContent));
