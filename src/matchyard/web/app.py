"""The server's routes. Pages only read; all that changes anything goes through a WebSocket."""

import asyncio
from typing import Any, get_args

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from matchyard.core.errors import Mistake
from matchyard.corewar.hills import CoreWar, Hill
from matchyard.frontend import ASSETS
from matchyard.report.frames import pack
from matchyard.report.pages import Pages, templates
from matchyard.web.contest import LiveContest
from matchyard.web.corewar import Battles
from matchyard.web.gallery import Card, cards, rules
from matchyard.web.guard import guarded
from matchyard.web.line import Line
from matchyard.web.served import ServerConfig
from matchyard.web.table import MOST_DEPTH, Table
from matchyard.web.worker import preload

MOST_TABS = 64


def application(served: ServerConfig) -> ASGIApp:
    preload("matchyard.web.app")
    app = _App(served)
    routes: list[BaseRoute] = [
        Route("/", app.home),
        Route("/play/{game}", app.play),
        Route("/learn/{game}", app.learn),
        Route("/corewar", app.corewar),
        WebSocketRoute("/line/{kind}", app.line),
        Mount("/assets", StaticFiles(directory=ASSETS)),
        *(app.contest.routes() if app.contest else ()),
    ]
    return guarded(Starlette(routes=routes, exception_handlers={Mistake: app.sorry, 404: app.sorry}))


class _App:
    def __init__(self, served: ServerConfig) -> None:
        self._served, self._tabs = served, 0
        self._drawn: list[Card] = []
        self.contest = LiveContest(served.folder) if served.folder else None

    async def home(self, request: Request) -> Response:
        drawn = await self._cards()
        return self._page("play/home.html", "games", cards=drawn, scenes=pack([card.scene for card in drawn]))

    async def play(self, request: Request) -> Response:
        return self._page("play/play.html", "games", **self._game(request), most_depth=MOST_DEPTH)

    async def learn(self, request: Request) -> Response:
        game = self._game(request)
        if "menace" not in game["loaded"].bots:
            raise Mistake("The bead learner needs a game in which two players take turns, with no dice.")
        games = [card for card in await self._cards() if card.learnable]
        return self._page("play/learn.html", "learner", **game, games=games)

    async def corewar(self, request: Request) -> Response:
        ground, sources, rounds, seed = CoreWar(), list[bytes](), 100, 1
        if self.contest and (game := request.query_params.get("game", "")).isdecimal():
            ground, sources, rounds, seed = await self.contest.about_game(
                request, Pages.battle, int(game[:19])
            )
        texts = [source.decode("utf-8-sig", "replace") for source in sources]
        values: dict[str, Any] = {
            "ground": ground,
            "hills": get_args(Hill),
            "sources": texts,
            "rounds": rounds,
            "seed": seed,
        }
        return self._page("play/corewar.html", "corewar", **values)

    async def line(self, socket: WebSocket) -> None:
        if self._tabs >= MOST_TABS:
            await socket.accept()  # or the page could not read the reason
            await socket.close(1013, f"{MOST_TABS} games are open. Close a tab, and reload this one.")
            return
        line: Line = (
            Battles(socket) if socket.path_params["kind"] == "corewar" else Table(socket, self._served)
        )
        self._tabs += 1
        try:
            await line.serve()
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
        loaded = self._served.game(name)
        paragraphs, notation = rules(loaded)
        return {"name": name, "options": options, "loaded": loaded, "rules": paragraphs, "notation": notation}

    async def _cards(self) -> list[Card]:
        self._drawn = self._drawn or await asyncio.to_thread(cards, self._served)
        return self._drawn

    def _page(self, template: str, section: str, status: int = 200, **values: Any) -> Response:
        folder = self._served.folder
        shared = {
            "live": True,
            "assets": "/assets/",
            "contest": folder and Pages(folder).title,
            "section": section,
        }
        return HTMLResponse(templates().get_template(template).render(shared | values), status)
