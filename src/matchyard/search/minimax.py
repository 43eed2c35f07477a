"""Minimax with alpha-beta pruning and a transposition table, to a fixed depth."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from matchyard.core.game import Choice, Game, Move, S, require_choice
from matchyard.search.budget import Budget
from matchyard.search.values import SUREST_ESTIMATE, WIN, final_value, ply_earlier, ply_later

ENTRY_BYTES = 512  # an entry with its share of the dict and a state of typical size

State = TypeVar("State", contravariant=True)


class Tree(Protocol[State]):
    """A search on behalf of one seat. `Minimax` is the one for any game; a game may bring a faster one."""

    cutoffs: int
    table_hits: int

    def search_move(
        self, state: State, move: Move, depth: int, alpha: float, budget: Budget
    ) -> tuple[float, bool]:
        """The move's value, looking `depth` plies ahead with this one, and whether it rests on no estimate.

        A value of `alpha` or less is only an upper bound: the caller has a move at least as good.
        """


class Entry(NamedTuple):
    """What a search learnt about a position. Pruning often leaves one of the bounds infinite."""

    lower: float
    upper: float
    depth: float
    """How far the search looked. Infinite if it met no horizon, for then the bounds hold at any depth."""
    move: Move


class Minimax(Generic[S]):
    """Values are all for `seat`, which seeks the highest as its opponent seeks the lowest.

    No sign is flipped from ply to ply, so a seat may move twice running.
    """

    def __init__(
        self,
        game: Game[S],
        seat: int,
        estimate: Callable[[Game[S], S, int], float],
        *,
        megabytes: int,
        pruning: bool,
        longest: bool,
    ) -> None:
        self.game, self.seat, self.estimate = game, seat, estimate
        self.pruning, self.longest = pruning, longest
        self.proving = False
        """Whether to refuse a turn that is no seat's choice. Otherwise the search estimates there."""
        self.cutoffs = self.table_hits = 0
        self._room = megabytes * 2**20 // ENTRY_BYTES
        self._table: dict[S, Entry] = {}
        self._refutations: defaultdict[Move, int] = defaultdict(int)

    def search_move(
        self, state: S, move: Move, depth: int, alpha: float, budget: Budget
    ) -> tuple[float, bool]:
        self._budget = budget
        return self._after(state, move, depth, alpha if self.pruning else -math.inf, math.inf)

    def _after(self, state: S, move: Move, depth: int, alpha: float, beta: float) -> tuple[float, bool]:
        value, sure = self._value(self.game.play(state, move), depth - 1, ply_later(alpha), ply_later(beta))
        return ply_earlier(value), sure

    def _value(self, state: S, depth: int, alpha: float, beta: float) -> tuple[float, bool]:
        """The position's value, and whether it rests on no estimate.

        Earlier in the line, `seat` could make sure of `alpha` and its opponent of `beta`, so only values
        between the two matter. A result at or below `alpha` is an upper bound; at or above `beta`, a lower.
        """
        self._budget.spend()
        if outcome := self.game.outcome(state):
            # To put off the end is to treat every end as a loss.
            return -WIN if self.longest else final_value(outcome, self.seat), True

        entry = self._table.get(state)
        if entry and entry.depth >= depth:
            lower, upper = entry.lower, entry.upper
            if lower >= beta or upper <= alpha or lower == upper:
                self.table_hits += 1
                return lower if lower >= beta else upper, entry.depth == math.inf

        if depth == 0 or not isinstance(turn := self.game.turn(state), Choice):
            if depth and self.proving:
                require_choice(turn, "a proof")
            guess = 0 if self.longest else self.estimate(self.game, state, self.seat)
            return max(-SUREST_ESTIMATE, min(guess, SUREST_ESTIMATE)), False

        ours = turn.seat == self.seat
        best, best_move, all_sure = -math.inf if ours else math.inf, "", True
        low, high, nodes_before = alpha, beta, self._budget.nodes
        for move in self._likeliest_first(turn.moves, entry):
            value, sure = self._after(state, move, depth, low, high)
            all_sure = all_sure and sure
            if value > best if ours else value < best:
                best, best_move = value, move
                if self.pruning:
                    low, high = (max(low, best), high) if ours else (low, min(high, best))
            if low >= high:  # the other side will not come here, whatever the remaining moves are worth
                self.cutoffs += 1
                self._refutations[move] += self._budget.nodes - nodes_before  # a big cut counts for more
                all_sure = sure
                break

        lower, upper = best if best > alpha else -math.inf, best if best < beta else math.inf
        self._store(state, Entry(lower, upper, math.inf if all_sure else depth, best_move))
        return best, all_sure

    def _likeliest_first(self, moves: Sequence[Move], entry: Entry | None) -> list[Move]:
        """The sooner a good move is tried, the more is pruned. What was good before often still is."""
        ordered = sorted(moves, key=self._refutations.__getitem__, reverse=True)
        if entry:
            ordered.remove(entry.move)
            ordered.insert(0, entry.move)
        return ordered

    def _store(self, state: S, entry: Entry) -> None:
        if not self._room:
            return
        if len(self._table) >= self._room:  # forget the older half
            for old in list(self._table)[: self._room // 2]:
                del self._table[old]
        self._table[state] = entry
