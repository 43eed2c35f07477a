import { find } from "matchyard/page.js";
import { RealTime } from "matchyard/play/realtime.js";
import { SearchPanel } from "matchyard/play/search.js";
import { Table } from "matchyard/play/table.js";

new (find("table").dataset.ticks ? RealTime : SearchPanel)(new Table());
