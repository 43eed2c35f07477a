from typing import ClassVar

from matchyard.boards.marks import MARKS, Grid
from matchyard.core.bot import Preset
from matchyard.core.game import Game, Move
from matchyard.games.cube.rules import Cube
from matchyard.kernels.cube import Search
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.budget import Budget, Megabytes, allocating
from matchyard.search.levels import Careless
from matchyard.search.minimax import Tree
from matchyard.search.values import WIN


class KernelTree(Search):
    def search_move(
        self, state: Grid, move: Move, depth: int, alpha: float, budget: Budget
    ) -> tuple[float, bool]:
        own, other = (
            sum(1 << cell for cell, mark in enumerate(state.cells) if mark == MARKS[seat])
            for seat in (state.seat, 1 - state.seat)
        )
        return self.move_value(own, other, int(move), depth, alpha, budget.spend)


class CubeSearch(AlphaBeta[Grid]):
    """Alpha-beta in the kernel, which estimates a position by the lines still open to each side.

    A line with one mark is worth 1/256 to its owner, and four times as much for each further mark.
    """

    table: Megabytes = 32

    usual_depth: ClassVar[int | None] = 6
    usual_nodes: ClassVar[int | None] = None

    def plant(self, game: Game[Grid], seat: int) -> Tree[Grid]:
        assert isinstance(game, Cube)
        masks = [sum(1 << cell for cell in line) for line in game.lines]
        with allocating(self.table):
            return KernelTree(masks, self.table, self.pruning, self.longest, WIN)


class CubeSolver(CubeSearch):
    usual_depth: ClassVar[int | None] = None


def bots(game: Cube) -> dict[str, Preset]:
    # In the small cube, the estimate alone would win every game that the bot starts.
    wary = AlphaBeta[Grid](depth=2) if game.size == 3 else CubeSearch(depth=2, table=0)
    found = {
        "easy": Preset(Careless(wary), "Plays at random most of the time."),
        "medium": Preset(wary, "Wins when it can and stops you winning next move, but sees no forks."),
        "hard": Preset(CubeSearch(nodes=1_000_000), "Looks as far ahead as a million positions allow."),
        "alphabeta": Preset(CubeSearch(), "Minimax with pruning and a transposition table, six plies deep."),
    }
    if game.size == 3:
        found["perfect"] = Preset(CubeSolver(), "Proves the result of every move.")
    return found
