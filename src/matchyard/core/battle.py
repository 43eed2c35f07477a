"""The second kind of contest, in which nobody decides anything once the entries are loaded."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from matchyard.core.record import Record


class Byline(Struct, frozen=True):
    """What an entry calls itself, and who wrote it."""

    title: str = ""
    author: str = ""


class Battleground(Struct, frozen=True):
    """Turns entries and a seed into a record. Its fields are its options, and each needs a default."""

    name: ClassVar[str]
    suffix: ClassVar[str]
    """In a contest's folder, every file with this ending is an entry."""
    version: ClassVar[int] = 1
    """Raise it when the rules change, so that stored results are played again."""

    @property
    def seats(self) -> int:
        return 2

    @property
    def default_rounds(self) -> int:
        """The rounds of a battle, where the host does not say."""
        raise NotImplementedError

    def admit(self, path: str, source: bytes, rounds: int) -> Byline:
        """Checks an entry before any battle. Raises Mistake with `path` and the line."""
        raise NotImplementedError

    def is_entry(self, source: bytes, rounds: int) -> bool:
        """False for an admitted file that is part of the game itself, and so does not compete."""
        return True

    def fight(self, sources: Sequence[bytes], rounds: int, seed: int) -> Record:
        """One battle between admitted entries, in this order.

        The outcome has each entry's points over all rounds, and `rounds` has the places in them.
        """
        raise NotImplementedError
