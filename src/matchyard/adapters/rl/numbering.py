"""A game in numbers: each move is an action from a fixed range, and each position is a vector."""

import re
from random import Random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Choice, Game, Move, Unlisted, choices
from matchyard.core.moves import random_game
from matchyard.core.outcome import Outcome
from matchyard.learning.features import LONGEST_GAME, features_of

QUIET_STEPS = 10_000  # of random play with no new move, after which all moves count as found
MAX_STEPS = 300_000
MAX_ACTIONS = 100_000


class Numbering:
    """It is the same in every process, so a saved policy can be used again."""

    def __init__(self, loaded: LoadedGame) -> None:
        self.loaded = loaded
        self._game = game = loaded.game
        self._own_actions = getattr(game, "actions", None) if hasattr(game, "action_count") else None
        self.moves = (
            () if self._own_actions else tuple(getattr(game, "all_moves", None) or _found_moves(loaded))
        )
        """By action. It is empty for a game that numbers its own, as OpenSpiel's do."""
        self._actions = {move: action for action, move in enumerate(self.moves)}
        self.count: int = getattr(game, "action_count", len(self.moves))
        self.features = features_of(game, loaded.definition.board)
        most = float(np.finfo(np.float32).max)
        self.bounds = (-most, most) if hasattr(game, "features") else (0.0, 1.0)

    def __deepcopy__(self, memo: object) -> Self:
        """It never changes, so the copies of an environment share it."""
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[LoadedGame]]:
        """Its compiled readers cannot be pickled, and are found again from the game."""
        return type(self), (self.loaded,)

    def legal(self, state: Any, choice: Choice) -> dict[int, Move]:
        """Returns the moves of a choice by their actions."""
        if self._own_actions:
            return {action: move for move, action in self._own_actions(state, choice.seat).items()}
        try:
            return {self._actions[move]: move for move in choice.moves}
        except KeyError as move:
            raise Mistake(
                f"the move {move} has no action, as random games did not meet it. "
                "Give the game a property `all_moves` that lists every move."
            ) from None

    def mask(self, legal: dict[int, Move]) -> NDArray[np.int8]:
        flags = bytearray(self.count)
        for action in legal:
            flags[action] = 1
        return np.frombuffer(flags, np.int8)

    def reward(self, outcome: Outcome, seat: int) -> float:
        """Returns the seat's points in a game for points, and otherwise from -1 for last to 1 for first."""
        if self._game.for_points or len(outcome.places) == 1:
            return float(outcome.points[seat])
        return 2 * outcome.share(seat) - 1


def _found_moves(loaded: LoadedGame) -> list[Move]:
    """Returns the moves that seeded random games offer, with the numbers in their names in rising order."""
    game: Game[Any] = loaded.game
    found: set[Move] = set()
    rng, steps, last_news = Random(0), 0, 0
    while steps < min(last_news + QUIET_STEPS, MAX_STEPS):
        for state in [game.start(), *(state for _, state in random_game(game, rng, LONGEST_GAME))]:
            steps, known = steps + 1, len(found)
            for choice in () if game.outcome(state) else choices(game.turn(state)):
                if not isinstance(choice.moves, Unlisted):
                    found.update(choice.moves)
                if isinstance(choice.moves, Unlisted) or len(found) > MAX_ACTIONS:
                    raise Mistake(
                        f"{loaded.text}: an environment needs listed moves, {MAX_ACTIONS:,} at most."
                    )
            last_news = steps if len(found) > known else last_news
    return sorted(found, key=lambda move: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), move), move))
