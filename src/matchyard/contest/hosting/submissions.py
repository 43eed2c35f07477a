"""Entries and their versions: what entrants send, and what becomes of it."""

import secrets
import sys
import time
from pathlib import PureWindowsPath
from typing import Literal

from msgspec import Struct, structs

from matchyard.contest.arena.contest import MAX_ENTRIES
from matchyard.contest.arena.store.rows import content_hash
from matchyard.contest.entries.reading import file_stem, folded
from matchyard.contest.entries.settings import MAX_TEXT
from matchyard.contest.hosting.entrants import MAX_NAME, Entrant, checked_name, named
from matchyard.contest.hosting.lineup import Absence, lineup
from matchyard.contest.hosting.registry import HOST, Refusal, Registry, State
from matchyard.contest.sandbox.snapshot import Size
from matchyard.core.text import printable

MAX_UPLOAD = 8 * 2**20
MAX_UNPACKED = Size(32 * 2**20, 1_000)
MAX_VERSIONS = 1_000  # of one entrant, in all their entries
MAX_STORED = 256 * 2**20  # for one entrant
MAX_WAITING = 3  # of one entrant

Kind = Literal["upload", "packed", "builtin"]
"""A file as it was sent, an entry that was read from the contest's folder, or a built-in's name."""


class Enrolled(Struct, frozen=True):
    """An entry, through all its versions."""

    id: int
    name: str
    entrant: int
    entrant_name: str
    in_folder: str | None
    absence: Absence = ""
    playing: int | None = None
    """The id of a submission."""
    version: int | None = None
    """The number of that one."""
    side: str = ""
    age: int = 0

    @property
    def sharer(self) -> int | str:
        """Who has one share of the machine: an entrant, or each of the host's entries."""
        return self.name if self.entrant == HOST else self.entrant


class Origin(Struct, frozen=True):
    """How a file was sent."""

    side: str = ""
    by_host: bool = False
    """Whether the host entered it in the entrant's name, which no deadline prevents."""
    is_pasted: bool = False
    form: str = ""
    """The random key of the form that sent it, which tells a second click from a second submission."""


_PLAIN = Origin()


class Submission(Struct, frozen=True):
    id: int
    entry: int
    version: int
    time: float
    edition: str
    kind: Kind
    filename: str
    content: str
    copy_of: int | None
    side: str
    by_host: int
    is_pasted: int
    form: str
    accepted: int | None
    """1 or 0, or None until it is checked."""
    withdrawn_after: int | None
    packed: str | None
    build_log: str | None
    message: str
    log: str


class CheckResult(Struct, frozen=True):
    accepted: bool
    message: str
    log: str = ""
    packed: bytes | None = None
    build_log: str = ""
    """All that its build printed."""


class Receipt(Struct, frozen=True):
    """The JSON of `submit`."""

    name: str
    version: int | None
    accepted: bool | None
    """None while it waits for its check."""
    message: str


def entries(registry: Registry, where: str = "1", *values: object) -> list[Enrolled]:
    """`where` may ask about the columns of the table `entries`."""
    query = (
        "SELECT entries.id, entries.name, entrant, entrants.name, in_folder, CASE WHEN is_removed THEN "
        "'removed' WHEN EXISTS (SELECT 1 FROM submissions WHERE entry = entries.id AND withdrawn_after "
        "NOT NULL) THEN 'withdrawn' ELSE '' END FROM entries JOIN entrants ON entrants.id = entrant "
        f"WHERE {where} ORDER BY entries.folded"
    )
    now, found = lineup(registry), []
    for each in registry.rows(Enrolled, query, *values):
        if (last := now.latest.get(each.id)) is None:
            found.append(each)
        elif absence := now.absences.get(last.id):
            found.append(structs.replace(each, absence=absence, side=last.side))
        else:
            plays = {"playing": last.id, "version": last.version, "side": last.side}
            found.append(structs.replace(each, absence="", age=now.ages.get(last, 0), **plays))
    return found


def playing(registry: Registry) -> list[Enrolled]:
    """On a hill, these are its members and those who wait to challenge it."""
    return [each for each in entries(registry) if each.playing]


def entry(registry: Registry, id: int) -> Enrolled:
    for found in entries(registry, "entries.id = ?", id):
        return found
    raise Refusal("There is no such entry.", 404)


