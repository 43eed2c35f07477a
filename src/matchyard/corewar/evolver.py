"""Breeds warriors against a benchmark, by simulated annealing of many lines of descent at once.

Each line has one warrior, which a mutant replaces if it scores well enough. While the search is hot, "well
enough" may be somewhat worse, which lets a line leave a dead end. As it cools, the weakest lines end, and
those that repeat a better line's design end first. One population that only kept its best would soon hold
one design, and stall.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from matchyard.corewar.genes import Genes, alike, kind
from matchyard.corewar.racing import Candidate, Race, SearchLimit
from matchyard.corewar.redcode import Warrior
from matchyard.corewar.scoring import Benchmark

HALL_SIZE = 10
# Temperatures and crowding are shares of the standard deviation of one round, which is 130 in a duel.
HOTTEST, COLDEST = 0.03, 0.005
CROWDING = 0.02  # what a line loses, when lines are ended, for each better one of its design
FIRST_LINES, LAST_LINES = 64, 4  # on the nano hill; longer rounds leave time for fewer
CHILDREN = 4  # of each line in a generation
FOUNDERS = 30  # random warriors for each first line
FOUNDING = 0.25  # the most of the budget that goes on scoring the first warriors
CROSSING = 0.08  # the share of children that take some of another line's code
DOUBT = 0.7  # Mutants are cheap, so it pays to drop them on slight evidence.
_MAX_REMEMBERED = 50_000


class Evolver:
    """`cooled` is how far the search has come, from 0 to 1. It reaches 1 as the budget runs out."""

    def __init__(
        self,
        benchmark: Benchmark,
        budget: SearchLimit,
        founders: Sequence[Warrior] = (),
        *,
        cooled: float = 0.0,
        seed: int = 0,
        jobs: int = 1,
    ) -> None:
        self._rng = Random(seed)
        self.race = Race(benchmark, budget, self._rng, jobs)
        self._genes = Genes(benchmark.hill.settings, self._rng)
        self._founders = [Warrior(each.code, each.start % len(each.code), pin=each.pin) for each in founders]
        self._first_lines = max(
            LAST_LINES, FIRST_LINES * min(1, math.sqrt(800 / benchmark.hill.settings.cycles))
        )
        self._began_at = self.cooled = cooled
        self._known: dict[Warrior, Candidate] = {}
        self._hall: dict[tuple[object, ...], Candidate] = {}  # the best of each design
        self.lines: list[Candidate] = []
        self.tried = 0

    @property
    def best(self) -> Candidate:
        return max(self._hall.values(), key=self.race.assured)

    @property
    def hall(self) -> list[Candidate]:
        """The strongest warriors that are unlike each other, the best first."""
        hall: list[Candidate] = []
        for candidate in sorted(self._hall.values(), key=self.race.assured, reverse=True):
            if len(hall) < HALL_SIZE and not any(alike(candidate.warrior, each.warrior) for each in hall):
                hall.append(candidate)
        return hall

    def generations(self) -> Iterator[float]:
        """Runs the search, and after each generation gives the share of the budget that is gone."""
        self._found()
        yield 0.0
        while (used := self.race.used) < 1 and not self.race.exhausted:
            self.cooled = self._began_at + (1 - self._began_at) * used
            self._breed()
            self._end_weak_lines()
            yield used
        self.cooled = 1.0

    @property
    def _temperature(self) -> float:
        return self.race.spread * HOTTEST * float((COLDEST / HOTTEST) ** self.cooled)

    @property
    def _line_count(self) -> int:
        return round(self._first_lines * float((LAST_LINES / self._first_lines) ** self.cooled))

    def _found(self) -> None:
        race, count = self.race, self._line_count
        warriors = self._founders or [self._genes.random() for _ in range(FOUNDERS * count)]
        entered = [race.enter(each) for each in dict.fromkeys(warriors)]
        rounds = race.affordable(race.rounds_for(race.spread / 5), count)
        if self._founders:  # They may be the work of hours, so all are kept, with scores as sure as may be.
            race.top_up(entered, rounds)
            sure = race.more(race.rounds_for(self._temperature))
            race.top_up(entered, race.affordable(sure, len(entered), FOUNDING))
        else:
            race.top_up(entered[:count], rounds)
            entered = entered[: max(count, race.affordable(len(entered) * rounds, 1, FOUNDING) // rounds)]
            race.top_up(entered, rounds)
        entered.sort(key=lambda each: -each.score)
        self._admit(entered if self._founders else entered[:count])
        self.lines = [entered[at % len(entered)] for at in range(count)]
        self.tried += len(entered)

    def _breed(self) -> None:
        race, rng, temperature = self.race, self._rng, self._temperature
        rounds = race.affordable(race.rounds_for(temperature), CHILDREN * len(self.lines))
        families = [[self._child(parent, temperature) for _ in range(CHILDREN)] for parent in self.lines]
        children = list(dict.fromkeys(child for family in families for child in family))
        self.tried += sum(not child.rounds for child in children)
        fit, lasting = set(race.run(children, rounds, DOUBT)), []
        for at, (parent, family) in enumerate(zip(self.lines, families, strict=True)):
            heirs = [child for child in family if child in fit and child is not parent]
            self.lines[at] = max(heirs, key=lambda each: each.score, default=parent)
            if not heirs and rng.random() < 0.2:
                lasting.append(parent)
        if race.used < 1:  # A warrior that is not replaced may only have been lucky, so it plays on.
            race.top_up(list(dict.fromkeys(lasting)), race.more(rounds))
        self._admit(self.lines)

    def _child(self, parent: Candidate, temperature: float) -> Candidate:
        """Returns a mutant whose `bar` is the score needed to replace its parent.

        One that was met before keeps what is known of it.
        """
        rng = self._rng
        if rng.random() < CROSSING:
            warrior = self._genes.cross(parent.warrior, rng.choice(self.lines).warrior)
        else:
            warrior = self._genes.mutate(parent.warrior)
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        child = self._known.setdefault(warrior, self.race.enter(warrior))
        child.bar = parent.score + temperature * math.log(1 - rng.random())
        return child

    def _end_weak_lines(self) -> None:
        if len(self.lines) <= self._line_count:
            return
        better: Counter[tuple[object, ...]] = Counter()
        ranked = []
        for line in sorted(self.lines, key=lambda each: -each.score):
            design = kind(line.warrior)
            ranked.append((line.score - CROWDING * self.race.spread * better[design], line))
            better[design] += 1
        ranked.sort(key=lambda pair: -pair[0])
        self.lines = [line for _, line in ranked[: self._line_count]]

    def _admit(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            holder = self._hall.setdefault(design := kind(candidate.warrior), candidate)
            if self.race.assured(candidate) > self.race.assured(holder):
                self._hall[design] = candidate
        if len(self._hall) > 10 * HALL_SIZE:
            self._hall = {kind(each.warrior): each for each in self.hall}
