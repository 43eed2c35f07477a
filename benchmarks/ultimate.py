"""Ultimate tic-tac-toe against OpenSpiel's C++ MCTSBot: the speed of `mcts` and the strength of `champion`.

python benchmarks/ultimate.py [GAMES under each of two rule sets]

A game takes about 5 s. OpenSpiel has only the standard rules, so under CodinGame's it does not know
that more boards win. It picks a free board and the tile in it as two moves, and gets the time for each.
"""

import sys
from collections import Counter
from time import thread_time

import pyspiel

from matchyard.catalog import find_game
from matchyard.core.referee import Referee

SPIEL = pyspiel.load_game("ultimate_tic_tac_toe")
SIMULATIONS = 100_000
MOVE_SECONDS = 0.1


def spiel_search(state, simulations, seed, solve):
    """Returns the root and the simulations a second. The constant 2 is that of OpenSpiel's own example."""
    bot = pyspiel.MCTSBot(
        SPIEL, pyspiel.RandomRolloutEvaluator(1, seed), 2, simulations, 1000, solve, seed, False
    )
    began = thread_time()
    root = bot.mcts_search(state)
    return root, root.explore_count / (thread_time() - began)


class Guest:
    """OpenSpiel's bot. Its own clock is wall time, so each search is sized by the CPU time of the last."""

    def __init__(self, rate):
        self.rate = rate
        self.state = SPIEL.new_initial_state()
        self.free_board = True

    def choose(self, ask):
        if ask.history:
            for digit in ask.history[-1][0 if self.free_board else 1 :]:
                self.state.apply_action(int(digit))
        board = self.decide(ask.rng) if ask.state.target is None else ask.state.target
        move = f"{board}{self.decide(ask.rng)}"
        self.free_board = ask.game.play(ask.state, move).target is None
        return move

    def decide(self, rng):
        root, rate = spiel_search(self.state, int(self.rate * MOVE_SECONDS), rng.getrandbits(31), solve=True)
        self.rate = self.rate if root.outcome else rate
        action = root.best_child().action
        self.state.apply_action(action)
        return action


def speed():
    """Prints the best of three runs from the opening position, and returns OpenSpiel's rate."""
    loaded = find_game("ultimate")
    ours = theirs = 0
    for seed in range(3):
        referee = Referee(loaded.game, seed)
        found = loaded.bot(f"mcts:simulations={SIMULATIONS},exploration=2").analyse(
            referee.ask(referee.waiting[0])
        )
        ours = max(ours, found.nodes / found.seconds)
        theirs = max(theirs, spiel_search(SPIEL.new_initial_state(), SIMULATIONS, seed, solve=False)[1])
    print(
        f"Simulations a second: mcts {ours:,.0f}, OpenSpiel {theirs:,.0f}, ratio {ours / theirs:.1f}",
        flush=True,
    )
    return theirs


def strength(rules, games, rate):
    loaded = find_game(f"ultimate:rules={rules}")
    shares, seconds = Counter(), Counter()
    for seed in range(games):
        seat = seed % 2
        bots = {seat: loaded.bot(f"champion:seconds={MOVE_SECONDS}"), 1 - seat: Guest(rate)}
        referee = Referee(loaded.game, seed)
        while referee.outcome is None:
            choice, began = referee.waiting[0], thread_time()
            referee.move(choice.seat, bots[choice.seat].choose(referee.ask(choice)))
            seconds[choice.seat == seat] += (thread_time() - began) / games
        shares[referee.outcome.share(seat)] += 1
    print(
        f"champion under {rules} rules: {shares[1]} won, {shares[0.5]} drawn, {shares[0]} lost, "
        f"score {(shares[1] + shares[0.5] / 2) / games:.1%}. "
        f"CPU a game: champion {seconds[True]:.2f} s, OpenSpiel {seconds[False]:.2f} s",
        flush=True,
    )


def main(games="10"):
    rate = speed()
    for rules in ("codingame", "standard") if int(games) else ():
        strength(rules, int(games), rate)


if __name__ == "__main__":
    main(*sys.argv[1:])