def entry_as_of(registry: Registry, submission: int) -> Enrolled:
    """Returns a submission's entry as if that version played."""
    (sent,) = submissions(registry, "id = ?", submission)
    now = entry(registry, sent.entry)
    return structs.replace(now, absence="", playing=sent.id, version=sent.version, side=sent.side, age=0)


def submissions(registry: Registry, where: str, *values: object) -> list[Submission]:
    return registry.rows(Submission, f"SELECT * FROM submissions WHERE {where} ORDER BY id", *values)


def version(registry: Registry, entry: int, number: int) -> Submission:
    for found in submissions(registry, "entry = ? AND version = ?", entry, number):
        return found
    raise Refusal("There is no such version.", 404)


def latest(registry: Registry, entry: int) -> Submission | None:
    found = submissions(registry, "id = (SELECT max(id) FROM submissions WHERE entry = ?)", entry)
    return found[0] if found else None


def waiting(registry: Registry) -> list[Submission]:
    """Returns the versions to check. Those of a removed entry go on waiting once it is let back."""
    return submissions(registry, "accepted IS NULL AND NOT (SELECT is_removed FROM entries WHERE id = entry)")


def content(registry: Registry, key: str) -> bytes:
    return bytes(registry.value("SELECT bytes FROM contents WHERE hash = ?", key))


def receipt(registry: Registry, submission: Submission) -> Receipt:
    now, enrolled = version(registry, submission.entry, submission.version), entry(registry, submission.entry)
    if now.accepted is not None:
        return Receipt(enrolled.name, now.version, bool(now.accepted), f"{now.message}\n{now.log}".strip())
    if enrolled.absence == "removed":
        return Receipt(enrolled.name, now.version, False, "The host removed the entry before its check.")
    return Receipt(enrolled.name, now.version, None, "It waits for its check.")


def upload_limit(state: State) -> int:
    return MAX_TEXT if state.takes_warriors else MAX_UPLOAD


def too_large(state: State) -> Refusal:
    what = "A warrior" if state.takes_warriors else "A submission"
    return Refusal(f"That is too large. {what} may have {upload_limit(state) >> 20} MB.", 413)


def submit(
    registry: Registry, entrant: Entrant, name: str, filename: str, sent: bytes, origin: Origin = _PLAIN
) -> Submission:
    """Stores a file as the next version. The same file again, as after a lost reply, is no new version."""
    filename = PureWindowsPath(filename).name[-100:]  # this kind of path knows both kinds of slash
    if not sent.strip():
        raise Refusal("The file is empty.", 422)
    if len(sent) > upload_limit(state := registry.state()):
        raise too_large(state)
    with registry.changing():
        origin = structs.replace(origin, side=_checked_side(registry, origin.side))
        name = checked_name(name.strip() or _usual_name(registry, entrant, filename, origin))
        enrolled = enrol(registry, entrant.id, name)
        last, same = latest(registry, enrolled.id), (content_hash(sent), filename, origin.side)
        if last and (last.content, last.filename, last.side) == same and _is_again(enrolled, last, origin):
            return last
        _require_room(registry, enrolled, origin, len(sent))
        return add_version(registry, enrolled, "upload", filename, sent, origin)


def go_back(registry: Registry, enrolled: Enrolled, number: int, form: str = "") -> Submission:
    """Enters an earlier version's file as a new version, which is checked again and meets new dice."""
    with registry.changing():
        enrolled, old = entry(registry, enrolled.id), version(registry, enrolled.id, number)
        origin, last = Origin(old.side, form=form), latest(registry, enrolled.id)
        if last and last.copy_of == number and _is_again(enrolled, last, origin):
            return last
        _require_room(registry, enrolled, origin, 0)
        sent = content(registry, old.content)
        return add_version(registry, enrolled, old.kind, old.filename, sent, origin, number)


def _is_again(enrolled: Enrolled, last: Submission, origin: Origin) -> bool:
    """Whether the file of the last version, sent once more, is only a repeat of that request."""
    is_same_form = bool(origin.form) and origin.form == last.form and last.withdrawn_after is None
    return enrolled.absence != "removed" and (
        is_same_form or last.accepted is None or last.id == enrolled.playing
    )


