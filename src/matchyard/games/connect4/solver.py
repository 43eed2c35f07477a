"""The perfect player. A score is 0 for a draw, or 22 less the winner's discs, negative for a loss."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore
from matchyard.core.game import Move
from matchyard.core.text import counted
from matchyard.games.connect4.rules import ConnectFour, Rack
from matchyard.games.connect4.search import Solver
from matchyard.search.budget import Budget, allocating
from matchyard.search.values import ProvenValue, describe

BEYOND = 22
"""No score is this high, or this low."""


@cache
def opening_book() -> bytes:
    from bitbully_databases import BitBullyDatabases  # type: ignore[import-untyped]

    return Path(BitBullyDatabases.get_database_path("12-ply-dist")).read_bytes()


class PerfectPlayer(Analyst[Rack]):
    table: Annotated[int, Meta(ge=2, le=65_536)] = 64
    """Megabytes for the transposition table, rounded down to a power of two."""
    book: bool = True

    def analyse(self, ask: Ask[Rack]) -> Analysis:
        budget, solver = Budget(), self._solver
        solver.cutoffs = solver.table_hits = 0
        scores = {move: self._move_score(ask.state, move, -BEYOND, BEYOND, budget) for move in ask.legal}
        best = max(ask.rng.sample(ask.legal, len(ask.legal)), key=scores.__getitem__)
        moves = tuple(_in_plies(ask.state, move, score) for move, score in scores.items())
        return Analysis(best, moves, budget.nodes, budget.seconds, solver.cutoffs, solver.table_hits)

    def choose(self, ask: Ask[Rack]) -> Move:
        """Finds the position's score, then any move that keeps it: far less work than scoring them all."""
        budget = Budget()
        score = self.score(ask.state, budget)
        moves = ask.rng.sample(ask.legal, len(ask.legal))
        best_moves = (
            move for move in moves if self._move_score(ask.state, move, score - 1, score, budget) == score
        )
        best = _in_plies(ask.state, next(best_moves), score)
        ask.say(f"{best.move}: {describe(best)} ({counted(budget.nodes, 'position')}).", best.result)
        return best.move

    def prove(self, ask: Ask[Rack], budget: Budget) -> ProvenValue:
        return ProvenValue.of(_in_plies(ask.state, "", self.score(ask.state, budget)))

    def score(self, rack: Rack, budget: Budget) -> int:
        """Returns the score of an unfinished position, for the side to move."""
        return self._solver.score(rack.own, rack.other, -BEYOND, BEYOND, budget.spend)

    def _move_score(self, rack: Rack, move: Move, low: int, high: int, budget: Budget) -> int:
        """Returns the move's score, or if that is outside the range, any number on the same side of it."""
        game = ConnectFour()
        after = game.play(rack, move)
        if outcome := game.outcome(after):
            return 0 if outcome.winner is None else BEYOND - after.other.bit_count()
        return -self._solver.score(after.own, after.other, -high, -low, budget.spend)

    @cached_property
    def _solver(self) -> Solver:
        with allocating(self.table):
            return Solver(self.table, opening_book() if self.book else b"")


def _in_plies(rack: Rack, move: Move, score: int) -> MoveScore:
    if score == 0:
        return MoveScore(move, 0.0, "draw")
    winners_discs = BEYOND - abs(score)
    if score > 0:
        return MoveScore(move, 1.0, "win", 2 * (winners_discs - rack.own.bit_count()) - 1)
    return MoveScore(move, -1.0, "loss", 2 * (winners_discs - rack.other.bit_count()))
