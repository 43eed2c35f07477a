from matchyard.boards.cells import EMPTY, free_moves, full_line, place
from matchyard.boards.lines import lines
from matchyard.boards.marks import MARKS, Grid, cell_moves
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

LINES = lines((3, 3), 3)
MOVES = cell_moves(9)


class Misere(Game[Grid], frozen=True):
    """Tic-tac-toe in reverse: whoever gets three in a line loses.

    Take turns to mark a cell, and avoid filling a row, column or diagonal.
    """

    def start(self) -> Grid:
        return Grid(EMPTY * 9, seat=0)

    def turn(self, grid: Grid) -> Choice:
        return Choice(grid.seat, free_moves(grid.cells, MOVES))

    def play(self, grid: Grid, move: Move) -> Grid:
        return Grid(place(grid.cells, int(move), MARKS[grid.seat]), 1 - grid.seat)

    def outcome(self, grid: Grid) -> Outcome | None:
        if full_line(grid.cells, LINES):
            return Outcome.win(grid.seat, "the other side made three in a row")
        return None if EMPTY in grid.cells else Outcome.draw("the grid is full")
