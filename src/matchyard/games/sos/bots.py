from collections.abc import Sequence
from functools import cached_property
from math import tanh
from typing import Annotated

from msgspec import Meta

from matchyard.boards.cells import EMPTY
from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Game, Move
from matchyard.games.sos.rules import Sheet, Sos
from matchyard.games.sos.scoring import Offers
from matchyard.games.sos.solver import LARGEST_SIZE, PerfectPlayer
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.budget import Count
from matchyard.search.levels import Careless


class PointsSearch(AlphaBeta[Sheet]):
    def estimate(self, game: Game[Sheet], state: Sheet, seat: int) -> float:
        """Returns the lead, once the side to move has taken what is on offer."""
        assert isinstance(game, Sos)
        offer = Offers(state.cells, game.size).take_all()
        lead = state.points[seat] - state.points[1 - seat] + (offer if state.seat == seat else -offer)
        return tanh(lead / 10)


class Greedy(Builtin[Sheet]):
    """Scores if it can, and otherwise offers no point if it can help it."""

    counts: bool = False
    """Weigh whole runs of points: take the longest, and give away the shortest."""
    endgame: Annotated[int, Meta(ge=0, le=100)] = 0
    """Search once only this many cells are empty, through at most `nodes` positions a move."""
    nodes: Count = 10_000

    def choose(self, ask: Ask[Sheet]) -> Move:
        game, cells = ask.game, ask.state.cells
        assert isinstance(game, Sos)
        if cells.count(EMPTY) <= self.endgame:
            return self._search.choose(ask)
        moves = Offers(cells, game.size).scoring() or ask.legal
        worths = {move: self._worth(Offers(cells, game.size), move) for move in moves}
        best = max(worths.values())
        move = ask.rng.choice([move for move in moves if worths[move] == best])
        reason = (
            "it scores" if best > 0 else "it offers no point" if best == 0 else "every move offers a point"
        )
        ask.say(f"{move}: {reason}.")
        return move

    def _worth(self, offers: Offers, move: Move) -> int:
        scored = offers.write(int(move[1:]), move[0])
        left = offers.take_all()
        if scored:
            return scored + (left if self.counts else 0)
        return -left if self.counts else -bool(left)

    def parts(self) -> Sequence[Builtin[Sheet]]:
        return [self._search] if self.endgame else []

    @cached_property
    def _search(self) -> PointsSearch:
        return PointsSearch(nodes=self.nodes)


def bots(game: Sos) -> dict[str, Preset]:
    # An estimate reads every line, so a bigger grid gets fewer of them.
    hard = Greedy(counts=True, endgame=12, nodes=300_000 // game.size**2)
    found = {
        "easy": Preset(Careless(Greedy()), "Plays at random most of the time."),
        "medium": Preset(
            Careless(Greedy(), 0.1), "Scores when it can and offers you nothing, but slips at times."
        ),
        "hard": Preset(hard, "Gives away as little as it can, and searches the last twelve cells."),
        "alphabeta": Preset(PointsSearch(), "Minimax with pruning and a table, on the lead in points."),
    }
    if game.size <= LARGEST_SIZE:
        found["perfect"] = Preset(PerfectPlayer(), "Proves the result of every move.")
    return found
