"""The exact value of positions, in turn-based games between two."""

from collections.abc import Sequence
from typing import Any, Protocol, cast, runtime_checkable

from matchyard.core.bot import Analyst, Ask
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move, choices
from matchyard.core.moves import position
from matchyard.search.alphabeta import Perfect
from matchyard.search.budget import Budget, Spent
from matchyard.search.judge import question
from matchyard.search.scale import final_value
from matchyard.search.values import ProvenValue, best_score, move_score


@runtime_checkable
class Prover(Protocol):
    """A bot that can value a position without scoring each of its moves."""

    def prove(self, ask: Ask[Any], budget: Budget) -> ProvenValue: ...


class Solver:
    """Asks the game's exact analyst, or else its alpha-beta, which keeps its table between positions."""

    def __init__(self, loaded: LoadedGame) -> None:
        if loaded.game.hides:
            raise Mistake(f"{loaded.text} cannot be solved, since it has hidden information.")
        if not loaded.game.traits.duel:
            raise Mistake(
                f"{loaded.text} cannot be solved: that needs two players who take turns, and no luck."
            )
        self._game = loaded.game
        own = loaded.analysts("exact", "estimating")
        self._bot = cast(Analyst[Any], loaded.bot(own[0]) if own else Perfect())

    def solve(self, steps: Sequence[Move], budget: Budget) -> ProvenValue:
        """Returns the value for the side to move. It has no result if the budget runs out first.

        In a finished game, the side to move is the one that did not move last.
        """
        game = self._game
        state = position(game, steps)
        if steps and (outcome := game.outcome(state)):
            last = choices(game.turn(position(game, steps[:-1])))[0].seat
            return ProvenValue.of(move_score("", final_value(outcome, 1 - last), exact=True))
        ask = question(game, state, steps)
        if isinstance(self._bot, Prover):
            try:
                return self._bot.prove(ask, budget)
            except Spent:
                return ProvenValue(None)
        found = self._bot.analyse(ask)
        best = best_score(found)
        # One winning move proves a win; anything less needs every move.
        proven = best.result == "win" or all(each.result for each in found.moves)
        return ProvenValue.of(best) if proven else ProvenValue(None)
