"""Allan Goff's quantum tic-tac-toe. Marks are numbered from 1: X has the odd ones, and O the even."""

from itertools import combinations

from msgspec import Struct

from matchyard.boards.lines import Line, lines
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

LINES = lines((3, 3), 3)

Spooky = tuple[int, int, int]
"""A mark's number, and the two cells that it may end in."""


class Tangle(Struct, frozen=True):
    classical: tuple[int, ...]
    """For each cell, the number of the mark that has settled there, or 0."""
    spooky: tuple[Spooky, ...]
    """The marks that have not settled, the newest last."""
    number: int
    """The next mark's."""
    cycle: bool
    """The newest mark closed a cycle, which must collapse before the next is placed."""


def seat_of(number: int) -> int:
    return 1 - number % 2


def entangled(spooky: tuple[Spooky, ...], cell: int) -> list[int]:
    """The cell, and all that a chain of marks joins to it."""
    group = [cell]
    for member in group:
        for _, a, b in spooky:
            if member in (a, b) and a + b - member not in group:
                group.append(a + b - member)
    return group


def collapse(tangle: Tangle, cell: int) -> Tangle:
    """Settles the newest mark in `cell`. A settled mark drives each other mark there to its second cell."""
    classical = list(tangle.classical)
    *loose, (newest, _, _) = tangle.spooky
    settling = [(newest, cell)]
    for number, home in settling:
        classical[home] = number
        settling += [(other, a + b - home) for other, a, b in loose if home in (a, b)]
        loose = [mark for mark in loose if home not in mark[1:]]
    return Tangle(tuple(classical), tuple(loose), tangle.number, cycle=False)


def full_lines(classical: tuple[int, ...]) -> list[tuple[int, Line]]:
    """Each line of one player's classical marks, behind its highest number, the lowest of those first."""
    found = []
    for line in LINES:
        a, b, c = classical[line[0]], classical[line[1]], classical[line[2]]
        if a and b and c and a % 2 == b % 2 == c % 2:
            found.append((max(a, b, c), line))
    return sorted(found)


class Quantum(Game[Tangle], frozen=True):
    """Tic-tac-toe in which each mark is in two cells at once, until it settles.

    Take turns to put a numbered mark in two cells. When marks form a cycle, the other player settles the
    newest in one of its cells, which settles all that are tangled with it, and then moves. A last free cell
    is taken outright.

    Three settled marks in a line win. If both players get a line, the one whose highest number is lower
    scores 1, and the other 1/2.

    Notation: `0+8` marks two cells, `!0` settles a cycle, and `4+4` takes the last cell.
    """

    def start(self) -> Tangle:
        return Tangle((0,) * 9, (), number=1, cycle=False)

    def turn(self, tangle: Tangle) -> Choice:
        seat = seat_of(tangle.number)
        if tangle.cycle:
            return Choice(seat, [f"!{cell}" for cell in tangle.spooky[-1][1:]])
        free = [cell for cell, number in enumerate(tangle.classical) if not number]
        pairs = combinations(free, 2) if len(free) > 1 else [(free[0], free[0])]
        return Choice(seat, [f"{a}+{b}" for a, b in pairs])

    def play(self, tangle: Tangle, move: Move) -> Tangle:
        if tangle.cycle:
            return collapse(tangle, int(move[1]))
        a, b = int(move[0]), int(move[2])
        spooky = (*tangle.spooky, (tangle.number, a, b))
        after = Tangle(tangle.classical, spooky, tangle.number + 1, b in entangled(tangle.spooky, a))
        return collapse(after, a) if a == b else after

    def outcome(self, tangle: Tangle) -> Outcome | None:
        seats = [seat_of(highest) for highest, _ in full_lines(tangle.classical)]
        if not seats:
            return Outcome.draw("the grid is full") if all(tangle.classical) else None
        if len(set(seats)) == 1:
            return Outcome.win(seats[0], "three in a row")
        return Outcome.by_points((0.5, 1) if seats[0] else (1, 0.5), "the earlier of two lines, 1 to 1/2")
