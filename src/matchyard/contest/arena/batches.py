"""Cuts a schedule into the batches of games that share their entries' processes.

The cuts depend on the plan alone, so a process plays the same games for any --jobs, and after a kill.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.schedulers.base import Slot

MAX_BATCH = 2_000  # games, so that all the workers have some, and a kill loses little
MAX_HELD = 100_000  # games in batches that are not full yet
PROCESSES = 24  # about so many entries share a batch

Batch = list[tuple[int, Slot]]
"""Slots, each with its position in the schedule."""


def batches(plan: Plan, slots: Iterable[Slot], games_each: int) -> Iterator[Batch]:
    """Yields batches in which no entry has over `games_each` games. A game with saved data is alone.

    The entries are split into blocks, and a batch has the games between the same blocks. So each process
    gets many games, however large the field is.
    """
    size = max(1, PROCESSES // plan.seats) if len(plan.versions) > PROCESSES else PROCESSES
    blocks = {each.name: place // size for place, each in enumerate(plan.versions)}
    savers = {each.name for each in plan.versions if each.remembers}
    filling: dict[frozenset[int], tuple[Batch, Counter[str]]] = {}
    for position, slot in enumerate(slots):
        if games_each == 1 or not savers.isdisjoint(slot.names):
            yield [(position, slot)]
            continue
        if (key := frozenset([blocks[name] for name in slot.names])) not in filling:
            filling[key] = [], Counter()
        batch, games = filling[key]
        batch.append((position, slot))
        for name in (names := set(slot.names)):
            games[name] += 1
        if len(batch) == MAX_BATCH or games_each in map(games.get, names):
            yield filling.pop(key)[0]
        if position % MAX_HELD == MAX_HELD - 1:
            yield from (filling.pop(key)[0] for key in list(filling))
    yield from (batch for batch, _ in filling.values())
