"""The requests of a game's page."""

import asyncio
from functools import partial
from secrets import randbits
from typing import Annotated, Any

from msgspec import Meta
from starlette.websockets import WebSocket

from matchyard.core.bot import Analysis, Analyst
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.moves import read_moves
from matchyard.learning.brains import Brain, forget, train
from matchyard.learning.training import Point
from matchyard.sandbox.sandbox import Access
from matchyard.search.judge import question
from matchyard.session.advice import hint
from matchyard.session.bots import Bots
from matchyard.session.session import Progress, Session
from matchyard.web.channel import Channel, Request
from matchyard.web.play.config import ServerConfig
from matchyard.web.play.live import LiveGame
from matchyard.web.play.setup import (
    Controls,
    Setup,
    fill_seats,
    game_loader,
    game_text,
    searches,
    usual_controls,
)
from matchyard.web.worker import Worker

Word = Annotated[str, Meta(max_length=1000)]


class Open(Request, frozen=True):
    """Starts a game."""

    game: Word
    players: list[Word]
    moves: str = ""
    seed: int | None = None


class Play(Request, frozen=True):
    seat: int
    move: Word
    at: int


class Aim(Request, frozen=True):
    """Sets a person's move in every step of real time from now on."""

    seat: int
    move: Word


class Seek(Request, frozen=True):
    at: int


class Pause(Request, frozen=True):
    paused: bool


class Seat(Request, frozen=True):
    players: list[Word]


class Adjust(Request, frozen=True):
    controls: Controls


class Hint(Request, frozen=True):
    seat: int


class Analyse(Request, frozen=True):
    bot: Word


class Train(Request, frozen=True):
    games: Annotated[int, Meta(ge=0, le=20_000)]
    afresh: bool = False


class Beads(Request, frozen=True): ...


class Cancel(Request, frozen=True): ...


class GameChannel(Channel):
    """Passes commands to the live game. Questions go to a second worker, so they never disturb a bot."""

    requests = Open | Play | Aim | Seek | Pause | Seat | Adjust | Hint | Analyse | Train | Beads | Cancel

    def __init__(self, socket: WebSocket, config: ServerConfig) -> None:
        super().__init__(socket)
        self._config = config
        self._open: tuple[LiveGame, Worker[LoadedGame]] | None = None

    async def close(self) -> None:
        if self._open:
            self._open[1].stop()
            await self._open[0].close()

    async def obey(self, request: Request) -> None:
        if isinstance(request, Open):
            await self._start(request)
            return
        game, _ = self._opened()
        match request:
            case Play(seat=seat, move=move, at=at):
                await game.play(seat, move, at)
            case Aim(seat=seat, move=move) if seat in game.seats():
                game.aims[seat] = move
            case Seek(at=at):
                await game.change(partial(Session.seek, at=at), paused=at < len(game.setup.progress.steps))
            case Pause(paused=paused):
                await game.change(whole=False, paused=paused)
            case Seat(players=players):
                game.setup.players = fill_seats(self._config, game.loaded, players)[0]
                await game.change(reseat=True, paused=bool(game.loaded.definition.ticks))
            case Adjust(controls=controls):
                game.setup.controls = controls
                await game.change(reseat="alphabeta" in game.setup.players)
            case _:
                raise Mistake("This game has no such request.")

    async def answer(self, request: Request) -> object:
        game, adviser = self._opened()
        progress = game.setup.progress
        steps = progress.steps[: progress.at]
        match request:
            case Hint(seat=seat) if seat in game.seats():
                return await adviser.call(_hint, steps, seat)
            case Analyse(bot=bot) if bot in searches(game.loaded):
                return await adviser.call(_analyse, steps, game.setup.controls.bot(bot))
            case Train(games=games, afresh=afresh) if "menace" in game.loaded.bots:
                return await adviser.call(_train, games, afresh)
            case Beads() if "menace" in game.loaded.bots:
                return await adviser.call(_beads, steps)
            case Cancel():
                return None
        raise Mistake("This game has no such request.")

    def _opened(self) -> tuple[LiveGame, Worker[LoadedGame]]:
        if self._open is None:
            raise Mistake("No game is open.")
        return self._open

    async def _start(self, request: Open) -> None:
        """Starts a game. The first request comes from the page's address, and its valid part is kept."""
        loaded, steps, problem = self._config.game(request.game.partition(":")[0]), list[Move](), ""
        try:
            loaded = self._config.game(request.game)
            with loaded.blaming():
                steps = await asyncio.to_thread(read_moves, loaded.game, request.moves)
        except Mistake as mistake:
            if self._open:
                raise
            problem = f"Part of this address was left out: {mistake}"
        players, warning = fill_seats(self._config, loaded, request.players)
        progress = Progress(randbits(63) if request.seed is None else request.seed, steps, len(steps))
        game = LiveGame(
            self._config, Setup(game_text(loaded), players, usual_controls(loaded), progress), self
        )
        await self.close()
        self._open = game, Worker(game_loader(loaded), patient=True)
        await game.change()
        if problem or warning:
            self.send(error=problem or warning)


def _position(loaded: LoadedGame, steps: list[Move]) -> Session:
    return Session(loaded, Bots(loaded, {}, Access()), Progress(0, steps, len(steps)))


def _hint(loaded: LoadedGame, steps: list[Move], seat: int) -> Move:
    return hint(_position(loaded, steps), seat)[0]


def _analyse(loaded: LoadedGame, steps: list[Move], bot: str) -> Analysis:
    analyst = loaded.bot(bot)
    assert isinstance(analyst, Analyst)
    return analyst.analyse(question(loaded.game, _position(loaded, steps).referee.state, steps))


def _beads(loaded: LoadedGame, steps: list[Move]) -> dict[Move, int]:
    brain: Brain[Any] = Brain(loaded.definition.name, loaded.game)
    return brain.learner.beads(_position(loaded, steps).referee.state)


def _train(loaded: LoadedGame, games: int, afresh: bool) -> Point:
    if afresh:
        forget(loaded.definition.name, loaded.game)
    return train(loaded.definition.name, loaded.game, games)
