"""The bots that a game gets without writing any."""

from contextlib import suppress
from random import Random
from typing import Any

from msgspec import Struct

from matchyard.core.bot import Preset
from matchyard.core.game import Area, Chance, Game, Together, choices
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.levels import Careless, Planner, RandomBot
from matchyard.search.mcts import Mcts

SURVEY_STEPS = 50


class Survey(Struct):
    """What the opening of one random game shows. A search that later meets more still plays legally."""

    seats: int
    widest: int = 1
    chance: bool = False
    together: bool = False
    unlisted: bool = False

    @property
    def duel(self) -> bool:
        """Two seats take turns, with no luck: what alpha-beta and proofs need."""
        return self.seats == 2 and not (self.chance or self.together or self.unlisted)


def survey(game: Game[Any]) -> Survey:
    found, rng = Survey(game.seats), Random(0)
    with suppress(Exception):  # a broken game must still load, so that `check` can say what is wrong with it
        state = game.start()
        for _ in range(SURVEY_STEPS):
            if found.unlisted or game.outcome(state):
                break
            turn = game.turn(state)
            parts = [turn.moves] if isinstance(turn, Chance) else [choice.moves for choice in choices(turn)]
            found.widest = max(found.widest, *map(len, parts))
            found.chance |= isinstance(turn, Chance)
            found.together |= isinstance(turn, Together)
            found.unlisted |= any(isinstance(moves, Area) for moves in parts)
            state = game.play(state, " ".join(map(rng.choice, parts)))
    return found


def generic_bots(game: Game[Any]) -> dict[str, Preset]:
    bots = {"random": Preset(RandomBot(), "Plays any legal move.")}
    kind = survey(game)
    if kind.unlisted:
        return bots
    # More moves mean a bigger board, on which each position takes longer.
    nodes = max(500, 800_000 // (15 + kind.widest))
    medium = Planner[Any](nodes // 20, depth=2)
    bots["easy"] = Preset(Careless(medium), "Plays at random most of the time.")
    bots["medium"] = Preset(medium, "Looks a move or two ahead, and tries a few random games.")
    bots["hard"] = Preset(Planner(nodes), "Proves what it can, and judges the rest by many random games.")
    if kind.duel:
        bots["alphabeta"] = Preset(AlphaBeta(), "Minimax with pruning and a transposition table.")
    if not kind.together:
        bots["mcts"] = Preset(Mcts(), "Monte Carlo tree search: favours moves that win random games.")
    return bots
