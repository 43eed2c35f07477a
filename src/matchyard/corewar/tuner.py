"""Finds better values for a warrior's EQUs.

The budget goes on three things in turn. A search tries random values, and then changes one value of a
leader at a time, dropping weak candidates early. It begins with many leaders and rough scores, so that one
lucky find cannot take the whole budget, and ends with few leaders and sure scores. A final picks among them
by halving. Last, the winner and the starting values play placements that took no part in the choice, since a
score that was picked for being high is too high.
"""

import math
import re
from collections.abc import Callable, Mapping
from random import Random

import numpy as np
from msgspec import Struct

from matchyard.core.errors import Mistake, unknown
from matchyard.corewar.assembler import equates, predefined
from matchyard.corewar.racing import Candidate, Race, SearchLimit
from matchyard.corewar.redcode import RedcodeError, Warrior
from matchyard.corewar.scoring import PSPACE_BATTLES, Benchmark, usual_rounds
from matchyard.corewar.source import NEWLINE

# The shares of the budget at which each part ends.
RANDOM_UNTIL, SEARCH_UNTIL, FINAL_UNTIL = 0.15, 0.8, 0.9
GENERATION, FINALISTS = 12, 8
FIRST_LEADERS, LAST_LEADERS = 16, 3
FIRST_ERROR, LAST_ERROR = 0.1, 0.045  # of a challenger's score, in standard deviations of one round
DOUBT = 0.4
_VALUE = re.compile(r"(\bequ\b[ \t]*)[^;]*?(?=[ \t]*(?:;|\x1a|$))", re.IGNORECASE)

Values = tuple[int, ...]


class Tuned(Struct, frozen=True):
    """Scores are points for every 100 rounds, from fresh placements. The gain has a 95% interval."""

    best: dict[str, int]
    gain: float
    low: float
    high: float
    games: int
    """The fresh rounds, of both versions together."""
    start: dict[str, int]
    score: float
    start_score: float
    tried: int
    rounds: int
    """In all."""
    rejected: dict[str, int] | None = None
    """The values that led the search, if they then scored less than `start`. `best` is then `start`."""
    rejected_score: float | None = None

    @property
    def sentence(self) -> str:
        start, tried = written(self.start), f"The best of {self.tried:,} tried"
        if self.rejected:
            return (
                f"Keep {start}: nothing better was found.\n{tried} was {written(self.rejected)}, but on "
                f"fresh placements it scores {self.rejected_score:.1f} against {self.start_score:.1f}, "
                f"over {self.games:,} rounds."
            )
        return (
            f"{tried} is {written(self.best)}.\nOn fresh placements it scores {self.score:.1f}, and {start} "
            f"scores {self.start_score:.1f}: a gain of {self.gain:+.1f} "
            f"({self.low:+.1f} to {self.high:+.1f}) over {self.games:,} rounds."
        )


