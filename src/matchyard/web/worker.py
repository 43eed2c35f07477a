"""An object in a process of its own, so that its work can be cancelled and never stalls the server."""

import asyncio
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from matchyard.core.errors import Mistake
from matchyard.core.source import blame

T = TypeVar("T")
R = TypeVar("R")
P = ParamSpec("P")

MAX_SECONDS = 120

# The server has threads and open sockets, which a plain fork would inherit.
_CONTEXT = multiprocessing.get_context("forkserver")


def preload(*modules: str) -> None:
    """Imports these once for all workers, which then start in milliseconds."""
    from multiprocessing import forkserver

    _CONTEXT.set_forkserver_preload(list(modules))
    forkserver.ensure_running()


class Worker(Generic[T]):
    """Makes its object at the first call, and again after `close`. Cancelling a call stops it."""

    def __init__(self, make: Callable[[], T], *, patient: bool = False) -> None:
        """A `patient` worker gives way to those that someone is playing against."""
        self._make, self._patient = make, patient
        self._running: tuple[BaseProcess, Connection] | None = None
        self._turn = asyncio.Lock()

    async def call(self, method: Callable[Concatenate[T, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        async with self._turn:
            try:
                async with asyncio.timeout(MAX_SECONDS):  # `wait_for` can swallow a cancellation
                    result = await self._exchange((method, args, kwargs))
            except BaseException as error:
                self.close()
                if isinstance(error, TimeoutError):
                    raise Mistake(f"That took over {MAX_SECONDS} seconds, and was stopped.") from None
                if isinstance(error, EOFError | ConnectionError):
                    raise Mistake("The process that was working on this has died. Try again.") from None
                raise
        if isinstance(result, Mistake):
            raise result
        return cast(R, result)

    def close(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[1].close()

    async def _exchange(self, request: object) -> object:
        if self._running is None:
            ours, theirs = _CONTEXT.Pipe()
            process = _CONTEXT.Process(target=_work, args=(theirs, self._make, self._patient), daemon=True)
            process.start()
            theirs.close()
            self._running = process, ours
        pipe, loop, ready = self._running[1], asyncio.get_running_loop(), asyncio.Event()
        pipe.send(request)
        loop.add_reader(pipe, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(pipe)
        return pipe.recv()


def explain(error: Exception) -> str:
    """Returns the message for a page. An error of our own is logged too."""
    if isinstance(error, Mistake):
        return str(error)
    if problem := blame(error):
        return problem
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"


def _work(pipe: Connection, make: Callable[[], Any], patient: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    threading.Thread(target=_follow, daemon=True).start()
    os.nice(10 * patient)
    subject = None
    while True:
        try:
            method, args, kwargs = pipe.recv()
            subject = subject or make()
            pipe.send(method(subject, *args, **kwargs))
        except (EOFError, ConnectionError):
            return
        except Exception as error:
            pipe.send(Mistake(explain(error)))


def _follow() -> None:
    """Ends a busy worker when the server is gone, however it went."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
