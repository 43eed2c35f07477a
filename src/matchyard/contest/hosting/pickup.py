"""Watches the contest's folder. Its settings take effect, and its entries become the host's submissions."""

import os
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from msgspec import structs

from matchyard.contest.arena import store
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.folder import read_contest
from matchyard.contest.arena.settings import read_settings
from matchyard.contest.entries.entry import Entry, digest_of
from matchyard.contest.entries.packing import pack_entry
from matchyard.contest.hosting import submissions
from matchyard.contest.hosting.registry import FILE, HOST, Refusal, Registry
from matchyard.contest.hosting.submissions import CheckResult, Origin
from matchyard.core.errors import Mistake, in_words, is_machine_trouble
from matchyard.core.text import without_paths

HANDOUTS = "handouts"
"""The folder of the host's files for entrants."""
LOOK_EVERY = 1.0  # seconds, and longer for a folder that is slow to walk


def read_open_contest(folder: Path) -> Contest:
    """Reads a folder's contest, always confined. Raises Mistake for settings that it cannot be open on."""
    contest = read_contest(folder)
    if contest.schedule.gauntlet:
        raise Mistake(f'{folder}: an open contest has no gauntlet. Remove "gauntlet" from contest.toml.')
    size, fewest = read_settings(folder).open.size, contest.format.for_entries(2).seats
    if size and contest.format.sides:
        raise Mistake(f'{folder}: a hill has one table, so its game cannot have sides. Remove "size".')
    if size and size < fewest:
        raise Mistake(
            f"{folder}: a hill of {size} is too small for a game of {fewest} seats. Raise its size."
        )
    return structs.replace(contest, terms=contest.format.complete(contest.terms))


def take_rules(registry: Registry, contest: Contest) -> None:
    """Stores the rules that submissions are held to."""
    sides = tuple(dict.fromkeys(contest.format.sides))
    rules = read_settings(registry.folder).open
    registry.set_state(rules=rules, sides=sides, takes_warriors=bool(contest.format.suffixes))


def terms_digest(contest: Contest) -> str:
    return digest_of(contest.format.key(contest.terms), contest.terms, contest.schedule)


class Pickup:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._seen, self._taken, self._next_look = registry, "", "", 0.0
        self._was_closed = False

    def take(self) -> Contest:
        """Reads the folder now, and returns its contest."""
        registry = self._registry
        self._seen = self._taken = _digest(registry.folder)
        contest = read_open_contest(registry.folder)
        is_first = not registry.state().terms_digest  # a contest may pass its deadline before any host runs
        with registry.changing():  # a change even if these are none, as a handout may be new
            take_rules(registry, contest)
            registry.set_state(terms_digest=terms_digest(contest))
        self._was_closed = registry.state().is_closed_to(HOST)
        problems = [] if self._was_closed and not is_first else _take_entries(registry, contest)
        registry.set_trouble("folder", "\n".join(problems))
        return contest

    def look(self) -> Contest | None:
        """Like `take`, if the folder has changed and then stood still, as it does once a copy is whole."""
        if (began := time.monotonic()) < self._next_look:
            return None
        before, self._seen = self._seen, _digest(self._registry.folder)
        self._next_look = began + max(LOOK_EVERY, 20 * (time.monotonic() - began))
        is_reopened = self._was_closed and not self._registry.state().is_closed_to(HOST)
        if before == self._seen and (self._seen != self._taken or is_reopened):
            try:
                return self.take()
            except (Mistake, OSError) as mistake:
                if is_machine_trouble(mistake):  # so the edit is not lost: the next look takes it again
                    self._taken = ""
                self._was_closed = False
                self._registry.set_trouble("folder", f"{in_words(mistake)}\nThe earlier settings still hold.")
        return None


def _digest(folder: Path) -> str:
    whole = blake2b(digest_size=16)
    linked = [path for path in sorted(folder.iterdir()) if path.is_symlink() and path.is_dir()]
    for top in (folder, *linked):
        for parent, folders, files in os.walk(top):
            folders[:] = sorted(name for name in folders if name not in (".git", "__pycache__"))
            for name in sorted(files):
                if not name.startswith((FILE, store.FILE)) and not name.endswith(".log"):
                    with suppress(OSError):
                        found = os.stat(path := f"{parent}/{name}")
                        whole.update(ascii((path, found.st_size, found.st_ctime_ns)).encode())
    return whole.hexdigest()


def _take_entries(registry: Registry, contest: Contest) -> list[str]:
    """Returns why any could not be entered."""
    found: dict[str, Entry | str] = {entry.name: entry for entry in contest.entries} | contest.sidelined
    problems, present = [], set()
    with registry.changing():
        for name, entry in found.items():
            try:
                present.add(_take_entry(registry, name, entry))
            except Refusal as refusal:
                problems.append(f"{name}: {refusal}")
        for enrolled in submissions.entries(registry, "in_folder NOT NULL"):
            if enrolled.id not in present:
                submissions.withdraw_versions(registry, enrolled.id)
                registry.execute("UPDATE entries SET in_folder = NULL WHERE id = ?", (enrolled.id,))
    return problems


def _take_entry(registry: Registry, name: str, entry: Entry | str) -> int:
    """`entry` is a text if it could not be read. Returns the id of its name."""
    enrolled = submissions.enrol(registry, HOST, name)
    digest = digest_of(entry) if isinstance(entry, str) else entry.digest()
    if digest != enrolled.in_folder:
        if not submissions.has_place(registry, enrolled):
            raise Refusal("the contest is full.")
        registry.execute("UPDATE entries SET in_folder = ? WHERE id = ?", (digest, enrolled.id))
        packed = b"" if isinstance(entry, str) else pack_entry(entry)
        kind: submissions.Kind = "builtin" if packed is None else "packed"
        origin = Origin("" if isinstance(entry, str) else entry.side)
        added = submissions.add_version(registry, enrolled, kind, "", packed or b"", origin)
        if isinstance(entry, str):
            submissions.settle(registry, added, CheckResult(False, without_paths(entry)))
    return enrolled.id
