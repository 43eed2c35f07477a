"""The generalised sequential probability ratio test, on counts as `stats.elo` describes them."""

import math
from collections.abc import Sequence

from matchyard.stats.elo import expected_score

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
"""The test accepts the higher hypothesis at this log likelihood ratio, and the lower at minus it."""


def log_likelihood_ratio(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """Returns the evidence that the true difference is `elo1`, not `elo0`."""
    if not any(counts):
        return 0.0
    seen = [count or 0.001 for count in counts]
    return _misfit(seen, expected_score(elo0)) - _misfit(seen, expected_score(elo1))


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
