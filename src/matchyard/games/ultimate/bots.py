"""The bots that search in compiled code."""

import os
from functools import cached_property
from pathlib import Path
from time import thread_time
from typing import Annotated, Literal

from msgspec import Meta

from matchyard.boards.cells import EMPTY
from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore, Preset
from matchyard.core.game import Move
from matchyard.core.text import counted
from matchyard.games.ultimate import champion, uct
from matchyard.games.ultimate.report import MoveReport
from matchyard.games.ultimate.rules import MAX_TURNS, Position, Ultimate
from matchyard.games.ultimate.weights import SHIPPED, Weights, hash_weights, read_weights
from matchyard.search.budget import Megabytes, Seconds
from matchyard.search.values import best_score, describe

Share = Annotated[float, Meta(ge=0, le=1)]
Exploration = Annotated[float, Meta(ge=0, le=100)]

VARIED_MARKS = 12
NEARLY_EQUAL = 0.02
"""Scores this close are within the network's own error in the opening."""

_RESULTS: dict[int | None, Literal["win", "draw", "loss"]] = {1: "win", 0: "draw", -1: "loss"}


class Searcher(Analyst[Position]):
    """Stops at the first of its limits. Only a limit in simulations gives the same game every time."""

    simulations: Annotated[int, Meta(ge=1, le=2 * 10**9)] | None = None
    seconds: Seconds | None = None
    megabytes: Megabytes = 256
    """The most that the search may use. It goes on when the tree is full."""

    @cached_property
    def engine(self) -> uct.Uct | champion.Search:
        raise NotImplementedError

    def usual_budget(self, ask: Ask[Position]) -> tuple[int | None, float | None]:
        """Returns the simulations and the seconds, where the options give neither."""
        raise NotImplementedError

    def analyse(self, ask: Ask[Position]) -> Analysis:
        assert isinstance(ask.game, Ultimate)
        began = thread_time()
        given = self.simulations, self.seconds
        budget = given if any(given) else self.usual_budget(ask)
        report = self.engine.search(ask.state, ask.game.count_boards, ask.rng.getrandbits(64), *budget)
        found = {each.move: _score(ask, each) for each in report.moves}
        scores = tuple(found[move] for move in ask.legal)
        return Analysis(report.best, scores, report.simulations, thread_time() - began)

    def decide(self, ask: Ask[Position]) -> Move:
        found = self.analyse(ask)
        best = self.pick(ask, found)
        basis = ", proven" if best.result else f" after {counted(found.nodes, 'simulation')}"
        ask.say(f"{best.move}: {describe(best)}{basis}.", best.result or "estimate")
        return best.move

    def pick(self, ask: Ask[Position], found: Analysis) -> MoveScore:
        return best_score(found)


def _score(ask: Ask[Position], report: MoveReport) -> MoveScore:
    if report.result is None:
        return MoveScore(report.move, report.score)
    after = ask.game.play(ask.state, report.move)
    if ask.game.outcome(after):
        return MoveScore(report.move, report.score, _RESULTS[report.result], 1 if report.result else None)
    # The search knows nothing of the limit on turns, which many passes can bring within reach.
    in_time = after.turns + "".join(after.boards).count(EMPTY) <= MAX_TURNS
    return MoveScore(report.move, report.score, _RESULTS[report.result] if in_time else None)


class Mcts(Searcher):
    """Plain UCT with random playouts. With no limit set, it runs 10,000 simulations."""

    exploration: Exploration = 1.4

    @cached_property
    def engine(self) -> uct.Uct:
        return uct.Uct(self.megabytes, self.exploration)

    def usual_budget(self, ask: Ask[Position]) -> tuple[int, None]:
        return 10_000, None


class Champion(Searcher):
    """With no limit set, it thinks for 3/4 of the move's time, or for half a second with no clock."""

    exploration: Exploration = 0.12
    """Low, since the network sorts moves well."""
    minimax: Share = 0.25
    """The weight of a move's best line, against the mean of all its lines."""
    network: str = ""
    """A file that training wrote, in place of the network that comes with matchyard."""

    version = 2

    @property
    def network_path(self) -> Path:
        return Path(os.path.expanduser(self.network)).absolute() if self.network else SHIPPED

    def fingerprint(self) -> str:
        return super().fingerprint() + hash_weights(self.network_path)

    @cached_property
    def engine(self) -> champion.Search:
        return self.engine_with(read_weights(self.network_path))

    def engine_with(self, weights: Weights) -> champion.Search:
        return champion.Search(weights, self.megabytes, self.exploration, self.minimax)

    def usual_budget(self, ask: Ask[Position]) -> tuple[None, float]:
        return None, 0.75 * ask.limit if ask.limit else 0.5

    def pick(self, ask: Ask[Position], found: Analysis) -> MoveScore:
        """Varies its openings, or whoever had beaten it once could win the same game for ever."""
        best = best_score(found)
        if best.result or sum(9 - tiles.count(EMPTY) for tiles in ask.state.boards) >= VARIED_MARKS:
            return best
        return ask.rng.choice([each for each in found.moves if abs(each.score - best.score) <= NEARLY_EQUAL])


def bots(game: Ultimate) -> dict[str, Preset]:
    return {
        "easy": Preset(Mcts(simulations=10), "Tries just ten random games, so it overlooks a lot."),
        "medium": Preset(Mcts(simulations=500), "Judges its moves by 500 random games."),
        "hard": Preset(Mcts(simulations=50_000), "Judges its moves by 50,000 random games."),
        "mcts": Preset(Mcts(), "Monte Carlo tree search: favours moves that win random games."),
        "champion": Preset(Champion(), "The strongest: taught by its own games, and proves endings."),
    }
