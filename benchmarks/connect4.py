"""The Connect Four solver beside BitBully, with no book; and the slowest answers of `perfect`, with it.

Needs `pip install bitbully`, and MATCHYARD_CORPUS naming a folder with Pascal Pons' positions in connect4/.
Each solver keeps its table through a set, and BitBully gets the faster of its two drivers.
`--count 1000` takes all of L1_R2, and some minutes.
"""

import os
import sys
from pathlib import Path
from random import Random
from time import process_time

import click
from bitbully import bitbully_core

from matchyard.core.moves import position
from matchyard.games.connect4.rules import ConnectFour
from matchyard.games.connect4.solver import PerfectPlayer
from matchyard.search.budget import Budget
from matchyard.search.judge import question

GAME = ConnectFour()


def ours(games):
    solver, budget = PerfectPlayer(book=False), Budget()
    return [solver.score(position(GAME, moves), budget) for moves in games], budget.nodes


def theirs(games, drive):
    solver, scores = bitbully_core.BitBullyCore(), []
    for moves in games:
        board = bitbully_core.BoardCore()
        board.setBoard([int(move) - 1 for move in moves])
        scores.append(drive(solver, board))
    return scores, solver.getNodeCounter()


SOLVERS = {
    "matchyard": ours,
    "BitBully, MTD(f)": lambda games: theirs(games, lambda solver, board: solver.mtdf(board, 0)),
    "BitBully, null window": lambda games: theirs(games, lambda solver, board: solver.nullWindow(board)),
}


def race(path, count):
    games, expected = zip(*(line.split() for line in path.read_text().splitlines()[:count]), strict=True)
    print(f"{path.name}, {len(games):,} positions")
    times = []
    for name, solve in SOLVERS.items():
        began = process_time()
        scores, nodes = solve(games)
        times.append(process_time() - began)
        if scores != list(map(int, expected)):
            sys.exit(f"{name} got a score wrong")
        print(f"  {name:22}{times[-1]:7.2f} s {nodes:15,} nodes")
    print(f"  matchyard is {min(times[1:]) / times[0]:.1f} times as fast")


def slowest_answers(games):
    """Random openings that stay close, since those are the hardest; then `perfect` against itself."""
    slowest = {"choose": 0.0, "analyse": 0.0}
    for seed in range(games):
        rng, moves = Random(seed), []
        while not GAME.outcome(rack := position(GAME, moves)):
            ask, answers = question(GAME, rack, moves, seed), {}
            for method in slowest:
                began = process_time()
                answers[method] = getattr(PerfectPlayer(), method)(ask)  # with an empty table: the worst case
                slowest[method] = max(slowest[method], process_time() - began)
            close = [each.move for each in answers["analyse"].moves if (each.plies or 42) >= 36 - len(moves)]
            moves.append(rng.choice(close) if close and len(moves) < 12 else answers["choose"])
    print(f"perfect, over {games} games: slowest move {slowest['choose']:.2f} s", end=", ")
    print(f"slowest analysis of every move {slowest['analyse']:.2f} s")


@click.command(help=__doc__)
@click.option("--count", default=200, help="Positions of L1_R2.")
def main(count):
    if "MATCHYARD_CORPUS" not in os.environ:
        sys.exit("Set MATCHYARD_CORPUS to the folder that holds connect4/Test_L2_R2.")
    folder = Path(os.environ["MATCHYARD_CORPUS"], "connect4")
    race(folder / "Test_L2_R2", 1000)
    race(folder / "Test_L1_R2", count)
    slowest_answers(30)


if __name__ == "__main__":
    main()
