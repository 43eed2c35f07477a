"""Shares workers among entrants, and delays a task that met the machine's trouble."""

import time
from collections.abc import Collection, Hashable, Mapping

RETRY_AFTER = 5.0  # seconds before work that met the machine's trouble is tried again


class Turns:
    """Each entrant has one task under way at most, and the one who has waited longest is next."""

    def __init__(self) -> None:
        self._running: dict[int, Hashable] = {}
        self._last_turn: dict[Hashable, float] = {}
        self._delayed: dict[int, tuple[float, str]] = {}  # until when, and why

    def take(self, waiting: Mapping[int, Hashable]) -> int | None:
        """`waiting` has the sharer of each task by its id, the oldest first. Returns the id to start."""
        busy, now = set(self._running.values()), time.monotonic()
        ready = [id for id in waiting if waiting[id] not in busy and self._delayed.get(id, (0,))[0] <= now]
        id = min(ready, key=lambda id: self._last_turn.get(waiting[id], 0), default=None)
        if id is not None:
            self._running[id], self._last_turn[waiting[id]] = waiting[id], now
        return id

    def end(self, id: int, trouble: str = "") -> None:
        """Ends a turn. A task that met the machine's trouble waits, and longer if it was slow to fail."""
        spent = time.monotonic() - self._last_turn[self._running.pop(id)]
        self._delayed.pop(id, None)
        if trouble:
            self._delayed[id] = time.monotonic() + max(RETRY_AFTER, spent), trouble

    def keep_only(self, ids: Collection[int]) -> None:
        self._running = {id: each for id, each in self._running.items() if id in ids}
        self._delayed = {id: each for id, each in self._delayed.items() if id in ids}

    @property
    def trouble(self) -> str:
        return "\n".join([why for _, why in self._delayed.values()][:10])
