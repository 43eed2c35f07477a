"""Scores candidates a few rounds at a time, and drops each as soon as it is unlikely to be good enough."""

import math
import time
from collections.abc import Callable, Sequence
from random import Random

from msgspec import Struct

from matchyard.corewar.redcode import MAX_ROUNDS, Warrior
from matchyard.corewar.scoring import Benchmark, Counts

_FIRST_ROUNDS = 24  # against all opponents together, before a candidate can be dropped
_MAX_SKIPPED = 4096
_CHEAP_INSTRUCTIONS = 150_000_000  # under a second's work, which any budget can spare
_MAX_IDLE = 300  # races in a row with nothing to play, after which there is surely nothing left to try


class SearchLimit:
    """Time, or a number of rounds, which makes a search repeatable. It ends with whichever runs out first."""

    def __init__(
        self, seconds: float = math.inf, rounds: float = math.inf, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.seconds, self.rounds, self._clock, self._began = seconds, rounds, clock, clock()

    @property
    def elapsed(self) -> float:
        return self._clock() - self._began

    def used(self, rounds_played: int) -> float:
        """Returns the share that is gone."""
        return max(self.elapsed / self.seconds, rounds_played / self.rounds)


class Candidate(Struct, eq=False):
    """A warrior, and what is known of its score. Scores are points for every 100 rounds."""

    warrior: Warrior
    first: int
    """Where it begins among the shuffled placements, so that no few of them are favoured."""
    bar: float = -math.inf
    """The score that it needs."""
    rounds: int = 0
    """Against each opponent."""
    total: float = 0.0
    squares: float = 0.0

    @property
    def score(self) -> float:
        return 100 * self.total / max(1, self.rounds)


class Race:
    def __init__(self, benchmark: Benchmark, budget: SearchLimit, rng: Random, jobs: int) -> None:
        self.benchmark, self.budget, self._rng, self._jobs = benchmark, budget, rng, jobs
        self._seed, self._before = rng.getrandbits(63), benchmark.rounds_played
        self._idle = 0
        self.placements = min(benchmark.hill.placements, MAX_ROUNDS)
        self._opponents = 1 / float(benchmark.weights @ benchmark.weights)  # fewer, if their weights differ
        least, most = benchmark.hill.point_range
        self.spread = 100 * max(1, most - least) / 2.3
        """The standard deviation of one round, between warriors that are well matched."""

    @property
    def used(self) -> float:
        """The share of the budget that is gone."""
        return self.budget.used(self.rounds_played)

    @property
    def rounds_played(self) -> int:
        return self.benchmark.rounds_played - self._before

    @property
    def exhausted(self) -> bool:
        return self._idle > _MAX_IDLE

    def rounds_in(self, share: float) -> int:
        """Returns the rounds against each opponent that a share of the budget buys, at the pace so far."""
        return int(share / max(self.used, 1e-9) * self.rounds_played / len(self.benchmark.opponents))

    def affordable(self, rounds: int, warriors: int, share: float = 0.1) -> int:
        """Cuts the rounds against each opponent to what a share of the budget buys for each warrior."""
        hill, opponents = self.benchmark.hill, len(self.benchmark.opponents)
        cheap = _CHEAP_INSTRUCTIONS // (hill.settings.cycles * hill.warriors * opponents)
        return max(1, min(rounds, max(cheap, self.rounds_in(share)) // warriors))

    def more(self, rounds: int) -> int:
        """Returns the rounds for a parent, whose score must be surer than those of its challengers."""
        return min(self.placements, 3 * rounds)

    def enter(self, warrior: Warrior, bar: float = -math.inf) -> Candidate:
        return Candidate(warrior, self._rng.randrange(min(self.placements, _MAX_SKIPPED)), bar)

    def rounds_for(self, error: float) -> int:
        """Returns the rounds against each opponent that give about this standard error, or an exact score."""
        return min(self.placements, math.ceil((self.spread / error) ** 2 / self._opponents))

    def error(self, candidate: Candidate) -> float:
        """Returns the standard error of a candidate's score."""
        rounds = candidate.rounds * self._opponents
        variance = 100**2 * candidate.squares / candidate.rounds - candidate.score**2
        variance += self.spread**2 / rounds  # A few equal rounds prove nothing.
        return math.sqrt(variance / rounds * self.benchmark.luck(candidate.rounds))

    def assured(self, candidate: Candidate) -> float:
        """Returns a candidate's score, less what luck may have added."""
        return candidate.score - 2 * self.error(candidate)

    def points(self, warriors: Sequence[Warrior], rounds: int, first: int | Sequence[int]) -> Counts:
        return self.benchmark.round_points(warriors, rounds, first, self._seed, self._jobs)

    def play(self, candidates: Sequence[Candidate], rounds: int) -> None:
        """Gives each candidate so many more rounds against each opponent."""
        self._idle = 0
        firsts = [each.first + each.rounds for each in candidates]
        points = self.points([each.warrior for each in candidates], rounds, firsts)
        totals, squares = ((each.sum(2) @ self.benchmark.weights).tolist() for each in (points, points**2))
        for candidate, total, square in zip(candidates, totals, squares, strict=True):
            candidate.rounds += rounds
            candidate.total += total
            candidate.squares += square

    def top_up(self, candidates: Sequence[Candidate], rounds: int) -> None:
        """Gives more rounds to the candidates that have fewer than so many."""
        for missing in sorted({rounds - each.rounds for each in candidates if each.rounds < rounds}):
            self.play([each for each in candidates if rounds - each.rounds == missing], missing)

    def run(self, candidates: Sequence[Candidate], rounds: int, doubt: float) -> list[Candidate]:
        """Plays candidates for up to so many rounds, and gives those that clear their bars.

        The rounds double from stage to stage. One is dropped when it trails by `doubt` standard errors.
        """
        played, left = 0, list(candidates)
        self._idle += 1
        while left and played < rounds:
            if played and self.used >= 1:
                return []
            played = min(rounds, max(2 * played, math.ceil(_FIRST_ROUNDS / self._opponents)))
            self.top_up(left, played)
            left = [each for each in left if each.score + doubt * self.error(each) >= each.bar]
        return [each for each in left if each.score >= each.bar]
