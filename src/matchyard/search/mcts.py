"""The bot for Monte Carlo tree search."""

import math
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore
from matchyard.core.game import Move, S
from matchyard.core.outcome import Outcome
from matchyard.search.budget import Budget, Count, Seconds, Spent
from matchyard.search.simulator import Simulator
from matchyard.search.values import best_score

USUAL_SIMULATIONS = 1000


class Mcts(Analyst[S]):
    """Stops at the first of its limits, or after 1,000 simulations if none is set."""

    simulations: Count | None = None
    seconds: Seconds | None = None
    steps: Count | None = None
    """Moves played in all simulations together: a limit that takes as long in a long game as in a short."""
    exploration: Annotated[float, Meta(ge=0, le=100)] = 1.0

    def analyse(self, ask: Ask[S]) -> Analysis:
        budget = Budget(self.steps, self.seconds)
        simulator = Simulator(ask, self.exploration, budget)
        with suppress(Spent):
            simulator.run(self.simulations or (math.inf if budget.limited else USUAL_SIMULATIONS))

        scores, visits = {}, {}
        for move, (count, score) in simulator.results().items():
            visits[move] = count
            outcome = simulator.ending(move)
            scores[move] = _ending(move, outcome, ask.seat) if outcome else MoveScore(move, score)
        best = max(scores, key=lambda move: (scores[move].result == "win", visits[move], scores[move].score))
        return Analysis(best, tuple(scores[move] for move in ask.legal), sum(visits.values()), budget.seconds)

    def choose(self, ask: Ask[S]) -> Move:
        if len(ask.legal) == 1:
            ask.say(f"{ask.legal[0]}: the only move.")
            return ask.legal[0]
        found = self.analyse(ask)
        score = best_score(found).score
        ask.say(f"{found.best}: scores {(score + 1) / 2:.0%} in random games ({found.nodes:,} played).")
        return found.best


def _ending(move: Move, outcome: Outcome, seat: int) -> MoveScore:
    """Scores a move that ends the game. A place between first and last is neither a win nor a loss."""
    score = 2 * outcome.share(seat) - 1
    if abs(score) == 1:
        return MoveScore(move, score, "win" if score > 0 else "loss", 1)
    return MoveScore(move, score, "draw" if len(set(outcome.places)) == 1 else None)
