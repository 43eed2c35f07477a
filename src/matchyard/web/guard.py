"""Keeps other sites out. Any page that the user has open can send requests to loopback."""

import re
from base64 import b64encode
from hashlib import sha256

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from matchyard.frontend import IMPORT_MAP

# Any port, since a tunnel may change it. A name that an attacker points at loopback is not among these.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")
_HEADERS = {
    "content-security-policy": (
        f"script-src 'self' 'sha256-{b64encode(sha256(IMPORT_MAP.encode()).digest()).decode()}'; "
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
}


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A browser asks for the icon again whenever the address changes, which is at every move.
                keep = "max-age=86400" if scope["path"].endswith(".svg") else "no-cache"
                MutableHeaders(scope=message).update(_HEADERS | {"cache-control": keep})
            await send(message)

        if scope["type"] == "lifespan" or _is_own(scope):
            await app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await PlainTextResponse("Open this as http://127.0.0.1 or http://localhost.", 403)(
                scope, receive, send
            )

    return guard


def _is_own(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _OWN_HOST.fullmatch(host):
        return False
    if origin is not None or scope["type"] == "websocket":
        return origin == f"http://{host}"
    # Another site may link to a page, but not load one behind the user's back.
    return headers.get("sec-fetch-site", "none") in ("none", "same-origin") or (
        headers.get("sec-fetch-dest") == "document"
    )
