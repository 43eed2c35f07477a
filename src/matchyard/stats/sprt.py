"""The generalised sequential probability ratio test, on counts as `stats.elo` describes them."""

import math
from collections.abc import Sequence

from matchyard.stats.elo import expected_score

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
"""The test accepts the higher hypothesis at this log likelihood ratio, and the lower at minus it."""
NORMAL_ELO = 800 / math.log(10) / math.sqrt(2)
"""The normalised Elo of a bot whose mean lead in a pair of games is one standard deviation."""


def log_likelihood_ratio(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """Returns the evidence that the true difference is `elo1`, not `elo0`."""
    if not any(counts):
        return 0.0
    seen = [count or 0.001 for count in counts]
    return _misfit(seen, expected_score(elo0)) - _misfit(seen, expected_score(elo1))


def normalised_ratio(count: int, total: float, squares: float, elo0: float, elo1: float) -> float:
    """Returns the same evidence from leads of any size, given their number, sum and sum of squares.

    The hypotheses are in normalised Elo, which measures a lead by its spread. This is the sequential t-test
    for small effects.
    """
    low, high = elo0 / NORMAL_ELO, elo1 / NORMAL_ELO
    seen = total / math.sqrt(count * squares) if squares else 0.0
    return count * (high - low) * (seen - (low + high) / 2)


def _misfit(seen: Sequence[float], expected: float) -> float:
    """Returns the log likelihood that is lost by holding the mean score at `expected`.

    The likeliest distribution is then seen / (1 + tilt * gap), with the tilt that gives it that mean.
    """
    cells = [(count, place / (len(seen) - 1) - expected) for place, count in enumerate(seen)]
    low, high = -1 / (1 - expected), 1 / expected  # between these, every divisor is positive
    for _ in range(40):
        tilt = (low + high) / 2
        if sum([count * gap / (1 + tilt * gap) for count, gap in cells]) > 0:
            low = tilt
        else:
            high = tilt
    return sum(count * math.log1p(tilt * gap) for count, gap in cells)
