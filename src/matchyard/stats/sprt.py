"""The generalised sequential probability ratio test, on counts as `stats.elo` describes them."""

import math
from collections.abc import Sequence

import numpy as np

from matchyard.stats.elo import expected_score
from matchyard.stats.roots import bisect


def bound(error_rate: float) -> float:
    """The test accepts the higher hypothesis at this log likelihood ratio, and the lower at minus it."""
    return math.log((1 - error_rate) / error_rate)


def log_likelihood_ratio(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """The evidence that the true difference is `elo1`, not `elo0`."""
    seen = np.array([count or 0.001 for count in counts])
    scores = np.linspace(0, 1, len(counts))
    expected = np.array([expected_score(elo0), expected_score(elo1)])
    gaps = scores - expected[:, None]
    # Under each hypothesis the likeliest distribution is seen / (1 + tilt * gap), with the tilt that
    # gives it the expected mean. Between these ends every divisor is positive.
    tilt = bisect(
        lambda tilt: (seen * gaps / (1 + tilt[:, None] * gaps)).sum(axis=1), -1 / (1 - expected), 1 / expected
    )
    cost = (seen * np.log1p(tilt[:, None] * gaps)).sum(axis=1)
    return float(cost[0] - cost[1])
