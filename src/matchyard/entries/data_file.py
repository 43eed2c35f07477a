"""Follows a program's data.txt through a game, so that only a whole version of it is kept."""

import os
import re
from contextlib import suppress
from pathlib import Path

from matchyard.core.errors import HostError
from matchyard.entries.entry import NO_FILE
from matchyard.sandbox.process import LOG_TAIL, Process
from matchyard.sandbox.system import without_java_notice

MAX_BYTES = 16 * 2**20
# Python and Java report these exceptions on stderr, and still exit with 0.
_REPORTS = (
    "Exception ignored in atexit",
    "Error in atexit",  # before Python 3.10
    'Exception in thread (?!"main")',  # a Java shutdown hook is a thread too
    r'Exception ignored .{,200}\nTraceback.{,30}\n  File "(?!.{,400}/lib(64)?/py)',  # its own __del__
    "Task exception was never retrieved",
    r"Process .{,80}:\nTraceback",
)
_UNCAUGHT = re.compile("|".join(_REPORTS))
_END_OF_INPUT = "EOFError: EOF when reading a line"  # how `while True: input()` always ends


class DataFile:
    """Give `hear` all that the program writes on stderr, and call `settle` each time that it has ended.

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
        self._log, self._is_uncaught = "", False
        self._closed_as: tuple[int, ...] | None = None

    def hear(self, data: bytes) -> None:
        log = self._log + data.decode(errors="replace")
        self._log, self._is_uncaught = log[-LOG_TAIL:], self._is_uncaught or bool(_UNCAUGHT.search(log))

    def before_input_ends(self, process: Process) -> None:
        """Notes a file that the program has finished with. Many bots save as they go, and fail at the end."""
        if (stamp := self._stamp()) and process.waits_for_input(closed=str(self._path)):
            self._closed_as = stamp

    def settle(self, status: int | None, cut_off: bool, how: str, when: str = "") -> None:
        """Takes the file as whole, or puts the last whole version back. `how` says how the program ended."""
        content = self._read()
        if content != self.whole and not self._spoilt:
            if self._is_uncaught:
                self._roll_back("the bot reported an exception that nothing caught")
            elif not self._is_complete(content, status, cut_off):
                self._roll_back(f"{when}the bot {how}")
            elif content is None:
                self._refuse(f"it is over {MAX_BYTES >> 20} MB or cannot be read")
            else:
                self.whole = content
        self._forget_process()

    def _is_complete(self, content: bytes | None, status: int | None, cut_off: bool) -> bool:
        if self._closed_as and self._closed_as == self._stamp():
            return True
        if cut_off:
            return False
        if not status or _END_OF_INPUT in self._log.rpartition("Traceback")[2]:
            return True
        # It names no error, so it chose to stop, as a classic bot that logs a move and gives up does.
        return not without_java_notice(self._log).strip() and _adds_lines(self.whole, content)

    def _stamp(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            file = self._path.lstat()
            return file.st_ino, file.st_size, file.st_ctime_ns
        return None

    def _roll_back(self, cause: str) -> None:
        self._refuse(f"it may be half written, since {cause}")
        try:
            if self._path.parent.resolve() != self._path.parent:
                raise NotADirectoryError
            self._path.unlink(missing_ok=True)
            if self.whole != NO_FILE:
                self._path.write_bytes(self.whole)
        except OSError:  # the program has put something in the way, so nothing later is trusted
            self._spoilt = True

    def _refuse(self, reason: str) -> None:
        self.problem = f"{self._path.name} was not kept: {reason}. The last whole one stays."

    def _read(self) -> bytes | None:
        try:
            if os.path.realpath(self._path) != str(self._path) or not self._path.is_file():
                return NO_FILE
            return self._path.read_bytes() if self._path.stat().st_size <= MAX_BYTES else None
        except PermissionError:
            return None
        except OSError as error:
            raise HostError(f"{self._path}: cannot read a bot's saved data: {error.strerror}.") from error


def _adds_lines(old: bytes, new: bytes | None) -> bool:
    return new is not None and new.startswith(b"" if old == NO_FILE else old) and new.endswith(b"\n")
