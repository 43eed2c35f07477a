"""The routes of an open contest, who may use each, and the limits on requests."""

import asyncio
import inspect
import math
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from ipaddress import IPv6Address, IPv6Network
from pathlib import Path
from typing import Literal

import limits
from msgspec import Struct
from starlette.applications import Starlette
from starlette.convertors import IntegerConvertor, register_url_convertor
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message

from matchyard.contest.hosting.disk import disk_troubles
from matchyard.contest.hosting.intake import too_large
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.hosting.submissions import MAX_UPLOAD
from matchyard.contest.report.pages import templates
from matchyard.core.errors import HostError, Mistake
from matchyard.core.text import without_paths
from matchyard.frontend import ASSETS
from matchyard.web.guard import SameSiteMiddleware
from matchyard.web.host import entering, entry_page, managing, public, signing
from matchyard.web.host.cache import Cache
from matchyard.web.host.replays import Replays
from matchyard.web.host.visit import Form, Visit

MAX_FORM = 256 * 1024  # bytes, of a request with no file
SUBMISSIONS = "10/minute"  # of one entrant
SIGN_UPS = "100/hour"  # from one address, which a whole class may share
CHANGES = "60/minute"  # of any other kind, by one entrant or address


class _Id(IntegerConvertor):
    regex = "[0-9]{1,15}"  # SQLite's integers are bounded


register_url_convertor("id", _Id())


class Door(Struct, frozen=True):
    """A route. A plain function runs in a thread, and a coroutine function on the server's loop."""

    method: Literal["GET", "POST"]
    path: str
    who: Literal["anyone", "entrant", "host"]
    """One that is open to entrants still checks whose entry it is."""
    answer: Callable[[Visit], Response | Awaitable[Response]]
    cached: Literal["", "for all", "for each"] = ""
    rate: str = CHANGES
    max_bytes: int = MAX_FORM


def doors(replays: Replays) -> list[Door]:
    entry, version = "/entries/{entry:id}", "/entries/{entry:id}/versions/{version:id}"
    upload = partial(Door, rate=SUBMISSIONS, max_bytes=MAX_UPLOAD + MAX_FORM)
    return [
        Door("GET", "/", "anyone", public.standings, "for all"),
        Door("GET", "/rules", "anyone", public.rules, "for all"),
        Door("GET", "/files/{name}", "anyone", public.handout),
        Door("GET", entry, "anyone", entry_page.entry, "for each"),
        Door("GET", f"{version}/source", "anyone", public.source),
        Door("GET", "/games/{game:id}.html", "anyone", replays.replay),
        Door("GET", "/games/{game:id}.json", "anyone", replays.review),
        Door("GET", "/api/standings", "anyone", replays.standings),
        Door("GET", "/join", "anyone", signing.join_page),
        Door("POST", "/join", "anyone", signing.join, rate="300/minute"),
        Door("POST", "/signup", "anyone", signing.sign_up, rate=SIGN_UPS),
        Door("GET", "/welcome", "entrant", signing.welcome),
        Door("POST", "/leave", "anyone", signing.leave),
        Door("GET", "/me", "entrant", entering.own_page, "for each"),
        upload("POST", "/me", "entrant", entering.submit_form),
        upload("POST", "/api/entries", "entrant", entering.submit_api),
        Door("GET", f"/api{version}", "entrant", entering.verdict_api),
        Door("GET", version, "entrant", entering.version_page, "for each"),
        Door("GET", f"{version}/build.log", "entrant", entering.build_log),
        Door("POST", f"{version}/restore", "entrant", entering.go_back, rate=SUBMISSIONS),
        Door("POST", f"{entry}/withdraw", "entrant", entering.withdraw),
        Door("POST", f"{entry}/unrated", "entrant", entry_page.ask_for_games),
        Door("GET", "/manage", "host", managing.overview, "for each"),
        Door("GET", "/manage/marks.csv", "host", managing.marks),
        Door("POST", "/manage/state", "host", managing.set_state),
        Door("POST", "/manage/invite", "host", managing.invite),
        Door("POST", "/manage/extend", "host", managing.extend),
        upload("POST", "/manage/submit", "host", managing.submit_for),
        Door("POST", "/manage/entrants/{entrant:id}/revoke", "host", managing.revoke),
        Door("POST", "/manage/entrants/{entrant:id}/renew", "host", managing.renew),
        Door("POST", f"/manage{entry}/remove", "host", partial(managing.set_removed, True)),
        Door("POST", f"/manage{entry}/let-back", "host", partial(managing.set_removed, False)),
    ]


def application(folder: Path, hosts: Sequence[str]) -> ASGIApp:
    """`hosts` are the names by which it may be reached."""
    app = _App(folder)
    routes = [
        Route(door.path, partial(app.enter, door), methods=[door.method]) for door in doors(app.replays)
    ]
    return Starlette(
        routes=[*routes, Mount("/assets", StaticFiles(directory=ASSETS))],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts), Middleware(SameSiteMiddleware)],
        exception_handlers=dict.fromkeys((Mistake, OSError, HTTPException, ClientDisconnect), app.sorry),
        lifespan=app.lifespan,
    )


