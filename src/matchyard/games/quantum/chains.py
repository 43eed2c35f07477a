# cython: language_level=3, boundscheck=True
"""Marks that have not settled, and the chains of cells that they join."""

import cython

Spooky = tuple[int, int, int]
"""A mark's number, and the two cells that it may end in."""


def are_joined(spooky: tuple[Spooky, ...], first: cython.int, second: cython.int) -> bool:
    """Says whether a chain of marks leads from one cell to the other."""
    a: cython.int
    b: cython.int
    reached: cython.int = 1 << first  # a bit for each cell
    before: cython.int = 0
    while reached != before:
        before = reached
        for _, a, b in spooky:
            if reached & (1 << a | 1 << b):
                reached |= 1 << a | 1 << b
    return reached >> second & 1 == 1


def collapse(
    classical: tuple[int, ...], spooky: tuple[Spooky, ...], cell: int
) -> tuple[tuple[int, ...], tuple[Spooky, ...]]:
    """Settles the newest mark in `cell`. A settled mark drives each other mark there to its second cell.

    Returns the numbers that have settled in each cell, and the marks that are left.
    """
    a: cython.int
    b: cython.int
    home: cython.int
    settled = list(classical)
    *loose, newest = spooky
    settling = [(newest[0], cell)]
    for number, home in settling:
        settled[home] = number
        marks, loose = loose, []
        for mark in marks:
            other, a, b = mark
            if home in (a, b):
                settling.append((other, a + b - home))
            else:
                loose.append(mark)
    return tuple(settled), tuple(loose)
