"""The pieces that levels are made of."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, structs

from matchyard.core.bot import Analysis, Analyst, Ask, Builtin, Preset
from matchyard.core.game import Choice, Game, Move, S
from matchyard.search.alphabeta import MAX_DEPTH, AlphaBeta, Perfect
from matchyard.search.budget import Count, Seconds
from matchyard.search.mcts import Mcts
from matchyard.search.values import best_score, describe


class RandomBot(Builtin[Any]):
    def choose(self, ask: Ask[Any]) -> Move:
        move = ask.rng.choice(ask.legal)
        ask.say(f"{move}: picked at random.", "random")
        return move


class Careless(Builtin[S]):
    """Plays a share of its moves at random, and leaves the others to a better bot."""

    bot: Builtin[S]
    lapses: Annotated[float, Meta(ge=0, le=1)] = 0.7

    def choose(self, ask: Ask[S]) -> Move:
        return (RandomBot() if ask.rng.random() < self.lapses else self._better).choose(ask)

    def parts(self) -> Sequence[Builtin[Any]]:
        return self.bot, RandomBot()

    @cached_property
    def _better(self) -> Builtin[S]:
        return self.bot.fresh()


class Planner(Analyst[S]):
    """For a game with no estimate: alpha-beta proves what it can, and MCTS weighs the moves left open.

    Each of the two gets `nodes` positions, and half of `seconds`. Where nothing can be proven, MCTS gets all.
    """

    nodes: Count | None = 10_000
    seconds: Seconds | None = None
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH)] | None = None

    def analyse(self, ask: Ask[S]) -> Analysis:
        game = ask.game
        if game.hides or game.for_points or game.seats != 2 or not isinstance(game.turn(ask.state), Choice):
            return Mcts[S](steps=self.nodes, seconds=self.seconds).analyse(ask)
        proofs = self._prover.analyse(ask)
        scores = {each.move: each for each in proofs.moves}
        undecided = [move for move, each in scores.items() if each.result is None]
        if not undecided or scores[proofs.best].result == "win":
            return proofs
        sampler = Mcts[S](steps=self.nodes, seconds=self._prover.seconds)
        sampled = sampler.analyse(structs.replace(ask, legal=undecided))
        scores |= {each.move: each for each in sampled.moves}
        draws = [move for move, each in scores.items() if each.result == "draw"]
        return structs.replace(
            proofs,
            best=ask.rng.choice(draws) if draws and scores[sampled.best].score < 0 else sampled.best,
            moves=tuple(scores.values()),
            nodes=proofs.nodes + sampled.nodes,
            seconds=proofs.seconds + sampled.seconds,
        )

    def decide(self, ask: Ask[S]) -> Move:
        found = self.analyse(ask)
        best = best_score(found)
        basis = "proven" if best.result else "judged by random games"
        ask.say(f"{best.move}: {describe(best)}, {basis}.", best.result or "estimate")
        return best.move

    def parts(self) -> Sequence[Builtin[Any]]:
        return self._prover, Mcts()

    @cached_property
    def _prover(self) -> AlphaBeta[S]:
        return AlphaBeta(self.depth, self.seconds and self.seconds / 2, self.nodes)


def small_game_levels(game: Game[Any]) -> dict[str, Preset]:
    """Returns the levels of a game like tic-tac-toe, which can be searched to the end in a moment."""
    wary = AlphaBeta[Any](depth=2)
    return {
        "easy": Preset(Careless(wary), "Plays at random most of the time."),
        "medium": Preset(wary, "Sees its own move and your reply, but no trap beyond them."),
        "hard": Preset(Perfect(), "Searches to the end of the game, so it makes no mistakes."),
        "perfect": Preset(Perfect(), "Proves the result of every move."),
    }
