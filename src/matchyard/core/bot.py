"""A bot: what it is asked, and what it can tell about its thinking."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, Generic, Literal, Protocol

from msgspec import Struct, field, structs

from matchyard.core.game import Game, Move, S
from matchyard.core.outcome import Outcome


class Ask(Struct, Generic[S]):
    """All that a bot may know when it moves: no pending move, and nothing that predicts a die."""

    game: Game[S]
    state: S
    seat: int
    legal: Sequence[Move]
    history: Sequence[Move]
    """The steps so far. Empty where a protocol gives only the position."""
    limit: float | None
    """Seconds of CPU time for this move, or None with no clock."""
    rng: Random
    """The bot's own stream. A bot that uses no other plays the same game from the same seed."""
    said: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        """Explains this move. A person reads it once the move is played, and a contest logs it."""
        self.said.append(text)


class Bot(Protocol[S]):
    """Anything that picks moves. Each game gets a fresh one, so it may keep what it likes on `self`."""

    def choose(self, ask: Ask[S]) -> Move: ...


class Builtin(Struct, Generic[S], dict=True):
    """A bot that users can name. Its fields are its options; other attributes are its own for one game.

    Its budget is in its options, so the arena times it but never times it out.
    """

    version: ClassVar[int] = 1
    """Raise it when the bot's play changes, so that stored results are played again."""

    def choose(self, ask: Ask[S]) -> Move:
        raise NotImplementedError

    def fresh(self) -> "Builtin[S]":
        """The same options, with nothing kept from a game."""
        return type(self)(**structs.asdict(self))


class Remembering(Builtin[S]):
    """A bot that carries something from game to game. It plays a contest's games one at a time."""

    def recall(self, memory: bytes, opponent: str) -> None:
        """Called before a game with what `remember` last returned, which is empty at first."""
        raise NotImplementedError

    def remember(self, outcome: Outcome, seat: int) -> bytes:
        """Called after the game."""
        raise NotImplementedError


class MoveScore(Struct, frozen=True):
    """One move's worth to the side that plays it."""

    move: Move
    score: float
    """From -1, a certain loss, to 1, a certain win."""
    result: Literal["win", "draw", "loss"] | None = None
    """Only where it is proven."""
    plies: int | None = None
    """How far a proven win or loss is, this move included, where the search knows exactly."""


class Analysis(Struct, frozen=True):
    """Every legal move's score, and the work that it took. For MCTS, nodes are simulations."""

    best: Move
    moves: tuple[MoveScore, ...]
    nodes: int
    seconds: float
    cutoffs: int = 0
    table_hits: int = 0


class Analyst(Builtin[S]):
    """A bot that can score every legal move."""

    def analyse(self, ask: Ask[S]) -> Analysis:
        raise NotImplementedError

    def choose(self, ask: Ask[S]) -> Move:
        return self.analyse(ask).best


class Preset(Struct, frozen=True):
    """A built-in with its options set, and a line for players on how it works."""

    bot: Builtin[Any]
    about: str
