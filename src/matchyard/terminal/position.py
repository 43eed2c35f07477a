"""Any position in a terminal: as its game's board, or else in words."""

from collections.abc import Container

import msgspec
from rich.console import RenderableType
from rich.text import Text

from matchyard.core.definition import LoadedGame
from matchyard.core.game import Move
from matchyard.core.text import printable
from matchyard.terminal.board import draw_board


def draw_position(
    loaded: LoadedGame, state: object, legal: Container[Move], *, is_observed: bool = False
) -> RenderableType:
    """Draws a state, or with `is_observed`, what the game's `observe` gave."""
    if (view := loaded.definition.board) and (not is_observed or loaded.is_state(state)):
        return draw_board(view(loaded.game, state), legal)
    shown = msgspec.to_builtins(state if is_observed else loaded.game.show(state), str_keys=True)
    if isinstance(shown, dict) and isinstance(text := shown.get("text"), str):
        return Text("\n".join(map(printable, text.splitlines())))
    return Text(printable(f"Position: {msgspec.json.encode(shown).decode()}"))
