"""Bradley-Terry ratings on the Elo scale, with 95% intervals."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ELO = 400 / math.log(10)  # Elo points in one unit of log odds
# Everyone is credited with this much of a drawn game against an average player. That keeps 10-0 and
# groups that never met finite, and moves a rating from 60 games by about 2 points.
PRIOR = 0.5
DROP = 1.96**2 / 2  # how far the log likelihood falls at the ends of a 95% interval


class Rating(Struct, frozen=True):
    """Relative to the average of the field."""

    rating: float
    low: float
    high: float


def rate(
    scores: Sequence[Sequence[float]], evidence: Sequence[Sequence[float]] | None = None
) -> list[Rating]:
    """`scores[a][b]` is a's wins against b, plus half their draws.

    `evidence` is the same table scaled down where the games were not independent. The intervals come from it.
    """
    fitted = _fit(np.array(scores, dtype=float))
    low, high = _intervals(np.array(evidence or scores, dtype=float))
    return [
        Rating(float(own * ELO), float(min(own, least) * ELO), float(max(own, most) * ELO))
        for own, least, most in zip(fitted - fitted.mean(), low, high, strict=True)
    ]


def _chance(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead / 2)) / 2)


def _information(scores: Floats, strengths: Floats) -> Floats:
    """Minus the second derivatives of the log likelihood."""
    chance, against_average = _chance(strengths[:, None] - strengths), _chance(strengths)
    shared = (scores + scores.T) * chance * (1 - chance)
    information: Floats = (
        np.diag(shared.sum(axis=1) + PRIOR * against_average * (1 - against_average)) - shared
    )
    return information


def _fit(scores: Floats) -> Floats:
    """The likeliest strengths, by Newton's method."""
    strengths = np.zeros(len(scores))
    for _ in range(200):
        expected = (scores + scores.T) * _chance(strengths[:, None] - strengths)
        slope = (scores - expected).sum(axis=1) + PRIOR * (0.5 - _chance(strengths))
        step = np.linalg.solve(_information(scores, strengths), slope)
        size = np.abs(step).max()
        strengths += step / max(1, size)  # a full step overshoots where the likelihood is nearly flat
        if size < 1e-9:
            break
    return strengths


def _intervals(scores: Floats) -> tuple[Floats, Floats]:
    """Likelihood-ratio intervals, which unlike symmetric ones stay honest after a clean sweep.

    Each player is moved with the others held still. The drop that is allowed grows by the share of
    the player's variance that comes from the others' being uncertain too.
    """
    count, strengths = len(scores), _fit(scores)
    information = _information(scores, strengths)
    centring = np.eye(count) - 1 / count
    variance = np.diag(centring @ np.linalg.inv(information) @ centring)
    kept = 1 - 1 / count  # moving one player moves the average too
    allowed = DROP * variance * np.diag(information) / kept**2

    def likelihood(shift: Floats) -> Floats:
        own = strengths + shift
        lead = own[:, None] - strengths
        surprise = scores * np.logaddexp(0, -lead) + scores.T * np.logaddexp(0, lead)
        total: Floats = -surprise.sum(axis=1) - PRIOR / 2 * (np.logaddexp(0, own) + np.logaddexp(0, -own))
        return total

    floor = likelihood(np.zeros(count)) - allowed
    widest = np.maximum(15, 2 * np.sqrt(variance) / kept)
    down, up = (_farthest(lambda shift: likelihood(shift) - floor, side * widest) for side in (-1, 1))
    centred = strengths - strengths.mean()
    return centred + down * kept, centred + up * kept


def _farthest(margin: Callable[[Floats], Floats], outside: Floats) -> Floats:
    """How far each element can go from 0 towards `outside` while its margin stays positive."""
    inside = np.zeros(len(outside))
    for _ in range(30):
        middle = (inside + outside) / 2
        holds = margin(middle) > 0
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    return inside
