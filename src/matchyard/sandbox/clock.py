"""Charges a program the CPU time of all its processes, and caps the time that it spends asleep."""

import time
from contextlib import suppress

import psutil

from matchyard.sandbox import crowding
from matchyard.sandbox.portable import ProcessTree

WALL_FACTOR = 3
HOPELESS_FACTOR = 300  # of the limit: a move ends here however busy the machine is


class Meter:
    """Counts the CPU seconds that one program and its descendants use."""

    def __init__(self, tree: ProcessTree, reaped_before: float) -> None:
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
                self._own[pid] = tree.cpu_time(member)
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


def _reaped_time(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        times = process.cpu_times()
        return times.children_user + times.children_system
    return 0.0


class Deadline:
    """Watches one move. Time spent waiting for a core counts against neither limit."""

    def __init__(self, tree: ProcessTree, meter: Meter, used: float, limit: float) -> None:
        self._tree, self._meter, self._limit = tree, meter, limit
        self._used_before = self._used = used
        self._started = self._checked = time.monotonic()
        self._wall = 0.0

    def overrun(self) -> str | None:
        """Takes a sample. Says how the move has run out of time, if it has."""
        members = set(self._tree.members)
        now, used = time.monotonic(), self._meter.read()
        passed, worked = now - self._checked, used - self._used
        waited = self._tree.waited_for_core(passed, max(worked, 0), first=self._checked == self._started)
        crowding.record(waited)
        self._checked, self._used = now, used
        uncounted = self._meter.incomplete and self._tree.members.keys() != members
        self._wall += passed if uncounted else passed - waited
        if used - self._used_before > self._limit:
            return too_slow(used - self._used_before, self._limit)
        if self._wall > WALL_FACTOR * self._limit or now - self._started > HOPELESS_FACTOR * self._limit + 10:
            return f"gave no answer in {now - self._started:.2f} s, most of it asleep or waiting for input"
        return None


def too_slow(used: float, limit: float) -> str:
    return f"used {used:.3f} s of CPU time, and {limit:.3f} s is allowed"
