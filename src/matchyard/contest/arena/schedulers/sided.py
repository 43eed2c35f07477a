"""Schedules for a game with sides, in which an entry takes only the seats of its own side."""

from collections.abc import Iterator
from itertools import combinations, count, islice, product
from math import ceil, comb, prod

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.schedulers.base import Scheduler, Slot, drawn
from matchyard.contest.arena.schedulers.round_robin import RoundRobin
from matchyard.contest.arena.schedulers.sampled import is_sampled, ring_pattern, wanted_games_each


def claim(plan: Plan) -> Scheduler | None:
    if not plan.sides:
        return None
    return SidedTables(plan) if is_sampled(plan) else SidedRoundRobin(plan)


def _alone(plan: Plan, side: str, names: list[str]) -> list[list[str]]:
    """Returns the teams in which, with `self_play`, one entry takes all the seats of its side."""
    seats = len(plan.seats_by_side[side])
    return [[name] * seats for name in names if plan.schedule.self_play and seats > 1]


class SidedRoundRobin(RoundRobin):
    """Every team of each side meets every team of the others."""

    def _choices(self) -> Iterator[tuple[list[str], list[str], int, list[list[str]]]]:
        """Yields for each side who always plays, the others, the seats for them, and its teams of one."""
        plan = self._plan
        for side, names in plan.names_by_side.items():
            always = [name for name in names if name == plan.gauntlet]
            others = [name for name in names if name != plan.gauntlet]
            seats = len(plan.seats_by_side[side]) - len(always)
            yield always, others, seats, _alone(plan, side, always or others)

    def _count_groups(self) -> int:
        return prod(comb(len(others), seats) + len(alone) for _, others, seats, alone in self._choices())

    def _groups(self) -> Iterator[tuple[str, ...]]:
        teams = [
            [sorted([*always, *chosen]) for chosen in combinations(others, seats)] + alone
            for always, others, seats, alone in self._choices()
        ]
        return (self._plan.seated(each) for each in product(*teams))

    def _seated(self, group: tuple[str, ...], lap: int) -> tuple[str, ...]:
        teams = [tuple(group[seat] for seat in seats) for seats in self._plan.seats_by_side.values()]
        return self._plan.seated([RoundRobin._seated(self, team, lap) for team in teams])


class SidedTables:
    """Sampled tables. Each side goes round rings of its own, so a side with few entries plays more games."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._tables = max(
            len(plan.names_by_side[side]) * ceil(wanted_games_each(plan) / len(seats))
            for side, seats in plan.seats_by_side.items()
        )
        self.total = self._tables if plan.gauntlet is None else sum(1 for _ in self.slots())

    def slots(self) -> Iterator[Slot]:
        plan = self._plan
        tables = zip(*map(self._teams, plan.seats_by_side), strict=True)
        for table, teams in enumerate(islice(tables, self._tables)):
            if plan.gauntlet in (None, *(names := plan.seated(teams))):
                yield Slot(names, table * plan.games_a_lap)

    def _teams(self, side: str) -> Iterator[list[str]]:
        """Yields a side's entries for one table after another. On each ring, each takes each seat once."""
        plan, names = self._plan, self._plan.names_by_side[side]
        seats = len(plan.seats_by_side[side])
        pattern = ring_pattern(seats, len(names))
        for lap in count():
            ring, offsets = drawn(names, plan.seed, lap), drawn(pattern, plan.seed, lap)
            for start in range(len(ring) if len(ring) >= seats else 0):
                yield [ring[(start + offset) % len(ring)] for offset in offsets]
            if len(ring) < seats or lap % len(ring) == 0:  # itself weighs about as much as one partner
                yield from _alone(plan, side, names)
