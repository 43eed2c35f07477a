from matchyard.boards.marks import Grid, marks_board
from matchyard.core.board import Board
from matchyard.games.cube.rules import Cube


def board(game: Cube, grid: Grid) -> Board:
    """Puts the layers side by side."""
    size = game.size
    stacked = marks_board(grid.cells, size, game.winning_line(grid)).rows
    rows = [[cell for layer_row in stacked[row::size] for cell in layer_row] for row in range(size)]
    return Board(rows, "The layers, from the top one to the bottom one.", block=(size, size))
