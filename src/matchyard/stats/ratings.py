"""Bradley-Terry ratings on the Elo scale, with 95% intervals."""

import math

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ELO = 400 / math.log(10)  # Elo points in one unit of log odds
# Everyone is credited with this much of a drawn game against an average player. That keeps 10-0 and
# groups that never met finite, and moves a rating from 60 games by about 2 points.
PRIOR = 0.5
DROP = 1.96**2 / 2  # how far the log likelihood falls at the ends of a 95% interval
MAX_EXPONENT = 300  # past this, exp() nears overflow, and a win is certain anyway


class Rating(Struct, frozen=True):
    """A rating is relative to the average of the field, and lies strictly between `low` and `high`."""

    rating: float
    low: float
    high: float


def rate(scores: ArrayLike, evidence: ArrayLike | None = None) -> list[Rating]:
    """Rates the players of a square table, where `scores[a][b]` is a's wins against b plus half their draws.

    `evidence` is the same table scaled down where the games were not independent. The margins come from it.
    """
    table = np.asarray(scores, dtype=float)
    if len(table) < 2:  # nothing is known of a lone player, as of two who never met
        return rate(np.zeros((2, 2)))[: len(table)]
    model = _Model(table)
    fitted = cautious = model.fit(np.zeros(len(table)))
    if evidence is not None:
        model = _Model(np.asarray(evidence, dtype=float))
        cautious = model.fit(fitted)
    down, up = model.margins(cautious)
    # The two tables have different best fits, since the prior pulls harder on less evidence. So the margins
    # are laid off from whichever fit lies further out.
    fitted, cautious = fitted - fitted.mean(), cautious - cautious.mean()
    low, high = np.minimum(fitted, cautious) - down, np.maximum(fitted, cautious) + up
    return [Rating(*row) for row in (np.column_stack([fitted, low, high]) * ELO).tolist()]


class _Model:
    """Gives the likelihood of a table of scores, for strengths in units of log odds.

    The last column of `games` is the prior's average player, whose strength is 0.
    """

    def __init__(self, scores: Floats) -> None:
        self.won = scores.sum(axis=1) - scores.diagonal() + PRIOR / 2
        self.games = np.full((len(scores), len(scores) + 1), PRIOR)
        np.add(scores, scores.T, out=self.games[:, :-1])
        np.fill_diagonal(self.games, 0)

    def fit(self, start: Floats) -> Floats:
        """Finds the likeliest strengths by Newton's method."""
        strengths, size = start, 1.0
        for _ in range(200):
            slope, information = self._derivatives(strengths)
            tolerance = min(max(size, 1e-8), 0.01)  # a rough step will do while the answer is far off
            step = _solve(information, slope, tolerance)
            size = np.abs(step).max()
            strengths = strengths + step / max(1, size)  # a full step overshoots where the likelihood is flat
            if size < 1e-6 and tolerance < 1e-3:
                break
        return strengths

    def margins(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Returns how far each player's likelihood-ratio interval reaches below and above their strength.

        Unlike symmetric intervals, these stay honest after a clean sweep. Each player is moved with the
        others held still. The drop that is allowed grows by the share of the player's variance that comes
        from the others' being uncertain too.
        """
        information = self._derivatives(strengths)[1]
        covariance = np.linalg.inv(information)
        variance = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()  # once centred
        kept = 1 - 1 / len(strengths)  # moving one player moves the average too
        deviation = np.sqrt(variance) / kept
        limit = self._misfit(strengths, strengths)[0] + DROP * deviation**2 * information.diagonal()
        widest = np.maximum(15, 2 * deviation)

        def reach(side: int) -> Floats:
            shift = 1.96 * deviation
            for _ in range(50):  # Newton's method, which converges because the misfit is convex
                misfit, slope = self._misfit(strengths + side * shift, strengths)
                last, shift = shift, np.minimum(shift - side * (misfit - limit) / slope, widest)
                if np.abs(shift - last).max() < 1e-3:
                    break
            return np.asarray(shift * kept)

        return reach(-1), reach(1)

    def _derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Returns the slopes of the log likelihood, and minus its second derivatives."""
        own, rivals = np.exp(strengths), np.exp(np.append(strengths, 0))
        sums = np.add.outer(own, rivals)
        shared = self.games / sums
        slope = self.won - own * shared.sum(axis=1)
        shared /= sums
        shared *= -own[:, None]
        shared *= rivals
        np.fill_diagonal(shared, -shared.sum(axis=1))
        return slope, shared[:, :-1]

    def _misfit(self, moved: Floats, strengths: Floats) -> tuple[Floats, Floats]:
        """Returns minus the log likelihood, up to a constant, and its slope, as each player moves alone."""
        capped = np.minimum(moved, MAX_EXPONENT)
        own = np.exp(capped)
        sums = np.add.outer(own, np.exp(np.append(strengths, 0)))
        slope = own * (self.games / sums).sum(axis=1) - self.won
        misfit = np.einsum("ij,ij->i", self.games, np.log(sums, out=sums)) - self.won * capped
        return misfit + slope * (moved - capped), slope


def _solve(matrix: Floats, target: Floats, tolerance: float) -> Floats:
    """Solves a positive definite system by conjugate gradients, to a relative `tolerance`.

    For 1,000 players this is many times faster than `numpy.linalg.solve`.
    """
    scale = 1 / matrix.diagonal()
    answer, residual, direction = np.zeros(len(target)), target, target * scale
    error = first = residual @ direction
    for _ in range(10 * len(target)):
        if error <= first * tolerance**2:
            break
        change = matrix @ direction
        length = error / (direction @ change)
        answer, residual = answer + length * direction, residual - length * change
        last, error = error, residual @ (residual * scale)
        direction = residual * scale + error / last * direction
    return answer
