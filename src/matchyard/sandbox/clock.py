"""A bot's time: the CPU time of its whole tree, with a cap on the time that it spends asleep."""

import sys
import time
from contextlib import suppress

import psutil

from matchyard.sandbox import crowding
from matchyard.sandbox.tree import Tree

WALL_FACTOR = 3
HOPELESS_FACTOR = 300  # of the limit: a move ends here however busy the machine is


class Meter:
    """The CPU seconds that a tree has used since this was made."""

    def __init__(self, tree: Tree, reaped_before: float) -> None:
        """`reaped_before` is the time of the supervisor's earlier children."""
        self._tree = tree
        self._reaped_before = reaped_before
        self._own: dict[int, float] = {}
        self._last_seen = 0.0  # of processes that have ended
        self._reaped = 0.0

    def read(self) -> float:
        tree = self._tree
        looked = tree.refresh()
        before, self._own = self._own, {}
        for pid, member in tree.members.items():
            try:  # noqa: SIM105 (this runs at every move, and `suppress` is slow)
                self._own[pid] = _cpu_time(member)
            except (psutil.Error, OSError):
                pass
        if looked or len(before) != len(self._own):
            self._last_seen += sum(used for pid, used in before.items() if pid not in self._own)
            self._reaped = sum(map(_reaped_time, [tree.root, *tree.members.values()])) - self._reaped_before
        # The kernel forgets the time of a child whose parent ignores SIGCHLD, so our own count backs it up.
        return sum(self._own.values()) + max(self._last_seen, self._reaped)

    @property
    def incomplete(self) -> bool:
        """Whether children have ended without the kernel counting them, so that we have missed some time."""
        return self._last_seen > self._reaped


def _cpu_time(process: psutil.Process) -> float:
    if sys.platform == "linux":
        return time.clock_gettime(
            ~process.pid << 3 | 2
        )  # clock_getcpuclockid(3): exact, where /proc has ticks
    return sum(process.cpu_times()[:2])


def _reaped_time(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        times = process.cpu_times()
        return times.children_user + times.children_system
    return 0.0


class Deadline:
    """Watches one move. Time spent waiting for a core counts against neither limit."""

    def __init__(self, tree: Tree, meter: Meter, used: float, limit: float) -> None:
        self._tree, self._meter, self._limit = tree, meter, limit
        self._used_before = self._used = used
        self._started = self._checked = time.monotonic()
        self._wall = 0.0

    def overrun(self) -> str | None:
        """Takes a sample. Says how the move has run out of time, if it has."""
        members = set(self._tree.members)
        now, used = time.monotonic(), self._meter.read()
        passed, worked = now - self._checked, used - self._used
        self._checked, self._used = now, used
        asleep = worked < passed / 2 and self._tree.members and not self._tree.wants_a_core()
        uncounted = self._meter.incomplete and self._tree.members.keys() != members
        self._wall += passed if asleep or uncounted else min(max(worked, 0), passed)
        if not asleep:
            crowding.record(max(passed - worked, 0))
        if used - self._used_before > self._limit:
            return too_slow(used - self._used_before, self._limit)
        if self._wall > WALL_FACTOR * self._limit or now - self._started > HOPELESS_FACTOR * self._limit + 10:
            return f"gave no answer in {now - self._started:.2f} s, most of it asleep or waiting for input"
        return None


def too_slow(used: float, limit: float) -> str:
    return f"used {used:.3f} s of CPU time, and {limit:.3f} s is allowed"
