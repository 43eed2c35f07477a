"""A pool on a Dask scheduler. Entries travel with the contest, and each worker builds and confines them."""

import ipaddress
import math
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import msgspec
import psutil

from matchyard.contest.arena.pool import WORKER_DIED, Job, Pool, Result, Task
from matchyard.core.errors import HostError, Mistake, explained

# A task is this text, which any Python can read. A pickled function would fail inside Dask, with no message
# of ours, wherever matchyard cannot be imported.
_TASK = "__import__('matchyard.contest.arena.cluster', fromlist=['play_task']).play_task(*given)"
_ADVICE = "Install the same matchyard and Python on every machine."
_END = "__import__('matchyard.contest.arena.cluster', fromlist=['end_tasks']).end_tasks(keys)"
_NOT_CODE = {".pyc", ".so"}  # each machine makes its own


def check_address(address: str) -> None:
    """Refuses an unsafe address.

    Whoever can reach a scheduler can run code on its workers, and they on us.
    """
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise Mistake(f'"{address}" is not a scheduler\'s address. Write it as tls://HOST:PORT.')
    if parts.scheme != "tls" and not _is_loopback(host):
        raise Mistake(f"{address}: a scheduler on another machine needs TLS. Use tls://{parts.netloc}.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class ClusterPool(Pool[Task, Result]):
    def __init__(self, work: Callable[[Task], Result], result: type[Result], address: str) -> None:
        super().__init__(work)
        check_address(address)
        try:
            import distributed
        except ImportError:
            raise Mistake(
                '--scheduler needs an extra. In the checkout, run: pip install ".[cluster]"'
            ) from None
        self._lost = (distributed.KilledWorker, CancelledError)
        self._address, self._result = address, result
        try:
            security = distributed.Security(require_encryption=address.startswith("tls://"))
            self._client: Any = distributed.Client(
                address, security=security, timeout=10, set_as_default=False
            )
        except (OSError, TypeError, RuntimeError) as error:
            why = explained(error) if isinstance(error, OSError) else error
            raise Mistake(f"{address}: cannot reach the scheduler: {why}") from None
        self._done: SimpleQueue[Any] = SimpleQueue()
        self._width, self._counted = 1, -math.inf
        self._send(work)

    def _send(self, work: Callable[[Task], Result]) -> None:
        """The function travels as a task, so that the scheduler can send it again when a worker dies."""
        self._sent, parcel = work, pickle.dumps(work)
        self._parcel = self._client.submit(bytes, parcel, key=f"contest-{sha256(parcel).hexdigest()}")

    def width(self) -> int:
        if time.monotonic() - self._counted > 1:  # workers come and go
            self._counted = time.monotonic()
            self._require_scheduler()
            with suppress(OSError):
                self._width = max(1, sum(self._client.nthreads().values()))
        return self._width

    def _may_start(self) -> bool:
        return True  # the scheduler has a queue of its own

    def _start(self, job: Job[Task, Result]) -> object:
        self._require_scheduler()
        if job.work is not self._sent:
            self._send(job.work)
        key = f"task-{uuid4()}"  # it is passed as bytes, since Dask takes such a text for that task's result
        given = [key.encode(), code_digest(), self._parcel, pickle.dumps(job.task)]
        future = self._client.submit(eval, _TASK, {"given": given}, key=key)
        future.add_done_callback(self._done.put)
        return future

    def _receive(self, patience: float) -> Iterator[tuple[object, Result | Exception]]:
        with suppress(Empty):
            if (future := self._done.get(timeout=patience)) in self._running:
                yield future, self._outcome(future)

    def _outcome(self, future: Any) -> Result | Exception:
        try:
            return msgspec.msgpack.decode(future.result(), type=self._result)
        except self._lost:
            return ConnectionError(WORKER_DIED)
        except Exception as error:
            if isinstance(error, ImportError) or (
                isinstance(error, AttributeError) and "play_task" in str(error)
            ):
                return HostError(f"A worker cannot import this matchyard: {error}. {_ADVICE}")
            return error

    def _abort(self, handles: list[Any]) -> None:
        """Dask only forgets a task that has started, so each worker is also told to end its programs."""
        self._client.cancel(handles)
        with suppress(OSError):
            self._client.run(eval, _END, {"keys": [each.key.encode() for each in handles]}, on_error="ignore")

    def close(self) -> None:
        self._client.close()

    def _require_scheduler(self) -> None:
        if self._client.status != "running" or self._parcel.cancelled():
            raise Mistake(f"{self._address}: the scheduler is gone. The finished games are stored.")


@cache
def code_digest() -> str:
    """Returns a hash of Python's version and of every file of ours that may bear on a game."""
    root, whole = Path(__file__).parents[2], sha256(repr(sys.version_info[:2]).encode())
    for path in sorted(root.rglob("*")):
        relative = path.relative_to(root)
        if (
            path.is_file()
            and path.suffix not in _NOT_CODE
            and relative.parts[0] not in ("examples", "frontend")
        ):
            whole.update(msgspec.msgpack.encode((relative.as_posix(), path.read_bytes())))
    return whole.hexdigest()


_under_way: set[bytes] = set()  # on a worker, the keys of its tasks


def play_task(key: bytes, code: str, parcel: bytes, task: bytes) -> bytes:
    """Runs on a worker. Tasks and results travel as bytes, which Dask does not look into."""
    if code != code_digest():
        raise HostError(f"A worker has other code than this machine, so its games would differ. {_ADVICE}")
    _under_way.add(key)
    try:
        return msgspec.msgpack.encode(_unpack(parcel)(pickle.loads(task)))
    finally:
        _under_way.discard(key)


def end_tasks(keys: list[bytes]) -> None:
    """Runs on a worker. Sandboxes end with their supervisors. A game that is still wanted is retried."""
    for supervisor in psutil.Process().children() if _under_way.intersection(keys) else ():
        with suppress(psutil.Error):
            if "matchyard.contest.sandbox.supervisor" in supervisor.cmdline():
                supervisor.kill()


_unpack = lru_cache(maxsize=4)(pickle.loads)
