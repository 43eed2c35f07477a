"""The Learner page's training. It has a channel of its own, so it goes on while the page plays a game."""

from contextlib import nullcontext, suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from matchyard.core.bot import MoveScore
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Choice
from matchyard.core.moves import position, read_moves
from matchyard.core.source import blaming
from matchyard.learning.brains import brain_path, forget, train
from matchyard.learning.loop import Workers
from matchyard.learning.network_bot import Home
from matchyard.learning.network_training import NetworkTraining, Round, state_path
from matchyard.learning.training import Point
from matchyard.learning.tree import Tree
from matchyard.learning.userdata import read_if_there, set_aside, updating, write_atomically
from matchyard.play.channel import Channel, Post, Request
from matchyard.play.config import Config
from matchyard.play.setup import game_loader
from matchyard.play.worker import Worker

MAX_POINTS = 500  # of the beads' curve

GameText = Annotated[str, Meta(max_length=1000)]


class Train(Request, frozen=True):
    """Trains the beads for so many games, and measures them. `afresh` first sets the old brain aside."""

    game: GameText
    games: Annotated[int, Meta(ge=0, le=20_000)]
    afresh: bool = False


class Practise(Request, frozen=True):
    """Trains the network for so many seconds of CPU, and asks what it thinks after these moves."""

    game: GameText
    seconds: Annotated[float, Meta(ge=0, le=5)]
    moves: Annotated[str, Meta(max_length=100_000)] = ""
    settle: bool = False
    """Whether training ends here, so that the gate is tried."""
    afresh: bool = False


class BeadsLearnt(Point, frozen=True):
    curve: list[Point]


class NetworkLearnt(Struct, frozen=True):
    games: int
    curve: list[Round]
    thoughts: list[MoveScore]
    """The latest network's opinion of each move, with no search."""


class TrainingChannel(Channel):
    requests = Train | Practise

    def __init__(self, post: Post, config: Config) -> None:
        super().__init__(post)
        self._config = config
        self._trainer: tuple[str, Worker[LoadedGame]] | None = None

    async def answer(self, request: Train | Practise) -> BeadsLearnt | NetworkLearnt:
        if self._trainer is None or self._trainer[0] != request.game:
            await self.close()
            loaded = self._config.learnable_game(request.game)
            self._trainer = request.game, self._config.worker(game_loader(loaded), patient=True)
        if isinstance(request, Train):
            return await self._trainer[1].call(_train_beads, request)
        return await self._trainer[1].call(_train_network, request)

    async def close(self) -> None:
        if self._trainer:
            self._trainer[1].close()


def _train_beads(loaded: LoadedGame, request: Train) -> BeadsLearnt:
    """Trains, and adds to the curve beside the brain, less any points that the brain has not reached."""
    name, game = loaded.definition.name, loaded.game
    if "menace" not in loaded.bots:
        raise Mistake("The bead learner needs a game in which two players take turns, with no dice.")
    if request.afresh:
        forget(name, game)
    point, path = train(name, game, request.games), brain_path(name, game).with_suffix(".curve")
    stored: list[Point] = []
    with suppress(msgspec.DecodeError):
        stored = msgspec.json.decode(read_if_there(path) or b"[]", type=list[Point])
    curve = [each for each in stored if each.games <= point.games]
    if not curve or curve[-1].games != point.games:
        curve = [*curve[:: 1 + (len(curve) >= MAX_POINTS)], point]
    if curve != stored:
        write_atomically(path, msgspec.json.encode(curve))
    return BeadsLearnt(**structs.asdict(point), curve=curve)


def _train_network(loaded: LoadedGame, request: Practise) -> NetworkLearnt:
    def refuse() -> None:
        raise Mistake("This network is being trained elsewhere.")

    game, path = loaded.game, Home.of(loaded).path
    if request.afresh:
        with updating(path, refuse):
            state_path(path).unlink(missing_ok=True)
        set_aside(path)
    if not request.seconds and not path.exists():
        return NetworkLearnt(0, [], [])
    with blaming(), updating(path, refuse) if request.seconds else nullcontext():
        training = NetworkTraining(Workers(loaded))
        if request.seconds:
            list(training.train(seconds=request.seconds, settle=request.settle))
        state, thoughts = position(game, read_moves(game, request.moves)), []
        if not game.outcome(state) and isinstance(turn := game.turn(state), Choice):
            tree = Tree(game, training.network(), loaded.definition.board)
            tree.start(state)
            tree.search(1)
            thoughts = [
                MoveScore(move, min(max(worth, -1), 1)) for move, worth, *_ in tree.children(turn.seat)
            ]
    return NetworkLearnt(training.games, [each for each in training.rounds if each.gated], thoughts)
