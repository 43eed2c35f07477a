"""The rules of a game: four methods over immutable states."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import Any, ClassVar, Generic, TypeVar, get_args, get_type_hints, overload

from msgspec import Struct

from matchyard.core.errors import Mistake
from matchyard.core.outcome import FaultKind, Outcome

S = TypeVar("S")

Move = str
"""A move in the game's own notation, without spaces. A simultaneous step is moves joined by a space."""


class Choice(Struct, frozen=True):
    """One seat picks one of `moves`."""

    seat: int
    moves: Sequence[Move]


class Together(Struct, frozen=True):
    """Several seats pick at once, none seeing another's move."""

    choices: tuple[Choice, ...]


class Chance(Struct, frozen=True):
    """The referee picks one of `moves`, each as likely as the next. Repeat a move to weight it."""

    moves: Sequence[Move]


Turn = Choice | Together | Chance


class Unlisted(Sequence[Move]):
    """Legal moves that are too many to list, so bots get their bounds and no search tries them all.

    Indexing gives legal moves, so `rng.choice` draws one.
    """

    def bounds(self) -> Mapping[str, object]:
        """Returns what a program gets as `legal`."""
        raise NotImplementedError

    def read(self, text: str) -> Move | None:
        """Returns the legal move that `text` names, as records write it."""
        raise NotImplementedError

    def objection(self, text: str) -> str:
        """Says why `text` is not legal, where the bounds do not show it."""
        return ""

    def _at(self, index: int) -> Move:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        places = range(len(self))[index]
        return self._at(places) if isinstance(places, int) else list(map(self._at, places))

    def __contains__(self, move: object) -> bool:
        return isinstance(move, str) and self.read(move) == move

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unlisted) and self.bounds() == other.bounds()

    def __hash__(self) -> int:
        return hash(str(self))


class Area(Unlisted):
    """The moves `x,y` at the whole points of a rectangle."""

    _POINT = re.compile(r"(0|-?[1-9][0-9]{0,8}),(0|-?[1-9][0-9]{0,8})")

    def __init__(self, xs: range, ys: range) -> None:
        self.xs, self.ys = xs, ys

    def bounds(self) -> dict[str, tuple[int, int]]:
        """Returns the lowest and highest value of each coordinate, both allowed."""
        return {"x": (self.xs[0], self.xs[-1]), "y": (self.ys[0], self.ys[-1])}

    def read(self, text: str) -> Move | None:
        point = self._POINT.fullmatch(text)
        return text if point and int(point[1]) in self.xs and int(point[2]) in self.ys else None

    def _at(self, index: int) -> Move:
        row, column = divmod(index, len(self.xs))
        return f"{self.xs[column]},{self.ys[row]}"

    def __len__(self) -> int:
        return len(self.xs) * len(self.ys)

    def __str__(self) -> str:
        return f"x,y from {self[0]} to {self[-1]}"


class Traits(Struct, frozen=True):
    """What kind of game it is, which decides the bots that it is offered."""

    seats: int
    chance: bool = False
    together: bool = False
    declared: bool = True
    """False where the game does not say. It is then offered every bot, and a bot that meets a kind of turn
    that it cannot play refuses with a message.
    """

    @property
    def duel(self) -> bool:
        """Whether two seats take turns with no luck, as alpha-beta, proofs and the bead learner need."""
        return self.seats == 2 and not self.chance and not self.together


