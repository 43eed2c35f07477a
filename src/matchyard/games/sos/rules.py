from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from matchyard.boards.lines import Line, lines
from matchyard.boards.marks import EMPTY, empty_cells, place
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

LETTERS = "SO"


class Sheet(Struct, frozen=True):
    cells: str
    seat: int
    points: tuple[int, int]


@cache
def lines_through(size: int, cell: int) -> tuple[Line, ...]:
    return tuple(line for line in lines((size, size), 3) if cell in line)


def spelt(cells: str, among: tuple[Line, ...]) -> list[Line]:
    """The lines that read SOS."""
    return [(a, b, c) for a, b, c in among if cells[b] == "O" and cells[a] == cells[c] == "S"]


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
        free = empty_cells(sheet.cells)
        return Choice(sheet.seat, [f"{letter}{cell}" for cell in free for letter in LETTERS])

    def play(self, sheet: Sheet, move: Move) -> Sheet:
        cell = int(move[1:])
        cells = place(sheet.cells, cell, move[0])
        scored = len(spelt(cells, lines_through(self.size, cell)))
        if not scored:
            return Sheet(cells, 1 - sheet.seat, sheet.points)
        first, second = sheet.points
        return Sheet(cells, sheet.seat, (first, second + scored) if sheet.seat else (first + scored, second))

    def outcome(self, sheet: Sheet) -> Outcome | None:
        if EMPTY in sheet.cells:
            return None
        return Outcome.by_points(sheet.points, f"{max(sheet.points)} to {min(sheet.points)} on a full grid")
