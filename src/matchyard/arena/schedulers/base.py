"""The interface of a scheduler."""

from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct


class Slot(Struct, frozen=True):
    """A game's place in a schedule."""

    names: tuple[str, ...]
    """By seat."""
    number: int
    """Tells apart the games of one group, whatever their seats. A schedule gives a group each number once."""


class Scheduler(Protocol):
    total: int
    """The number of its games."""

    def slots(self) -> Iterator[Slot]:
        """The games, made one at a time as the runner asks. The same plan must give the same order."""
