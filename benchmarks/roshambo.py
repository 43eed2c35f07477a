"""Rock paper scissors against the 43 RoShamBo competition bots in OpenSpiel, with Greenberg as the peer.

python benchmarks/roshambo.py [GAMES against each bot] [PLAYER ...]
"""

import ctypes
import sys
import time
from math import sqrt
from statistics import fmean, variance

import pyspiel

from matchyard.catalog import find_game
from matchyard.core.referee import Referee
from matchyard.games.rps.rules import HANDS

LOADED = find_game("rps")
THROWS = LOADED.game.throws
SPIEL = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={THROWS})")
FIELD = pyspiel.roshambo_bot_names()


class Guest:
    """One of OpenSpiel's bots, in our referee's seat."""

    def __init__(self, name, seat):
        self.bot = pyspiel.make_roshambo_bot(seat, name, THROWS)
        self.state = SPIEL.new_initial_state()

    def choose(self, ask):
        if ask.history:
            self.state.apply_actions([HANDS.index(hand) for hand in ask.history[-1].split()])
        return HANDS[self.bot.step(self.state)]


def margin(player, opponent, seed):
    ctypes.CDLL(None).srandom(seed)  # OpenSpiel's bots draw from the C library's stream
    first = LOADED.bot(player) if player in LOADED.bots else Guest(player, 0)
    points = Referee(LOADED.game, seed).play_out([first, Guest(opponent, 1)]).points
    return points[0] - points[1]


def measure(player, games):
    """Prints the player's figures, and returns its mean margin."""
    started = time.process_time()
    margins = {
        name: [margin(player, name, 1 + number * games + game) for game in range(games)]
        for number, name in enumerate(FIELD)
    }
    seconds = (time.process_time() - started) / games / len(FIELD)
    means = {name: fmean(each) for name, each in margins.items()}
    mean = fmean(means.values())
    error = 1.96 * sqrt(sum(map(variance, margins.values())) / games) / len(FIELD)
    worst = ", ".join(f"{name} {means[name]:+.0f}" for name in sorted(means, key=means.get)[:3])
    print(f"{player:<11}{mean:6.1f} ± {error:3.1f}   {seconds:.2f} s a game   worst: {worst}", flush=True)
    return mean


def main(games="3", *players):
    games = int(games)
    print(f"Mean margin in {THROWS:,} throws, with a 95% interval, over {games} games against each bot")
    means = {player: measure(player, games) for player in players or ("hard", "expert", "greenberg")}
    print(f"Luck alone moves the margin against one bot by ± {1.96 * sqrt(THROWS * 2 / 3 / games):.0f}")
    if {"expert", "greenberg"} <= means.keys():
        print(f"expert / greenberg: {means['expert'] / means['greenberg']:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