class Game(Struct, Generic[S], frozen=True):
    """A game's rules. Its fields are its options, and each needs a default.

    States are immutable and hashable, and public unless it has `observe`.
    Seats count from 0 and need not alternate.
    """

    version: ClassVar[int] = 1
    """Raise it when the rules change, so that stored results are played again."""
    for_points: ClassVar[bool] = False
    """True where points are the aim, not places. Entries are then ranked by their mean score."""
    sides: ClassVar[tuple[str, ...]] = ()
    """Each seat's side, where entries of different kinds take different seats. Each has its own table."""

    @property
    def hides(self) -> bool:
        """Whether the game has hidden information, which it declares by having `observe`."""
        return _has_own(type(self), "observe")

    @property
    def seats(self) -> int:
        """The number of `sides`, or else the option `players` where the game has one, or else 2."""
        return len(self.sides) or getattr(self, "players", 2)

    @property
    def traits(self) -> Traits:
        """The return annotation of `turn` declares them, as in `-> Choice | Chance`.

        A game overrides this where its options decide. `check` holds a game to what it declares.
        """
        kinds = _annotated_turns(type(self))
        return Traits(self.seats, Chance in kinds, Together in kinds, declared=bool(kinds))

    def start(self) -> S:
        """Returns the position before any move."""
        raise NotImplementedError

    def turn(self, state: S, /) -> Turn:
        """Says who moves next, and how they may. It is called only while `outcome` is None."""
        raise NotImplementedError

    def play(self, state: S, move: Move, /) -> S:
        """Returns the position after a step. The referee has checked that it is legal."""
        raise NotImplementedError

    def outcome(self, state: S, /) -> Outcome | None:
        """Returns the result, or None while the game goes on."""
        raise NotImplementedError

    def show(self, state: S, /) -> object:
        """Returns what an external bot gets as `state`: anything that msgspec can write as JSON."""
        return state

    def observe(self, state: S, seat: int, /) -> Any:
        """Returns all that a seat may know, as anything that msgspec can write as JSON.

        If a game overrides it, a player gets this in place of the state, and is not told the moves.
        """
        return state

    def guess(self, seen: Any, seat: int, rng: Random, /) -> S:
        """Returns a random state in which a seat that is to move would observe `seen`. Searches need it."""
        raise Mistake("this game has hidden information and no method `guess`, so it cannot be searched.")

    def rank_entries(self, means: Mapping[str, Mapping[str, float]], /) -> Mapping[str, float]:
        """Returns each entry's final score in a contest. Without it, the usual ranking holds.

        `means[a][b]` is a's mean points in its games with b, and is missing if they have not met.
        """
        raise NotImplementedError

    def missed(self, state: S, seat: int, faults: Sequence[FaultKind], /) -> Move | Outcome | None:
        """Returns what a missed move costs: the end of the game, or a move that `play` takes in its place.

        With None the seat retires: random moves are made for it while the others play on, and it comes last.
        `faults` are this seat's in this game so far, the present one last.
        """
        if self.seats > 2 or self.for_points:
            return None
        return Outcome.loss(seat, f"forfeit ({faults[-1]})", self.seats)


def overrides(game: Game[Any], method: str) -> bool:
    """Says whether a game has its own version of one of the optional methods."""
    return _has_own(type(game), method)


@cache
def _has_own(rules: type[Game[Any]], method: str) -> bool:
    own = getattr(rules, method)
    return callable(own) and own is not getattr(Game, method)


@cache
def _annotated_turns(rules: type[Game[Any]]) -> set[Any]:
    """Returns the kinds of turn in `turn`'s annotation, or none if that rules none out."""
    try:
        returned = get_type_hints(rules.turn).get("return")
    except NameError:  # it uses a name that only a type checker sees
        return set()
    kinds = set(get_args(returned) or [returned])
    return kinds if kinds < {Choice, Together, Chance} else set()


def require_choice(turn: Turn, who: str) -> Choice:
    """Refuses, on behalf of a bot or command named `who`, any turn but one seat's choice."""
    if not isinstance(turn, Choice):
        found = "chance moves" if isinstance(turn, Chance) else "the players move at once"
        raise Mistake(f"{who} needs two players who take turns, and no luck, but in this game {found}.")
    return turn


def choices(turn: Turn) -> tuple[Choice, ...]:
    """Returns the decisions in a turn: one, several, or none where chance moves."""
    if isinstance(turn, Choice):
        return (turn,)
    return turn.choices if isinstance(turn, Together) else ()
