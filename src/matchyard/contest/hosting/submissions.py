"""Stores and reads entries, their versions, and what becomes of each."""

import secrets
import sys
import time
from typing import Literal

from msgspec import Struct, structs

from matchyard.contest.arena.contest import MAX_ENTRIES
from matchyard.contest.arena.store.rows import content_hash
from matchyard.contest.entries.reading import folded
from matchyard.contest.hosting.entrants import named
from matchyard.contest.hosting.lineup import Absence, lineup
from matchyard.contest.hosting.registry import HOST, Refusal, Registry
from matchyard.contest.sandbox.snapshot import Size
from matchyard.core.text import printable

MAX_UPLOAD = 8 * 2**20
MAX_UNPACKED = Size(32 * 2**20, 1_000)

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
    """Returns the entries that play. On a hill, those are its members and its waiting challengers."""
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
    if not is_free(registry, entrant, name):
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


def is_free(registry: Registry, entrant: int, name: str) -> bool:
    if owner := registry.value("SELECT entrant FROM entries WHERE folded = ?", folded(name)):
        return bool(owner == entrant)
    return entrant == HOST or (namesake := named(registry, name)) is None or namesake.id == entrant


def has_place(registry: Registry, enrolled: Enrolled) -> bool:
    now = lineup(registry)
    present = {each.entry for each in now.latest.values() if each.id not in now.absences}
    present.update(registry.column("SELECT entry FROM submissions WHERE accepted IS NULL"))
    return len(present - {enrolled.id}) < MAX_ENTRIES
