"""Root finding."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def bisect(function: Callable[[Floats], Floats], positive: ArrayLike, negative: ArrayLike) -> Floats:
    """Where `function` crosses zero between the two ends, for many independent problems at once."""
    above, below = np.asarray(positive, dtype=float), np.asarray(negative, dtype=float)
    for _ in range(50):
        middle = (above + below) / 2
        is_above = function(middle) > 0
        above, below = np.where(is_above, middle, above), np.where(is_above, below, middle)
    return np.asarray((above + below) / 2)
