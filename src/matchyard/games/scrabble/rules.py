from itertools import combinations

from msgspec import Struct

from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import Outcome

NUMBERS = range(1, 10)


class Hands(Struct, frozen=True):
    held: tuple[tuple[int, ...], tuple[int, ...]]
    """Each seat's numbers, from low to high."""
    seat: int


def fifteen(hand: tuple[int, ...]) -> tuple[int, ...]:
    """Three numbers of a hand that sum to 15, or () if there are none."""
    return next((three for three in combinations(hand, 3) if sum(three) == 15), ())


class Scrabble(Game[Hands], frozen=True):
    """Collect numbers from 1 to 9 until three of yours add up to 15.

    Take turns to name an unused number. Whoever holds any three that sum to 15 wins.
    """

    def start(self) -> Hands:
        return Hands(((), ()), seat=0)

    def turn(self, hands: Hands) -> Choice:
        used = hands.held[0] + hands.held[1]
        return Choice(hands.seat, [str(number) for number in NUMBERS if number not in used])

    def play(self, hands: Hands, move: Move) -> Hands:
        first, second = hands.held
        grown = tuple(sorted((*hands.held[hands.seat], int(move))))
        return Hands((first, grown) if hands.seat else (grown, second), 1 - hands.seat)

    def outcome(self, hands: Hands) -> Outcome | None:
        if three := fifteen(hands.held[1 - hands.seat]):
            return Outcome.win(1 - hands.seat, " + ".join(map(str, three)) + " = 15")
        return Outcome.draw("every number is used") if len(hands.held[0] + hands.held[1]) == 9 else None
