"""Connect Four. A set of cells is a number, with a spare bit on top of each column so that no line wraps:

5 12 19 26 33 40 47
4 11 18 25 32 39 46
3 10 17 24 31 38 45
2  9 16 23 30 37 44
1  8 15 22 29 36 43
0  7 14 21 28 35 42
"""

from msgspec import Struct

from matchyard.boards.marks import EMPTY, MARKS
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
DIRECTIONS = (1, STRIDE - 1, STRIDE, STRIDE + 1)


def bit(column: int, row: int) -> int:
    """Columns count from the left and rows from the bottom, both from 0."""
    return 1 << (STRIDE * column + row)


BOTTOMS = {str(column + 1): bit(column, 0) for column in range(COLUMNS)}
TOPS = {str(column + 1): bit(column, ROWS - 1) for column in range(COLUMNS)}


def fours(discs: int) -> int:
    """Those of the discs that lie in a line of four."""
    found = 0
    for step in DIRECTIONS:
        pairs = discs & discs >> step
        if starts := pairs & pairs >> 2 * step:
            found |= starts | starts << step | starts << 2 * step | starts << 3 * step
    return found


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
        """The seat in each cell, top row first."""
        return [[self.owner(column, row) for column in range(COLUMNS)] for row in reversed(range(ROWS))]


class ConnectFour(Game[Rack], frozen=True):
    """Drop discs into a rack, and be the first to get four in a line.

    Take turns to pick one of seven columns. A row, column or diagonal wins.
    """

    def start(self) -> Rack:
        return Rack(0, 0)

    def turn(self, rack: Rack) -> Choice:
        filled = rack.own | rack.other
        return Choice(rack.seat, [move for move, top in TOPS.items() if not filled & top])

    def play(self, rack: Rack, move: Move) -> Rack:
        filled = rack.own | rack.other
        landing = (filled + BOTTOMS[move]) & ~filled  # the carry runs up the column to its first gap
        return Rack(rack.other, rack.own | landing)

    def outcome(self, rack: Rack) -> Outcome | None:
        if fours(rack.other):
            return Outcome.win(1 - rack.seat, "four in a row")
        return Outcome.draw("the board is full") if rack.discs == COLUMNS * ROWS else None

    def show(self, rack: Rack) -> object:
        rows = ["".join(EMPTY if seat is None else MARKS[seat] for seat in row) for row in rack.owners()]
        return {"rows": rows, "seat": rack.seat}
