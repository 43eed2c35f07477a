"""Plays the games of a hill's waiting challengers while a slow challenge holds them up.

Each is the very game that the challenge will need, and counts once its turn has come. So the hill is the same
as if they had waited.
"""

import math
import time
from collections.abc import Iterator

from matchyard.contest.arena.batches import batches
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Workers
from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.pool import PATIENCE, SLOW
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.arena.schedulers import scheduler_for
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.walk import seeds_of
from matchyard.contest.arena.worker import Fixture
from matchyard.contest.hosting import history
from matchyard.contest.hosting.field import Field
from matchyard.contest.hosting.lineup import lineup
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled, entry_as_of
from matchyard.contest.hosting.uncounted import Order, UncountedGames
from matchyard.core.errors import HostError, Mistake


class EarlyGames(UncountedGames):
    """An order is a waiting version's games against the hill's present members."""

    def __init__(self, registry: Registry, store: Store, workers: Workers) -> None:
        super().__init__(store, workers)
        self._registry = registry
        self._done: set[int] = set()
        self._began = math.inf

    def begin(self, source: Field, members: list[Enrolled]) -> None:
        """Starts afresh, as the hill or its terms have changed."""
        self._expect({})
        self._source, self._members, self._began, self._done = source, members, time.monotonic(), set()

    def follow_registry(self) -> None:
        waiting = lineup(self._registry).waiting
        self._expect({each.id: each.holder for each in waiting if each.id not in self._done})

    def step(self, *, starting: bool, patience: float = PATIENCE) -> bool:
        return super().step(starting=starting and time.monotonic() > self._began + SLOW, patience=patience)

    def order(self, id: int) -> Order:
        challenger = entry_as_of(self._registry, id)
        field = [*(each for each in self._members if each.id != challenger.id), challenger]
        try:
            contest = self._source.contest(field, "hill")
        except HostError as trouble:  # the challenge that is under way goes on
            raise Mistake(str(trouble)) from None
        history.note(self._registry, plan := plan_of(contest, 0), field)
        return Order(contest, plan, self._tasks(id, challenger.name, contest, plan))

    def settled(self, id: int, games: list[int], problem: str) -> None:
        """Its challenge will meet any problem again, and report it."""
        self._done.add(id)

    def _tasks(self, id: int, name: str, contest: Contest, plan: Plan) -> Iterator[list[Fixture]]:
        """A game with saved data depends on all of its entry's earlier ones, so it waits for its turn."""
        savers = {each.name for each in plan.versions if each.remembers}
        slots = scheduler_for(plan).slots() if plan.fills_its_seats else ()
        own = (slot for slot in slots if name in slot.names and savers.isdisjoint(slot.names))
        for batch in batches(plan, own, contest.terms.games_per_process):
            if left := [slot for _, slot in batch if not self._store.holds(plan, slot)]:
                yield [Fixture(id, slot, seeds_of(plan, slot, contest.file_digests, {}), {}) for slot in left]
