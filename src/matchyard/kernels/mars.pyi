from array import array
from collections.abc import Sequence

_Cell = tuple[int, int, int]  # The form, as laid out in native/mars/redcode.hpp, and the two numbers.

class Battle:
    def __init__(
        self,
        size: int,
        cycles: int,
        processes: int,
        pspace_size: int,
        warriors: Sequence[tuple[Sequence[_Cell], int, int]],
        positions: array[int],
        openers: array[int],
    ) -> None:
        """A warrior is its code, its start, and the warrior whose P-space it uses.

        Each round has an opener, and a position for each warrior. Both arrays have the type code I.
        Raises ValueError for a number out of range.
        """

    def fight(self, threads: int) -> tuple[list[int], int]:
        """For each round a bit for each survivor, and the number of instructions in all."""

class Stepper:
    def __init__(self, battle: Battle) -> None:
        """Loads the battle's last round."""

    def step(self) -> tuple[int, int, list[int], list[int], int] | None:
        """Runs one instruction: its warrior, address, reads and writes, and the warrior's processes after."""

    def upcoming(self) -> tuple[int, int] | None: ...
    def survivors(self) -> int: ...
    def processes(self, warrior: int) -> list[int]: ...
    def cell(self, address: int) -> _Cell: ...
