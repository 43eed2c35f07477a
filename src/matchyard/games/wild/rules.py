from matchyard.boards.cells import free_moves, place
from matchyard.boards.marks import MARKS, Grid, cell_moves
from matchyard.boards.three import ThreeInARow
from matchyard.core.game import Choice, Move

MOVES = cell_moves(9, MARKS)


class Wild(ThreeInARow, frozen=True):
    """Tic-tac-toe in which either player may write an X or an O.

    Take turns to put either mark in a cell. Whoever completes a line of three like marks wins, or with the
    option `misere`, loses.

    Notation: a mark and then a cell, as in `X4` or `O0`.
    """

    misere: bool = False

    @property
    def line_loses(self) -> bool:
        return self.misere

    def turn(self, grid: Grid) -> Choice:
        return Choice(grid.seat, free_moves(grid.cells, MOVES))

    def play(self, grid: Grid, move: Move) -> Grid:
        return Grid(place(grid.cells, int(move[1]), move[0]), 1 - grid.seat)
