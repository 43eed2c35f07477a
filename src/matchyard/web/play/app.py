"""The server's routes. Pages only read, and all play goes through a WebSocket."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

import msgspec
import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from matchyard.contest.report.pages import Pages, title_of
from matchyard.core.errors import Mistake
from matchyard.frontend import ASSETS
from matchyard.play.channel import Channel, Post
from matchyard.play.corewar import Battles
from matchyard.play.games import GameChannel, Games
from matchyard.play.saved import SavedGames
from matchyard.play.seats import SEAT_TAKEN
from matchyard.play.setup import Setup
from matchyard.play.training import TrainingChannel
from matchyard.web.guard import SameSiteMiddleware
from matchyard.web.listening import OWN_NAMES
from matchyard.web.play.access import OPEN_TO_GUESTS, TokenMiddleware
from matchyard.web.play.carrier import carry
from matchyard.web.play.config import ServerConfig
from matchyard.web.play.contest import LiveContest
from matchyard.web.play.pages import AppPages, Page
from matchyard.web.worker import preload

MAX_TABS = 64
LISTED_GAMES = 100
"""The home page lists so many unfinished games, and as many finished ones."""


def application(config: ServerConfig, token: str) -> ASGIApp:
    """Returns an app for whoever has the token. Unless it is shared, requests must name this machine."""
    preload("matchyard.web.play.app")
    app = _App(config)
    routes: list[BaseRoute] = [
        Route("/", app.home),
        Route("/kept", app.kept),
        Route("/kept/{id}", app.remove, methods=["DELETE"]),
        Route("/play/{game}", app.play),
        Route("/learn/{game}", app.learn),
        Route("/corewar", app.corewar),
        WebSocketRoute("/channel/{kind}", app.channel),
        Route("/seat/{key}", app.seat),
        Route("/seat/{key}/code.svg", app.seat_code),
        WebSocketRoute("/seat/{key}/channel", app.guest_channel),
        Mount("/assets", StaticFiles(directory=ASSETS)),
        *(app.contest.routes() if app.contest else ()),
    ]
    guards = [
        Middleware(SameSiteMiddleware),
        # A name that an attacker points at loopback is not among these.
        Middleware(TrustedHostMiddleware, allowed_hosts=None if config.shared else OWN_NAMES),
        Middleware(TokenMiddleware, token),
    ]
    return Starlette(
        routes=routes, middleware=guards, exception_handlers={Mistake: app.sorry, 404: app.sorry}
    )


class _App:
    def __init__(self, config: ServerConfig) -> None:
        self._config, self._tabs = config, 0
        self._pages, self._saved = AppPages(config), SavedGames()
        self._games = Games(config, self._saved)
        self.contest = LiveContest(config.folder, logs=not config.shared) if config.folder else None

    async def home(self, request: Request) -> Response:
        return self._page(await asyncio.to_thread(self._pages.home))

    async def kept(self, request: Request) -> Response:
        """Lists the kept games, for the home page."""
        latest = partial(self._saved.latest, limit=LISTED_GAMES)
        return _answer(lambda: {"unfinished": latest(over=False), "finished": latest(over=True)})

    async def remove(self, request: Request) -> Response:
        await self._games.dismiss(id := request.path_params["id"])
        return _answer(partial(self._saved.remove, id))

    async def play(self, request: Request) -> Response:
        return self._page(self._pages.play(request.path_params["game"]))

    async def seat(self, request: Request) -> Response:
        return self._page(self._pages.play(self._seated(request).game), section="", guest=True)

    async def seat_code(self, request: Request) -> Response:
        """Returns a guest's link as a QR code."""
        self._seated(request)
        code = segno.make_qr(str(request.url).removesuffix("/code.svg"))
        code.save(picture := BytesIO(), "svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    async def learn(self, request: Request) -> Response:
        return self._page(await asyncio.to_thread(self._pages.learn, request.path_params["game"]))

    async def corewar(self, request: Request) -> Response:
        battle = None
        if self.contest and (game := request.query_params.get("game", "")).isdecimal():
            battle = await self.contest.about_game(request, Pages.battle, int(game[:19]))
        return self._page(self._pages.corewar(battle))

    async def channel(self, socket: WebSocket) -> None:
        match socket.path_params["kind"]:
            case "corewar":
                await self._serve(socket, partial(Battles, config=self._config))
            case "training":
                await self._serve(socket, partial(TrainingChannel, config=self._config))
            case _:
                await self._serve(socket, partial(GameChannel, games=self._games))

    async def guest_channel(self, socket: WebSocket) -> None:
        try:
            self._seated(socket)
        except Mistake:
            await socket.accept()
            await socket.close(1008, SEAT_TAKEN)
        else:
            await self._serve(socket, partial(GameChannel, games=self._games, key=socket.path_params["key"]))

    def _seated(self, request: HTTPConnection) -> Setup:
        """Returns the game of the key in a guest's link. A stranger is told nothing of the host's files."""
        with suppress(Mistake):
            if setup := self._games.with_key(request.path_params["key"]):
                return setup
        raise Mistake("This link holds no seat. Ask the host for a new one.")

    async def _serve(self, socket: WebSocket, make: Callable[[Post], Channel]) -> None:
        if self._tabs >= MAX_TABS:
            await socket.accept()  # or the page could not read the reason
            await socket.close(1013, f"{MAX_TABS} games are open. Close a tab, and reload this one.")
            return
        self._tabs += 1
        try:
            await carry(socket, make)
        finally:
            self._tabs -= 1

    async def sorry(self, request: Request, error: Exception) -> Response:
        message = "There is no such page." if isinstance(error, HTTPException) else str(error)
        page = Page("sorry.html", "", {"message": message})
        if request.url.path == "/contest/" and self.contest:  # it reloads once the first results are in
            return self._page(page, section="contest")
        return self._page(page, 404, guest=request.url.path.startswith(OPEN_TO_GUESTS))

    def _page(self, page: Page, status: int = 200, **values: Any) -> Response:
        folder = self._config.folder
        return HTMLResponse(page.html(contest=folder and title_of(folder), **values), status)


def _answer(work: Callable[[], object]) -> Response:
    """Returns JSON with the work's `result`, or else its `error`."""
    try:
        answer = {"result": work()}
    except Mistake as mistake:
        answer = {"error": str(mistake)}
    headers = {"cache-control": "no-store"}
    return Response(msgspec.json.encode(answer), headers=headers, media_type="application/json")
