"""Scores of moves and values of positions, as people and commands see them."""

import math
from typing import Literal, Self

from msgspec import Struct

from matchyard.core.bot import Analysis, MoveScore
from matchyard.core.game import Move
from matchyard.search.scale import plies_to_end


def move_score(move: Move, value: float, exact: bool) -> MoveScore:
    """Turns a value into a score. A draw or a distance counts as proven only if `value` is `exact`."""
    if abs(value) > 1:
        plies = plies_to_end(value) if exact else None
        return MoveScore(move, math.copysign(1, value), "win" if value > 0 else "loss", plies)
    return MoveScore(move, value or 0.0, "draw" if exact else None)  # never -0.0


def best_score(analysis: Analysis) -> MoveScore:
    return next(each for each in analysis.moves if each.move == analysis.best)


def preference(score: MoveScore) -> tuple[float, bool, float]:
    """Ranks a quick win and a slow loss highest. An end at an unknown distance counts as far off."""
    return score.score, score.result in ("win", "draw"), -score.score * (score.plies or 10_000)


def describe(score: MoveScore) -> str:
    """Puts a score into words, such as `win in 7`, `draw` or `+0.25`."""
    if score.result is None:
        return f"{score.score:+z.2f}"
    return f"{score.result} in {score.plies}" if score.plies else score.result


class ProvenValue(Struct, frozen=True):
    """A position's proven value for the side to move, as in a MoveScore."""

    result: Literal["win", "draw", "loss"] | None
    plies: int | None = None

    @classmethod
    def of(cls, best: MoveScore) -> Self:
        return cls(best.result, best.plies)

    def __str__(self) -> str:
        return f"{self.result or 'unknown'}{'' if self.plies is None else f' {self.plies}'}"
