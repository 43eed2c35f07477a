from random import Random

from matchyard import Board, Cell, Chance, Choice, Definition, Game, Move, Outcome, Struct

DECK = "JQK"


class Hand(Struct, frozen=True):
    cards: str = ""
    """By seat. A player sees ? for the other's."""
    bets: tuple[Move, ...] = ()


class Kuhn(Game[Hand], frozen=True):
    """Each player stakes a chip, and gets one card of a jack, a queen and a king. Win as many as you can.

    In turn, check or bet one more chip. After a bet, the other player calls it or folds.
    After a call or two checks, the higher card takes the pot.
    """

    for_points = True

    def start(self) -> Hand:
        return Hand()

    def turn(self, hand: Hand) -> Choice | Chance:
        if not hand.cards:
            return Chance([first + second for first in DECK for second in DECK if first != second])
        return Choice(len(hand.bets) % 2, ("fold", "call") if "bet" in hand.bets else ("check", "bet"))

    def play(self, hand: Hand, move: Move) -> Hand:
        return Hand(hand.cards, (*hand.bets, move)) if hand.cards else Hand(move)

    def outcome(self, hand: Hand) -> Outcome | None:
        if "fold" in hand.bets:
            winner, reason = len(hand.bets) % 2, "a fold"
        elif "call" in hand.bets or hand.bets == ("check", "check"):
            winner, reason = int(DECK.index(hand.cards[1]) > DECK.index(hand.cards[0])), "the higher card"
        else:
            return None
        chips = 2 if "call" in hand.bets else 1
        return Outcome.by_points([chips if seat == winner else -chips for seat in (0, 1)], reason)

    def observe(self, hand: Hand, seat: int) -> Hand:
        return Hand("".join(card if each == seat else "?" for each, card in enumerate(hand.cards)), hand.bets)

    def guess(self, seen: Hand, seat: int, rng: Random) -> Hand:
        return Hand(seen.cards.replace("?", rng.choice(DECK.replace(seen.cards[seat], ""))), seen.bets)


def board(game: Kuhn, hand: Hand) -> Board:
    """The two cards, above the two moves."""
    cards = [Cell(card.strip(), seat) for seat, card in enumerate(hand.cards.ljust(2))]
    moves = ("fold", "call") if "bet" in hand.bets else ("check", "bet")
    pot = 2 + hand.bets.count("bet") + hand.bets.count("call")
    caption = f"Pot: {pot}. {', '.join(hand.bets).capitalize()}"
    return Board([cards, [Cell(moves=(move,), name=move) for move in moves]], caption.strip())


definition = Definition(name="kuhn", title="Kuhn poker", rules=Kuhn, board=board)
