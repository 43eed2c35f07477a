"""What both environments share: one game after another, seen as numbers."""

import io
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from rich.console import Console

from matchyard.adapters.rl.numbering import Numbering
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.referee import Referee
from matchyard.terminal.position import draw_position

METADATA = {"render_modes": ["ansi", "human"], "render_fps": 2}


class Episodes:
    """An action that is not legal is a missed move, and costs what it would in a contest."""

    def __init__(self, loaded: LoadedGame, render_mode: str | None) -> None:
        if render_mode not in (None, "ansi", "human"):
            raise Mistake(f'render_mode must be "ansi", "human" or None, not {render_mode!r}.')
        self.loaded, self.numbering, self._render_mode = loaded, Numbering(loaded), render_mode
        self._seeds = Random()
        self.deal(None)

    def deal(self, seed: int | None) -> None:
        """Starts a game. A seed decides this one and all that follow."""
        if seed is not None:
            self._seeds.seed(int(seed))
        self.referee = Referee(self.loaded.game, self._seeds.getrandbits(63))
        self.note_turn()

    def note_turn(self) -> None:
        waiting = self.referee.waiting
        self.seat = waiting[0].seat if waiting else None
        """The seat that is to act, or None once the game is over."""
        self._legal: dict[int, Move] = self.numbering.legal(self.referee.state, waiting[0]) if waiting else {}

    def act(self, action: Any) -> None:
        if self.seat is None:
            raise Mistake("the game is over. Call reset().")
        if (move := self._legal.get(int(action))) is None:
            self.referee.miss(self.seat, "illegal")
        else:
            self.referee.move(self.seat, move)
        self.note_turn()

    def observation(self, seat: int) -> NDArray[np.float32]:
        return self.numbering.features.array(self.referee.state, seat)

    def observation_space(self) -> spaces.Box:
        return spaces.Box(*self.numbering.bounds, (self.numbering.features.size,), np.float32)

    def mask(self, seat: int) -> NDArray[np.int8]:
        return self.numbering.mask(self._legal if seat == self.seat else {})

    def render(self) -> str | None:
        """Returns the whole position as text, or prints it."""
        if self._render_mode is None:
            return None
        text = io.StringIO()
        screen = Console(file=text if self._render_mode == "ansi" else None)
        screen.print(draw_position(self.loaded, self.referee.state, self._legal.values()))
        return text.getvalue() or None
