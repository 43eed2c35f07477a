"""Treblecross by Grundy values.

An X within two cells of another lets the opponent win at once. So the game is a race for the other, safe
cells, and each run of them is a game of its own: a move splits it, and takes two more cells on each side.
"""

import re
from collections.abc import Iterator
from functools import cache, reduce
from itertools import count
from operator import xor
from time import thread_time
from typing import Annotated

from msgspec import Meta

from matchyard.boards.marks import EMPTY, Grid
from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore, Preset
from matchyard.core.game import Move
from matchyard.games.treblecross.rules import Treblecross
from matchyard.search.levels import small_game_levels
from matchyard.search.values import describe

Runs = tuple[int, ...]
"""The lengths of the runs of safe cells, shortest first."""

LONGEST_COUNTED = 50
"""Grundy values say who wins, but not how soon. That takes a search, which is quick up to a row this long."""


def safe_runs(cells: str) -> Runs:
    """Each gap loses two cells to an X on either side. The padding makes up for that at the row's ends."""
    gaps = f"{EMPTY * 2}{cells}{EMPTY * 2}".split("X")
    return tuple(sorted(len(gap) - 4 for gap in gaps if len(gap) > 4))


def splits(run: int) -> Iterator[Runs]:
    """What each move in a run leaves of it, but for mirror images."""
    for cell in range((run + 1) // 2):
        yield tuple(part for part in (cell - 2, run - cell - 3) if part > 0)


@cache
def grundy(run: int) -> int:
    reachable = {nim_sum(left) for left in splits(run)}
    return next(value for value in count() if value not in reachable)


def nim_sum(runs: Runs) -> int:
    """0 exactly when the side to move loses."""
    return reduce(xor, map(grundy, runs), 0)


@cache
def plies_left(runs: Runs) -> int:
    """How long the game lasts if the winner hurries and the loser delays."""
    afters = [
        tuple(sorted(runs[:place] + runs[place + 1 :] + left))
        for place, run in enumerate(runs)
        for left in splits(run)
    ]
    if nim_sum(runs):
        return 1 + min(plies_left(after) for after in afters if not nim_sum(after))
    return 1 + max(map(plies_left, afters), default=1)


class Grundy(Analyst[Grid]):
    """Proves every move once at most `horizon` safe cells are left. Until then it plays any safe one."""

    horizon: Annotated[int, Meta(ge=0, le=100)] = 100

    def analyse(self, ask: Ask[Grid]) -> Analysis:
        began = thread_time()
        in_sight = sum(safe_runs(ask.state.cells)) <= self.horizon
        scores = tuple(_score(move, ask.game.play(ask.state, move).cells, in_sight) for move in ask.legal)
        best = max(ask.rng.sample(scores, len(scores)), key=_preference)
        return Analysis(best.move, scores, len(scores), thread_time() - began)

    def choose(self, ask: Ask[Grid]) -> Move:
        found = self.analyse(ask)
        best = next(each for each in found.moves if each.move == found.best)
        ask.say(f"{best.move}: {describe(best) if best.result else 'gives you no win next move'}.")
        return best.move


def _score(move: Move, cells: str, in_sight: bool) -> MoveScore:
    if "XXX" in cells:
        return MoveScore(move, 1.0, "win", 1)
    if re.search("X.?X", cells):
        return MoveScore(move, -1.0, "loss", 2)
    if not in_sight:
        return MoveScore(move, 0.0)
    runs = safe_runs(cells)
    plies = 1 + plies_left(runs) if sum(runs) + 5 * len(runs) <= LONGEST_COUNTED + 5 else None
    return MoveScore(move, -1.0, "loss", plies) if nim_sum(runs) else MoveScore(move, 1.0, "win", plies)


def _preference(score: MoveScore) -> tuple[float, float]:
    """A quick win or a slow loss. An end that is not counted is far off."""
    return score.score, -score.score * (score.plies or 100)


def bots(game: Treblecross) -> dict[str, Preset]:
    levels = small_game_levels()
    return levels | {
        "medium": Preset(levels["medium"].bot, "Wins when it can, and gives you no win next move."),
        "hard": Preset(Grundy(horizon=12), "Plays safe, and makes no mistakes once few safe cells are left."),
        "perfect": Preset(Grundy(), "Proves the result of every move, by Grundy values."),
    }