class _App:
    def __init__(self, folder: Path) -> None:
        self._folder, self._cache, self.replays = folder, Cache(polled_within=2), Replays(folder)
        self._limiter = limits.strategies.MovingWindowRateLimiter(limits.storage.MemoryStorage())
        self._readers, self._writers = asyncio.Semaphore(2), asyncio.Semaphore(2)  # more would share one GIL

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        for name in ("standings", "entry", "me", "parts"):  # so that no visitor waits for them to compile
            templates().get_template(f"host/{name}.html")
        with Registry.open(self._folder) as self._registry:  # the loop's own, which it only reads
            try:
                yield
            finally:
                self.replays.close()

    async def enter(self, door: Door, request: Request) -> Response:
        """Checks who is asking before it reads what they sent."""
        _admit(door, visit := Visit(request, self._registry, Form()))
        if door.method == "POST":
            self._count(door, visit)
            form = await _read_form(visit, door.max_bytes)
            _admit(door, visit := Visit(request, self._registry, form))  # an upload may outlast its token
        response = await (self._cached(door, visit) if door.cached else self._answer(door, visit))
        # A browser shows what it has stored when one goes back, even after signing out.
        is_impersonal = door.cached == "for all" or not visit.viewer
        is_public = door.method == "GET" and is_impersonal and door.path != "/join"
        response.headers["cache-control"] = "private, no-cache" if is_public else "no-store"
        return response

    async def _cached(self, door: Door, visit: Visit) -> Response:
        viewer = visit.viewer.id if visit.viewer and door.cached == "for each" else 0
        disk = zlib.crc32(repr(disk_troubles(self._folder)).encode())
        revision = f"{visit.state.cookie}-{self._registry.revision()}-{disk}-{viewer}"
        key = visit.request.url.path, visit.request.url.query, viewer
        make, held = partial(self._answer, door, visit), visit.request.headers.get("if-none-match", "")
        return await self._cache.get(key, revision, make, held, may_lag=not viewer)

    async def sorry(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status = error.status_code
            message = "There is no such page." if status == 404 else error.detail
        elif isinstance(error, Refusal):
            status, message = error.status, str(error)
        elif isinstance(error, OSError):
            status, message = 503, f"The host's machine has trouble: {error.strerror}. Try again later."
        else:
            status, message = 503 if isinstance(error, HostError) else 404, without_paths(str(error))
        if request.url.path.startswith("/api/"):
            refused = {"name": "", "version": None, "accepted": False, "message": message}
            return JSONResponse(refused, status, {"www-authenticate": "Bearer"} if status == 401 else None)
        visit = Visit(request, self._registry, Form())
        return visit.page("join.html" if status == 401 else "sorry.html", status, message=message)

    def _count(self, door: Door, visit: Visit) -> None:
        if visit.viewer and visit.viewer.is_host:
            return
        client, rate = visit.request.client, limits.parse(door.rate)
        who = f"#{visit.entrant.id}" if door.who == "entrant" else _network(client.host if client else "")
        if not self._limiter.hit(rate, who):
            wait = math.ceil(self._limiter.get_window_stats(rate, who).reset_time - time.time())
            raise Refusal(
                f"The limit for this is {door.rate.replace('/', ' per ')}. Try again in {wait} s.", 429
            )

    async def _answer(self, door: Door, visit: Visit) -> Response:
        def in_thread() -> Response | Awaitable[Response]:
            with Registry.open(self._folder) as registry:
                return door.answer(Visit(visit.request, registry, visit.form))

        answer: Response | Awaitable[Response]
        if inspect.iscoroutinefunction(door.answer):
            answer = door.answer(visit)
        else:
            async with self._writers if door.method == "POST" else self._readers:
                answer = await asyncio.get_running_loop().run_in_executor(None, in_thread)
        return answer if isinstance(answer, Response) else await answer


def _network(address: str) -> str:
    """Returns what a visitor's requests are counted under. With IPv6, one machine has a whole /64."""
    with suppress(ValueError):
        if not (found := IPv6Address(address)).ipv4_mapped:
            return str(IPv6Network((int(found), 64), strict=False))
    return address


def _admit(door: Door, visit: Visit) -> None:
    # SameSiteMiddleware has compared any origin with ours, and browsers name one in every POST.
    if door.method == "POST" and visit.token and visit.is_by_cookie and "origin" not in visit.request.headers:
        raise Refusal("A form must be sent from this site's own page.", 403)
    entrant = None if door.who == "anyone" else visit.entrant
    if door.who == "host" and not (entrant and entrant.is_host):
        raise Refusal("This is for the host alone.", 403)


async def _read_form(visit: Visit, max_bytes: int) -> Form:
    request = visit.request
    if float(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large(visit.state)
    left, form = max_bytes, Form()

    async def receive() -> Message:
        nonlocal left
        message = await request.receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise too_large(visit.state)
        return message

    try:
        async with Request(request.scope, receive).form(
            max_files=1, max_fields=10, max_part_size=max_bytes
        ) as sent:
            for key, value in sent.items():
                if isinstance(value, UploadFile):
                    form.filename, form.content = value.filename or "", await value.read()
                else:
                    form[key] = value
    except ValueError:
        raise Refusal("This form cannot be read. Send it as multipart/form-data.", 400) from None
    return form
