from typing import Annotated

from msgspec import Meta

from matchyard.boards.cells import EMPTY, free_moves, place
from matchyard.boards.marks import Grid, cell_moves
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

MOVES = cell_moves(100)


class Treblecross(Game[Grid], frozen=True):
    """One long row, in which both players are X, and three side by side win.

    Take turns to mark a cell. Whoever completes the three wins, no matter who wrote the other two.
    """

    length: Annotated[int, Meta(ge=3, le=100)] = 15

    def start(self) -> Grid:
        return Grid(EMPTY * self.length, seat=0)

    def turn(self, row: Grid) -> Choice:
        return Choice(row.seat, free_moves(row.cells, MOVES))

    def play(self, row: Grid, move: Move) -> Grid:
        return Grid(place(row.cells, int(move), "X"), 1 - row.seat)

    def outcome(self, row: Grid) -> Outcome | None:
        return Outcome.win(1 - row.seat, "three side by side") if "XXX" in row.cells else None
