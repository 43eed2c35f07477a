from matchyard.boards.cells import full_line
from matchyard.boards.marks import Grid, marks_board
from matchyard.core.board import Board
from matchyard.games.misere.rules import LINES, Misere


def board(game: Misere, grid: Grid) -> Board:
    return marks_board(grid.cells, 3, full_line(grid.cells, LINES))
