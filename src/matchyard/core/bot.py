"""A bot: what it is asked, and what it can tell about its thinking."""

from collections import UserList
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Generic, Literal, Protocol, Self

from msgspec import Struct, field, structs

from matchyard.core.game import Choice, Game, Move, S, Unlisted
from matchyard.core.outcome import Outcome


class StepsSoFar(UserList[Move]):
    """The steps so far, read from a list that only grows. Making one takes no time, however long the game.

    It copies the steps before it does more than count or index them, so no change reaches that list.
    """

    def __init__(self, steps: Sequence[Move]) -> None:
        self._steps, self._places = steps, range(len(steps))

    @cached_property
    def data(self) -> list[Move]:  # type: ignore[override]
        return list(self._steps[: len(self._places)])

    def __len__(self) -> int:
        return len(self.data if "data" in self.__dict__ else self._places)

    def __getitem__(self, index: Any) -> Any:
        if "data" in self.__dict__:
            return self.data[index]
        if isinstance(index, slice):
            places = self._places[index]
            if places.step == 1:  # as in each request, which has the steps since the last
                return list(self._steps[places.start : places.stop])
            return [self._steps[place] for place in places]
        return self._steps[self._places[index]]

    def copy(self) -> Self:
        return type(self)(self[:])

    __copy__ = copy


Finding = Literal["win", "draw", "loss", "estimate", "random", "forced", "delay", "bead"]
"""Why a move was chosen: a proven result, an estimate, or one of the reasons that need no score."""


class Comment(Struct, frozen=True):
    """A line that a bot says. One with a `finding` holds figures, which the browser puts into plain words."""

    text: str
    finding: Finding | None = None

    def __str__(self) -> str:
        return self.text


class Ask(Struct, Generic[S]):
    """All that a bot may know when it moves: no pending move, and nothing that predicts a die."""

    game: Game[S]
    state: S
    """In a game with hidden information, what its `observe` gives."""
    seat: int
    legal: Sequence[Move]
    history: Sequence[Move]
    """The steps so far. Empty where a protocol gives only the position, or the game hides information."""
    limit: float | None
    """Seconds of CPU time for this move, or None with no clock."""
    rng: Random
    """The bot's own stream. A bot that uses no other plays the same game from the same seed."""
    said: list[Comment] = field(default_factory=list)
    names: tuple[str, ...] = ()
    """The entries by seat, in a contest with `show_names`."""

    @classmethod
    def of(
        cls,
        game: Game[S],
        state: S,
        choice: Choice,
        steps: Sequence[Move],
        rng: Random,
        limit: float | None = None,
        names: tuple[str, ...] = (),
    ) -> "Ask[S]":
        """Builds what the seat of `choice` may know. Every question to a bot is built here.

        The caller may append to `steps` later, but not change it otherwise.
        """
        moves = choice.moves  # asking whether it is Unlisted is slow, and most are tuples already
        legal = moves if isinstance(moves, (tuple, Unlisted)) else tuple(moves)
        if game.hides:
            state, steps = game.observe(state, choice.seat), ()
        return cls(game, state, choice.seat, legal, StepsSoFar(steps), limit, rng, [], names)

    def put_to(self, bot: "Bot[S]") -> Move:
        """Asks a bot in this process. It gets a list of its own, which it may shuffle or pop from."""
        legal = list(self.legal) if isinstance(self.legal, tuple) else self.legal
        return bot.choose(structs.replace(self, legal=legal))

    def say(self, text: str, finding: Finding | None = None) -> None:
        """Explains this move. A person reads it once the move is played, and a contest logs it."""
        self.said.append(Comment(text, finding))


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

    def parts(self) -> Sequence["Builtin[Any]"]:
        """Returns the other bots that decide some of its moves: by default, those in its fields."""
        return [value for value in structs.astuple(self) if isinstance(value, Builtin)]

    def fingerprint(self) -> str:
        """Describes what else decides its play: the versions of its parts and of its base classes.

        It is the last part of the key of its stored results, and is empty while all of those are 1.
        """
        bases = [vars(base)["version"] for base in type(self).__mro__ if "version" in vars(base)][1:]
        found = [(version, "") for version in bases]
        found += [(part.version, part.fingerprint()) for part in self.parts()]
        return "" if all(each == (1, "") for each in found) else repr(found)

    def fresh(self) -> "Builtin[S]":
        """Returns a bot with the same options, which has kept nothing from any game."""
        return type(self)(**structs.asdict(self))


class Remembering(Builtin[S]):
    """A bot that carries something from game to game. It plays a contest's games one at a time."""

    def recall(self, data: bytes, opponent: str) -> None:
        """Takes what `remember` last returned, which is empty at first. It is called before a game."""
        raise NotImplementedError

    def remember(self, outcome: Outcome, seat: int) -> bytes:
        """Returns what to keep for the next game. It is called after each one."""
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
        """Plays an only move at once. A bot that says what it proves of such a move overrides this."""
        if len(ask.legal) > 1:
            return self.decide(ask)
        ask.say(f"{ask.legal[0]}: the only move.", "forced")
        return ask.legal[0]

    def decide(self, ask: Ask[S]) -> Move:
        """Picks one of several legal moves, and says why."""
        raise NotImplementedError


class Role(Struct, frozen=True, kw_only=True):
    """What a bot is used for, besides being played by name."""

    level: int | None = None
    """Its place among the levels, from 0 for random play to 5 for an expert."""
    analyst: Literal["exact", "strongest", "estimating", "sampling"] | None = None
    """How it scores moves, the most trusted first. An exact one proves them all within a few seconds."""


USUAL_ROLES = {
    "random": Role(level=0),
    "beginner": Role(level=1),
    "easy": Role(level=2),
    "medium": Role(level=3),
    "hard": Role(level=4),
    "expert": Role(level=5),
    "perfect": Role(analyst="exact"),
    "champion": Role(analyst="strongest"),
    "alphabeta": Role(analyst="estimating"),
    "mcts": Role(analyst="sampling"),
}
"""These names mean the same in every game, so a bot that takes one need not declare its role."""


class Preset(Struct, frozen=True):
    """A built-in with its options set, a line for players on how it works, and its role."""

    bot: Builtin[Any]
    about: str
    role: Role | None = None
