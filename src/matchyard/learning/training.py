"""Trains the bead learner by self-play, and measures it. No measurement ever reaches the boxes."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import count
from random import Random
from typing import Any, Generic

from msgspec import Struct

from matchyard.core.game import Game, S
from matchyard.core.moves import next_steps
from matchyard.core.outcome import Outcome
from matchyard.learning.beads import Learner, Node, Trail

SMALL_TREE = 300_000
"""A game with more moves than this, over all its positions, is too big to measure or export in full."""


class WorstLoss(Struct, frozen=True):
    """Holds the exact chance of losing to the best reply, as the first player and as the second."""

    x: float
    o: float


class Tally(Struct):
    """Counts the first player's wins, the second player's wins, and the draws."""

    x: int = 0
    o: int = 0
    draws: int = 0

    def add(self, winner: int | None) -> None:
        if winner is None:
            self.draws += 1
        elif winner:
            self.o += 1
        else:
            self.x += 1


class Point(Struct, frozen=True):
    """A point of the learning curve."""

    games: int
    """This counts all the games that the brain has learnt from."""
    recent: Tally
    """This counts the games since the last point, without those that explore."""
    worst_loss: WorstLoss | None


class Training(Generic[S]):
    """Runs self-play. The same seed gives the same brain, however the games are split into calls."""

    def __init__(self, learner: Learner[S], seed: int | None = None) -> None:
        self.learner = learner
        self.tally = Tally()
        self._recent = Tally()
        self._rng = Random(seed)

    def play(self, games: int, watch: Callable[[Trail[S], Outcome], None] | None = None) -> None:
        """Plays and learns from so many games. `watch` sees each game before it is learnt from."""
        learner = self.learner
        for _ in range(games):
            trail, outcome = learner.self_play(self._rng)
            if watch:
                watch(trail, outcome)
            winner = outcome.winner
            self.tally.add(winner)
            if not learner.exploring:
                self._recent.add(winner)
            learner.learn(trail, outcome)

    def point(self) -> Point:
        recent, self._recent = self._recent, Tally()
        return Point(self.learner.games, recent, worst_loss(self.learner))


def milestones(games: int) -> Iterator[int]:
    """Yields where a curve has its points: after 100, 200, 500, 1,000... games, and at the end."""
    for power in count(2):
        for milestone in (10**power, 2 * 10**power, 5 * 10**power):
            yield min(milestone, games)
            if milestone >= games:
                return


@lru_cache(maxsize=4)
def open_positions(game: Game[Any]) -> list[Any] | None:
    """Returns every position in which someone is to move, or None if the game is too big."""
    found, seen, moves = [game.start()], {game.start()}, 0
    for state in found:
        steps = next_steps(game, state)
        if (moves := moves + len(steps)) > SMALL_TREE:
            return None
        for step in steps:
            if (after := game.play(state, step)) not in seen:
                seen.add(after)
                if game.outcome(after) is None:
                    found.append(after)
    return found


def worst_loss(learner: Learner[S]) -> WorstLoss | None:
    """Measures the learner exactly. Returns None if the game is too big or long, or repeats a position."""
    if open_positions(learner.game) is None:
        return None

    @cache
    def chance(at: Node[S] | Outcome, seat: int) -> float:
        if isinstance(at, Outcome):
            return float(at.winner == 1 - seat)
        if at.seat != seat:
            return max(chance(learner.follow(at, index), seat) for index in range(len(at.after)))
        odds = at.box.odds()
        lost = sum(odd * chance(learner.follow(at, index), seat) for index, odd in enumerate(odds) if odd)
        return lost / sum(odds)

    start = learner.node(learner.game.start())
    try:
        return WorstLoss(chance(start, 0), chance(start, 1))
    except RecursionError:
        return None
    finally:
        chance.cache_clear()
