from math import tanh

from matchyard.core.bot import Preset
from matchyard.core.game import Game
from matchyard.games.connect4.rules import COLUMNS, DIRECTIONS, ROWS, ConnectFour, Rack, bit
from matchyard.games.connect4.solver import PerfectPlayer
from matchyard.search.alphabeta import AlphaBeta

BOARD = sum(bit(column, row) for column in range(COLUMNS) for row in range(ROWS))
CENTRE = sum(bit(COLUMNS // 2, row) for row in range(ROWS))
OWN_ROWS = [
    sum(bit(column, row) for column in range(COLUMNS) for row in rows) for rows in ((2, 4), (1, 3, 5))
]
"""As the board fills, the first player tends to get rows three and five, and the second the even rows."""


def open_lines(discs: int, blockers: int) -> tuple[int, int]:
    """Of the lines of four with no blocker in them: how many hold two of the discs, and the cells that
    would complete those that hold three.
    """
    free = BOARD & ~blockers
    twos = threats = 0
    for step in DIRECTIONS:
        # Each line is counted at the bit of its first cell, onto which its other three are shifted.
        pairs = free & free >> step
        unblocked = pairs & pairs >> 2 * step
        a, b, c, d = discs, discs >> step, discs >> 2 * step, discs >> 3 * step
        three = unblocked & ((a & b & (c | d)) | (c & d & (a | b)))
        two_or_more = unblocked & ((a & b) | (c & d) | ((a | b) & (c | d)))
        twos += (two_or_more & ~three).bit_count()
        threats |= three | three << step | three << 2 * step | three << 3 * step
    return twos, threats & ~discs


def strength(discs: int, blockers: int, seat: int) -> int:
    twos, threats = open_lines(discs, blockers)
    # A threat on one's own rows decides the endgame. Blind to that, six plies play no better than four.
    lasting = threats & OWN_ROWS[seat] & ~((discs | blockers) << 1)
    return 3 * (discs & CENTRE).bit_count() + 2 * twos + 4 * threats.bit_count() + 12 * lasting.bit_count()


class LineSearch(AlphaBeta[Rack]):
    def estimate(self, game: Game[Rack], state: Rack, seat: int) -> float:
        """The centre column and open twos and threes, less the opponent's."""
        mover = state.seat
        lead = strength(state.own, state.other, mover) - strength(state.other, state.own, 1 - mover)
        return tanh((lead if seat == mover else -lead) / 50)


def bots(game: ConnectFour) -> dict[str, Preset]:
    return {
        "easy": Preset(LineSearch(depth=2), "Looks two plies ahead, and likes the centre and open lines."),
        "medium": Preset(LineSearch(depth=4), "Looks four plies ahead."),
        "hard": Preset(LineSearch(depth=6), "Looks six plies ahead."),
        "perfect": Preset(PerfectPlayer(), "Knows the result of every move. If it starts, it wins."),
        "alphabeta": Preset(LineSearch(), "Minimax with pruning and a table, on the centre and open lines."),
    }
