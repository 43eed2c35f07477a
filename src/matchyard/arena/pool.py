"""Where fixtures are played: in processes on this machine, or on a cluster."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Protocol

import psutil

from matchyard.arena.contest import Contest
from matchyard.arena.schedule import Fixture
from matchyard.arena.store import Finished
from matchyard.arena.table import play_fixture

Memories = Mapping[str, bytes | None]


class Pool(Protocol):
    def width(self) -> int:
        """How many games it can play at once."""

    def submit(self, fixture: Fixture, memories: Memories) -> None: ...

    def collect(self) -> list[tuple[Fixture, Finished | None]]:
        """Waits up to a second for games to end. None stands for one that was lost with its worker."""

    def close(self) -> None:
        """Abandons the games that are under way."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Workers are forked, so they start at once with the built entries, and with any class from a script.

    Each has a pipe of its own. ProcessPoolExecutor shares one, so a worker's death loses every game
    under way, and hangs the pool if it comes in mid-message.
    """

    def __init__(self, contest: Contest, jobs: int) -> None:
        self._contest, self._jobs = contest, jobs
        self._backlog: deque[tuple[Fixture, Memories]] = deque()
        self._workers: dict[Connection, multiprocessing.process.BaseProcess] = {}
        self._playing: dict[Connection, Fixture] = {}

    def width(self) -> int:
        return self._jobs

    def submit(self, fixture: Fixture, memories: Memories) -> None:
        self._backlog.append((fixture, memories))
        self._hand_out()

    def collect(self) -> list[tuple[Fixture, Finished | None]]:
        ended: list[tuple[Fixture, Finished | None]] = []
        ready = wait(list(self._playing), timeout=1)
        for pipe in [pipe for pipe in self._playing if pipe in ready]:
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                result = None
                self._dismiss([pipe])
            if isinstance(result, Exception):
                raise result
            ended.append((self._playing.pop(pipe), result))
        self._hand_out()
        return ended

    def close(self) -> None:
        self._dismiss(list(self._workers))

    def _hand_out(self) -> None:
        while self._backlog and len(self._playing) < self._jobs:
            pipe = next((pipe for pipe in self._workers if pipe not in self._playing), None) or self._hire()
            task = self._backlog.popleft()
            self._playing[pipe] = task[0]
            with suppress(OSError):  # the worker is dead, which `collect` will find
                pipe.send(task)

    def _hire(self) -> Connection:
        pipe, theirs = multiprocessing.Pipe()
        worker = multiprocessing.get_context("fork").Process(
            target=_work, args=(self._contest, theirs, os.getpid())
        )
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # until the worker is ready to ignore it
        try:
            with theirs:
                worker.start()
            self._workers[pipe] = worker
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        return pipe

    def _dismiss(self, pipes: list[Connection]) -> None:
        """Returns once the workers' supervisors have ended their bots and cleared their folders."""
        supervisors = []
        for pipe in pipes:
            worker = self._workers.pop(pipe)
            with suppress(psutil.Error):
                supervisors += psutil.Process(worker.pid).children()
            worker.kill()
            worker.join()
            pipe.close()
        patience = time.monotonic() + 5
        for supervisor in supervisors:
            with suppress(psutil.Error):
                while supervisor.status() != psutil.STATUS_ZOMBIE and time.monotonic() < patience:
                    time.sleep(0.002)


def _work(contest: Contest, pipe: Connection, runner: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the runner's to handle
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    os.dup2(2, 1)  # what a game or a resident bot prints is no result
    threading.Thread(target=_follow, args=(runner,), daemon=True).start()
    while True:
        result: Finished | Exception | None
        try:
            result = play_fixture(contest, *pipe.recv())
        except ConnectionError:  # a supervisor was killed
            result = None
        except Exception as error:
            error.add_note(traceback.format_exc())
            result = error
        pipe.send(result)


def _follow(runner: int) -> None:
    """Ends this worker when the runner is gone, however it went."""
    while os.getppid() == runner:
        time.sleep(0.05)
    os._exit(1)
