"""Connect Four. bitboard.py says how a number stands for a set of cells."""

from msgspec import Struct

from matchyard.boards.cells import EMPTY
from matchyard.boards.marking import Marking
from matchyard.boards.marks import MARKS
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome
from matchyard.games.connect4.bitboard import (
    COLUMNS,
    MOVES,
    ROWS,
    Drops,
    bit,
    has_four,
    is_full,
    landing,
    open_columns,
)

_DROPS = Drops()
_COLUMN_OF = {move: column for column, move in enumerate(MOVES)}


class Rack(Struct, frozen=True):
    own: int
    """The discs of the side to move."""
    other: int

    @property
    def discs(self) -> int:
        return (self.own | self.other).bit_count()

    @property
    def seat(self) -> int:
        return self.discs % 2

    def owner(self, column: int, row: int) -> int | None:
        cell = bit(column, row)
        return self.seat if cell & self.own else 1 - self.seat if cell & self.other else None

    def owners(self) -> list[list[int | None]]:
        """Returns the seat in each cell, top row first."""
        return [[self.owner(column, row) for column in range(COLUMNS)] for row in reversed(range(ROWS))]


class ConnectFour(Game[Rack], frozen=True):
    """Drop discs into a rack, and be the first to get four in a line.

    Take turns to pick one of seven columns. A row, column or diagonal wins.
    """

    def start(self) -> Rack:
        return Rack(0, 0)

    def turn(self, rack: Rack) -> Choice:
        return Choice(rack.seat, open_columns(rack.own | rack.other))

    def play(self, rack: Rack, move: Move) -> Rack:
        return Rack(rack.other, rack.own | landing(rack.own | rack.other, _COLUMN_OF[move]))

    def outcome(self, rack: Rack) -> Outcome | None:
        if has_four(rack.other):
            return Outcome.win(1 - rack.seat, "four in a row")
        return Outcome.draw("the board is full") if is_full(rack.own | rack.other) else None

    def marking(self, rack: Rack) -> tuple[Marking, int, int]:
        return _DROPS, rack.own, rack.other

    def show(self, rack: Rack) -> object:
        rows = ["".join(EMPTY if seat is None else MARKS[seat] for seat in row) for row in rack.owners()]
        return {"rows": rows, "seat": rack.seat}
