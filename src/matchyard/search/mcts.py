"""Monte Carlo tree search (UCT), for any number of seats, with chance and simultaneous moves."""

import math
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Annotated, Generic

from msgspec import Meta

from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore
from matchyard.core.game import Chance, Choice, Game, Move, S, choices
from matchyard.core.outcome import Outcome
from matchyard.search.budget import Budget, Count, Seconds, Spent
from matchyard.search.values import best_score

USUAL_SIMULATIONS = 1000
LONGEST_PLAYOUT = 2000  # steps; a game that random play has not ended by then counts as a draw
MOST_NODES = 100_000  # some 100 MB; a full tree stops growing, and goes on learning


class Bandit:
    """What one seat has learnt about its moves in one position."""

    __slots__ = ("moves", "seat", "shares", "total", "visits")

    def __init__(self, choice: Choice, rng: Random) -> None:
        self.seat = choice.seat
        self.moves = rng.sample(choice.moves, len(choice.moves))
        self.visits = [0] * len(self.moves)
        self.shares = [0.0] * len(self.moves)
        self.total = 0

    def pick(self, exploration: float) -> int:
        """Each move once; then the best so far, with a bonus for being little tried (UCB1)."""
        if self.total < len(self.moves):
            return self.total
        bonus = exploration * math.sqrt(math.log(self.total))
        promise = [
            share / visits + bonus / math.sqrt(visits)
            for share, visits in zip(self.shares, self.visits, strict=True)
        ]
        return promise.index(max(promise))

    def learn(self, picked: int, outcome: Outcome) -> None:
        self.total += 1
        self.visits[picked] += 1
        self.shares[picked] += outcome.share(self.seat)

    def score(self, index: int) -> float:
        return 2 * self.shares[index] / self.visits[index] - 1 if self.visits[index] else 0.0


class Node(Generic[S]):
    __slots__ = ("bandits", "children", "dice", "outcome", "state")

    def __init__(self, game: Game[S], state: S) -> None:
        self.state = state
        self.outcome = game.outcome(state)
        self.children: dict[Move, Node[S]] = {}
        # Both stay empty until the node's second visit, which most nodes never get.
        self.bandits: Sequence[Bandit] = ()
        self.dice: Sequence[Move] = ()


class Simulator(Generic[S]):
    """The tree for one decision."""

    def __init__(self, ask: Ask[S], exploration: float, budget: Budget) -> None:
        self.game, self.rng, self.exploration, self.budget = ask.game, ask.rng, exploration, budget
        self.root = Node(ask.game, ask.state)
        self.own = Bandit(Choice(ask.seat, ask.legal), ask.rng)
        asked = choices(ask.game.turn(ask.state))
        self.root.bandits = [self.own if each.seat == ask.seat else Bandit(each, ask.rng) for each in asked]
        self.size = 1

    def simulate(self) -> None:
        """Walks down the tree, adds a node, plays on at random, and tells each choice made how it ended."""
        node, path, known = self.root, [], True
        while known and node.outcome is None:
            self.budget.spend()
            if not node.bandits and not node.dice:
                turn = self.game.turn(node.state)
                node.bandits = [Bandit(choice, self.rng) for choice in choices(turn)]
                node.dice = turn.moves if isinstance(turn, Chance) else ()
            picks = [(bandit, bandit.pick(self.exploration)) for bandit in node.bandits]
            path += picks
            step = " ".join(bandit.moves[picked] for bandit, picked in picks) or self.rng.choice(node.dice)
            known = step in node.children
            node = node.children[step] if known else self._grow(node, step)
        outcome = node.outcome or self._play_out(node.state)
        for bandit, picked in path:
            bandit.learn(picked, outcome)

    def _grow(self, parent: Node[S], step: Move) -> Node[S]:
        child = Node(self.game, self.game.play(parent.state, step))
        if self.size < MOST_NODES:
            self.size += 1
            parent.children[step] = child
        return child

    def _play_out(self, state: S) -> Outcome:
        game, pick = self.game, self.rng.choice
        for _ in range(LONGEST_PLAYOUT):
            self.budget.spend()
            turn = game.turn(state)
            if isinstance(turn, Choice | Chance):
                state = game.play(state, pick(turn.moves))
            else:
                state = game.play(state, " ".join(pick(choice.moves) for choice in turn.choices))
            if outcome := game.outcome(state):
                return outcome
        return Outcome.draw("too long to play out", game.seats)


class Mcts(Analyst[S]):
    """Stops at the first of its limits, or after 1,000 simulations if none is set."""

    simulations: Count | None = None
    seconds: Seconds | None = None
    steps: Count | None = None
    """Moves played in all simulations together: a limit that takes as long in a long game as in a short."""
    exploration: Annotated[float, Meta(ge=0, le=100)] = 1.0

    def analyse(self, ask: Ask[S]) -> Analysis:
        budget = Budget(self.steps, self.seconds)
        simulator = Simulator(ask, self.exploration, budget)
        own = simulator.own
        most = self.simulations or (math.inf if self.seconds or self.steps else USUAL_SIMULATIONS)
        with suppress(Spent):
            while own.total < most:
                simulator.simulate()

        scores = {move: MoveScore(move, own.score(index)) for index, move in enumerate(own.moves)}
        for move, child in simulator.root.children.items():
            if child.outcome and move in scores and len(simulator.root.bandits) == 1:
                scores[move] = _ending(move, child.outcome, ask.seat)
        visits = dict(zip(own.moves, own.visits, strict=True))
        best = max(
            own.moves, key=lambda move: (scores[move].result == "win", visits[move], scores[move].score)
        )
        return Analysis(best, tuple(scores[move] for move in ask.legal), own.total, budget.seconds)

    def choose(self, ask: Ask[S]) -> Move:
        if len(ask.legal) == 1:
            ask.say(f"{ask.legal[0]}: the only move.")
            return ask.legal[0]
        found = self.analyse(ask)
        score = best_score(found).score
        ask.say(f"{found.best}: scores {(score + 1) / 2:.0%} in random games ({found.nodes:,} played).")
        return found.best


def _ending(move: Move, outcome: Outcome, seat: int) -> MoveScore:
    """A move that ends the game. Among more than two, a place between first and last has no name."""
    score = 2 * outcome.share(seat) - 1
    if abs(score) == 1:
        return MoveScore(move, score, "win" if score > 0 else "loss", 1)
    return MoveScore(move, score, "draw" if len(set(outcome.places)) == 1 else None)
