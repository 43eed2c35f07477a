from matchyard.boards.marks import MARKS
from matchyard.core.board import Board, Cell
from matchyard.games.connect4.bitboard import COLUMNS, ROWS, bit, fours
from matchyard.games.connect4.rules import ConnectFour, Rack


def board(game: ConnectFour, rack: Rack) -> Board:
    """A column's move is in the cell where its next disc would land."""
    lit = fours(rack.other)

    def cell(column: int, row: int) -> Cell:
        if (seat := rack.owner(column, row)) is not None:
            return Cell(MARKS[seat], seat, lit=bool(lit & bit(column, row)))
        if row and rack.owner(column, row - 1) is None:
            return Cell()
        return Cell(moves=(str(column + 1),), name=str(column + 1))

    return Board([[cell(column, row) for column in range(COLUMNS)] for row in reversed(range(ROWS))])
