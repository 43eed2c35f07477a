"""The bot for Monte Carlo tree search."""

import math
from contextlib import suppress
from random import Random
from typing import Annotated, cast

from msgspec import Meta, structs

from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore
from matchyard.core.game import Game, Move, S
from matchyard.core.outcome import Outcome
from matchyard.search.budget import Budget, Count, Seconds, Spent
from matchyard.search.marking_tree import MarkingTree
from matchyard.search.simulator import GameTree, short_cut
from matchyard.search.values import best_score

USUAL_SIMULATIONS = 1000
SIMULATIONS_A_GUESS = 16  # for each legal move, in each state that is guessed from an observation


class Mcts(Analyst[S]):
    """Stops at the first of its limits, or after 1,000 simulations if none is set."""

    simulations: Count | None = None
    seconds: Seconds | None = None
    steps: Count | None = None
    """Moves played in all simulations together: a limit that takes as long in a long game as in a short."""
    exploration: Annotated[float, Meta(ge=0, le=100)] = 1.0

    def estimate(self, game: Game[S], state: S, seat: int) -> float:
        """Returns a guess at an unfinished position's worth to `seat`, between -1 and 1.

        In a game for points it is the seat's final points. A subclass that has it plays no random games.
        """
        raise NotImplementedError

    @property
    def _estimates(self) -> bool:
        return type(self).estimate is not Mcts.estimate

    def _tree(self, ask: Ask[S], budget: Budget) -> GameTree | MarkingTree:
        if self._estimates:
            return GameTree(ask, self.exploration, budget, self.estimate)
        if own_tree := short_cut(ask.game, "own_tree"):
            return cast(GameTree, own_tree(ask, self.exploration, budget))
        if type(ask.rng) is Random and short_cut(ask.game, "marking"):
            return MarkingTree(ask, self.exploration, budget)
        return GameTree(ask, self.exploration, budget, None)

    def analyse(self, ask: Ask[S]) -> Analysis:
        budget = Budget(self.steps, self.seconds)
        simulations = self.simulations or (math.inf if budget.limited else USUAL_SIMULATIONS)
        if ask.game.hides:
            return self._over_guesses(ask, budget, simulations)
        tree = self._tree(ask, budget)
        with suppress(Spent):
            tree.run(simulations)

        game, scores, visits = ask.game, {}, {}
        for move, (count, mean, is_end) in tree.results().items():
            visits[move] = count
            score = _scaled(mean, *tree.extremes()) if count else 0.0
            outcome = game.outcome(game.play(ask.state, move)) if is_end and not game.for_points else None
            scores[move] = _ending(move, outcome, ask.seat) if outcome else MoveScore(move, score)
        best = max(scores, key=lambda move: (scores[move].result == "win", visits[move], scores[move].score))
        return Analysis(best, tuple(scores[move] for move in ask.legal), sum(visits.values()), budget.seconds)

    def _over_guesses(self, ask: Ask[S], budget: Budget, simulations: float) -> Analysis:
        """Searches states that fit what the seat sees, a little each, and averages each move's results."""
        means: dict[Move, list[float]] = {move: [] for move in ask.rng.sample(ask.legal, len(ask.legal))}
        done, lowest, highest, spent = 0, math.inf, -math.inf, False
        while done < simulations and not spent:
            guessed = structs.replace(ask, state=ask.game.guess(ask.state, ask.seat, ask.rng))
            tree = self._tree(guessed, budget)
            try:
                tree.run(min(SIMULATIONS_A_GUESS * len(ask.legal), simulations - done))
            except Spent:
                spent = True
            for move, (count, mean, _) in tree.results().items():
                done += count
                means[move] += [mean] * bool(count)
            low, high = tree.extremes()
            lowest, highest = min(lowest, low), max(highest, high)
        scores = {
            move: _scaled(sum(each) / len(each), lowest, highest) for move, each in means.items() if each
        }
        best = max(means, key=lambda move: scores.get(move, -math.inf))
        found = tuple(MoveScore(move, scores.get(move, 0.0)) for move in ask.legal)
        return Analysis(best, found, done, budget.seconds)

    def decide(self, ask: Ask[S]) -> Move:
        found = self.analyse(ask)
        score = best_score(found).score
        basis = "by its estimates ({:,} made)" if self._estimates else "in random games ({:,} played)"
        ask.say(f"{found.best}: scores {(score + 1) / 2:.0%} {basis.format(found.nodes)}.", "estimate")
        return found.best


def _scaled(mean: float, lowest: float, highest: float) -> float:
    """Returns a score from -1, for the least that a simulation is worth, to 1."""
    return 2 * (mean - lowest) / (highest - lowest) - 1 if highest > lowest else 0.0


def _ending(move: Move, outcome: Outcome, seat: int) -> MoveScore:
    """Scores a move that ends the game. A place between first and last is neither a win nor a loss."""
    score = 2 * outcome.share(seat) - 1
    if abs(score) == 1:
        return MoveScore(move, score, "win" if score > 0 else "loss", 1)
    return MoveScore(move, score, "draw" if len(set(outcome.places)) == 1 else None)
