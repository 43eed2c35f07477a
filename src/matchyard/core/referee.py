"""The referee of one game. Tournaments, the terminal and the browser all play through it."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random
from typing import Generic

from matchyard.core.bot import Ask, Bot
from matchyard.core.errors import IllegalMove, Mistake
from matchyard.core.game import Chance, Choice, Game, Move, S, choices
from matchyard.core.moves import position, why_illegal
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.core.seeds import derive

MAX_STEPS = 1_000_000


class Referee(Generic[S]):
    """Keeps a game's secrets, which are pending moves and future dice, and rolls the dice itself.

    While `outcome` is None, each choice in `waiting` needs a call of `move` or `miss`.
    To undo, make a new referee with the same seed and fewer steps: the dice fall as before.
    """

    def __init__(
        self,
        game: Game[S],
        seed: int,
        steps: Iterable[Move] = (),
        retired: Mapping[int, int] | None = None,
        names: tuple[str, ...] = (),
    ) -> None:
        """`names` are the players' by seat, if bots are to be told them."""
        self.game, self.names = game, names
        self.retired = dict(retired or {})
        """The seats for which the referee moves, each with the step that it missed."""
        self.steps = list(steps)
        self.given = len(self.steps)
        self.state = position(game, self.steps) if self.steps else game.start()
        self.outcome: Outcome | None = None
        self.waiting: tuple[Choice, ...] = ()
        self._seed = seed
        self._streams: dict[int, Random] = {}
        self._faults: dict[int, list[FaultKind]] = {}
        self._pending: dict[int, Move | Outcome] = {}
        self._advance()

    def ask(self, choice: Choice, limit: float | None = None) -> Ask[S]:
        """Returns the question for one of the choices in `waiting`."""
        if (stream := self._streams.get(choice.seat)) is None:
            stream = self._streams[choice.seat] = Random(self.seed_of(choice.seat))
        return Ask.of(self.game, self.state, choice, self.steps, stream, limit, self.names)

    def seed_of(self, seat: int) -> int:
        """Returns the seed of a seat's own random stream, which tells nothing of the dice or the others."""
        return derive(self._seed, "seat", seat)

    def move(self, seat: int, move: Move) -> None:
        legal = self.choice_of(seat).moves
        if move not in legal:
            raise IllegalMove(f'"{move}" is not legal. {why_illegal(move, legal)}.')
        self._submit(seat, move)

    def move_all(self, moves: Sequence[Move]) -> None:
        """Makes a move for each of the choices in `waiting`. The caller has checked that they are legal."""
        if self._pending:
            for choice, move in zip(self.waiting, moves, strict=True):
                self._submit(choice.seat, move)
        else:
            self._step(" ".join(moves))
            self._advance()

    def miss(self, seat: int, fault: FaultKind) -> None:
        choice = self.choice_of(seat)
        self._faults.setdefault(seat, []).append(fault)
        if (cost := self.game.missed(self.state, seat, self._faults[seat])) is None:
            self.retired[seat] = len(self.steps)
            cost = self._stand_in(choice)
        self._submit(seat, cost)

    def play_out(self, bots: Sequence[Bot[S]], limit: float | None = None) -> Outcome:
        """Lets trusted bots, one for each seat, finish the game."""
        while self.outcome is None:
            choice = self.waiting[0]
            self.move(choice.seat, self.ask(choice, limit).put_to(bots[choice.seat]))
        return self.outcome

    def choice_of(self, seat: int) -> Choice:
        """Returns a seat's choice in `waiting`, or raises IllegalMove if it has none."""
        for choice in self.waiting:
            if choice.seat == seat:
                return choice
        raise IllegalMove("The game is over." if self.outcome else "It is not this seat's turn.")

    def _submit(self, seat: int, move: Move | Outcome) -> None:
        if len(self._asked) == 1 and isinstance(move, str):
            self._step(move)
            self._advance()
            return
        self._pending[seat] = move
        if self.waiting[0].seat == seat:  # seats mostly answer in order
            self.waiting = self.waiting[1:]
        else:
            self.waiting = tuple([choice for choice in self.waiting if choice.seat != seat])
        if self.waiting:
            return
        moves, forfeits = [], []
        for choice in self._asked:
            if isinstance(made := self._pending.pop(choice.seat), Outcome):
                forfeits.append(made)
            else:
                moves.append(made)
        if forfeits:
            self._end(_worst_of(forfeits))
        else:
            self._step(" ".join(moves))
            self._advance()

    def _step(self, step: Move) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise Mistake(f"a game has not ended after {MAX_STEPS:,} steps. Give its rules a limit.")
        self.state = self.game.play(self.state, step)
        self.steps.append(step)

    def _advance(self) -> None:
        """Rolls dice, and moves for retired seats, until someone has a choice or the game is over."""
        while (outcome := self.game.outcome(self.state)) is None:
            turn = self.game.turn(self.state)
            if isinstance(turn, Chance):
                self._step(turn.moves[derive(self._seed, "chance", len(self.steps)) % len(turn.moves)])
                continue
            self.waiting = self._asked = choices(turn)
            if not self.retired:
                return
            made = {each.seat: self._stand_in(each) for each in self._asked if each.seat in self.retired}
            self.waiting = tuple(each for each in self._asked if each.seat not in made)
            if self.waiting:
                self._pending = dict(made)
                return
            self._step(" ".join(made.values()))
        self._end(outcome)

    def _stand_in(self, choice: Choice) -> Move:
        return choice.moves[derive(self._seed, "stand-in", len(self.steps), choice.seat) % len(choice.moves)]

    def _end(self, outcome: Outcome) -> None:
        self.outcome, self.waiting = demoted(outcome, self.retired), ()


def demoted(outcome: Outcome, retired: Collection[int]) -> Outcome:
    """Puts retired seats last. They score 0, or the game's lowest score if that is less."""
    if not retired:
        return outcome
    order = [math.inf if seat in retired else place for seat, place in enumerate(outcome.places)]
    least = min(0, *outcome.points)
    points = tuple(least if seat in retired else own for seat, own in enumerate(outcome.points))
    places = _places(order)
    note = "" if places == outcome.places else ", but a player that retired comes last"
    return Outcome(places, points, outcome.reason + note)


def _worst_of(forfeits: list[Outcome]) -> Outcome:
    """When seats forfeit in the same step, each gets the worst that any of the forfeits gives it."""
    worst = [max(places) for places in zip(*(each.places for each in forfeits), strict=True)]
    points = tuple(min(points) for points in zip(*(each.points for each in forfeits), strict=True))
    return Outcome(_places(worst), points, forfeits[0].reason)


def _places(order: Sequence[float]) -> tuple[int, ...]:
    """Ranks the lowest value first. Equal values share a place."""
    return tuple(1 + sum(other < own for other in order) for own in order)
