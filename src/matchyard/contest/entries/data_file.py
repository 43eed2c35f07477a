"""Follows a program's data.txt through a game, so that only a whole version of it is kept."""

import errno
import os
import stat
from pathlib import Path

from matchyard.contest.entries.entry import NO_FILE
from matchyard.contest.entries.error_log import ErrorLog
from matchyard.contest.sandbox.portable import ProcessTree
from matchyard.core.errors import HostError

MAX_BYTES = 16 * 2**20
_NOT_A_FILE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENXIO)


class DataFile:
    """Give a Process `on_log` and `on_rest`, and call `settle` each time that the program has ended.

    None of its processes is left by then, so nothing can change between a check of the path and its use.
    """

    def __init__(self, path: Path, start: bytes | None) -> None:
        self._path = path
        self._spoilt = False
        self.whole = NO_FILE if start is None else start
        """The last whole version, which at first is the one that the game started with."""
        self.problem = ""
        self._forget_process()

    def _forget_process(self) -> None:
        self._log = ErrorLog()
        self._finished: bytes | None = None  # a new version that the program had closed when it came to rest
        self._suspect: bytes | None = None  # such a version, if an exception may have cut it short

    def on_log(self, data: bytes) -> None:
        self._log.add(data)

    def on_rest(self, tree: ProcessTree) -> None:
        """Notes a file that the program has finished with. Many bots save as they go, and fail at the end."""
        content = self._read()
        if tree.is_writing(str(self._path)):
            return
        if content != self.whole and self._log.has_uncaught():
            self._suspect = content or b""
        elif content not in (self.whole, NO_FILE):
            self._finished = content
        self._log = ErrorLog()  # what it has said so far is not about a later save

    def settle(self, status: int | None, cut_off: bool, how: str, when: str = "") -> None:
        """Takes the file as whole, or puts the last whole version back. `how` says how the program ended."""
        content = self._read()
        if content != self.whole and not self._spoilt:
            holds_suspect = self._suspect is not None and (content or b"").startswith(self._suspect)
            if holds_suspect or self._log.has_uncaught():
                self._roll_back("the bot reported an exception that nothing caught")
            elif not self._is_complete(content, status, cut_off):
                self._roll_back(f"{when}the bot {how}")
            elif content is None:
                self._refuse(f"it is over {MAX_BYTES >> 20} MB or cannot be read")
            else:
                self.whole = content
        self._forget_process()

    def _is_complete(self, content: bytes | None, status: int | None, cut_off: bool) -> bool:
        if content is not None and content == self._finished:
            return True
        if cut_off:
            return False
        if not status or self._log.ends_with_the_input():
            return True
        # It names no error, so it chose to stop, as a classic bot that logs a move and gives up does.
        return self._log.is_blank() and _adds_lines(self.whole, content)

    def _roll_back(self, cause: str) -> None:
        self._refuse(f"it may be half written, since {cause}")
        try:
            if self._is_behind_a_link():
                raise NotADirectoryError
            self._path.unlink(missing_ok=True)
            if self.whole != NO_FILE:
                self._path.write_bytes(self.whole)
        except OSError:  # the program has put something in the way, so nothing later is trusted
            self._spoilt = True

    def _refuse(self, reason: str) -> None:
        self.problem = f"{self._path.name} was not kept: {reason}. The last whole one stays."

    def _is_behind_a_link(self) -> bool:
        return os.path.realpath(self._path.parent) != str(self._path.parent)  # `resolve` raises on a loop

    def _read(self) -> bytes | None:
        """Reads the file. A running program cannot make this block, or follow a link in its place."""
        try:
            if self._is_behind_a_link():
                return NO_FILE
            with open(self._path, "rb", opener=_open_at_once) as file:
                found = os.fstat(file.fileno())
                if not stat.S_ISREG(found.st_mode):
                    return NO_FILE
                return file.read(found.st_size) if found.st_size <= MAX_BYTES else None
        except PermissionError:
            return None
        except OSError as error:
            if error.errno in _NOT_A_FILE:
                return NO_FILE
            raise HostError(f"{self._path}: cannot read a bot's saved data: {error.strerror}.") from error


def _open_at_once(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _adds_lines(old: bytes, new: bytes | None) -> bool:
    return new is not None and new.startswith(b"" if old == NO_FILE else old) and new.endswith(b"\n")
