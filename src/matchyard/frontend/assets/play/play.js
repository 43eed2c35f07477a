import { find } from "matchyard/page.js";
import { GamePage } from "matchyard/play/game.js";
import { RealTime } from "matchyard/play/realtime.js";
import { SearchPanel } from "matchyard/play/search.js";

new (find("game").dataset.ticks ? RealTime : SearchPanel)(new GamePage());
