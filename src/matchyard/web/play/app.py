"""The server's routes. Pages only read; all that changes anything goes through a WebSocket."""

import asyncio
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from matchyard.boards.frames import pack
from matchyard.core.errors import Mistake
from matchyard.corewar.hills import CoreWar
from matchyard.frontend import ASSETS
from matchyard.report.pages import Pages, templates
from matchyard.web.channel import Channel
from matchyard.web.guard import SameSiteMiddleware
from matchyard.web.play.config import ServerConfig
from matchyard.web.play.contest import LiveContest
from matchyard.web.play.corewar import Battles, page_values
from matchyard.web.play.gallery import Card, cards, rules
from matchyard.web.play.games import GameChannel
from matchyard.web.play.setup import MAX_DEPTH
from matchyard.web.worker import preload

MAX_TABS = 64


def application(config: ServerConfig) -> ASGIApp:
    preload("matchyard.web.play.app")
    app = _App(config)
    routes: list[BaseRoute] = [
        Route("/", app.home),
        Route("/play/{game}", app.play),
        Route("/learn/{game}", app.learn),
        Route("/corewar", app.corewar),
        WebSocketRoute("/channel/{kind}", app.channel),
        Mount("/assets", StaticFiles(directory=ASSETS)),
        *(app.contest.routes() if app.contest else ()),
    ]
    # A name that an attacker points at loopback is not among these.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1", "[::1]"])
    handlers = {Mistake: app.sorry, 404: app.sorry}
    return Starlette(
        routes=routes, middleware=[hosts, Middleware(SameSiteMiddleware)], exception_handlers=handlers
    )


class _App:
    def __init__(self, config: ServerConfig) -> None:
        self._config, self._tabs = config, 0
        self._drawn: list[Card] = []
        self.contest = LiveContest(config.folder) if config.folder else None

    async def home(self, request: Request) -> Response:
        drawn = await self._cards()
        return self._page("play/home.html", "games", cards=drawn, scenes=pack([card.scene for card in drawn]))

    async def play(self, request: Request) -> Response:
        return self._page("play/play.html", "games", **self._game(request), max_depth=MAX_DEPTH)

    async def learn(self, request: Request) -> Response:
        game = self._game(request)
        if "menace" not in game["loaded"].bots:
            raise Mistake("The bead learner needs a game in which two players take turns, with no dice.")
        games = [card for card in await self._cards() if card.learnable]
        return self._page("play/learn.html", "learner", **game, games=games)

    async def corewar(self, request: Request) -> Response:
        battle = CoreWar(), list[bytes](), 100, 1
        if self.contest and (game := request.query_params.get("game", "")).isdecimal():
            battle = await self.contest.about_game(request, Pages.battle, int(game[:19]))
        return self._page("play/corewar.html", "corewar", **page_values(*battle))

    async def channel(self, socket: WebSocket) -> None:
        if self._tabs >= MAX_TABS:
            await socket.accept()  # or the page could not read the reason
            await socket.close(1013, f"{MAX_TABS} games are open. Close a tab, and reload this one.")
            return
        channel: Channel = (
            Battles(socket) if socket.path_params["kind"] == "corewar" else GameChannel(socket, self._config)
        )
        self._tabs += 1
        try:
            await channel.serve()
        finally:
            self._tabs -= 1

    async def sorry(self, request: Request, error: Exception) -> Response:
        message = "There is no such page." if isinstance(error, HTTPException) else str(error)
        if request.url.path == "/contest/" and self.contest:  # it reloads once the first results are in
            return self._page("sorry.html", "contest", message=message)
        return self._page("sorry.html", "", 404, message=message)

    def _game(self, request: Request) -> dict[str, Any]:
        """The page opens the game itself, and any options in its fragment take the place of these."""
        name, _, options = request.path_params["game"].partition(":")
        loaded = self._config.game(name)
        paragraphs, notation = rules(loaded)
        return {"name": name, "options": options, "loaded": loaded, "rules": paragraphs, "notation": notation}

    async def _cards(self) -> list[Card]:
        self._drawn = self._drawn or await asyncio.to_thread(cards, self._config)
        return self._drawn

    def _page(self, template: str, section: str, status: int = 200, **values: Any) -> Response:
        folder = self._config.folder
        shared = {
            "live": True,
            "assets": "/assets/",
            "contest": folder and Pages(folder).title,
            "section": section,
        }
        return HTMLResponse(templates().get_template(template).render(shared | values), status)
