"""What a learner sees of a position: numbers that are read off the state, with no code from the game.

A game may give its own, with a method `features(state, seat)` that returns numbers in a sequence of a fixed
shape, such as planes of rows. A game with secrets is read through `observe`, so no secret shows.
"""

from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from matchyard.core.board import Board
from matchyard.core.errors import Mistake
from matchyard.core.game import Game, S
from matchyard.core.moves import random_game
from matchyard.learning.layout import FEW, Part, Unreadable, counts, layout_of
from matchyard.learning.reader import reader_for

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SURVEY_GAMES, SURVEY_STEPS = 300, 6000
LONGEST_GAME = 3000  # steps

Draw = Callable[[Any, Any], Board]
"""A definition's `board`."""
View = Callable[[Any, int], Any]
"""Given a state and a seat, returns the value that is read."""


def survey(game: Game[S]) -> list[S]:
    """Returns the positions of some random games, which are the same each time."""
    states, rng = [game.start()], Random(0)
    for _ in range(SURVEY_GAMES):
        states += [state for _, state in random_game(game, rng, LONGEST_GAME)]
        if len(states) > SURVEY_STEPS:
            break
    return states


def view_of(game: Game[Any], board: Draw | None = None) -> View | None:
    """Returns the game's own view, or else one of `board`, or None if the state itself is read."""
    if hasattr(game, "features") or game.hides:
        return getattr(game, "features", game.observe)
    if board is None:
        return None
    return lambda state, seat: [
        [cell and f"{cell.mark} {cell.seat}" for cell in row] for row in board(game, state).rows
    ]


class Features:
    """Turns states into vectors of one length. `board` is set only if it is read in place of the state."""

    def __init__(self, game: Game[Any], layout: Part, board: Draw | None = None) -> None:
        self.game, self.layout, self.board = game, layout, board
        self._view, self._reader = view_of(game, board), reader_for(layout)

    def codes(self, state: Any, seat: int = 0) -> bytes:
        """Returns a small number for each part of the layout."""
        return self._reader.codes(self._view(state, seat) if self._view else state)

    @cached_property
    def size(self) -> int:
        return len(self.array(self.game.start(), 0))

    def array(self, state: Any, seat: int, *, is_observed: bool = False) -> "NDArray[np.float32]":
        """Returns what a seat sees, as a vector. A game's own features are returned as they are, flattened.

        Others are from 0 to 1: a flag for each value of each code but its first, then each quantity as a
        share of its range, then a flag for each seat. With `is_observed`, those are read from what `observe`
        gave, which is all that a bot has.
        """
        import numpy as np  # a brain plays without it

        if own := getattr(self.game, "features", None):
            return np.array(own(state, seat), np.float32).ravel()
        codes = np.frombuffer(self._reader.codes(state) if is_observed else self.codes(state, seat), np.uint8)
        places, values, quantities, highest = self._columns
        seats = np.arange(self.game.seats) == seat
        return np.concatenate([codes[places] == values, codes[quantities] / highest, seats], dtype=np.float32)

    @cached_property
    def _columns(self) -> "tuple[NDArray[np.intp], ...]":
        import numpy as np

        sizes = np.array(counts(self.layout), np.intp)
        values = np.array([value for size in sizes for value in range(1, size)], np.intp)
        quantities = np.flatnonzero(sizes > FEW)
        return np.repeat(np.arange(len(sizes)), sizes - 1), values, quantities, sizes[quantities] - 1


def features_of(game: Game[Any], board: Draw | None = None, states: list[Any] | None = None) -> Features:
    """Finds how to read a game from its `survey`. It reads `board` only if it cannot read the state."""
    states, problem = states or survey(game), ""
    for drawn in dict.fromkeys([None, board]):
        view = view_of(game, drawn)
        seen = [view(state, at % game.seats) for at, state in enumerate(states)] if view else states
        try:
            layout = layout_of(seen)
            counts(layout)
            return Features(game, layout, drawn)
        except Unreadable as error:
            problem = problem or str(error)
    raise Mistake(
        f"a learner cannot read this game's state: {problem}. Build it from numbers, text, tuples and "
        "structs, or give the game a method `features(state, seat)` that returns a list of numbers."
    )
