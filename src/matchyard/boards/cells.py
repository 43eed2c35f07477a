# cython: language_level=3, boundscheck=True
"""What searches do most to a grid that is kept as a string, with a character for each cell."""

from collections.abc import Iterable
from typing import Final

import cython

from matchyard.boards.lines import Line

EMPTY = "-"
_EMPTY: Final[cython.Py_UCS4] = EMPTY


def place(cells: str, cell: cython.Py_ssize_t, mark: str) -> str:
    return f"{cells[:cell]}{mark}{cells[cell + 1 :]}"


def free_moves(cells: str, moves_by_cell: tuple[tuple[str, ...], ...]) -> list[str]:
    """Returns the moves of all the empty cells."""
    found: list[str] = []
    mark: cython.Py_UCS4
    for cell, mark in enumerate(cells):
        if mark == _EMPTY:
            found.extend(moves_by_cell[cell])
    return found


def full_line(cells: str, lines: Iterable[Line]) -> Line:
    """Returns the first line that holds one mark throughout, or () if there is none."""
    line: tuple[int, ...]
    cell: cython.Py_ssize_t
    for line in lines:
        cell = line[0]
        mark = cells[cell]
        if mark != _EMPTY:
            for cell in line:
                if cells[cell] != mark:
                    break
            else:
                return line
    return ()
