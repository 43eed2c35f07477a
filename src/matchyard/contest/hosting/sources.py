"""Hands out what entrants sent, and their marks."""

import json
import shlex
from pathlib import Path

from matchyard.contest.entries.archives import zipped
from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.entries.packing import unpack_entry
from matchyard.contest.hosting import entrants, published, submissions
from matchyard.contest.hosting.published import Published
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.hosting.submissions import Enrolled, Submission
from matchyard.contest.report.exports import csv_text
from matchyard.contest.report.tables import moment
from matchyard.core.text import as_cell


def source(registry: Registry, version: Submission) -> tuple[str, bytes]:
    """Returns a file's name and content: what was sent, or for an entry from the folder, its files."""
    sent = submissions.content(registry, version.content)
    if version.kind == "upload":
        return version.filename, sent
    if not sent:
        raise Refusal("This version has no files.", 404)
    files = _files(unpack_entry(sent))
    return next(iter(files.items())) if len(files) == 1 else ("entry.zip", zipped(files))


def _files(entry: Entry) -> dict[str, bytes]:
    """Leaves out links, which could lead out of the folder that they are written to."""
    files = {name: item for name, item in entry.files.items.items() if isinstance(item, bytes)}
    if isinstance(entry, Program):
        keys = {"run": shlex.join(entry.run.words), "protocol": entry.protocol}
        keys |= {"build": shlex.join(entry.build.words)} if entry.build else {}
        keys |= {"memory": "keep"} if entry.remembers else {}
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
        files = {name: item for name, item in files.items() if name.partition("/")[0].lower() != "bot.toml"}
        files["bot.toml"] = "".join(lines).encode(errors="replace")
    return files


def write_sources(registry: Registry, folder: Path) -> list[Path]:
    """Writes the files of each entry's last accepted version, in a folder of its name."""
    written = []
    folder.mkdir(0o700, exist_ok=True)
    last = "id IN (SELECT max(id) FROM submissions WHERE packed NOT NULL GROUP BY entry)"
    for version in submissions.submissions(registry, last):
        name = submissions.entry(registry, version.entry).name
        written.append(home := folder / name.replace("/", "_"))
        files = _files(unpack_entry(submissions.content(registry, version.packed or "")))
        for name, content in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).touch(0o600)
            (home / name).write_bytes(content)
    return written


_COUNTS = ["games", "points", "mean", "score", "wins", "draws", "losses", "rating", "low", "high"]
_MARKS = ["entrant", "entry", "status", "rank", "version", "submitted", "versions", *_COUNTS, "faults"]
_MARKS += ["extended_to", "entered_by"]


def marks(registry: Registry) -> bytes:
    """Returns CSV, with a row for each entry, best first, and one for each entrant who has none."""
    table, entries, state = published.read(registry), submissions.entries(registry), registry.state()
    ranks = {name: rank for name, (rank, _) in (table.places if table else {}).items()}
    entries.sort(key=lambda each: (each.name not in ranks, each.side, ranks.get(each.name, 0)))
    rows = [(each.entrant, _mark(registry, table, each)) for each in entries]
    entered = {each.entrant for each in entries}
    for each in entrants.everyone(registry):
        if each.id not in entered:
            rows.append((each.id, {"entrant": as_cell(each.name), "status": "no entry"}))
    for entrant, row in rows:
        row["extended_to"] = (until := state.extensions.get(entrant)) and moment(until)
    header = _MARKS + ["side"] * bool(state.sides)
    cells = [[row.get(column) for column in header] for _, row in rows]
    return csv_text([header, *cells]).encode("utf-8-sig")  # without the mark, Excel garbles accents


def _mark(registry: Registry, table: Published | None, entry: Enrolled) -> dict[str, object]:
    versions = submissions.submissions(registry, "entry = ?", entry.id)
    is_waiting = entry.playing or any(each.accepted is None for each in versions)
    status = "waiting" if is_waiting and entry.absence != "removed" else entry.absence or "refused"
    mark: dict[str, object] = {"entrant": as_cell(entry.entrant_name), "entry": as_cell(entry.name)}
    mark |= {"status": status, "versions": len(versions)}
    if last := next((each for each in reversed(versions) if each.accepted), None):
        mark |= {"version": last.version, "submitted": moment(last.time)}
        mark |= {"entered_by": "host" if last.by_host else None, "side": as_cell(last.side)}
    if table and entry.playing and entry.name in table.places and table.versions[entry.name] == entry.version:
        rank, row = table.places[entry.name]
        stage = "unfinished final" if table.stage == "final" and not table.is_over else table.stage
        mark |= {"status": stage, "rank": rank, "faults": sum(row.faults.values())}
        for column in _COUNTS:
            value = getattr(row, column)
            mark[column] = int(value) if value is not None and value % 1 == 0 else value
    elif table and entry.playing and entry.name in table.standings.sidelined:
        mark["status"] = "sidelined"
    return mark
