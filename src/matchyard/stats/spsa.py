"""Simultaneous perturbation stochastic approximation (Spall, 1992), for a result as noisy as a game's.

Each trial moves all the values at once, both ways. The centre then steps towards the side that did better.
"""

import math
from collections.abc import Sequence
from random import Random
from statistics import fmean

from msgspec import Struct

from matchyard.core.seeds import derive

# As shares of a range. Both are large, since the answer is an average in which the steps' noise cancels.
FIRST_STEP, STEP_DECAY = 0.1, 0.6
FIRST_REACH, REACH_DECAY = 0.3, 0.15
SETTLING = 10  # trials
MAX_DRIFT = 0.1  # how far the centre may move while a trial is played. Much more, and it swings to and fro


class Range(Struct, frozen=True):
    low: float
    high: float
    is_whole: bool

    def share(self, value: float) -> float:
        return _clipped((value - self.low) / (self.high - self.low))

    def value(self, share: float, dither: float = 0.0) -> float:
        """Returns the value at a share of the range. A real one has four figures of the range's width."""
        exact = self.low + _clipped(share) * (self.high - self.low)
        if self.is_whole:
            return round(min(max(exact + dither, self.low), self.high))
        digits = 3 - int(f"{self.high - self.low:e}".partition("e")[2])
        return float(min(max(round(exact, digits), self.low), self.high))


class Spsa:
    """A trial depends only on the seed and on results well before it, so several can be played at once."""

    def __init__(self, ranges: Sequence[Range], start: Sequence[float], seed: int) -> None:
        self._ranges, self._seed = ranges, seed
        self._centres = [[each.share(value) for each, value in zip(ranges, start, strict=True)]]

    def is_ready(self, trial: int) -> bool:
        return _basis(trial) < len(self._centres)

    def sides(self, trial: int) -> tuple[list[float], list[float]]:
        """Returns the two sets of values for a trial that `is_ready`."""
        (moves, rng), plus, minus = self._directions(trial), [], []
        usual = FIRST_REACH / (1 + trial / SETTLING) ** REACH_DECAY
        for each, centre, move in zip(self._ranges, self._centres[_basis(trial)], moves, strict=True):
            room = max(min(centre, 1 - centre), usual / 2)  # to clip one side would bias the step
            least = each.is_whole * 0.5 / (each.high - each.low)
            reach = math.copysign(max(min(usual * abs(move), room), least), move)
            dither = rng.uniform(-0.5, 0.5)
            plus.append(each.value(centre + reach, dither))
            minus.append(each.value(centre - reach, dither))
        return plus, minus

    def add(self, lead: float) -> None:
        """Takes the next trial's result: from 1 if its first side won everything, to -1."""
        trial = len(self._centres) - 1
        step = lead * _step(trial)
        pairs = zip(self._centres[-1], self._directions(trial)[0], strict=True)
        self._centres.append([_clipped(centre + move * step) for centre, move in pairs])

    def best(self, *, latest: int | None = None) -> list[float]:
        """Returns the mean centre of the later half of the trials (Polyak), or of the `latest` of those."""
        recent = self._centres[-min(latest or len(self._centres), (len(self._centres) + 1) // 2) :]
        return [each.value(fmean(centre[at] for centre in recent)) for at, each in enumerate(self._ranges)]

    def _directions(self, trial: int) -> tuple[list[float], Random]:
        """Draws a move for each value. Sizes vary, or the value that matters most would hide the others."""
        rng = Random(derive(self._seed, "direction", trial))
        return [rng.uniform(-1.5, 1.5) for _ in self._ranges], rng


def _basis(trial: int) -> int:
    """Returns how many results a trial waits for."""
    return trial - int(MAX_DRIFT / _step(trial))


def _step(trial: int) -> float:
    return FIRST_STEP / math.pow(1 + trial / SETTLING, STEP_DECAY)


def _clipped(share: float) -> float:
    return min(max(share, 0.0), 1.0)
