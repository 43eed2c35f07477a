"""Allan Goff's quantum tic-tac-toe. Marks are numbered from 1: X has the odd ones, and O the even."""

from functools import lru_cache
from itertools import combinations

from msgspec import Struct

from matchyard.boards.lines import Line, lines
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome
from matchyard.games.quantum.chains import Spooky, are_joined, collapse

LINES = lines((3, 3), 3)
PAIRS = {(a, b): f"{a}+{b}" for a in range(9) for b in range(a, 9)}
CELLS = {move: pair for pair, move in PAIRS.items()}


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


def full_lines(classical: tuple[int, ...]) -> list[tuple[int, Line]]:
    """Lists the lines of one player's classical marks as (highest number, line), the lowest first."""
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
        return Choice(seat, list(_pairs(tangle.classical)))

    def play(self, tangle: Tangle, move: Move) -> Tangle:
        if tangle.cycle:
            return Tangle(*collapse(tangle.classical, tangle.spooky, int(move[1])), tangle.number, False)
        a, b = CELLS[move]
        spooky = (*tangle.spooky, (tangle.number, a, b))
        if a == b:
            return Tangle(*collapse(tangle.classical, spooky, a), tangle.number + 1, False)
        return Tangle(tangle.classical, spooky, tangle.number + 1, are_joined(tangle.spooky, a, b))

    def outcome(self, tangle: Tangle) -> Outcome | None:
        return _outcome(tangle.classical)


@lru_cache(maxsize=4096)
def _pairs(classical: tuple[int, ...]) -> tuple[Move, ...]:
    free = [cell for cell in range(9) if not classical[cell]]
    return tuple(map(PAIRS.__getitem__, combinations(free if len(free) > 1 else free * 2, 2)))


@lru_cache(maxsize=4096)  # most moves settle nothing
def _outcome(classical: tuple[int, ...]) -> Outcome | None:
    seats = [seat_of(highest) for highest, _ in full_lines(classical)]
    if not seats:
        return Outcome.draw("the grid is full") if all(classical) else None
    if len(set(seats)) == 1:
        return Outcome.win(seats[0], "three in a row")
    return Outcome.by_points((0.5, 1) if seats[0] else (1, 0.5), "the earlier of two lines, 1 to 1/2")