def withdraw(registry: Registry, enrolled: Enrolled) -> None:
    """Withdraws an entry at its entrant's wish, if the contest is still open to them."""
    with registry.changing():
        _require_open(registry, entry(registry, enrolled.id), _PLAIN)
        withdraw_versions(registry, enrolled.id)


def withdraw_versions(registry: Registry, entry: int) -> None:
    with registry.changing(field=True):
        registry.execute(
            "UPDATE submissions SET withdrawn_after = (SELECT coalesce(max(challenger), 0) FROM challenges) "
            "WHERE entry = ? AND withdrawn_after IS NULL",
            (entry,),
        )
        registry.execute(
            "UPDATE submissions SET accepted = 0, message = ? WHERE entry = ? AND accepted IS NULL",
            ("The entry was withdrawn before this version's check.", entry),
        )


def set_removed(registry: Registry, entry: int, is_removed: bool) -> None:
    """A removed entry counts as if it had never been sent. Nothing else about it changes."""
    with registry.changing(field=True):
        registry.execute("UPDATE entries SET is_removed = ? WHERE id = ?", (is_removed, entry))


def settle(registry: Registry, submission: Submission, verdict: CheckResult) -> None:
    """Stores the first verdict on a version."""
    with registry.changing(field=True):
        if version(registry, submission.entry, submission.version).accepted is not None:
            return
        packed = _keep(registry, verdict.packed) if verdict.packed else None
        build_log = _keep(registry, verdict.build_log.encode(errors="replace")) if verdict.build_log else None
        registry.execute(
            "UPDATE submissions SET accepted = ?, message = ?, log = ?, packed = ?, build_log = ? "
            "WHERE id = ?",
            (verdict.accepted, verdict.message, verdict.log, packed, build_log, submission.id),
        )
    if not verdict.accepted and submission.kind != "upload":  # nobody is waiting for this verdict
        name = registry.value("SELECT name FROM entries WHERE id = ?", submission.entry)
        print(printable(f"{name}, in the folder, is refused. {verdict.message}"), file=sys.stderr)


def enrol(registry: Registry, entrant: int, name: str) -> Enrolled:
    """Returns the entrant's entry of this name, which is added if the name is free."""
    if not _is_free(registry, entrant, name):
        raise Refusal(f'"{name}" is the name of another entrant, or of their entry. Choose another.')
    query = "INSERT OR IGNORE INTO entries (name, folded, entrant) VALUES (?, ?, ?)"
    registry.execute(query, (name, folded(name), entrant))
    return entries(registry, "entries.folded = ?", folded(name))[0]


def add_version(
    registry: Registry,
    enrolled: Enrolled,
    kind: Kind,
    filename: str,
    sent: bytes,
    origin: Origin,
    copy_of: int | None = None,
) -> Submission:
    number = 1 + (registry.value("SELECT max(version) FROM submissions WHERE entry = ?", enrolled.id) or 0)
    values = enrolled.id, number, time.time(), secrets.token_hex(8), kind, filename, _keep(registry, sent)
    registry.execute(
        "INSERT INTO submissions (entry, version, time, edition, kind, filename, content, copy_of, side, "
        "by_host, is_pasted, form) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*values, copy_of, *structs.astuple(origin)),
    )
    return version(registry, enrolled.id, number)


def _keep(registry: Registry, sent: bytes) -> str:
    registry.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (key := content_hash(sent), sent))
    return key


def _checked_side(registry: Registry, text: str) -> str:
    sides = {folded(side): side for side in registry.state().sides}
    if sides and folded(text.strip()) not in sides:
        raise Refusal(f"Say which side this file is for: {' or '.join(sides.values())}.", 422)
    if text and not sides:
        raise Refusal("This game has no sides. Send the file without one.", 422)
    return sides.get(folded(text.strip()), "")


def _is_free(registry: Registry, entrant: int, name: str) -> bool:
    if owner := registry.value("SELECT entrant FROM entries WHERE folded = ?", folded(name)):
        return bool(owner == entrant)
    return entrant == HOST or (namesake := named(registry, name)) is None or namesake.id == entrant


