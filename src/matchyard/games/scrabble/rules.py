from functools import cache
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
    """Returns three numbers of a hand that sum to 15, or () if there are none."""
    return next((three for three in combinations(hand, 3) if sum(three) == 15), ())


@cache
def _unused(used: frozenset[int]) -> tuple[Move, ...]:
    return tuple(str(number) for number in NUMBERS if number not in used)


@cache
def _grown(hand: tuple[int, ...], move: Move) -> tuple[int, ...]:
    return tuple(sorted((*hand, int(move))))


@cache
def _win(seat: int, hand: tuple[int, ...]) -> Outcome | None:
    three = fifteen(hand)
    return Outcome.win(seat, " + ".join(map(str, three)) + " = 15") if three else None


class Scrabble(Game[Hands], frozen=True):
    """Collect numbers from 1 to 9 until three of yours add up to 15.

    Take turns to name an unused number. Whoever holds any three that sum to 15 wins.
    """

    def start(self) -> Hands:
        return Hands(((), ()), seat=0)

    def turn(self, hands: Hands) -> Choice:
        return Choice(hands.seat, list(_unused(frozenset(hands.held[0] + hands.held[1]))))

    def play(self, hands: Hands, move: Move) -> Hands:
        first, second = hands.held
        grown = _grown(hands.held[hands.seat], move)
        return Hands((first, grown) if hands.seat else (grown, second), 1 - hands.seat)

    def outcome(self, hands: Hands) -> Outcome | None:
        if won := _win(1 - hands.seat, hands.held[1 - hands.seat]):
            return won
        return Outcome.draw("every number is used") if len(hands.held[0] + hands.held[1]) == 9 else None
