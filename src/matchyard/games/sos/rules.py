from typing import Annotated

from msgspec import Meta, Struct

from matchyard.boards.cells import EMPTY, free_moves, place
from matchyard.boards.marks import cell_moves
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome
from matchyard.games.sos.scoring import lines_through, spelt

LETTERS = "SO"
MOVES = cell_moves(100, LETTERS)


class Sheet(Struct, frozen=True):
    cells: str
    seat: int
    points: tuple[int, int]


class Sos(Game[Sheet], frozen=True):
    """Fill a grid with S and O, and score each time that you spell SOS.

    Take turns to put either letter in a cell. Each new SOS in a row, column or diagonal scores a point, and
    whoever scores moves again. When the grid is full, the most points win.

    Notation: a letter and then a cell, as in `S4` or `O0`.
    """

    size: Annotated[int, Meta(ge=3, le=10)] = 5

    def start(self) -> Sheet:
        return Sheet(EMPTY * self.size**2, seat=0, points=(0, 0))

    def turn(self, sheet: Sheet) -> Choice:
        return Choice(sheet.seat, free_moves(sheet.cells, MOVES))

    def play(self, sheet: Sheet, move: Move) -> Sheet:
        cell = int(move[1:])
        cells = place(sheet.cells, cell, move[0])
        scored = len(spelt(cells, lines_through(self.size)[cell]))
        if not scored:
            return Sheet(cells, 1 - sheet.seat, sheet.points)
        first, second = sheet.points
        return Sheet(cells, sheet.seat, (first, second + scored) if sheet.seat else (first + scored, second))

    def outcome(self, sheet: Sheet) -> Outcome | None:
        if EMPTY in sheet.cells:
            return None
        return Outcome.by_points(sheet.points, f"{max(sheet.points)} to {min(sheet.points)} on a full grid")
