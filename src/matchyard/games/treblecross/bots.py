"""Treblecross by Grundy values.

An X within two cells of another lets the opponent win at once. So the game is a race for the other, safe
cells, and each run of them is a game of its own: a move splits it, and takes two more cells on each side.
"""

import re
from collections.abc import Iterator
from functools import cache, reduce
from itertools import count
from operator import xor
from typing import Annotated

from msgspec import Meta

from matchyard.boards.cells import EMPTY
from matchyard.boards.marks import Grid
from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore, Preset
from matchyard.core.game import Move
from matchyard.games.treblecross.rules import Treblecross
from matchyard.search.budget import Budget
from matchyard.search.levels import small_game_levels
from matchyard.search.values import ProvenValue, best_score, describe, preference

Runs = tuple[int, ...]
"""The lengths of the runs of safe cells, shortest first."""

LONGEST_COUNTED = 70
"""Grundy values say who wins, but not how soon. That takes a search, which is quick up to a row this long."""

_THREAT = re.compile("X.?X")


def safe_runs(cells: str) -> Runs:
    """Measures the runs of safe cells. A gap loses two to each X beside it, so the ends are padded."""
    gaps = f"{EMPTY * 2}{cells}{EMPTY * 2}".split("X")
    return tuple(sorted(len(gap) - 4 for gap in gaps if len(gap) > 4))


def splits(run: int) -> Iterator[Runs]:
    """Returns what each move in a run leaves of it, but for mirror images."""
    for cell in range((run + 1) // 2):
        yield tuple(part for part in (cell - 2, run - cell - 3) if part > 0)


@cache
def grundy(run: int) -> int:
    reachable = {nim_sum(left) for left in splits(run)}
    return next(value for value in count() if value not in reachable)


def nim_sum(runs: Runs) -> int:
    """Returns the Grundy value of the runs together. It is 0 exactly when the side to move loses."""
    return reduce(xor, map(grundy, runs), 0)


@cache
def _remains(run: int) -> set[Runs]:
    """Is like `splits`, but counts a run of up to three cells, which any move uses up, as one cell."""
    return {tuple(part if part > 3 else 1 for part in left) for left in splits(run)}


class LengthSearch:
    """Finds how long the game lasts if the winner hurries and the loser delays."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._known: dict[tuple[Runs, int], bool] = {}

    def plies_left(self, runs: Runs) -> int:
        return next(plies for plies in count(3 if nim_sum(runs) else 2, 2) if self._ends(runs, plies))

    def _ends(self, runs: Runs, within: int) -> bool:
        # A move uses up five cells at most, and three at least or all of its run. Two plies follow the last.
        if within < 2 + sum((run + 4) // 5 for run in runs):
            return False
        if within >= 2 + sum((run + 2) // 3 for run in runs):
            return True
        if (runs, within) not in self._known:
            self._budget.spend()
            total = nim_sum(runs)
            ends = (
                self._ends(tuple(sorted(runs[:place] + runs[place + 1 :] + left)), within - 1)
                for place, run in enumerate(runs)
                for left in _remains(run)
                if not total or nim_sum(left) ^ grundy(run) == total  # the winner keeps to winning moves
            )
            self._known[runs, within] = any(ends) if total else all(ends)
        return self._known[runs, within]


class Grundy(Analyst[Grid]):
    """Proves every move once at most `horizon` safe cells are left. Until then it plays any safe one."""

    horizon: Annotated[int, Meta(ge=0, le=100)] = 100

    def analyse(self, ask: Ask[Grid]) -> Analysis:
        budget = Budget()
        runs, lengths = safe_runs(ask.state.cells), LengthSearch(budget)
        in_sight = sum(runs) <= self.horizon
        counted = sum(run + 5 for run in runs) <= LONGEST_COUNTED + 5
        scores = tuple(
            _score(move, ask.game.play(ask.state, move).cells, in_sight, lengths if counted else None)
            for move in ask.legal
        )
        best = max(ask.rng.sample(scores, len(scores)), key=preference)
        return Analysis(best.move, scores, len(scores) + budget.nodes, budget.seconds)

    def choose(self, ask: Ask[Grid]) -> Move:
        best = best_score(self.analyse(ask))
        ask.say(
            f"{best.move}: {describe(best) if best.result else 'gives you no win next move'}.", best.result
        )
        return best.move

    def prove(self, ask: Ask[Grid], budget: Budget) -> ProvenValue:
        """Counts the plies however long the row is."""
        if _THREAT.search(ask.state.cells):
            return ProvenValue("win", 1)
        runs = safe_runs(ask.state.cells)
        return ProvenValue("win" if nim_sum(runs) else "loss", LengthSearch(budget).plies_left(runs))


def _score(move: Move, cells: str, in_sight: bool, lengths: LengthSearch | None) -> MoveScore:
    if "XXX" in cells:
        return MoveScore(move, 1.0, "win", 1)
    if _THREAT.search(cells):
        return MoveScore(move, -1.0, "loss", 2)
    if not in_sight:
        return MoveScore(move, 0.0)
    runs = safe_runs(cells)
    plies = 1 + lengths.plies_left(runs) if lengths else None
    return MoveScore(move, -1.0, "loss", plies) if nim_sum(runs) else MoveScore(move, 1.0, "win", plies)


def bots(game: Treblecross) -> dict[str, Preset]:
    levels = small_game_levels(game)
    return levels | {
        "medium": Preset(levels["medium"].bot, "Wins when it can, and gives you no win next move."),
        "hard": Preset(Grundy(horizon=12), "Plays safe, and makes no mistakes once few safe cells are left."),
        "perfect": Preset(Grundy(), "Proves the result of every move, by Grundy values."),
    }
