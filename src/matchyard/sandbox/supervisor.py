"""The supervisor is a small process that starts a program, watches its bounds, and ends all that it started.

It is not confined itself. It cleans up when its socket closes, so nothing is left even if the runner is
killed. It serves one program at a time, game after game.
"""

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

from matchyard.sandbox.backend import process_tree
from matchyard.sandbox.bounds import Violation, wipe
from matchyard.sandbox.channel import Configure, Ended, Ready, Start, receive, send
from matchyard.sandbox.confinement import Confiner

TICK = 0.02
FOLDER_TICK = 0.2


class Supervisor:
    def __init__(self, channel: socket.socket, folder: str) -> None:
        self._channel, self._folder = channel, folder
        self._tree = process_tree(os.getpid())
        self._tree.become_supervisor()
        self._confiner: Confiner | None = None
        self._spare: tuple[int, socket.socket] | None = None
        self._status: int | None = None

    def serve(self) -> NoReturn:
        send(self._channel, Ready(os.fsencode(self._folder)))
        try:
            while True:
                message, streams = receive(self._channel)
                if isinstance(message, Configure):
                    self._configure(message)
                elif isinstance(message, Start):
                    send(self._channel, self._run(message, streams))
                    if message.again:  # forking and confining are most of the cost of a start
                        self._spare = self._fork()
        finally:
            self._drop_spare()

    def _configure(self, terms: Configure) -> None:
        self._drop_spare()
        if self._confiner:
            self._confiner.close()
        self._terms, self._confiner = terms, None

    def _drop_spare(self) -> None:
        if self._spare:
            (child, link), self._spare = self._spare, None
            link.close()
            self._kill_all(child)

    def _run(self, start: Start, streams: list[int]) -> Ended:
        before = _reaped_time()
        (program, link), self._spare, self._status = self._spare or self._fork(), None, None
        try:
            with link:
                send(link, start, streams)
            for stream in streams:
                os.close(stream)
            violation = self._watch(program)
        finally:
            self._kill_all(program)
        violation = violation or self._terms.bounds.check_folder(self._folder)
        reaped = _reaped_time()
        return Ended(self._status or 0, reaped - before, reaped, violation)

    def _fork(self) -> tuple[int, socket.socket]:
        """Returns a confined child, and the socket on which it waits for a Start."""
        if self._terms.policy and not self._confiner:  # only during a Start are the folders sure to exist
            self._confiner = Confiner(self._terms.policy, [f"{self._folder}/entry", f"{self._folder}/tmp"])
        link, its_link = socket.socketpair()
        if child := os.fork():
            its_link.close()
            return child, link
        try:
            link.close()
            self._tree.become_program()
            self._terms.bounds.impose()
            if self._confiner:
                self._confiner.apply()
            start, streams = receive(its_link)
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

    def _watch(self, program: int) -> Violation | None:
        """Returns when the program's first process ends, it breaks a bound, or the runner says stop."""
        bounds = self._terms.bounds
        exits = self._tree.exit_notices(program)
        measure_at = time.monotonic() + FOLDER_TICK
        try:
            while True:
                if self._channel.fileno() in select.select([self._channel.fileno(), *exits], [], [], TICK)[0]:
                    receive(self._channel)
                    return None
                if not self._reap(program) or self._status is not None:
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

    def _reap(self, program: int) -> bool:
        """Collects the children that have ended, and says whether any is left."""
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == program:
                    self._status = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            return False
        return True

    def _kill_all(self, program: int) -> None:
        """Kills the program and all its descendants."""
        if not self._tree.adopts_orphans:  # so some may be left even when we have no child
            self._tree.kill(program)
        while self._reap(program):
            self._tree.kill(program)
            time.sleep(0.0005)
        self._tree.members.clear()


def _reaped_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for ignored in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, lambda *_: None)  # a program would inherit SIG_IGN, but not a handler
    folder = os.path.realpath(tempfile.mkdtemp(prefix="matchyard-"))
    try:
        with suppress(ConnectionError):
            Supervisor(socket.socket(fileno=0), folder).serve()
    finally:
        wipe(folder)


if __name__ == "__main__":
    main()
