import { find } from "./page.js";
import { RealTime } from "./realtime.js";
import { SearchPanel } from "./search.js";
import { Table } from "./table.js";

new (find("table").dataset.ticks ? RealTime : SearchPanel)(new Table());
