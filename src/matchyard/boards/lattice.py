# cython: language_level=3
"""The rules of tic-tac-toe on a square or in a cube, which both the games and their searches call.

In a set of cells, bit n is cell n.
"""

import cython
from cython import ulonglong
from cython.cimports.matchyard.boards.marking import Marking
from cython.cimports.matchyard.compiled.intrinsics import trailing_zeros

from matchyard.boards.lines import lines
from matchyard.boards.marks import MARKS
from matchyard.compiled.decorators import inlined, kernel

MOVES = tuple(map(str, range(64)))
# The lines through one cell. The middle of the small cube has the most.
Star = cython.struct(count=cython.int, lines=ulonglong[13])  # type: ignore[misc, valid-type]


@inlined
def only(cell: cython.int) -> ulonglong:
    return cython.cast(ulonglong, 1) << cell


@cython.final
@cython.cclass
class Lattice(Marking):
    """Holds the cells and the winning lines of a square or a cube with 3 or 4 cells on a side."""

    size: cython.int
    cell_count: cython.int
    cells: ulonglong
    line_count: cython.int
    lines: ulonglong[76]
    stars: Star[64]

    def __init__(self, size: cython.int, dimensions: int = 3, line_loses: bool = False) -> None:
        if size not in (3, 4) or dimensions not in (2, 3):
            raise ValueError("the size must be 3 or 4, in 2 or 3 dimensions")
        Marking.__init__(self, MOVES, line_loses)
        self.size, self.cell_count = size, int(size**dimensions)
        cell: cython.int
        for line in lines((size,) * dimensions, size):
            mask: ulonglong = sum([only(member) for member in line])
            self.cells |= mask
            self.lines[self.line_count] = mask
            self.line_count += 1
            for cell in line:
                star: cython.pointer[Star] = cython.address(self.stars[cell])
                star.lines[star.count] = mask
                star.count += 1

    @inlined
    def free(self, filled: ulonglong) -> ulonglong:
        return self.cells & ~filled

    @inlined
    def line_through(self, marks: ulonglong, cell: cython.int) -> ulonglong:
        """Returns a line through the cell that these marks fill, or 0."""
        star: cython.pointer[Star] = cython.address(self.stars[cell])
        for each in range(star.count):
            if not star.lines[each] & ~marks:
                return star.lines[each]
        return 0

    @kernel
    def has_line(self, marks: ulonglong, cell: cython.int) -> cython.bint:
        return self.line_through(marks, cell) != 0

    def marking(self, cells: str, seat: cython.int) -> tuple[Marking, int, int]:
        return self, self.marks_of(cells, seat), self.marks_of(cells, 1 - seat)

    @kernel(gil=True, public=True)
    def marks_of(self, cells: str, seat: cython.int) -> ulonglong:
        """Returns the cells that a seat has marked, from a grid's text."""
        if len(cells) != self.cell_count or seat not in (0, 1):
            raise ValueError("no such position")
        wanted: cython.Py_UCS4 = MARKS[seat]
        marks: ulonglong = 0
        cell: cython.int
        mark: cython.Py_UCS4
        for cell, mark in enumerate(cells):
            marks |= only(cell) if mark == wanted else 0
        return marks

    def moves(self, cells: str) -> list[str]:
        free = self.free(self.marks_of(cells, 0) | self.marks_of(cells, 1))
        return [MOVES[cell] for cell in members(free)]

    def winning_line(self, cells: str) -> list[int]:
        """Returns the cells of a line that one seat has filled, or none."""
        for seat in range(2):
            rest = marks = self.marks_of(cells, seat)
            while rest:
                if line := self.line_through(marks, trailing_zeros(rest)):
                    return members(line)
                rest &= rest - 1
        return []


@kernel(gil=True)
def members(cells: ulonglong) -> list[int]:
    found = []
    while cells:
        found.append(trailing_zeros(cells))
        cells &= cells - 1
    return found
