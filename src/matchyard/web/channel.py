"""A page's WebSocket."""

import asyncio
from contextlib import suppress
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from starlette.websockets import WebSocket, WebSocketDisconnect

from matchyard.core.errors import Mistake
from matchyard.web.worker import explain

MAX_BYTES = 4 * 2**20


class Request(Struct, frozen=True, tag=str.lower, forbid_unknown_fields=True, kw_only=True):
    id: int = 0
    """A request with an id is a question, whose reply has that id. One without is a command."""


class Cancel(Request, frozen=True):
    """A question that only cancels the one before."""


class Channel:
    """Carries out commands in order. It answers one question at a time: each cancels the one before."""

    requests: ClassVar[Any]
    """The union of the requests that it takes."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self.answering = asyncio.create_task(asyncio.sleep(0))
        """The work on the latest question."""

    async def answer(self, request: Any) -> object:
        raise NotImplementedError

    async def obey(self, request: Any) -> None:
        raise Mistake("This request needs an id.")

    async def close(self) -> None:
        raise NotImplementedError

    def send(self, **message: object) -> None:
        """Queues a message, so that a slow device holds up nobody else."""
        self._outbox.put_nowait(msgspec.json.encode(message))

    async def serve(self) -> None:
        await self._socket.accept()
        decode = msgspec.json.Decoder(self.requests).decode
        sending = asyncio.create_task(self._send_queued())
        try:
            while (message := await self._socket.receive())["type"] != "websocket.disconnect":
                try:
                    request = decode(message.get("text") or "")
                except msgspec.DecodeError as error:
                    self.send(error=f"The request is not valid: {error}.")
                    continue
                if request.id:
                    self.answering.cancel()
                    await asyncio.wait([self.answering])
                    self.answering = asyncio.create_task(self._handle(request))
                else:
                    await self._handle(request)
        finally:
            sending.cancel()
            self.answering.cancel()
            await asyncio.wait([self.answering])
            await self.close()

    async def _handle(self, request: Request) -> None:
        try:
            if request.id:
                self.send(id=request.id, result=await self.answer(request))
            else:
                await self.obey(request)
        except Exception as error:
            self.send(id=request.id, error=explain(error))

    async def _send_queued(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the page has gone, as `serve` is about to see
            while True:
                await self._socket.send_text((await self._outbox.get()).decode())
