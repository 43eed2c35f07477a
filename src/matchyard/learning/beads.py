"""The bead learner, after Donald Michie's MENACE: a box for each position, and beads for each move.

Rewards alone never make it unbeatable, because self-play stops visiting the lines that punish it. So every
other game explores, and what a game shows for certain is passed back along that game's moves. Each exploring
game settles the fate of at least one more move, so a game with N moves in all takes at most 2N games.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Annotated, Generic

import msgspec
from msgspec import Meta, Struct

from matchyard.core.errors import Mistake
from matchyard.core.game import Choice, Game, Move, S
from matchyard.core.outcome import Outcome

FIRST_BEADS = 4
WIN_REWARD, DRAW_REWARD, LOSS_REWARD = 3, 1, -1  # Michie's
CAPACITY = 1_000_000
"""The boxes hold at most this many moves in all. Past it, a new position is played at random and not kept."""
MAX_PLIES = 10_000

Count = Annotated[int, Meta(ge=0, le=2**53)]
Fate = Annotated[int, Meta(ge=0, le=3)]
"""Says whether a move is known to lose, draw or win for the side that plays it, or is still open.

A box's fate is the highest of its moves' fates.
"""

LOSES, DRAWS, OPEN, WINS = range(4)
_FOR_THE_OTHER_SIDE = (WINS, DRAWS, OPEN, LOSES)
_ID_DIGITS = str.maketrans("-XO", "123")


class Box(Struct, array_like=True, gc=False):
    """Holds one position's moves, and for each move its beads, its count of tries and its fate."""

    moves: tuple[Move, ...]
    beads: list[Count]
    tries: list[Count]
    fates: list[Fate]

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.beads) == len(self.tries) == len(self.fates):
            raise ValueError("a box needs one number of each kind for each move")

    @classmethod
    def new(cls, moves: Sequence[Move]) -> "Box":
        return cls(tuple(moves), [FIRST_BEADS] * len(moves), [0] * len(moves), [OPEN] * len(moves))

    @property
    def touched(self) -> bool:
        """Tells whether the box differs from a new one."""
        return any(self.tries) or set(self.beads) != {FIRST_BEADS}

    def odds(self) -> list[int]:
        """Returns the beads. In an empty box, each move that has the best fate counts as one bead."""
        return self.beads if any(self.beads) else [int(fate == max(self.fates)) for fate in self.fates]

    def draw(self, rng: Random) -> int:
        """Picks a move in proportion to the odds, and returns its index."""
        odds = self.odds()
        bead = int(rng.random() * sum(odds))
        index = 0
        while (bead := bead - odds[index]) >= 0:
            index += 1
        return index

    def explore(self, rng: Random) -> int:
        """Returns the index of the least-tried move whose fate is open. If none is open, it draws a bead."""
        if OPEN not in self.fates:
            return self.draw(rng)
        return min(
            (index for index, fate in enumerate(self.fates) if fate == OPEN), key=self.tries.__getitem__
        )

    def learn(self, index: int, reward: int, fate: int) -> None:
        """Rewards a move, which keeps its last bead until it is known to lose or another is known to win."""
        self.tries[index] += 1
        if fate == LOSES:
            self.beads[index] = 0
        elif fate == WINS != self.fates[index]:
            self.beads = [
                beads * (known == WINS) for beads, known in zip(self.beads, self.fates, strict=True)
            ]
            self.beads[index] = FIRST_BEADS
        elif self.beads[index] + reward > 0 and (fate == WINS or WINS not in self.fates):
            self.beads[index] += reward
        self.fates[index] = fate

    def merged(self, base: "Box", other: "Box") -> "Box":
        """Returns `other` with the changes that this box has had since it was `base`."""
        fates = [
            theirs if ours == old else ours
            for ours, old, theirs in zip(self.fates, base.fates, other.fates, strict=True)
        ]
        tries = [
            ours - old + theirs for ours, old, theirs in zip(self.tries, base.tries, other.tries, strict=True)
        ]
        beads = []
        for ours, old, theirs, fate in zip(self.beads, base.beads, other.beads, fates, strict=True):
            emptied = old and not (ours and theirs)  # weights hold no fates, so this is the only sign there
            refuted = fate != WINS and (emptied or fate == LOSES or WINS in fates)
            beads.append(0 if refuted else max(ours - old + theirs, min(1, ours + theirs)))
        return Box(self.moves, beads, tries, fates)


class Node(Struct, Generic[S], eq=False):
    """Joins a position to its box, and caches where each move leads."""

    state: S
    id: str
    seat: int
    box: Box
    after: list["Node[S] | Outcome | None"]
    kept: bool


Trail = list[tuple[Node[S], int]]
"""A trail lists a game's positions, each with the index of the move that was played there."""


