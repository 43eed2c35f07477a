"""Where fixtures are played: in processes on this machine, or on a cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Protocol

import psutil

from matchyard.arena.contest import Contest
from matchyard.arena.schedule import Fixture
from matchyard.arena.store import Finished
from matchyard.arena.table import play_fixture


class Pool(Protocol):
    lost: tuple[type[BaseException], ...]
    """The errors which mean that a worker died, so that the game should be played again."""

    def width(self) -> int:
        """How many games it can play at once."""

    def submit(self, fixture: Fixture, memories: Mapping[str, bytes | None]) -> Future[Finished]: ...

    def close(self) -> None:
        """Abandons the games that are under way."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Workers are forked, so they start at once with the built entries, and with any class from a script."""

    lost: tuple[type[BaseException], ...] = (BrokenExecutor, ConnectionError)

    def __init__(self, contest: Contest, jobs: int) -> None:
        self._contest, self._jobs = contest, jobs
        self._executor: ProcessPoolExecutor | None = None

    def width(self) -> int:
        return self._jobs

    def submit(self, fixture: Fixture, memories: Mapping[str, bytes | None]) -> Future[Finished]:
        if self._executor:
            with suppress(BrokenExecutor):
                return self._executor.submit(_play, fixture, memories)
        self.close()
        others = set(multiprocessing.active_children())
        fork = multiprocessing.get_context("fork")
        self._executor = ProcessPoolExecutor(self._jobs, fork, _start_worker, (self._contest, os.getpid()))
        future = self._executor.submit(_play, fixture, memories)
        self._workers = set(multiprocessing.active_children()) - others
        return future

    def close(self) -> None:
        if self._executor is None:
            return
        keepers = []
        for worker in self._workers:
            with suppress(psutil.Error):
                keepers += psutil.Process(worker.pid).children()
            worker.kill()
        self._executor.shutdown(cancel_futures=True)
        self._executor = None
        patience = time.monotonic() + 5
        for keeper in keepers:  # each now ends its bot and clears its folder
            with suppress(psutil.Error):
                while (
                    keeper.is_running()
                    and keeper.status() != psutil.STATUS_ZOMBIE
                    and time.monotonic() < patience
                ):
                    time.sleep(0.002)


_contest: Contest


def _start_worker(contest: Contest, runner: int) -> None:
    global _contest
    _contest = contest
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the runner's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(2, 1)  # what a game or a resident bot prints is no result
    threading.Thread(target=_follow, args=(runner,), daemon=True).start()


def _follow(runner: int) -> None:
    """Ends this worker when the runner is gone, however it went."""
    while os.getppid() == runner:
        time.sleep(0.05)
    os._exit(1)


def _play(fixture: Fixture, memories: Mapping[str, bytes | None]) -> Finished:
    return play_fixture(_contest, fixture, memories)
