"""A grid kept as a string, with a character for each cell."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from matchyard.boards.lines import Line
from matchyard.core.board import Board, Cell

EMPTY = "-"
MARKS = "XO"


class Grid(Struct, frozen=True):
    cells: str
    seat: int


def place(cells: str, cell: int, mark: str) -> str:
    return cells[:cell] + mark + cells[cell + 1 :]


def empty_cells(cells: str) -> list[int]:
    return [cell for cell, mark in enumerate(cells) if mark == EMPTY]


def full_line(cells: str, lines: Iterable[Line]) -> Line:
    """The first line that holds one mark throughout, or () if there is none."""
    for line in lines:
        mark = cells[line[0]]
        if mark != EMPTY and mark == cells[line[1]] and all(cells[cell] == mark for cell in line):
            return line
    return ()


def marks_board(cells: str, columns: int, lit: Iterable[int] = ()) -> Board:
    """The board of a game in which X and O are the seats' marks and a move is a cell's number."""
    lit = set(lit)
    drawn = [
        Cell(moves=(str(cell),), name=str(cell))
        if mark == EMPTY
        else Cell(mark, MARKS.index(mark), name=str(cell), lit=cell in lit)
        for cell, mark in enumerate(cells)
    ]
    return Board(_rows(drawn, columns))


def shared_board(
    cells: str, columns: int, letters: Sequence[str], lit: Iterable[int], caption: str = ""
) -> Board:
    """The board of a game in which marks are nobody's, and a move is one of `letters` and a cell's number."""
    lit = set(lit)
    drawn = [
        Cell(moves=tuple(f"{letter}{cell}" for letter in letters), name=str(cell))
        if mark == EMPTY
        else Cell(mark, name=str(cell), lit=cell in lit)
        for cell, mark in enumerate(cells)
    ]
    return Board(_rows(drawn, columns), caption)


def _rows(cells: list[Cell], columns: int) -> list[list[Cell]]:
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]
