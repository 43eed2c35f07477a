"""Plays the champion against itself, and turns the games into samples for fitting."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from matchyard.games.ultimate.bots import Champion
from matchyard.games.ultimate.champion import Search
from matchyard.games.ultimate.rules import Position, Ultimate
from matchyard.games.ultimate.training.fitting import SAMPLE
from matchyard.games.ultimate.weights import Weights

GAMES = (Ultimate("codingame"),) * 3 + (Ultimate("standard"),)  # classic games end as standard ones do
OPENING_TURNS = 8
RANDOM_OPENING_MOVES = 0.3
"""This share of the first moves is random, so games vary, and many still start as strong ones do."""
RANDOM_MOVES = 0.05
"""A search also asks for the values of bad moves, so this share of the later moves is random."""
HINDSIGHT = 0.5
"""The weight, in a position's value, of what the rest of the game showed: the lambda of TD(lambda)."""

_DIGITS = str.maketrans("-XO", "012"), str.maketrans("-XO", "021")

Sample = tuple[list[int], int, float]


def sample(game: Ultimate, position: Position, value: float) -> Sample:
    patterns = [int(tiles[::-1].translate(_DIGITS[position.seat]), 3) for tiles in position.boards]
    target = position.target
    return patterns, (9 if target is None else target) + 10 * game.count_boards, value


def play_games(weights: Weights, games: int, simulations: int, rng: Random) -> NDArray[np.void]:
    engine = Champion().engine_with(weights)
    played = (_play(engine, GAMES[number % len(GAMES)], simulations, rng) for number in range(games))
    return np.fromiter((each for samples in played for each in samples), SAMPLE)


def _play(engine: Search, game: Ultimate, simulations: int, rng: Random) -> list[Sample]:
    position, searched = game.start(), []
    while game.outcome(position) is None:
        report = engine.search(position, game.count_boards, rng.getrandbits(64), simulations)
        best = next(each for each in report.moves if each.move == report.best)
        at_random = rng.random() < (RANDOM_OPENING_MOVES if position.turns < OPENING_TURNS else RANDOM_MOVES)
        move = rng.choice(report.moves).move if at_random else best.move
        searched.append((position, best.score, move == best.move and best.result is None))
        position = game.play(position, move)

    # A search sees for itself that the last move ends the game, so that position makes no sample.
    samples, value = [], searched.pop()[1]
    for position, score, continued in reversed(searched):
        value = score + HINDSIGHT * (-value - score) if continued else score
        samples.append(sample(game, position, value))
    return samples
