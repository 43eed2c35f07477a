"""Lets `Mcts` use OpenSpiel's own tree, since a call from Python costs more than a step in C++."""

import math
from functools import cache
from random import Random

import pyspiel

from matchyard.adapters.openspiel.rules import Position, Spiel
from matchyard.core.bot import Ask
from matchyard.core.game import Move
from matchyard.search.budget import Budget

MEGABYTES = 1000  # past this, OpenSpiel drops the least visited nodes
TRIAL_SHARE = 0.01  # of the seconds, after which a trial search shows how many simulations fit in the rest


class SpielTree:
    """It has the methods of a `Tree`. OpenSpiel cannot stop midway, so it plans its simulations first."""

    def __init__(self, game: Spiel, ask: Ask[Position], exploration: float, budget: Budget) -> None:
        self._spiel, self._ask, self._budget = game.spiel, ask, budget
        self._steps = _usual_length(game)
        lowest, highest = self.extremes()
        self._exploration, self._seed = exploration * (highest - lowest), ask.rng.getrandbits(31)

    def run(self, simulations: float) -> None:
        budget, steps = self._budget, self._steps
        most = max(1, int(min(simulations, budget.nodes_left / steps)))
        tried = most if budget.seconds_left == math.inf else 1
        while True:
            before = budget.seconds_left
            self._search(tried)
            taken = before - budget.seconds_left
            if tried == most or taken > budget.seconds_left:
                break
            if taken > TRIAL_SHARE * before:
                most = min(most, int(tried * budget.seconds_left / taken))
            tried = most if taken > TRIAL_SHARE * before else min(most, 4 * tried)
        budget.nodes += tried * steps

    def results(self) -> dict[Move, tuple[int, float, bool]]:
        arms = {each.action: each for each in self._root.children}
        actions = self._ask.state.actions(self._ask.seat)
        found = {}
        for move in self._ask.rng.sample(self._ask.legal, len(self._ask.legal)):
            arm = arms[actions[move]]
            found[move] = arm.explore_count, arm.total_reward / max(arm.explore_count, 1), bool(arm.outcome)
        return found

    def extremes(self) -> tuple[float, float]:
        return self._spiel.min_utility(), self._spiel.max_utility()

    def _search(self, simulations: int) -> None:
        playouts = pyspiel.RandomRolloutEvaluator(1, self._seed)
        visits = simulations + 1  # the first goes to the root alone
        bot = pyspiel.MCTSBot(
            self._spiel, playouts, self._exploration, visits, MEGABYTES, False, self._seed, False
        )
        self._root = bot.mcts_search(self._ask.state.state)


@cache
def _usual_length(game: Spiel) -> int:
    """Returns the steps of a simulation, taken as those of one random game."""
    state, rng = game.spiel.new_initial_state(), Random(0)
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
    return len(state.history())


def own_tree(game: Spiel, ask: Ask[Position], exploration: float, budget: Budget) -> SpielTree:
    return SpielTree(game, ask, exploration, budget)
