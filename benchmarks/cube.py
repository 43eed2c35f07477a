"""The cube's kernel beside the generic search, the proof of all openings, and what `longest` does."""

from statistics import mean

from matchyard.core.referee import Referee
from matchyard.games.cube.bots import CubeSearch
from matchyard.games.cube.rules import Cube
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.judge import question

GAME = Cube()


def opening(name, bot):
    found = bot.analyse(question(GAME, GAME.start(), []))
    proven = sum(each.result is not None for each in found.moves)
    print(f"{name:22}{found.seconds:8.3f} s {found.nodes:11,} nodes, {proven} of 27 openings proven")
    return found.seconds


def plies(seed, longest):
    referee = Referee(GAME, seed)
    referee.play_out([CubeSearch(longest=longest), CubeSearch(longest=longest)])
    return len(referee.steps)


def main():
    opening("kernel, depth 10", CubeSearch(depth=10))
    kernel = opening("kernel, depth 5", CubeSearch(depth=5))
    python = opening("generic, depth 5", AlphaBeta(depth=5))
    print(f"the kernel is {python / kernel:.0f} times as fast")
    usual, longest = (mean(plies(seed, flag) for seed in range(20)) for flag in (False, True))
    print(f"self-play at depth 6, 20 games: {usual:.1f} plies, and {longest:.1f} with longest=true")


if __name__ == "__main__":
    main()
