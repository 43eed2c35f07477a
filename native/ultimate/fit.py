"""Fits the weights in estimate.hpp, and prints them to be pasted there. It takes a few minutes.

It needs scipy, which matchyard itself does not.

The champion plays itself, and the estimate is fitted by least squares to what its search found in each
position and in those that followed. Better weights give better searches, so a second round can help.
"""

from collections.abc import Iterator
from random import Random

import numpy
from scipy.optimize import least_squares

from matchyard.games.ultimate.bots import Champion
from matchyard.kernels.ultimate import Board

GAMES = 1500
SIMULATIONS = 500
OPENING = 6  # random moves
HINDSIGHT = 0.7  # the share of a position's target that comes from the next position's


def samples(count_boards: bool, rng: Random) -> Iterator[list[float]]:
    """For positions in and beside one game: the target, and then the terms."""
    engine, side_engine = Champion().engine, Champion().engine
    board = Board("-" * 81, 0, None, count_boards)
    for _ in range(OPENING):
        board = board.after(rng.choice(board.moves()))
    played = []
    while board.result() is None:
        report = engine.search(board, rng.getrandbits(64), SIMULATIONS)
        played.append((board, report))
        # Most positions in a search follow a bad move.
        aside = board.after(rng.choice(board.moves()))
        if aside.result() is None and (found := side_engine.search(aside, 0, SIMULATIONS)).simulations:
            yield [next(each.score for each in found.moves if each.move == found.best), *aside.terms()]
        board = board.after(report.best)
    target = None
    for board, report in reversed(played):
        score = next(each.score for each in report.moves if each.move == report.best)
        target = score if target is None else (1 - HINDSIGHT) * score - HINDSIGHT * target
        if report.simulations:
            yield [target, *board.terms()]


def fit(count_boards: bool) -> list[float]:
    rng = Random(0)
    rows = numpy.array([row for _ in range(GAMES) for row in samples(count_boards, rng)])
    targets, terms = rows[:, 0], rows[:, 1:]

    def errors(weights: numpy.ndarray) -> numpy.ndarray:
        sums = terms @ weights
        return sums / numpy.sqrt(1 + sums**2) - targets

    return list(least_squares(errors, numpy.zeros(terms.shape[1])).x)


if __name__ == "__main__":
    for count_boards in (False, True):
        print("{" + ", ".join(f"{weight:.3f}f" for weight in fit(count_boards)) + "},")
