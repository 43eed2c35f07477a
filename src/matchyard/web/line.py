"""A page's WebSocket. It does one thing at a time: each request cancels the one before."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from starlette.websockets import WebSocket, WebSocketDisconnect

from matchyard.core.errors import Mistake

MOST_BYTES = 4 * 2**20


class Request(Struct, frozen=True, tag=str.lower, forbid_unknown_fields=True, kw_only=True):
    id: int = 0
    """The reply has it too. A request with none gets no reply, and cancels nothing."""


class Line:
    requests: ClassVar[Any]
    """The union of those that it takes."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    async def answer(self, request: Any) -> object:
        raise NotImplementedError

    def notice(self, request: Any) -> None:
        """Takes a request that wants no reply."""

    def close(self) -> None:
        raise NotImplementedError

    async def send(self, **message: object) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the page has gone, as `serve` is about to see
            await self._socket.send_text(msgspec.json.encode(message).decode())

    async def serve(self) -> None:
        await self._socket.accept()
        decode = msgspec.json.Decoder(self.requests).decode
        job = asyncio.create_task(asyncio.sleep(0))
        try:
            while (message := await self._socket.receive())["type"] != "websocket.disconnect":
                try:
                    request = decode(message.get("text") or "")
                except msgspec.DecodeError as error:
                    await self.send(error=f"The request is not valid: {error}.")
                    continue
                if not request.id:
                    self.notice(request)
                    continue
                job.cancel()
                await asyncio.wait([job])
                job = asyncio.create_task(self._reply(request))
                await asyncio.sleep(0)  # what needs no worker is done before anything can cancel it
        finally:
            job.cancel()
            await asyncio.wait([job])
            self.close()

    async def _reply(self, request: Request) -> None:
        try:
            await self.send(id=request.id, result=await self.answer(request))
        except Mistake as mistake:
            await self.send(id=request.id, error=str(mistake))
        except Exception as error:  # most likely in someone's own game
            logging.getLogger(__name__).exception("A request failed.")
            await self.send(id=request.id, error=f"{type(error).__name__}: {error}")
