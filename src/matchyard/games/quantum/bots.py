"""Solves quantum tic-tac-toe by yes-or-no searches, which prune far more than one search for the value."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from matchyard.boards.lines import symmetries
from matchyard.core.bot import Ask, Preset
from matchyard.core.game import Move
from matchyard.games.quantum.rules import Quantum, Tangle, seat_of
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.budget import Budget
from matchyard.search.scale import final_value, ply_later, win_by
from matchyard.search.values import ProvenValue, move_score

LONGEST = 13
"""Plies: nine marks and four collapses."""

_GAME = Quantum()


class Search:
    """Finds the values of positions for X, on the scale of `search.scale`."""

    def __init__(self) -> None:
        self._bounds: dict[object, tuple[float, float]] = {}
        self._refutations: Counter[tuple[int, Move]] = Counter()

    def value(self, tangle: Tangle, budget: Budget) -> float:
        """Finds who wins and by how much, and only then how soon."""
        for win in (win_by(1), win_by(0.5)):
            for seat, sign in enumerate((1, -1)):
                plies = LONGEST + 1
                while self._secures(tangle, seat, sign * (win - plies + 1), budget):
                    plies -= 1
                if plies <= LONGEST:
                    return sign * (win - plies)
        return 0

    def _secures(self, tangle: Tangle, seat: int, value: float, budget: Budget) -> bool:
        """Says whether `seat` can make sure of this value, or of one that it likes better."""
        return not self._reaches(tangle, value + 1, budget) if seat else self._reaches(tangle, value, budget)

    def _reaches(self, tangle: Tangle, value: float, budget: Budget) -> bool:
        budget.spend()
        if (final := _final_value(tangle.classical)) is not None:
            return final >= value
        key = _least_image(tangle) if tangle.number <= 4 else tangle  # later ones seldom meet their images
        lower, upper = self._bounds.get(key, (-win_by(1), win_by(1)))
        if not lower < value <= upper:
            return value <= lower
        seeking = seat_of(tangle.number) == 0
        reached, later = not seeking, ply_later(value)
        for move in self._likeliest_first(tangle):
            if self._reaches(_GAME.play(tangle, move), later, budget) == seeking:
                self._refutations[tangle.number, move] += 1
                reached = seeking
                break
        if tangle.number < 8:  # the rest are many, and quick to search again
            self._bounds[key] = (value, upper) if reached else (lower, value - 1)
        return reached

    def _likeliest_first(self, tangle: Tangle) -> Sequence[Move]:
        """Puts first the moves that close a cycle, since they leave the least to search."""
        moves = _GAME.turn(tangle).moves
        if tangle.cycle:
            return moves
        groups = list(range(9))
        for _, a, b in tangle.spooky:
            groups = [groups[a] if group == groups[b] else group for group in groups]
        return sorted(
            moves,
            key=lambda move: (
                groups[int(move[0])] != groups[int(move[2])],
                -self._refutations[tangle.number, move],
            ),
        )


@cache
def _final_value(classical: tuple[int, ...]) -> int | None:
    outcome = _GAME.outcome(Tangle(classical, (), number=1, cycle=False))
    return final_value(outcome, 0) if outcome else None


def _least_image(tangle: Tangle) -> object:
    """Returns a key that is the same for a tangle however it is turned or flipped."""
    settled = [(number, cell, cell) for cell, number in enumerate(tangle.classical) if number]
    return min(
        tuple(sorted((number, *sorted((image[a], image[b]))) for number, a, b in (*settled, *tangle.spooky)))
        for image in symmetries(3)
    )


class TangleSearch(AlphaBeta[Tangle]):
    def prove(self, ask: Ask[Tangle], budget: Budget) -> ProvenValue:
        value = self._prover.value(ask.state, budget)
        return ProvenValue.of(move_score("", -value if ask.seat else value, exact=True))

    @cached_property
    def _prover(self) -> Search:
        return Search()


def bots(game: Quantum) -> dict[str, Preset]:
    return {"alphabeta": Preset(TangleSearch(), "Minimax with pruning and a transposition table.")}
