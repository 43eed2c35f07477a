// The page of a stored battle.
import { find, unpack } from "matchyard/page.js";
import { Viewer } from "matchyard/viewer.js";

new Viewer().load(await unpack(find("trace").textContent));
