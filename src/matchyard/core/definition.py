"""Everything that matchyard knows about a game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct, field

from matchyard.core.board import Board
from matchyard.core.bot import USUAL_ROLES, Analyst, Builtin, Preset, Role
from matchyard.core.encoding import Encoding
from matchyard.core.errors import Mistake, unknown
from matchyard.core.game import Game, Move
from matchyard.core.options import join_options, split_options, with_options
from matchyard.core.scene import Scene
from matchyard.core.source import Source

G = TypeVar("G", bound=Game[Any])


class Definition(Struct, Generic[G], frozen=True, kw_only=True):
    """A game's rules and what goes with them. The docstring of `rules` tells players how to play."""

    name: str
    rules: type[G]
    title: str = ""
    seat_names: tuple[str, ...] = ()
    board: Callable[[G, Any], Board] | None = None
    """Given the game and a state."""
    scene: Callable[[G, Any], Scene] | None = None
    """Given the game and a state. Without it the browser draws `board`."""
    bots: Callable[[G], Mapping[str, Preset]] | None = None
    """The game's own bots. They join the generic ones, and replace any of the same name."""
    encodings: Mapping[str, Encoding[Any]] = field(default_factory=dict)
    """By protocol. Every game speaks jsonl without one."""
    casual: str = ""
    """Options that suit a game against a person, as in `throws=20`."""
    ticks: int | None = None
    """Steps a second, for a game that a person plays in real time."""
    lead: Callable[[G, Any], Sequence[float]] | None = None
    """Given the game and a state, how far each seat is ahead. It draws the curve of a game with luck."""
    move_name: Callable[[int, Move], str] | None = None
    """Given a seat and its move, what the browser calls the move, where the scene bears other names."""
    deed: Callable[[G, Any, Move], str] | None = None
    """Given the game, a state and a person's move in it, a sentence on what is notable in that move."""
    shows_search: bool = False
    """Whether the browser opens the search panel from the start."""


class LoadedGame(Struct, frozen=True):
    """A game with its options set, and all the bots that can play it."""

    definition: Definition[Any]
    game: Game[Any]
    bots: Mapping[str, Preset]
    source: Source | None = None

    @property
    def text(self) -> str:
        """The game's name, with the options that are not at their defaults."""
        return join_options(self.definition.name, self.game, self.definition.rules())

    @property
    def title(self) -> str:
        return self.definition.title or self.definition.name.capitalize()

    def seat_name(self, seat: int) -> str:
        names, sides = self.definition.seat_names, self.game.sides
        if seat < len(names):
            return names[seat]
        if not sides:
            return f"Player {seat + 1}"
        number = f" {sides[: seat + 1].count(sides[seat])}" * (sides.count(sides[seat]) > 1)
        return sides[seat].capitalize() + number

    def move_name(self, seat: int, move: Move) -> str:
        return self.definition.move_name(seat, move) if self.definition.move_name else move

    def is_state(self, seen: object) -> bool:
        """Says whether what a seat observes is of the state's class, so that the views can draw it."""
        kind = type(seen)
        return not self.game.hides or (kind is type(self.game.start()) and kind.__module__ != "builtins")

    def role(self, name: str) -> Role:
        return self.bots[name].role or USUAL_ROLES.get(name, Role())

    def levels(self, lowest: int = 0, highest: int = 5) -> list[str]:
        """Returns the names of the bots that are levels in this range, the weakest first."""
        ranked = [(level, name) for name in self.bots if (level := self.role(name).level) is not None]
        return [name for level, name in sorted(ranked) if lowest <= level <= highest]

    def analysts(self, *kinds: str) -> list[str]:
        """Names the bots that score moves in these ways (see `Role.analyst`), in that order."""
        able = [name for name, preset in self.bots.items() if isinstance(preset.bot, Analyst)]
        return [name for kind in kinds for name in able if self.role(name).analyst == kind]

    def bot(self, text: str) -> Builtin[Any]:
        """Returns a fresh built-in, from text such as `hard` or `alphabeta:depth=6`."""
        name, given = split_options(text)
        if name.lower() not in self.bots:
            raise Mistake(f"{self.definition.name}: {unknown('bot', name, self.bots)}")
        return with_options(name, self.bots[name.lower()].bot, given)