def _usual_name(registry: Registry, entrant: Entrant, filename: str, origin: Origin) -> str:
    """Names an entry that was sent with no name. A whole class may send "bot.py"."""
    state, stem = registry.state(), file_stem(filename)
    present = _present(registry, entrant.id, origin.side)
    own_name = (
        f"{entrant.name[: MAX_NAME - 1 - len(origin.side)]} {origin.side}" if origin.side else entrant.name
    )
    if entrant.is_host and not origin.is_pasted:
        return stem
    if state.rules.entries_each == 1:
        return next((each.name for each in present), own_name)
    for each, last in present.items():
        if last.filename == filename and last.is_pasted == origin.is_pasted:
            return each.name
    if origin.is_pasted:
        return own_name
    # bot.js does not replace bot.py while there is room for both, nor one side's bot.py the other's.
    has_room = len(present) < state.rules.entries_each
    kept = {
        folded(each.name)
        for side in state.sides or [""]
        for each, last in _present(registry, entrant.id, side).items()
        if side != origin.side or (has_room and folded(file_stem(last.filename)) == folded(stem))
    }
    for name in (stem, f"{own_name} {stem}"[:MAX_NAME], f"{own_name} {filename}"[:MAX_NAME]):
        if folded(name) not in kept and _is_free(registry, entrant.id, name):
            return name
    raise Refusal("Give this entry a name, as that of its file is taken.", 422)


def _present(registry: Registry, entrant: int, side: str) -> dict[Enrolled, Submission]:
    """Returns an entrant's entries for a side that play or wait for a check, each with its last version."""
    own = entries(registry, "entrant = ? AND NOT is_removed", entrant)
    return {
        each: last
        for each in own
        if (last := latest(registry, each.id))
        and ((each.playing and each.side == side) or (last.accepted is None and last.side == side))
    }


def has_place(registry: Registry, enrolled: Enrolled) -> bool:
    now = lineup(registry)
    present = {each.entry for each in now.latest.values() if each.id not in now.absences}
    present.update(registry.column("SELECT entry FROM submissions WHERE accepted IS NULL"))
    return len(present - {enrolled.id}) < MAX_ENTRIES


def _require_open(registry: Registry, enrolled: Enrolled, origin: Origin) -> None:
    if (state := registry.state()).is_closed_to(enrolled.entrant) and not origin.by_host:
        why = "The deadline has passed" if state.is_past_deadline else "The host has closed the contest"
        raise Refusal(f"{why}, so entries are closed.", 403)
    if enrolled.absence == "removed":
        raise Refusal(f'The host has removed "{enrolled.name}".', 403)


def _require_room(registry: Registry, enrolled: Enrolled, origin: Origin, size: int) -> None:
    _require_open(registry, enrolled, origin)
    if not has_place(registry, enrolled):
        raise Refusal(f"A contest may have {MAX_ENTRIES:,} entries, and this one is full.")
    if enrolled.entrant == HOST:
        return
    allowed = registry.state().rules.entries_each
    others = [
        each.name for each in _present(registry, enrolled.entrant, origin.side) if each.id != enrolled.id
    ]
    if len(others) >= allowed:
        raise Refusal(
            f"An entrant may have {allowed} {'entry' if allowed == 1 else 'entries'}"
            f"{' for each side' * bool(origin.side)}, and you have {', '.join(others)}. "
            "Send this under such a name, or withdraw one."
        )
    own = "FROM submissions WHERE entry IN (SELECT id FROM entries WHERE entrant = :1)"
    kept = f"SELECT content {own} UNION SELECT packed {own} UNION SELECT build_log {own}"
    count, stored = registry.execute(
        f"SELECT count(*), (SELECT total(length(bytes)) FROM contents WHERE hash IN ({kept})) {own}",
        {"1": enrolled.entrant},
    ).fetchone()
    unchecked = (
        "SELECT count(*) FROM submissions JOIN entries ON entries.id = entry "
        "WHERE accepted IS NULL AND entrant = ? AND NOT is_removed"
    )
    if registry.value(unchecked, enrolled.entrant) >= MAX_WAITING:
        raise Refusal(f"{MAX_WAITING} of your versions wait for their check. Send this one after.", 429)
    if count >= MAX_VERSIONS or stored + size > MAX_STORED:
        raise Refusal(f"An entrant may send {MAX_VERSIONS:,} versions, of {MAX_STORED >> 20} MB in all.")