def position_id(game: Game[S], state: S) -> str:
    """Returns nine digits for a 3x3 grid of X and O (1 empty, 2 x, 3 o), and else the position as JSON."""
    shown = msgspec.to_builtins(game.show(state), order="deterministic", str_keys=True)
    if isinstance(shown, dict) and shown.keys() == {"cells", "seat"}:
        cells = shown["cells"]
        is_grid = isinstance(cells, str) and len(cells) == 9 and not cells.strip("-XO")
        if is_grid and shown["seat"] == (9 - cells.count("-")) % 2:  # or the digits would hide the seat
            return str(cells.translate(_ID_DIGITS))
    return msgspec.json.encode(shown).decode()


class Learner(Generic[S]):
    """Holds the boxes of one game, by position ID. `where` names their file in messages."""

    def __init__(self, game: Game[S], boxes: dict[str, Box], games: int = 0, where: str = "brain") -> None:
        self.game = game
        self.boxes = boxes
        self.games = games
        """This counts the games that it has learnt from."""
        self.space_left = CAPACITY - sum(len(box.moves) for box in boxes.values())
        self._where = where
        self._nodes: dict[S, Node[S]] = {}

    @property
    def exploring(self) -> bool:
        """Tells whether the next game against itself explores, as every other one does."""
        return self.games % 2 == 1

    def node(self, state: S) -> Node[S]:
        """Returns the node of an unfinished position, and gives it a new box if it has none."""
        if found := self._nodes.get(state):
            return found
        turn = self.game.turn(state)
        if not isinstance(turn, Choice) or self.game.seats != 2:
            raise Mistake("the bead learner needs a game in which two players take turns, with no dice.")
        key = position_id(self.game, state)
        box = self.boxes.get(key) or Box.new(turn.moves)
        if box.moves != tuple(turn.moves):
            raise Mistake(
                f"{self._where}: box {key} holds other moves than the rules give. Use another brain."
            )
        if key not in self.boxes and self.space_left > 0:
            self.boxes[key] = box
            self.space_left -= len(box.moves)
        node = Node(state, key, turn.seat, box, [None] * len(box.moves), kept=key in self.boxes)
        if node.kept:
            self._nodes[state] = node
        return node

    def follow(self, node: Node[S], index: int) -> Node[S] | Outcome:
        """Returns the node that a move leads to, or the outcome if the move ends the game."""
        if (after := node.after[index]) is None:
            state = self.game.play(node.state, node.box.moves[index])
            after = self.game.outcome(state) or self.node(state)
            if isinstance(after, Outcome) or after.kept:
                node.after[index] = after
        return after

    def beads(self, state: S) -> dict[Move, int]:
        """Returns each legal move's beads."""
        box = self.node(state).box
        return dict(zip(box.moves, box.beads, strict=True))

    def self_play(self, rng: Random) -> tuple[Trail[S], Outcome]:
        """Plays one game against itself, without learning from it."""
        pick = Box.explore if self.exploring else Box.draw
        trail: Trail[S] = []
        at: Node[S] | Outcome = self.node(self.game.start())
        for _ in range(MAX_PLIES):
            if not isinstance(at, Node):
                return trail, at
            index = pick(at.box, rng)
            trail.append((at, index))
            at = at.after[index] or self.follow(at, index)
        raise Mistake(f"a game has not ended after {MAX_PLIES:,} moves, which is too long to learn.")

    def learn(self, trail: Trail[S], outcome: Outcome) -> None:
        """Rewards both sides' moves, the last first. Each box tells its fate to the move that led to it."""
        winner = outcome.winner
        fate, whose = DRAWS if winner is None else WINS, winner
        for node, index in reversed(trail):
            seat, box = node.seat, node.box
            reward = DRAW_REWARD if winner is None else WIN_REWARD if winner == seat else LOSS_REWARD
            box.learn(index, reward, fate if whose == seat else _FOR_THE_OTHER_SIDE[fate])
            fate, whose = max(box.fates), seat
        self.games += 1

    def merge(self, base: "Learner[S]", other: "Learner[S]") -> None:
        """Takes in what `other` has learnt. Both learners started as `base`."""
        ours, self.boxes, self.space_left = self.boxes, dict(other.boxes), other.space_left
        self.games += other.games - base.games
        self._nodes.clear()
        for key, box in ours.items():
            blank = Box.new(box.moves)
            if key in self.boxes or self.space_left > 0:
                self.space_left -= len(box.moves) * (key not in self.boxes)
                self.boxes[key] = box.merged(base.boxes.get(key, blank), self.boxes.get(key, blank))

    def learn_game(self, moves: Iterable[Move]) -> None:
        """Learns from all the moves of a finished game, whoever played them."""
        trail: Trail[S] = []
        at: Node[S] | Outcome = self.node(self.game.start())
        for move in moves:
            if not isinstance(at, Node) or move not in at.box.moves:
                raise ValueError(f"{move!r} is not legal")
            trail.append((at, at.box.moves.index(move)))
            at = self.follow(*trail[-1])
        if isinstance(at, Node):
            raise ValueError("the game is not over")
        self.learn(trail, at)
