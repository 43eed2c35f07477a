"""The keeper: a small process that starts a bot, watches its bounds, and ends all that the bot started.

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

from matchyard.arena.process.bounds import Bounds, Breach, wipe
from matchyard.arena.process.confinement import Cell, Walls
from matchyard.arena.process.tree import Tree

TICK = 0.02
FOLDER_TICK = 0.2


class Furnish(Struct, tag=True):
    """Sets the terms for the programs that follow."""

    environment: dict[bytes, bytes]
    bounds: Bounds
    walls: Walls | None


class Start(Struct, tag=True):
    """Comes with the program's three standard streams. Each is answered by exactly one Ended."""

    command: list[bytes]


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
    """The CPU time of all the keeper's children so far."""
    breach: Breach | None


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
            raise ConnectionResetError("a bot's keeper has ended")
        body += part
    return _decode(body), streams


class Keeper:
    def __init__(self, channel: socket.socket, folder: str) -> None:
        self._channel, self._folder = channel, folder
        self._tree = Tree(os.getpid())
        self._cell: Cell | None = None
        self._reaped = 0.0

    def serve(self) -> NoReturn:
        send(self._channel, Ready(os.fsencode(self._folder)))
        while True:
            message, streams = receive(self._channel)
            if isinstance(message, Furnish):
                self._terms = message
                if self._cell:
                    self._cell.close()
                own = [f"{self._folder}/entry", f"{self._folder}/tmp"]
                self._cell = Cell(message.walls, own) if message.walls else None
            elif isinstance(message, Start):
                send(self._channel, self._run(message.command, streams))

    def _run(self, command: list[bytes], streams: list[int]) -> Ended:
        bot = os.fork()
        if bot == 0:
            self._become(command, streams)
        self._status: int | None = None
        try:
            for stream in streams:
                os.close(stream)
            breach = self._watch(bot)
        finally:
            self._sweep(bot)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        before, self._reaped = self._reaped, usage.ru_utime + usage.ru_stime
        breach = breach or self._terms.bounds.check_folder(self._folder)
        return Ended(self._status or 0, self._reaped - before, self._reaped, breach)

    def _become(self, command: list[bytes], streams: list[int]) -> NoReturn:
        try:
            os.setsid()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            for ignored in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored, signal.SIG_DFL)
            os.chdir(f"{self._folder}/entry")
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            self._terms.bounds.impose()
            if self._cell:
                self._cell.enter()
            os.execve(command[0], command, self._terms.environment)
        except (OSError, ValueError) as error:
            os.write(2, b"cannot start %s: %s\n" % (command[0], str(error).encode()))
        finally:
            os._exit(127)

    def _watch(self, bot: int) -> Breach | None:
        """Returns when the bot's first process ends, it breaks a bound, or the runner says stop."""
        bounds = self._terms.bounds
        exits = [os.pidfd_open(bot)] if sys.platform == "linux" else []  # elsewhere the next tick notices
        measure_at = time.monotonic() + FOLDER_TICK
        try:
            while True:
                if self._channel.fileno() in select.select([self._channel.fileno(), *exits], [], [], TICK)[0]:
                    receive(self._channel)
                    return None
                if not self._reap(bot) or self._status is not None:
                    return None
                if breach := bounds.check_tree(self._tree):
                    return breach
                if (now := time.monotonic()) > measure_at:
                    if breach := bounds.check_folder(self._folder):
                        return breach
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
_libc = ctypes.CDLL(None)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc.prctl(option, ctypes.c_ulong(value))


def main() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    folder = os.path.realpath(tempfile.mkdtemp(prefix="matchyard-"))
    try:
        with suppress(ConnectionError):
            Keeper(socket.socket(fileno=0), folder).serve()
    finally:
        wipe(folder)


if __name__ == "__main__":
    main()
