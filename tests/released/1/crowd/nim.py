from matchyard import Choice, Game, Outcome


class Nim(Game[tuple[int, int]]):
    """Nine take one or two sticks in turn. Whoever would move after the last one wins."""

    @property
    def seats(self):
        return 9

    def start(self):
        return 11, 0

    def turn(self, pile):
        return Choice(pile[1], ("1", "2")[: pile[0]])

    def play(self, pile, move):
        return pile[0] - int(move), (pile[1] + 1) % 9

    def outcome(self, pile):
        won = [seat == pile[1] for seat in range(9)]
        places, points = tuple(2 - each for each in won), tuple(map(float, won))
        return None if pile[0] else Outcome(places=places, points=points, reason="no stick is left")
