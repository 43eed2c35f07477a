"""A position's worth to one seat as a single number, so that a search need only compare numbers.

    -inf ... quick or big losses ... slow losses | -1 < estimates, and 0 for a draw < 1 | slow wins ... inf

A win by more points outranks any win by fewer; among equal wins, the quicker is the better.
"""

import math
from typing import Literal, Self

from msgspec import Struct

from matchyard.core.bot import Analysis, MoveScore
from matchyard.core.game import Move
from matchyard.core.outcome import Outcome

SUREST_ESTIMATE = 0.99
_STEP = 1000  # what a hundredth of a point is worth: more than the plies of any search


def win_by(margin: float) -> int:
    """The value of a game just won by so many points."""
    return _STEP * (1 + round(100 * max(margin, 0)))


WIN = win_by(1)
"""The usual win, 1 to 0."""


def final_value(outcome: Outcome, seat: int) -> int:
    """What a finished game between two is worth to `seat`."""
    own, other = outcome.places[seat], outcome.places[1 - seat]
    if own == other:
        return 0
    margin = outcome.points[seat] - outcome.points[1 - seat]
    return win_by(margin) if own < other else -win_by(-margin)


def ply_earlier(value: float) -> float:
    """The same value, seen from one ply further from the end."""
    return value - 1 if value > 1 else value + 1 if value < -1 else value


def ply_later(value: float) -> float:
    """The inverse of `ply_earlier`."""
    return value + 1 if value > 1 else value - 1 if value < -1 else value


def plies_to_end(value: float) -> int:
    """How far off a win or a loss is."""
    return int(-abs(value) % _STEP)


def beyond_doubt(value: float, depth: int) -> bool:
    """Whether a search to `depth` found a full win or loss so near that a deeper one finds none nearer."""
    return abs(value) > WIN - _STEP and plies_to_end(value) <= depth


def move_score(move: Move, value: float, exact: bool) -> MoveScore:
    """A win or a loss is proven however it was found; a draw or a distance only if `value` is `exact`."""
    if abs(value) > 1:
        plies = plies_to_end(value) if exact else None
        return MoveScore(move, math.copysign(1, value), "win" if value > 0 else "loss", plies)
    return MoveScore(move, value or 0.0, "draw" if exact else None)  # never -0.0


def best_score(analysis: Analysis) -> MoveScore:
    return next(each for each in analysis.moves if each.move == analysis.best)


def preference(score: MoveScore) -> tuple[float, bool, float]:
    """Highest for a quick win or a slow loss. An end at an unknown distance is taken to be far off."""
    return score.score, score.result in ("win", "draw"), -score.score * (score.plies or 10_000)


def describe(score: MoveScore) -> str:
    """Such as `win in 7`, `draw` or `+0.25`."""
    if score.result is None:
        return f"{score.score:+z.2f}"
    return f"{score.result} in {score.plies}" if score.plies else score.result


class Verdict(Struct, frozen=True):
    """A position's proven value for the side to move, as in a MoveScore."""

    result: Literal["win", "draw", "loss"] | None
    plies: int | None = None

    @classmethod
    def of(cls, best: MoveScore) -> Self:
        return cls(best.result, best.plies)

    def __str__(self) -> str:
        return f"{self.result or 'unknown'}{'' if self.plies is None else f' {self.plies}'}"
