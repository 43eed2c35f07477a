"""How soon the bead learner is exactly unbeatable at tic-tac-toe, beside the same boxes with rewards alone.

python benchmarks/learner.py
"""

import json
import resource
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from matchyard.catalog import find_game
from matchyard.learning.beads import DRAW_REWARD, LOSS_REWARD, WIN_REWARD, Learner
from matchyard.learning.training import Training, WorstLoss, worst_loss

GAME = find_game("tictactoe").game
SEEDS = range(10)
MAX_GAMES = 300_000


class RewardsAlone(Learner):
    """The classic rule: no game explores, and nothing is passed back but beads."""

    exploring = False

    def learn(self, trail, outcome):
        winner = outcome.winner
        for node, place in trail:
            reward = DRAW_REWARD if winner is None else WIN_REWARD if winner == node.seat else LOSS_REWARD
            node.box.beads[place] = max(0, node.box.beads[place] + reward)
        self.games += 1


def until_unbeatable(learner, seed, stride):
    """The games and CPU seconds that it took, measuring left out, and the last worst loss."""
    training, seconds = Training(learner, seed), 0.0
    while True:
        began = time.process_time()
        training.play(stride)
        seconds += time.process_time() - began
        worst = worst_loss(learner)
        if worst == WorstLoss(0, 0) or learner.games >= MAX_GAMES:
            return learner.games, seconds, worst


def whole_command(seed):
    """The CPU seconds and worst loss of 100,000 games, with start-up, the curve and saving."""
    with TemporaryDirectory() as folder:
        arguments = ["train", "tictactoe", "--games", "100000", "--seed", str(seed), "--json"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "matchyard", *arguments, "--brain", f"{folder}/brain.json"]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), max(json.loads(printed)["worst_loss"].values())


def main():
    games, seconds, worsts = zip(
        *(until_unbeatable(Learner(GAME, {}), seed, 250) for seed in SEEDS), strict=True
    )
    print(f"Unbeatable on both sides: {worsts.count(WorstLoss(0, 0))} of {len(SEEDS)} seeds")
    print(f"  after {min(games):,} to {max(games):,} games, in {min(seconds):.2f} to {max(seconds):.2f} s")

    plain_games, plain_seconds, worst = until_unbeatable(RewardsAlone(GAME, {}), 0, 50_000)
    print(f"Rewards alone, after {plain_games:,} games in {plain_seconds:.1f} s")
    print(f"  loses {worst.x:.1%} as x and {worst.o:.1%} as o to the best reply")
    print(
        f"  {plain_games / median(games):.0f}x the games, and {plain_seconds / median(seconds):.0f}x the time"
    )

    seconds, losses = zip(*map(whole_command, SEEDS), strict=True)
    print(f"matchyard train tictactoe --games 100000: {min(seconds):.2f} to {max(seconds):.2f} s")
    print(f"  {100_000 / median(seconds):,.0f} games/s; the highest worst loss of any seed is {max(losses)}")


if __name__ == "__main__":
    main()
