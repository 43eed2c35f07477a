"""Where things are on the 15 by 15 board. A place is (row, column), counted from the top left.

Corners count clockwise from the top left. A token's progress is how far it has walked from its start.
"""

Place = tuple[int, int]

SIZE = 15
RING = 52
TOKENS = 4
YARD = -1
"""The progress of a token that has not been released."""
HOME = 51
"""The progress on the first of the five home squares, where no rival can follow."""
GOAL = 56
SAFE = frozenset(start + past for start in range(0, RING, 13) for past in (0, 8))
"""Squares of the ring on which nobody is captured."""


def _turned(places: list[Place], corner: int) -> tuple[Place, ...]:
    for _ in range(corner):
        places = [(column, SIZE - 1 - row) for row, column in places]
    return tuple(places)


_QUARTER = [*((6, column) for column in range(1, 6)), *((row, 6) for row in range(5, -1, -1)), (0, 7), (0, 8)]

RING_PLACES = tuple(place for corner in range(4) for place in _turned(_QUARTER, corner))
"""By square. Corner c starts on square 13 c."""
HOME_PLACES = tuple(_turned([(7, column) for column in range(1, 7)], corner) for corner in range(4))
"""By corner: the five home squares, then the goal."""
YARD_PLACES = tuple(_turned([(2, 2), (2, 3), (3, 2), (3, 3)], corner) for corner in range(4))
"""By corner, then by token. A yard is the 6 by 6 block around them."""


def square(corner: int, progress: int) -> int | None:
    """Returns the square of the ring that a token is on, or None if it is off the ring."""
    return (13 * corner + progress) % RING if YARD < progress < HOME else None


def place(corner: int, token: int, progress: int) -> Place:
    if (on_ring := square(corner, progress)) is not None:
        return RING_PLACES[on_ring]
    return YARD_PLACES[corner][token] if progress == YARD else HOME_PLACES[corner][progress - HOME]
