"""The supervisor: a small process that starts a bot, watches its bounds, and ends all that the bot started.

It stands outside the bot's walls, adopts its orphans, and does its last sweep when its socket closes,
so nothing is left even if the runner is killed. It serves one bot at a time, game after game.
"""

import ctypes
import os
import resource
import select
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from typing import NoReturn

import msgspec
import psutil
from msgspec import Struct

from matchyard.sandbox.bounds import Bounds, Violation, wipe
from matchyard.sandbox.confinement import Cell, Policy
from matchyard.sandbox.tree import Tree

TICK = 0.02
FOLDER_TICK = 0.2


class Furnish(Struct, tag=True):
    """Sets the terms for the programs that follow."""

    environment: dict[bytes, bytes]
    bounds: Bounds
    walls: Policy | None


class Start(Struct, tag=True):
    """Comes with the program's three standard streams. Each is answered by exactly one Ended."""

    command: list[bytes]
    again: bool
    """Whether another Start is likely to follow on the same terms."""


class Stop(Struct, tag=True):
    pass


class Ready(Struct, tag=True):
    folder: bytes


class Ended(Struct, tag=True):
    """The program and all its descendants are gone."""

    status: int
    """Negative for a signal."""
    seconds: float
    reaped: float
    """The CPU time of all the supervisor's children so far."""
    violation: Violation | None


Message = Furnish | Start | Stop | Ready | Ended
_decode = msgspec.msgpack.Decoder(Message).decode


def send(channel: socket.socket, message: Message, streams: list[int] | None = None) -> None:
    body = msgspec.msgpack.encode(message)
    if streams:
        socket.send_fds(channel, [len(body).to_bytes(4)], streams)
        channel.sendall(body)
    else:
        channel.sendall(len(body).to_bytes(4) + body)


def receive(channel: socket.socket) -> tuple[Message, list[int]]:
    """Raises ConnectionError once the other end is gone."""
    head, streams, _, _ = socket.recv_fds(channel, 4, 3)
    body = b""
    while len(body) < int.from_bytes(head) or not head:
        if not head or not (part := channel.recv(int.from_bytes(head) - len(body))):
            raise ConnectionResetError("a bot's supervisor has ended")
        body += part
    return _decode(body), streams


class Supervisor:
    def __init__(self, channel: socket.socket, folder: str) -> None:
        self._channel, self._folder = channel, folder
        self._tree = Tree(os.getpid())
        self._cell: Cell | None = None
        self._spare: tuple[int, socket.socket] | None = None
        self._status: int | None = None

    def serve(self) -> NoReturn:
        send(self._channel, Ready(os.fsencode(self._folder)))
        try:
            while True:
                message, streams = receive(self._channel)
                if isinstance(message, Furnish):
                    self._furnish(message)
                elif isinstance(message, Start):
                    send(self._channel, self._run(message, streams))
                    if message.again:  # forking and confining are most of the cost of a start
                        self._spare = self._fork()
        finally:
            self._drop_spare()

    def _furnish(self, terms: Furnish) -> None:
        self._drop_spare()
        if self._cell:
            self._cell.close()
        self._terms, self._cell = terms, None

    def _drop_spare(self) -> None:
        if self._spare:
            (child, line), self._spare = self._spare, None
            line.close()
            self._sweep(child)

    def _run(self, start: Start, streams: list[int]) -> Ended:
        before = _reaped_time()
        (bot, line), self._spare, self._status = self._spare or self._fork(), None, None
        try:
            with line:
                send(line, start, streams)
            for stream in streams:
                os.close(stream)
            violation = self._watch(bot)
        finally:
            self._sweep(bot)
        violation = violation or self._terms.bounds.check_folder(self._folder)
        reaped = _reaped_time()
        return Ended(self._status or 0, reaped - before, reaped, violation)

    def _fork(self) -> tuple[int, socket.socket]:
        """A confined child, and the line on which it waits for a Start."""
        if (
            self._terms.walls and not self._cell
        ):  # not sooner: only during a Start are the folders sure to exist
            self._cell = Cell(self._terms.walls, [f"{self._folder}/entry", f"{self._folder}/tmp"])
        line, its_line = socket.socketpair()
        if child := os.fork():
            its_line.close()
            return child, line
        try:
            line.close()
            os.setsid()
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            self._terms.bounds.impose()
            if self._cell:
                self._cell.enter()
            start, streams = receive(its_line)
            assert isinstance(start, Start)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            os.chdir(f"{self._folder}/entry")
            os.execve(start.command[0], start.command, self._terms.environment)
        except ConnectionError:
            pass
        except (OSError, ValueError) as error:
            os.write(2, f"cannot start the program: {error}\n".encode())
        finally:
            os._exit(127)

    def _watch(self, bot: int) -> Violation | None:
        """Returns when the bot's first process ends, it breaks a bound, or the runner says stop."""
        bounds = self._terms.bounds
        exits = _exit_notices(bot)
        measure_at = time.monotonic() + FOLDER_TICK
        try:
            while True:
                if self._channel.fileno() in select.select([self._channel.fileno(), *exits], [], [], TICK)[0]:
                    receive(self._channel)
                    return None
                if not self._reap(bot) or self._status is not None:
                    return None
                if violation := bounds.check_tree(self._tree):
                    return violation
                if (now := time.monotonic()) > measure_at:
                    if violation := bounds.check_folder(self._folder):
                        return violation
                    measure_at = now + max(FOLDER_TICK, 20 * (time.monotonic() - now))
        finally:
            for each in exits:
                os.close(each)

    def _reap(self, bot: int) -> bool:
        """Collects the children that have ended, and says whether any is left."""
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == bot:
                    self._status = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            return False
        return True

    def _sweep(self, bot: int) -> None:
        while self._reap(bot):
            with suppress(OSError):
                os.killpg(bot, signal.SIGKILL)
            for pid in reversed(psutil.pids()):  # quicker than the tree, and all there is of a confined bot
                with suppress(OSError):
                    if pid and os.getsid(pid) == bot:
                        os.kill(pid, signal.SIGKILL)
            self._tree.refresh(force=True)
            self._tree.signal(signal.SIGKILL)
            time.sleep(0.0005)
        self._tree.members.clear()


_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_PIDFD_OPEN = 434  # on every architecture
_libc = ctypes.CDLL(None)


def _exit_notices(pid: int) -> list[int]:
    """A descriptor that is readable once the process exits. Where there is none, the next tick notices."""
    # Not os.pidfd_open, which Pythons built for old systems lack, conda's among them.
    notice = _libc.syscall(_PIDFD_OPEN, pid, 0) if sys.platform == "linux" else -1
    return [notice] if notice >= 0 else []


def _reaped_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc.prctl(option, ctypes.c_ulong(value))


def main() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for ignored in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, lambda *_: None)  # a bot would inherit SIG_IGN, but not a handler
    folder = os.path.realpath(tempfile.mkdtemp(prefix="matchyard-"))
    try:
        with suppress(ConnectionError):
            Supervisor(socket.socket(fileno=0), folder).serve()
    finally:
        wipe(folder)


if __name__ == "__main__":
    main()
