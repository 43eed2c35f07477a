from math import tanh

from matchyard.core.bot import Preset
from matchyard.core.game import Game
from matchyard.games.connect4.estimate import strength
from matchyard.games.connect4.rules import ConnectFour, Rack
from matchyard.games.connect4.solver import PerfectPlayer
from matchyard.search.alphabeta import AlphaBeta


class LineSearch(AlphaBeta[Rack]):
    def estimate(self, game: Game[Rack], state: Rack, seat: int) -> float:
        """Scores the centre column and open twos and threes, less the opponent's."""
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
