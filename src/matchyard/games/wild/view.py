from matchyard.boards.cells import full_line
from matchyard.boards.marks import MARKS, Grid, shared_board
from matchyard.boards.three import LINES
from matchyard.core.board import Board
from matchyard.games.wild.rules import Wild


def board(game: Wild, grid: Grid) -> Board:
    return shared_board(grid.cells, 3, MARKS, full_line(grid.cells, LINES))
