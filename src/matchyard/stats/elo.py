"""The Elo difference that a match shows.

Counts run from worst to best for the tested side: losses, draws and wins, or the five scores of a pair.
"""

import math
from collections.abc import Sequence

from msgspec import Struct


class Difference(Struct, frozen=True):
    """An Elo difference with its 95% interval."""

    elo: float
    low: float
    high: float


def elo(score: float) -> float:
    """Returns the lead in Elo that gives this expected score, which is strictly between 0 and 1."""
    return -400 * math.log10(1 / score - 1)


def expected_score(lead: float) -> float:
    return 1 / (1 + math.pow(10, -lead / 400))


def difference(counts: Sequence[float]) -> Difference:
    """Estimates the difference from a match's counts. The interval is finite, and never of zero width."""
    mean, error = _mean_and_error(counts) if any(counts) else (0.5, 0.0)
    low, high = mean - 1.96 * error, mean + 1.96 * error
    if sum(counts) < 50 or sum(counts) - max(counts) < 10:
        # So few results differ that their variance says little. Also take in the interval that one more of
        # each extreme would give, as Agresti and Caffo do for proportions, widened about as Student's t is.
        padded = [counts[0] + 1, *counts[1:-1], counts[-1] + 1]
        centre, spread = _mean_and_error(padded)
        reach = spread * (1.96 + 2.4 / sum(padded))
        low, high = min(low, centre - reach), max(high, centre + reach)
    edge = 1 / (4 * sum(counts) + 4)  # a sweep counts as if a quarter of a result had gone the other way
    middle = min(max(mean, edge), 1 - edge)
    low, high = max(low, edge / 25), min(high, 1 - edge / 25)
    return Difference(elo(middle) + 0.0, elo(low), elo(high))


def _mean_and_error(counts: Sequence[float]) -> tuple[float, float]:
    total = sum(counts)
    scored = [(place / (len(counts) - 1), count / total) for place, count in enumerate(counts)]
    mean = sum(score * share for score, share in scored)
    return mean, math.sqrt(sum(share * (score - mean) ** 2 for score, share in scored) / total)
