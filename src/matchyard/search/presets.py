"""The bots that a game gets without writing any."""

from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

from matchyard.core.bot import Preset
from matchyard.core.game import Game, Traits, Unlisted, overrides
from matchyard.core.moves import offered, random_game
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.levels import Careless, Planner, RandomBot
from matchyard.search.mcts import Mcts

OPENING_STEPS = 50


def opening_width(game: Game[Any]) -> int | None:
    """Returns the most moves on offer in the opening of one random game, which sizes the searches.

    It is None if it meets `Unlisted` moves, which are too many to search.
    """
    widest, played = 1, random_game(game, Random(0), OPENING_STEPS - 1, as_listed=True)
    with suppress(Exception):  # a broken game must still load, so that `check` can say what is wrong with it
        for state in chain([game.start()], (state for _, state in played)):
            for moves in () if game.outcome(state) else offered(game.turn(state)):
                if isinstance(moves, Unlisted):
                    return None
                widest = max(widest, len(moves))
    return widest


def generic_bots(game: Game[Any], traits: Traits, width: int | None) -> dict[str, Preset]:
    """Returns the bots that suit a game with these traits and this `opening_width`."""
    bots = {"random": Preset(RandomBot(), "Plays any legal move.")}
    if width is None or traits.seats == 1:  # a search judges a move by the rivals that it beats
        return bots
    if game.hides and not overrides(game, "guess"):
        return bots
    # More moves mean a bigger board, on which each position takes longer.
    nodes = max(500, 800_000 // (15 + width))
    medium = Planner[Any](nodes // 20, depth=2)
    bots["easy"] = Preset(Careless(medium), "Plays at random most of the time.")
    bots["medium"] = Preset(medium, "Looks a move or two ahead, and tries a few random games.")
    bots["hard"] = Preset(Planner(nodes), "Proves what it can, and judges the rest by many random games.")
    if traits.duel and not game.hides:
        bots["alphabeta"] = Preset(AlphaBeta(), "Minimax with pruning and a transposition table.")
    if not traits.together:
        bots["mcts"] = Preset(Mcts(), "Monte Carlo tree search: favours moves that win random games.")
    return bots
