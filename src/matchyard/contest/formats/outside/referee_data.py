"""Notices a change to the data that a referee reads beside it, such as its maps.

Every file there counts, old or new, unless games write it and do not read it. So logs and replays may gather.
A note in the user's data folder has the files that a digest was made from, and what its games did with them.
"""

import ctypes
import hashlib
import io
import json
import os
import re
import struct
import threading
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from platformdirs import user_data_path

from matchyard.contest.entries.entry import digest_of
from matchyard.contest.formats.outside.referee_files import folders, is_referees, walk
from matchyard.core.machine import is_linux

_ACCESS, _MODIFY, _CLOSE_NOWRITE, _CREATE = 0x1, 0x2, 0x10, 0x100  # inotify(7)
_OVERFLOW, _IS_FOLDER = 0x4000, 0x4000_0000
_EVENT = struct.Struct("iIII")
_local = threading.local()
NO_DATA = digest_of()
_FOR_PEOPLE = {"*.md", "*.log", "handouts/"}  # kinds of file that count only once a game has read them

Fact = tuple[str, str, str]
"""A verb, a file or a kind of file, and its hash. The verb is "there", "read" or "written"."""


class RefereeData:
    def __init__(self, folder: Path, code: str, left_out: Collection[str]) -> None:
        """`code` is the digest of the rest of the referee, whose files are `left_out` here."""
        self._folder, self._left_out = folder, frozenset(left_out)
        self._notes = user_data_path("matchyard") / "referees" / code
        self._is_contests = (folder / "contest.toml").exists()
        self.digest, self._facts = self._latest_note() or self._new_note()

    def _latest_note(self) -> tuple[str, set[Fact]] | None:
        """Returns the digest and the facts of the latest note that still holds."""
        with suppress(OSError):
            for note in sorted(self._notes.iterdir(), key=os.path.getmtime, reverse=True):
                with suppress(ValueError, TypeError):
                    lines = map(json.loads, note.read_text().splitlines())
                    facts = {tuple(fact) for line in lines for fact in line}
                    if self._holds(facts):
                        return note.name, facts
        return None

    def _new_note(self) -> tuple[str, set[Fact]]:
        hashes = [(name, self._hash(name)) for name in self._names()]
        return digest_of(*hashes), {("there", *each) for each in hashes}

    def _holds(self, facts: set[Fact]) -> bool:
        """Says whether all that has changed or come since is of the games' own making."""
        there, written = _named(facts, "there"), _named(facts, "written")
        names, for_people = self._names(), set(_FOR_PEOPLE)
        if self._is_contests:  # the host keeps rosters and marks there
            read = {_kinds(name)[0] for name in _named(facts, "read")}
            for_people |= {_kinds(name)[0] for name in (*there, *names) if "/" not in name} - read
        free = written | {name for name in there if for_people.intersection(_kinds(name))}
        fixed = {(name, was) for verb, name, was in facts if verb == "read" or name not in free}
        if any(name not in self._left_out and self._hash(name) != was for name, was in fixed):
            return False
        free_kinds = written | for_people
        return all(free_kinds.intersection(_kinds(name)) for name in names if name not in there)

    def _names(self) -> list[str]:
        names = (os.path.relpath(path, self._folder) for path in walk(self._folder))
        return sorted(name for name in names if name not in self._left_out)

    def _hash(self, name: str) -> str:
        with suppress(OSError), (self._folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return ""

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Notes what is read and written in the block's game, before that game can be stored."""
        if watch := _Watch.of(self._folder):
            watch.take()
        yield
        heard = (watch and watch.take()) or (set(self._names()), set[str]())
        read, written = (set(filter(self._is_data, names)) for names in heard)
        there, known = _named(self._facts, "there"), _named(self._facts, "read")
        facts = {("read", name, self._hash(name)) for name in read - known}
        facts |= {("written", name if name in there else _kinds(name)[0], "") for name in written}
        note, facts = self._notes / self.digest, facts - self._facts
        with suppress(OSError):
            if facts or not note.exists():
                line = json.dumps(sorted(facts if note.exists() else facts | self._facts))
                note.parent.mkdir(parents=True, exist_ok=True)
                with note.open("a") as file:
                    file.write(f"{line}\n")
                self._facts |= facts

    def _is_data(self, name: str) -> bool:
        return name not in self._left_out and is_referees(os.path.basename(name))


def _named(facts: set[Fact], verb: str) -> set[str]:
    return {name for own, name, _ in facts if own == verb}


def _kinds(name: str) -> list[str]:
    """Returns the folders that a file is in, the nearest first, or else its ending. Numbers are masked."""
    path = PurePath(re.sub(r"\d+", "0", name))
    return [f"{each}/" for each in path.parents[:-1]] or [f"*{path.suffix}"]


class _Watch:
    """Hears of each file that is read or written under a folder. It is slow to close, so it is kept."""

    def __init__(self, folder: Path) -> None:
        """Raises OSError if the system cannot watch all of the folder."""
        libc, self.place = ctypes.CDLL(None), (os.getpid(), folder)
        self._events = _checked(libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
        weakref.finalize(self, os.close, self._events)
        self._folders: dict[int, str] = {}
        for path, _ in folders(folder):
            number = libc.inotify_add_watch(
                self._events, os.fsencode(path), _ACCESS | _MODIFY | _CLOSE_NOWRITE | _CREATE
            )
            self._folders[_checked(number)] = os.path.relpath(path, folder)

    @classmethod
    def of(cls, folder: Path) -> "_Watch | None":
        watch: _Watch | None = getattr(_local, "watch", None)
        if is_linux() and (watch is None or watch.place != (os.getpid(), folder)):
            try:
                _local.watch = watch = cls(folder)
            except OSError:
                return None
        return watch

    def take(self) -> tuple[set[str], set[str]] | None:
        """Returns the files that were only read since the last call, and those written. None if unsure."""
        read, written, is_whole = set[str](), set[str](), True
        with suppress(BlockingIOError):
            while events := io.BytesIO(os.read(self._events, 2**16)):
                while head := events.read(_EVENT.size):
                    number, kind, _, length = _EVENT.unpack(head)
                    name = os.fsdecode(events.read(length).rstrip(b"\0"))
                    is_whole &= not kind & _OVERFLOW
                    path = os.path.normpath(f"{self._folders.get(number)}/{name}")
                    if name and not kind & _IS_FOLDER:
                        (written if kind & (_MODIFY | _CREATE) else read).add(path)
                    elif kind & _CREATE:  # a new folder is not watched, so this stands for its files
                        written.add(f"{path}/*")
        return (read - written, written) if is_whole else None


def _checked(result: int) -> int:
    if result < 0:
        raise OSError("inotify has reached its limit")
    return result
