"""A mean score with its 95% interval, from running totals."""

import math

from msgspec import Struct


class Mean(Struct, frozen=True):
    """The mean lies strictly between `low` and `high`, and all three are finite."""

    mean: float
    low: float
    high: float


def mean_score(
    count: float, total: float, squares: float, extremes: tuple[float, float] | None = None
) -> Mean:
    """Returns the mean of `count` scores, given their sum and the sum of their squares.

    Few or identical scores say little of their own spread. So the interval is Student's, widened to take in
    the one that a further game at each of the `extremes` would give. Those are the lowest and highest scores
    that a game is known to give. By default they are 0 and twice the mean, and at least 1 from the mean.
    """
    mean = total / count if count else 0.0
    scatter = max(squares - total * mean, 0)  # rounding can leave this just below 0
    if extremes is None or extremes[0] == extremes[1]:
        extremes = mean - max(abs(mean), 1), mean + max(abs(mean), 1)
    gaps = [score - mean for score in extremes]
    shift = sum(gaps) / (count + 2)
    padded = _margin(count + 2, scatter + sum(gap**2 for gap in gaps) - shift * sum(gaps))
    plain = _margin(count, scatter) if count >= 2 else 0
    return Mean(mean, mean - max(plain, padded + max(-shift, 0)), mean + max(plain, padded + max(shift, 0)))


def _margin(count: float, scatter: float) -> float:
    """Returns half of Student's interval. `scatter` is the sum of the squared distances from the mean."""
    quantile = 1.96 + 2.4 / (count - 2) if count >= 3 else 12.71  # within 1.5% of Student's t
    return quantile * math.sqrt(scatter / (count - 1) / count)
