"""Middleware that keeps other sites out. Any page that the user has open can send requests to this server."""

from base64 import b64encode
from hashlib import sha256

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matchyard.frontend import IMPORT_MAP

_HEADERS = {
    "content-security-policy": (
        f"script-src 'self' 'sha256-{b64encode(sha256(IMPORT_MAP.encode()).digest()).decode()}'; "
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'; "
        "form-action 'self'; object-src 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class SameSiteMiddleware:
    """Refuses the requests that other sites' pages make, and gives every response a strict content policy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A browser asks for the icon again whenever the address changes.
                keep = "max-age=86400" if scope["path"] == "/assets/icon.svg" else "no-cache"
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("cache-control", keep)
            await send(message)

        if scope["type"] == "lifespan" or _is_own(scope):
            await self._app(scope, receive, send_with_headers)
        else:
            await PlainTextResponse("Another site may not use this server.", 403)(scope, receive, send)


def _is_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if origin is not None or scope["type"] == "websocket":
        return origin in (f"http://{host}", f"https://{host}")
    # Another site may link to a page, but not load one behind the user's back.
    return headers.get("sec-fetch-site", "none") in ("none", "same-origin") or (
        headers.get("sec-fetch-dest") == "document"
    )
