"""Who may use a server that other devices can reach: whoever has its link, and a guest for one seat."""

from secrets import compare_digest, token_urlsafe

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from matchyard.learning.userdata import read_if_there, user_file, write_atomically

OPEN_TO_GUESTS = ("/assets/", "/seat/")  # each route under /seat/ checks the key in its address
_COOKIE = "matchyard"
_YEAR = 365 * 86400


def server_token(*, renew: bool) -> str:
    """Returns the user's token. It is kept, so that a tablet's link outlasts a restart."""
    path = user_file("browser", "token").with_suffix(".txt")
    token = "" if renew else (read_if_there(path) or b"").decode(errors="replace").strip()
    if not (len(token) >= 20 and token.isascii()):
        token = token_urlsafe(16)
        write_atomically(path, b"")
        path.chmod(0o600)
        write_atomically(path, token.encode())
    return token


class TokenMiddleware:
    """Takes the token from a link into a cookie, and refuses requests that have neither."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"].startswith(OPEN_TO_GUESTS):
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        reply: Response | ASGIApp = self._app
        if scope["type"] == "http" and self._is_token(request.query_params.get("token", "")):
            reply = RedirectResponse(request.url.remove_query_params("token"), 303)
            reply.set_cookie(_COOKIE, self._token, _YEAR, httponly=True)
        elif not self._is_token(request.cookies.get(_COOKIE, "")):
            reply = PlainTextResponse("Open the link, or scan the code, that `matchyard serve` printed.", 403)
        await reply(scope, receive, send)

    def _is_token(self, text: str) -> bool:
        return compare_digest(text.encode(), self._token.encode())
