// The page of a game.
import { find } from "matchyard/page.js";
import { Ending } from "matchyard/play/ending.js";
import { GamePage } from "matchyard/play/game.js";
import { RealTime } from "matchyard/play/realtime.js";
import { SearchPanel } from "matchyard/play/search.js";

const page = new GamePage();
if (find("game").dataset.ticks) new RealTime(page);
else if (!page.guest) new SearchPanel(page);
new Ending(page);
