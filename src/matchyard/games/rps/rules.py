from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from matchyard.core.game import Choice, Game, Move, Together
from matchyard.core.outcome import FaultKind, Outcome

HANDS = ("rock", "paper", "scissors")
"""Each beats the one before it."""
THROW = Together((Choice(0, HANDS), Choice(1, HANDS)))


def margin(hand: int, other: int) -> int:
    """Returns 1 if `hand` beats `other`, -1 if it loses, and 0 for a tie. Both are places in HANDS."""
    return (hand - other + 1) % 3 - 1


class Tally(Struct, frozen=True):
    thrown: int = 0
    score: tuple[int, int] = (0, 0)
    last: tuple[Move, ...] = ()
    """Each seat's hand in the latest throw."""


class RockPaperScissors(Game[Tally], frozen=True):
    """Read your opponent's habits before they read yours.

    Both players throw at once. Paper beats rock, scissors beat paper, and rock beats scissors. Each throw
    that you win is a point, and whoever has more after the last throw wins.
    """

    throws: Annotated[int, Meta(ge=1, le=100_000)] = 1000

    def start(self) -> Tally:
        return Tally()

    def turn(self, tally: Tally) -> Together:
        return THROW

    def play(self, tally: Tally, move: Move) -> Tally:
        first, second = move.split()
        won = margin(HANDS.index(first), HANDS.index(second))
        score = (tally.score[0] + (won > 0), tally.score[1] + (won < 0))
        return Tally(tally.thrown + 1, score, (first, second))

    def outcome(self, tally: Tally) -> Outcome | None:
        if tally.thrown < self.throws:
            return None
        return Outcome.by_points(tally.score, f"{max(tally.score)} to {min(tally.score)} in throws won")

    def missed(self, tally: Tally, seat: int, faults: Sequence[FaultKind]) -> Outcome:
        """The seat loses its points and every throw that is left, so that quitting never pays."""
        points = [0, 0]
        points[1 - seat] = tally.score[1 - seat] + self.throws - tally.thrown
        return Outcome.by_points(points, f"forfeit ({faults[-1]})")
