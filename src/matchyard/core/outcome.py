"""How a game ends, and how a bot fails."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

from msgspec import Struct

FaultKind = Literal["illegal", "timeout", "crash", "memory", "files", "processes", "output"]

_remembered = lru_cache(typed=True)  # a search meets the same few outcomes millions of times


class Outcome(Struct, frozen=True):
    """Each seat's place (1 is first, and ties share a place), each seat's points, and why."""

    places: tuple[int, ...]
    points: tuple[float, ...]
    reason: str

    @classmethod
    def by_points(cls, points: Sequence[float], reason: str) -> Self:
        """Returns the outcome in which more points take the better place."""
        return cls(tuple(1 + sum(other > own for other in points) for own in points), tuple(points), reason)

    @classmethod
    @_remembered
    def win(cls, seat: int, reason: str, seats: int = 2) -> Self:
        """Gives one point to `seat`, and none to the others."""
        return cls.by_points([int(each == seat) for each in _seats(seat, seats)], reason)

    @classmethod
    @_remembered
    def loss(cls, seat: int, reason: str, seats: int = 2) -> Self:
        """Gives no point to `seat`, and one to each of the others."""
        return cls.by_points([int(each != seat) for each in _seats(seat, seats)], reason)

    @classmethod
    @_remembered
    def draw(cls, reason: str, seats: int = 2) -> Self:
        """Gives half a point to everyone."""
        return cls((1,) * seats, (0.5,) * seats, reason)

    @property
    def winner(self) -> int | None:
        """The seat that is first alone, if there is one."""
        return self.places.index(1) if self.places.count(1) == 1 else None

    def summary(self, names: Sequence[str]) -> str:
        """Says who won, and why. `names` are by seat. It is a draw only if nobody is behind."""
        first = [name for name, place in zip(names, self.places, strict=True) if place == 1]
        if len(first) == 1:
            return f"{first[0]} won: {self.reason}"
        if len(first) in (0, len(names)):
            return f"A draw: {self.reason}"
        who = " and ".join(first) if len(first) == 2 else f"{len(first)} players"
        return f"{who} shared first place: {self.reason}"

    def share(self, seat: int) -> float:
        """Returns the part of its rivals that `seat` beat, a tie counting half: 1, 0.5 or 0 between two."""
        if len(self.places) == 1:
            return 0.5  # a lone player neither beats anyone nor is beaten
        own = self.places[seat]
        beaten = sum(place > own for place in self.places) + (self.places.count(own) - 1) / 2
        return beaten / (len(self.places) - 1)


def _seats(seat: int, seats: int) -> range:
    if seat not in range(seats):
        raise ValueError(f"seat {seat!r} is not from 0 to {seats - 1}. With more seats, pass seats=N")
    return range(seats)
