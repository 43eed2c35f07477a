from collections.abc import Iterable, Sequence
from functools import cached_property
from math import tanh
from typing import Annotated

from msgspec import Meta

from matchyard.boards.lines import Line, lines
from matchyard.boards.marks import EMPTY, place
from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Game, Move
from matchyard.games.sos.rules import Sheet, Sos, lines_through
from matchyard.games.sos.solver import LARGEST_SIZE, PerfectPlayer
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.budget import Count
from matchyard.search.levels import Careless

_MISSING = {"-OS": 0, "S-S": 1, "SO-": 2}


def chances(cells: str, among: Iterable[Line]) -> list[tuple[int, str]]:
    """The cell and the letter that complete a line, for each of these lines that lacks only one."""
    found = []
    for line in among:
        gap = _MISSING.get(cells[line[0]] + cells[line[1]] + cells[line[2]])
        if gap is not None:
            found.append((line[gap], "SOS"[gap]))
    return found


def haul(cells: str, size: int, open_chances: list[tuple[int, str]]) -> int:
    """The points that the side to move gets by scoring for as long as it can, the most first."""
    points = 0
    while open_chances:
        cell, letter = best = max(open_chances, key=open_chances.count)
        points += open_chances.count(best)
        cells = place(cells, cell, letter)
        others = [chance for chance in open_chances if chance[0] != cell]
        open_chances = others + chances(cells, lines_through(size, cell))
    return points


class PointsSearch(AlphaBeta[Sheet]):
    def estimate(self, game: Game[Sheet], state: Sheet, seat: int) -> float:
        """The lead, once the side to move has taken what is on offer."""
        assert isinstance(game, Sos)
        offer = haul(state.cells, game.size, chances(state.cells, lines((game.size, game.size), 3)))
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
        offered = chances(cells, lines((game.size, game.size), 3))
        moves = [f"{letter}{cell}" for cell, letter in dict.fromkeys(offered)] or list(ask.legal)
        worths = {move: self._worth(game.size, cells, offered, int(move[1:]), move[0]) for move in moves}
        best = max(worths.values())
        move = ask.rng.choice([move for move in moves if worths[move] == best])
        reason = (
            "it scores" if best > 0 else "it offers no point" if best == 0 else "every move offers a point"
        )
        ask.say(f"{move}: {reason}.")
        return move

    def _worth(self, size: int, cells: str, offered: list[tuple[int, str]], cell: int, letter: str) -> int:
        cells = place(cells, cell, letter)
        left = [chance for chance in offered if chance[0] != cell] + chances(cells, lines_through(size, cell))
        if scored := offered.count((cell, letter)):
            return scored + (haul(cells, size, left) if self.counts else 0)
        return -haul(cells, size, left) if self.counts else -bool(left)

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
