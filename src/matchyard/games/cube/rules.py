from typing import Annotated

from msgspec import Meta

from matchyard.boards.lines import Line, lines
from matchyard.boards.marks import EMPTY, MARKS, Grid, empty_cells, full_line, place
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome


class Cube(Game[Grid], frozen=True):
    """Tic-tac-toe in a cube, where a line may run through the layers.

    Take turns to mark a cell. A straight line from one side to the other wins, whether it lies in one layer
    or passes through them all.
    """

    size: Annotated[int, Meta(ge=3, le=4)] = 3

    @property
    def lines(self) -> tuple[Line, ...]:
        return lines((self.size,) * 3, self.size)

    def start(self) -> Grid:
        return Grid(EMPTY * self.size**3, seat=0)

    def turn(self, grid: Grid) -> Choice:
        return Choice(grid.seat, [str(cell) for cell in empty_cells(grid.cells)])

    def play(self, grid: Grid, move: Move) -> Grid:
        return Grid(place(grid.cells, int(move), MARKS[grid.seat]), 1 - grid.seat)

    def outcome(self, grid: Grid) -> Outcome | None:
        if full_line(grid.cells, self.lines):
            return Outcome.win(1 - grid.seat, f"{'three' if self.size == 3 else 'four'} in a line")
        return None if EMPTY in grid.cells else Outcome.draw("the cube is full")
