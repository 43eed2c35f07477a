"""The two processes that work beside the web server. They outlast any trouble, and end when it does."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from socket import socket

from matchyard.contest.arena.pool import follow
from matchyard.contest.arena.settings import read_settings
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.turns import RETRY_AFTER
from matchyard.contest.hosting.checks import Checker
from matchyard.contest.hosting.games import Games
from matchyard.contest.hosting.pickup import Pickup
from matchyard.contest.hosting.registry import Registry
from matchyard.core.errors import Mistake, in_words
from matchyard.core.source import blame
from matchyard.core.text import printable

IDLE = 0.05  # seconds between looks at the registry

Work = Callable[[Registry, int | None, str | None], Generator[bool, None, None]]
"""It yields after each step, and says whether that found anything to do."""


def checks(registry: Registry, jobs: int | None, cluster: str | None) -> Generator[bool, None, None]:
    pickup = Pickup(registry)
    with closing(Checker(registry, jobs, cluster)) as checker:
        checker.use(pickup.take(), read_settings(registry.folder).memory)
        while True:
            if contest := pickup.look():
                checker.use(contest, read_settings(registry.folder).memory)
            yield checker.step()


def games(registry: Registry, jobs: int | None, cluster: str | None) -> Generator[bool, None, None]:
    with Store.open(registry.folder) as store, closing(Games(registry, store, jobs, cluster)) as played:
        while True:
            yield played.step()


@contextmanager
def working(
    folder: Path, jobs: int | None, cluster: str | None, closed: socket
) -> Iterator[list[BaseProcess]]:
    """Forks the two, which close `closed`. Call it before any thread starts, with no database open."""
    os.register_at_fork(after_in_child=closed.close)
    fork = multiprocessing.get_context("fork")
    processes: list[BaseProcess] = [
        fork.Process(target=_keep, args=(work, folder, jobs, cluster, os.getpid()))
        for work in (checks, games)
    ]
    try:
        for process in processes:
            process.start()
        yield processes
    finally:
        for process in filter(BaseProcess.is_alive, processes):
            process.terminate()
        for process in filter(BaseProcess.is_alive, processes):
            process.join(20)
            process.kill()


def _keep(work: Work, folder: Path, jobs: int | None, cluster: str | None, server: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=follow, args=(server,), daemon=True).start()
    os.nice(5 * (work is games))
    part, told = work.__name__, ""
    with suppress(KeyboardInterrupt):
        while True:
            try:
                with Registry.open(folder) as registry:
                    _work(work(registry, jobs, cluster), registry, part)
            except Exception as error:
                is_foreseen = isinstance(error, Mistake | OSError | MemoryError)
                message = (in_words(error) if is_foreseen else blame(error)) or traceback.format_exc()
                if message != told:
                    with suppress(OSError):  # the log may be on the disk that is full
                        os.write(2, printable(f"The {part} wait: {(told := message)}\n").encode())
                with suppress(Mistake, OSError), Registry.open(folder) as registry:
                    registry.set_trouble(part, message)
                time.sleep(RETRY_AFTER)


def _work(steps: Generator[bool, None, None], registry: Registry, part: str) -> None:
    mended_at: float | None = time.monotonic() + RETRY_AFTER
    with closing(steps):
        for is_busy in steps:
            if mended_at and time.monotonic() > mended_at:
                registry.set_trouble(part, "")
                mended_at = None
            if not is_busy:
                time.sleep(IDLE)