def written(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


class TunableSource:
    """A warrior's source, in which some EQUs take new values. The rest stays as it is, byte for byte."""

    def __init__(self, source: bytes, file: str, benchmark: Benchmark, names: list[str]) -> None:
        self._source, self._file, self._hill = source, file, benchmark.hill
        self._rounds = usual_rounds(self._hill)
        self.original = self._hill.assemble(source, self._rounds, file)
        # Lines alternate with their endings.
        self._parts = re.split(f"({NEWLINE.pattern})", source.decode(errors="surrogateescape"))
        settings = self._hill.settings
        found = equates(source, settings, predefined(file, settings, self._hill.warriors, self._rounds))
        for name in names:
            if name not in found:
                raise Mistake(f"{file}: {unknown('EQU of a number', name, found)}")
            if not _VALUE.search(self._parts[2 * found[name][0] - 2]):
                raise Mistake(f'{file}:{found[name][0]}: to vary "{name}", write its EQU on one line.')
        self._lines = [found[name][0] for name in names]
        if len(set(self._lines)) < len(names):
            raise Mistake(f"{file}: two of {', '.join(names)} name the same EQU. Vary one of them.")
        self.start = tuple(found[name][1] for name in names)

    def source(self, values: Values) -> bytes:
        if values == self.start:
            return self._source
        parts = self._parts.copy()
        for line, value in zip(self._lines, values, strict=True):
            parts[2 * line - 2] = _VALUE.sub(rf"\g<1>{value}", parts[2 * line - 2], count=1)
        return "".join(parts).encode(errors="surrogateescape")

    def warrior(self, values: Values) -> Warrior | None:
        """Assembles it with these values. Returns None if it cannot, as when they fail an `;assert`."""
        try:
            return self._hill.assemble(self.source(values), self._rounds, self._file)
        except RedcodeError:
            return None


class Tuner:
    def __init__(
        self,
        source: bytes,
        file: str,
        ranges: Mapping[str, tuple[int, int]],
        benchmark: Benchmark,
        budget: SearchLimit,
        *,
        seed: int = 0,
        jobs: int = 1,
    ) -> None:
        """Each range includes both its ends."""
        self._names, self._ranges, self._rng = list(ranges), list(ranges.values()), Random(seed)
        self.template = TunableSource(source, file, benchmark, self._names)
        self._race = Race(benchmark, budget, self._rng, jobs)
        self._start = self._race.enter(self.template.original)
        self._pool: dict[Values, Candidate] = {}
        if all(
            low <= value <= high for value, (low, high) in zip(self.template.start, self._ranges, strict=True)
        ):
            self._pool[self.template.start] = self._start
        self._leaders = list(self._pool)

    def run(self, progress: Callable[[float, dict[str, int], float], None] = lambda *_: None) -> Tuned:
        """`progress` gets the share of the budget that is gone, and the leader's values and score."""
        race = self._race
        while (race.used < SEARCH_UNTIL or not self._leaders) and not race.exhausted:
            self._search()
            if self._leaders:
                progress(race.used, self._named(self._leaders[0]), self._pool[self._leaders[0]].score)
        if not self._leaders:
            raise Mistake("The warrior assembles with none of the values that were tried. Check its ;assert.")
        return self._confirm(self._final())

    def _search(self) -> None:
        race, pool = self._race, self._pool
        done = min(1, race.used / SEARCH_UNTIL)
        count = round(FIRST_LEADERS * (LAST_LEADERS / FIRST_LEADERS) ** done)
        error = FIRST_ERROR + (LAST_ERROR - FIRST_ERROR) * done
        rounds = race.affordable(race.rounds_for(race.spread * error), GENERATION)
        # The leaders set the bar, so their scores must be surer than those of their challengers.
        race.top_up([pool[each] for each in self._leaders[:count]], min(race.placements, 2 * rounds))
        leaders = self._best(self._leaders, count)
        bar = pool[leaders[-1]].score if len(leaders) == count else -math.inf
        entered = {}
        for values in [self._propose(leaders) for _ in range(GENERATION)]:
            if values not in pool and (warrior := self.template.warrior(values)):
                entered[values] = pool[values] = race.enter(warrior, bar)
        race.run(list(entered.values()), rounds, DOUBT)
        self._leaders = self._best([*self._leaders, *entered], FIRST_LEADERS)

    def _propose(self, leaders: list[Values]) -> Values:
        rng = self._rng
        drawn = tuple(rng.randint(low, high) for low, high in self._ranges)
        if self._race.used < RANDOM_UNTIL or not leaders or rng.random() < 0.1:
            return drawn
        parent, at, roll = rng.choice(leaders), rng.randrange(len(drawn)), rng.random()
        low, high = self._ranges[at]
        if roll < 0.3:  # a step of any scale
            value = parent[at] + rng.choice((-1, 1)) * round((high - low + 1) ** (rng.random() ** 2 * 0.7))
        else:
            value = rng.choice(self._leaders)[at] if roll < 0.4 else drawn[at]
        return (*parent[:at], min(high, max(low, value)), *parent[at + 1 :])

    def _best(self, among: list[Values], count: int) -> list[Values]:
        return sorted(among, key=lambda each: -self._race.assured(self._pool[each]))[:count]

    def _final(self) -> Values:
        """Picks the best leader by halving. If the search ran out of values, all take part.

        They then have the budget that the search did not use.
        """
        race = self._race
        left = list(self._pool) if race.exhausted else self._leaders[:FINALISTS]
        stages = max(1, math.ceil(math.log2(len(left))))
        share = race.rounds_in((FINAL_UNTIL - min(race.used, SEARCH_UNTIL)) / stages)
        # It leaves placements for the last score, unless that can afford to play them all.
        fresh = self._fresh_rounds()
        most = race.placements - fresh if race.placements > 2 * fresh else race.placements
        while len(left) > 1:
            for candidate in (self._pool[each] for each in left):
                race.top_up([candidate], min(most, candidate.rounds + max(1, share // len(left))))
            left = self._best(left, (len(left) + 1) // 2)
        return left[0]

    def _fresh_rounds(self) -> int:
        return max(4, self._race.affordable(20, 2), self._race.rounds_in((1 - FINAL_UNTIL) / 2))

    def _confirm(self, best: Values) -> Tuned:
        race, winner = self._race, self._pool[best]
        wanted, unplayed = self._fresh_rounds(), race.placements - winner.rounds
        rounds = min(wanted, unplayed)
        if wanted >= min(race.placements, 2 * unplayed):  # Too few are left, so it plays them all.
            rounds = race.placements
        warriors, weights = [winner.warrior, self._start.warrior], race.benchmark.weights
        remembers = race.benchmark.remembers(warriors).any()
        battles = min(PSPACE_BATTLES, rounds) if remembers else 1
        length, first = rounds // battles, winner.first + winner.rounds
        played = [race.points(warriors, length, first + battle * length) for battle in range(battles)]
        ours, theirs = np.concatenate(played, 2)
        # With P-space, a round depends on those before it, so the trials are whole battles.
        leads = (ours - theirs).reshape(len(weights), -1, length if remembers else 1).mean(2)
        variance = leads.var(1) @ weights**2 / max(1, leads.shape[1] - 1)
        error = 196 * math.sqrt(variance * (1 if remembers else race.benchmark.luck(rounds)))
        score, start_score = (100 * float(each.mean(1) @ weights) for each in (ours, theirs))
        gain, start = score - start_score, self._named(self.template.start)
        games, work = 2 * ours.size, (len(self._pool), race.rounds_played)
        if gain < 0:
            return Tuned(
                start, 0, 0, 0, games, start, start_score, start_score, *work, self._named(best), score
            )
        return Tuned(
            self._named(best), gain, gain - error, gain + error, games, start, score, start_score, *work
        )

    def _named(self, values: Values) -> dict[str, int]:
        return dict(zip(self._names, values, strict=True))
