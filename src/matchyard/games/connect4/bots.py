from math import tanh

from matchyard.core.bot import Preset
from matchyard.core.game import Game
from matchyard.games.connect4.rules import COLUMNS, DIRECTIONS, ROWS, ConnectFour, Rack, bit
from matchyard.games.connect4.solver import PerfectPlayer
from matchyard.search.alphabeta import AlphaBeta

BOARD = sum(bit(column, row) for column in range(COLUMNS) for row in range(ROWS))
CENTRE = sum(bit(COLUMNS // 2, row) for row in range(ROWS))


def open_lines(discs: int, blockers: int) -> tuple[int, int]:
    """Of the lines of four with no blocker in them, how many hold two of the discs, and how many three."""
    free = BOARD & ~blockers
    twos = threes = 0
    for step in DIRECTIONS:
        # Each line is counted at the bit of its first cell, onto which its other three are shifted.
        pairs = free & free >> step
        unblocked = pairs & pairs >> 2 * step
        a, b, c, d = discs, discs >> step, discs >> 2 * step, discs >> 3 * step
        three = (a & b & (c | d)) | (c & d & (a | b))
        two_or_more = (a & b) | (c & d) | ((a | b) & (c | d))
        twos += (unblocked & two_or_more & ~three).bit_count()
        threes += (unblocked & three).bit_count()
    return twos, threes


def strength(discs: int, blockers: int) -> int:
    twos, threes = open_lines(discs, blockers)
    return 3 * (discs & CENTRE).bit_count() + 2 * twos + 5 * threes


class LineSearch(AlphaBeta[Rack]):
    def estimate(self, game: Game[Rack], state: Rack, seat: int) -> float:
        """The centre column and open twos and threes, less the opponent's."""
        lead = strength(state.own, state.other) - strength(state.other, state.own)
        return tanh((lead if seat == state.seat else -lead) / 50)


def bots(game: ConnectFour) -> dict[str, Preset]:
    return {
        "easy": Preset(LineSearch(depth=2), "Looks two plies ahead, and likes the centre and open lines."),
        "medium": Preset(LineSearch(depth=4), "Looks four plies ahead."),
        "hard": Preset(LineSearch(depth=6), "Looks six plies ahead."),
        "perfect": Preset(PerfectPlayer(), "Knows the result of every move. If it starts, it wins."),
        "alphabeta": Preset(LineSearch(), "Minimax with pruning and a table, on the centre and open lines."),
    }
