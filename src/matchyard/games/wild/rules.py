from matchyard.boards.cells import EMPTY, free_moves, full_line, place
from matchyard.boards.lines import lines
from matchyard.boards.marks import MARKS, Grid, cell_moves
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

LINES = lines((3, 3), 3)
MOVES = cell_moves(9, MARKS)


class Wild(Game[Grid], frozen=True):
    """Tic-tac-toe in which either player may write an X or an O.

    Take turns to put either mark in a cell. Whoever completes a line of three like marks wins, or with the
    option `misere`, loses.

    Notation: a mark and then a cell, as in `X4` or `O0`.
    """

    misere: bool = False

    def start(self) -> Grid:
        return Grid(EMPTY * 9, seat=0)

    def turn(self, grid: Grid) -> Choice:
        return Choice(grid.seat, free_moves(grid.cells, MOVES))

    def play(self, grid: Grid, move: Move) -> Grid:
        return Grid(place(grid.cells, int(move[1]), move[0]), 1 - grid.seat)

    def outcome(self, grid: Grid) -> Outcome | None:
        if not full_line(grid.cells, LINES):
            return None if EMPTY in grid.cells else Outcome.draw("the grid is full")
        if self.misere:
            return Outcome.win(grid.seat, "the other side made three in a row")
        return Outcome.win(1 - grid.seat, "three in a row")
