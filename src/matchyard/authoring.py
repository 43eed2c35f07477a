"""The public names that a game or a bot imports, as in `from matchyard import Game`. They work anywhere."""

import inspect
import os
from pathlib import Path
from typing import Any

from msgspec import Meta, Struct

from matchyard import catalog, testing
from matchyard.catalog import find_game
from matchyard.core.board import Board, Cell
from matchyard.core.bot import Ask, Bot, Builtin, Preset, Role
from matchyard.core.definition import Definition, LoadedGame
from matchyard.core.encoding import Encoding
from matchyard.core.errors import IllegalMove, Mistake
from matchyard.core.game import Area, Chance, Choice, Game, Move, Together, Traits
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee
from matchyard.core.scene import Scene, Shape, Target, disc, line, rect
from matchyard.core.source import Source
from matchyard.core.unlisted import Numbers, Orders
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.mcts import Mcts

__all__ = [
    "AlphaBeta", "Area", "Ask", "Board", "Bot", "Builtin", "Cell", "Chance", "Choice", "Definition",
    "Encoding", "Game", "IllegalMove", "Mcts", "Meta", "Mistake", "Move", "Numbers", "Orders", "Outcome",
    "Preset", "Referee", "Role", "Scene", "Shape", "Struct", "Target", "Together", "Traits", "check_game",
    "disc", "find_game", "line", "rect",
]  # fmt: skip

AnyGame = str | os.PathLike[str] | Game[Any] | type[Game[Any]] | Definition[Any] | LoadedGame
"""A GAME as on the command line, or the game itself."""


def check_game(game: AnyGame, games: int = testing.GAMES_CHECKED) -> None:
    """Plays random games, and raises Mistake at the first thing that breaks the contract of `Game`."""
    require_counts(games=(games, 1))
    testing.check_game(loaded_game(game), games)


def require_counts(**counts: tuple[int | None, int]) -> None:
    """Raises Mistake unless each count is None or whole and big enough. Each comes with its least value."""
    for name, (value, least) in counts.items():
        if value is not None and not (isinstance(value, int) and value >= least):
            raise Mistake(f"{name} must be a whole number from {least}, not {value!r}.")


def loaded_game(game: AnyGame) -> LoadedGame:
    if isinstance(game, str | os.PathLike):
        return find_game(os.fspath(game))
    if isinstance(game, LoadedGame):
        return game
    if isinstance(game, type) and issubclass(game, Game):
        game = game()
    if isinstance(game, Definition):
        definition, game = game, game.rules()
    elif isinstance(game, Game):
        definition = Definition(name=type(game).__name__.lower(), rules=type(game))
    else:
        raise Mistake(f"a game is a name, a path, a Definition or a Game, not {game!r}.")
    # With its file, stored games are played again after an edit, and `review --game` can draw them.
    file = inspect.getfile(type(game).play)
    source = Source.read(Path(file)) if os.path.isfile(file) else None
    return testing.spot_checked(catalog.load_game(definition, game, source))
