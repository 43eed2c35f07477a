from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from matchyard.core.game import Chance, Choice, Game, Move
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.games.ludo.geometry import GOAL, HOME, RING, SAFE, TOKENS, YARD, square

DIE = Chance(("1", "2", "3", "4", "5", "6"))
MOVES = ("t0", "t1", "t2", "t3")
RETIRE = "retire"

Tokens = tuple[tuple[int, ...], ...]
"""For each seat, the progress of each token."""


class Race(Struct, frozen=True):
    tokens: Tokens
    seat: int = 0
    die: int = 0
    """The roll that waits to be played, or 0 before the roll."""
    sixes: int = 0
    """How many this seat has rolled in a row."""
    finished: tuple[int, ...] = ()
    """Seats with every token in the goal, the earliest first."""
    retired: tuple[int, ...] = ()
    """Seats that missed a move, the earliest first."""
    rolled: tuple[int, int] | None = None
    """The seat that rolled last, and its roll, whether or not a token could move."""


def advanced(progress: int, die: int) -> int:
    """Where a roll takes a token that can play it."""
    return 0 if progress == YARD else progress + die


class Ludo(Game[Race], frozen=True):
    """Roll the die, and race your four tokens round the ring to the goal.

    A six can release a token, and rolls again, but a third six in a row loses the turn. Landing on rivals
    sends them back to their yard, except on the eight safe squares. The goal lies past your home squares,
    and needs an exact roll.

    With `blockades`, nobody lands on or passes a square that holds two tokens of one rival. Play goes on
    until all places are known, and you get a point for each player whom you beat.
    """

    players: Annotated[int, Meta(ge=2, le=4)] = 4
    blockades: bool = False

    def corner(self, seat: int) -> int:
        """Two players sit opposite each other."""
        return 2 * seat if self.players == 2 else seat

    def start(self) -> Race:
        return Race(((YARD,) * TOKENS,) * self.players)

    def turn(self, race: Race) -> Choice | Chance:
        if not race.die:
            return DIE
        return Choice(race.seat, [MOVES[token] for token in self.movable(race.tokens, race.seat, race.die)])

    def play(self, race: Race, move: Move) -> Race:
        if move == RETIRE:
            return self._retire(race)
        return self._walk(race, MOVES.index(move)) if race.die else self._roll(race, int(move))

    def outcome(self, race: Race) -> Outcome | None:
        if len(race.finished) + len(race.retired) < self.players - 1:
            return None
        order = [*race.finished, *self.racing(race), *reversed(race.retired)]
        points = [self.players - 1 - order.index(seat) for seat in range(self.players)]
        return Outcome.by_points(points, "all four tokens in the goal" if race.finished else "forfeit")

    def show(self, race: Race) -> object:
        return asdict(race) | {"starts": [square(self.corner(seat), 0) for seat in range(self.players)]}

    def missed(self, race: Race, seat: int, faults: Sequence[FaultKind]) -> Move:
        """The seat leaves the board and comes last, and the others play on."""
        return RETIRE

    def racing(self, race: Race) -> list[int]:
        """The seats that still take turns."""
        return [seat for seat in range(self.players) if seat not in race.finished + race.retired]

    def movable(self, tokens: Tokens, seat: int, die: int) -> list[int]:
        """The tokens that can play a roll."""
        return [
            token
            for token, progress in enumerate(tokens[seat])
            if (die == 6 if progress == YARD else progress + die <= GOAL)
            and not (self.blockades and self.blocked(tokens, seat, progress, die))
        ]

    def rivals_at(self, tokens: Tokens, seat: int, progress: int) -> list[tuple[int, int]]:
        """The rivals on the square that `seat` reaches with this progress: each one's seat and progress."""
        at = square(self.corner(seat), progress)
        if at is None:
            return []
        theirs = ((rival, (at - 13 * self.corner(rival)) % RING) for rival in range(self.players))
        return [
            (rival, far) for rival, far in theirs if rival != seat and far < HOME and far in tokens[rival]
        ]

    def captures(self, tokens: Tokens, seat: int, progress: int) -> list[tuple[int, int]]:
        """The rivals that landing there would send back."""
        return [] if progress in SAFE else self.rivals_at(tokens, seat, progress)

    def blocked(self, tokens: Tokens, seat: int, progress: int, die: int) -> bool:
        """Whether a rival pair stands in the way of a token, or where it would land."""
        path = range(progress + 1, advanced(progress, die) + 1)
        return any(
            tokens[rival].count(far) > 1 for step in path for rival, far in self.rivals_at(tokens, seat, step)
        )

    def _roll(self, race: Race, die: int) -> Race:
        race = replace(race, die=die, sixes=race.sixes + (die == 6), rolled=(race.seat, die))
        if race.sixes == 3:
            return self._next_seat(race)
        return race if self.movable(race.tokens, race.seat, die) else self._next_roll(race)

    def _walk(self, race: Race, token: int) -> Race:
        tokens, own = list(race.tokens), list(race.tokens[race.seat])
        own[token] = advanced(own[token], race.die)
        tokens[race.seat] = tuple(own)
        for rival, far in self.captures(race.tokens, race.seat, own[token]):
            tokens[rival] = tuple(YARD if progress == far else progress for progress in tokens[rival])
        if min(own) == GOAL:
            return self._next_seat(replace(race, tokens=tuple(tokens), finished=(*race.finished, race.seat)))
        return self._next_roll(replace(race, tokens=tuple(tokens)))

    def _retire(self, race: Race) -> Race:
        tokens = (*race.tokens[: race.seat], (YARD,) * TOKENS, *race.tokens[race.seat + 1 :])
        return self._next_seat(replace(race, tokens=tokens, retired=(*race.retired, race.seat)))

    def _next_roll(self, race: Race) -> Race:
        return replace(race, die=0) if race.die == 6 else self._next_seat(race)

    def _next_seat(self, race: Race) -> Race:
        seat = (race.seat + 1) % self.players
        while seat in race.finished or seat in race.retired:
            seat = (seat + 1) % self.players
        return replace(race, seat=seat, die=0, sixes=0)
