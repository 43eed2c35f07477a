"""The referee of one game. Tournaments, the terminal and the browser all play through it."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Generic

from matchyard.core.bot import Ask, Bot
from matchyard.core.errors import IllegalMove, Mistake
from matchyard.core.game import Chance, Choice, Game, Move, S, choices
from matchyard.core.moves import list_moves, position
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.core.seeds import derive

MAX_STEPS = 1_000_000


class Referee(Generic[S]):
    """Keeps a game's secrets, which are pending moves and future dice, and rolls the dice itself.

    While `outcome` is None, each choice in `waiting` needs a call of `move` or `miss`.
    To undo, make a new referee with the same seed and fewer steps: the dice fall as before.
    """

    def __init__(self, game: Game[S], seed: int, steps: Iterable[Move] = ()) -> None:
        self.game = game
        self.steps = list(steps)
        self.given = len(self.steps)
        self.state = position(game, self.steps)
        self.outcome: Outcome | None = None
        self.waiting: tuple[Choice, ...] = ()
        self._seed = seed
        self._streams = [Random(derive(seed, "seat", seat)) for seat in range(game.seats)]
        self._faults: list[list[FaultKind]] = [[] for _ in range(game.seats)]
        self._pending: dict[int, Move | Outcome] = {}
        self._advance()

    def ask(self, choice: Choice, limit: float | None = None) -> Ask[S]:
        """Returns the question for one of the choices in `waiting`."""
        return Ask.of(self.game, self.state, choice, self.steps, self._streams[choice.seat], limit)

    def move(self, seat: int, move: Move) -> None:
        legal = self._choice(seat).moves
        if move not in legal:
            raise IllegalMove(f'"{move}" is not legal. Legal moves: {list_moves(legal)}.')
        self._submit(seat, move)

    def miss(self, seat: int, fault: FaultKind) -> None:
        self._choice(seat)
        self._faults[seat].append(fault)
        self._submit(seat, self.game.missed(self.state, seat, self._faults[seat]))

    def play_out(self, bots: Sequence[Bot[S]], limit: float | None = None) -> Outcome:
        """Lets trusted bots, one for each seat, finish the game."""
        while self.outcome is None:
            choice = self.waiting[0]
            self.move(choice.seat, self.ask(choice, limit).put_to(bots[choice.seat]))
        return self.outcome

    def _choice(self, seat: int) -> Choice:
        for choice in self.waiting:
            if choice.seat == seat:
                return choice
        raise IllegalMove("the game is over." if self.outcome else "it is not this seat's turn.")

    def _submit(self, seat: int, move: Move | Outcome) -> None:
        if len(self._asked) == 1 and isinstance(move, str):
            self._step(move)
            self._advance()
            return
        self._pending[seat] = move
        self.waiting = tuple(choice for choice in self.waiting if choice.seat != seat)
        if self.waiting:
            return
        pending, self._pending = self._pending, {}
        forfeits = {seat: cost for seat, cost in pending.items() if isinstance(cost, Outcome)}
        if forfeits:
            self.outcome = _worst_of(list(forfeits.values()))
        else:
            self._step(" ".join(str(pending[choice.seat]) for choice in self._asked))
            self._advance()

    def _step(self, step: Move) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise Mistake(f"a game has not ended after {MAX_STEPS:,} steps. Give its rules a limit.")
        self.state = self.game.play(self.state, step)
        self.steps.append(step)

    def _advance(self) -> None:
        """Rolls dice until someone has a choice or the game is over."""
        while (outcome := self.game.outcome(self.state)) is None:
            turn = self.game.turn(self.state)
            if not isinstance(turn, Chance):
                self.waiting = self._asked = choices(turn)
                return
            self._step(turn.moves[derive(self._seed, "chance", len(self.steps)) % len(turn.moves)])
        self.outcome, self.waiting = outcome, ()


def _worst_of(forfeits: list[Outcome]) -> Outcome:
    """When seats forfeit in the same step, each gets the worst that any of the forfeits gives it."""
    worst = [max(places) for places in zip(*(each.places for each in forfeits), strict=True)]
    points = tuple(min(points) for points in zip(*(each.points for each in forfeits), strict=True))
    return Outcome(
        tuple(1 + sum(other < own for other in worst) for own in worst), points, forfeits[0].reason
    )
