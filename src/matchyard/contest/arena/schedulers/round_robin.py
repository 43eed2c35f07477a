"""Every group of entries meets, or in a gauntlet every group that has its entry."""

from collections.abc import Iterator
from itertools import chain, combinations
from math import comb

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.schedulers.base import Slot, drawn, self_players
from matchyard.core.seeds import derive

MAX_ORDERED = 4  # a larger group has too many orders to go through, so its orders are drawn


class RoundRobin:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._names = [version.name for version in plan.versions]
        self._always = [] if plan.gauntlet is None else [self._names.index(plan.gauntlet)]
        self._alone = [(name,) * plan.seats for name in self_players(plan)]
        self.total = plan.games_a_group * (self._count_groups() + len(self._alone))

    def slots(self) -> Iterator[Slot]:
        """Yields every group's first game, then every second one, and so on."""
        plan, size = self._plan, self._plan.games_a_lap
        groups = list(self._groups()) if self.total < 1000 * plan.games_a_group else None
        for game in range(plan.games_a_group):
            lap, shift = divmod(game, size)
            is_whole = (lap + 1) * size <= plan.games_a_group
            for group in chain(groups or self._groups(), self._alone):
                turns = shift if is_whole else (shift + self._lot(group, lap)) % size
                yield Slot(plan.rotated(self._seated(group, lap), turns), lap * size + turns)

    def _seated(self, group: tuple[str, ...], lap: int) -> tuple[str, ...]:
        """Returns the seating with which a group starts a lap."""
        return drawn(group, self._plan.seed, lap) if len(group) > MAX_ORDERED else in_order(group, lap)

    def _lot(self, group: tuple[str, ...], lap: int) -> int:
        """Draws the rotation at which an unfinished lap starts. It goes by names, which no edit changes."""
        return derive(self._plan.seed, "lot", lap, *group)

    def _count_groups(self) -> int:
        return comb(len(self._names) - len(self._always), self._plan.seats - len(self._always))

    def _groups(self) -> Iterator[tuple[str, ...]]:
        """Yields them by the sum of their places, modulo the count, so that neighbours share few entries."""
        count, always = len(self._names), self._always
        others = [place for place in range(count) if place not in always]
        if self._plan.seats in (len(always), count):
            yield tuple(self._names if self._plan.seats == count else (self._names[each] for each in always))
            return
        for remainder in range(count):
            for chosen in combinations(others, self._plan.seats - len(always) - 1):
                last = (remainder - sum(chosen) - sum(always)) % count
                if last not in always and (not chosen or last > chosen[-1]):
                    yield tuple(self._names[place] for place in sorted((*always, *chosen, last)))


def in_order(group: tuple[str, ...], lap: int) -> tuple[str, ...]:
    """Returns a group's order for a lap. The first stays first, and the others go through all orders."""
    if len(group) < 3 or not lap:
        return group
    picks = []
    for choices in range(1, len(group)):
        lap, pick = divmod(lap, choices)
        picks.append(pick)
    first, *others = group
    return (first, *(others.pop(pick) for pick in reversed(picks)))
