"""The requests of a game's page."""

import asyncio
from contextlib import closing
from functools import partial
from secrets import randbits
from typing import Annotated

from msgspec import Meta
from starlette.websockets import WebSocket

from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.moves import read_moves
from matchyard.learning.brains import Brain, forget, train
from matchyard.learning.training import Point
from matchyard.session.advice import analyse, hint
from matchyard.session.session import Progress, Session
from matchyard.web.channel import Channel, Request
from matchyard.web.play.config import ServerConfig
from matchyard.web.play.live import LiveGame
from matchyard.web.play.setup import (
    Controls,
    Setup,
    fill_seats,
    game_text,
    searches,
    session_maker,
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


class Change(Request, frozen=True):
    """Goes to the position after `at` steps, pauses or goes on, or changes the players or the controls."""

    at: int | None = None
    paused: bool | None = None
    players: list[Word] | None = None
    controls: Controls | None = None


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

    requests = Open | Play | Aim | Change | Hint | Analyse | Train | Beads | Cancel

    def __init__(self, socket: WebSocket, config: ServerConfig) -> None:
        super().__init__(socket)
        self._config = config
        self._game: LiveGame | None = None

    async def close(self) -> None:
        if self._game:
            await self._game.close()

    async def obey(self, request: Request) -> None:
        match request, self._game:
            case Open() as wanted, _:
                await self._start(wanted)
            case Play(seat=seat, move=move, at=at), LiveGame() as game:
                await game.play(seat, move, at)
            case Aim(seat=seat, move=move), LiveGame() as game if seat in game.seats():
                game.aims[seat] = move
            case Change(at=int(at)), LiveGame() as game:
                await game.change(partial(Session.seek, at=at), paused=at < len(game.setup.progress.steps))
            case Change(paused=bool(paused)), LiveGame() as game:
                await game.change(whole=False, paused=paused)
            case Change(players=list(players)), LiveGame() as game:
                game.setup.players = fill_seats(self._config, game.loaded, players)[0]
                await game.change(reseat=True, paused=bool(game.loaded.definition.ticks))
            case Change(controls=Controls() as controls), LiveGame() as game:
                game.setup.controls = controls
                await game.change(reseat="alphabeta" in game.setup.players)
            case _:
                raise Mistake("This game has no such request." if self._game else "No game is open.")

    async def answer(self, request: Request) -> object:
        if (game := self._game) is None:
            raise Mistake("No game is open.")
        with closing(Worker(session_maker(self._config, game.setup), patient=True)) as adviser:
            match request:
                case Hint(seat=seat) if seat in game.seats():
                    return (await adviser.call(hint, seat))[0]
                case Analyse(bot=bot) if bot in searches(game.loaded):
                    return await adviser.call(analyse, game.setup.controls.bot(bot))
                case Train(games=games, afresh=afresh) if "menace" in game.loaded.bots:
                    return await adviser.call(_train, games, afresh)
                case Beads() if "menace" in game.loaded.bots:
                    return await adviser.call(_beads)
                case Cancel():
                    return None
        raise Mistake("This game has no such request.")

    async def _start(self, request: Open) -> None:
        """Starts a game. The first request comes from the page's address, and its valid part is kept."""
        loaded, steps, problem = self._config.game(request.game.partition(":")[0]), list[Move](), ""
        try:
            loaded = self._config.game(request.game)
            steps = await asyncio.to_thread(read_moves, loaded.game, request.moves)
        except Mistake as mistake:
            if self._game:
                raise
            problem = f"Part of this address was left out: {mistake}"
        players, warning = fill_seats(self._config, loaded, request.players)
        progress = Progress(randbits(63) if request.seed is None else request.seed, steps, len(steps))
        await self.close()
        self._game = LiveGame(
            self._config, Setup(game_text(loaded), players, usual_controls(loaded), progress), self
        )
        await self._game.change()
        if problem or warning:
            self.send(error=problem or warning)


def _beads(session: Session) -> dict[Move, int]:
    return Brain(session.loaded.definition.name, session.loaded.game).learner.beads(session.referee.state)


def _train(session: Session, games: int, afresh: bool) -> Point:
    name, game = session.loaded.definition.name, session.loaded.game
    if afresh:
        forget(name, game)
    return train(name, game, games)
