"""A pool on a Dask scheduler. Entries travel with the contest, and each worker builds and confines them."""

import ipaddress
import math
import pickle
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import msgspec

from matchyard.arena.contest import Contest
from matchyard.arena.pool import Memories
from matchyard.arena.schedule import Fixture
from matchyard.arena.store import Finished
from matchyard.arena.table import play_fixture
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.source import Source

Parcel = tuple[str, Source | None, bytes]  # matchyard's version, the game's file, and the pickled contest


def check_address(address: str) -> None:
    """Whoever can reach a scheduler can run code on its workers, and they on us."""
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


class ClusterPool:
    def __init__(self, contest: Contest, address: str) -> None:
        try:
            import cloudpickle
            import distributed
        except ImportError:
            raise Mistake(
                '--scheduler needs an extra. In the checkout, run: pip install ".[cluster]"'
            ) from None
        self._lost = (distributed.KilledWorker, ConnectionError, CancelledError)
        self._address = address
        try:
            security = distributed.Security(require_encryption=address.startswith("tls://"))
            self._client: Any = distributed.Client(
                address, security=security, timeout=10, set_as_default=False
            )
        except (OSError, TypeError, RuntimeError) as error:
            raise Mistake(f"{address}: cannot reach the scheduler: {error}") from None
        source = contest.game.source if isinstance(contest.game, LoadedGame) else None
        packed = cloudpickle.dumps(contest)
        # A task, not scattered data, so that the scheduler can send it again when a worker dies.
        key = f"contest-{sha256(packed).hexdigest()}"
        self._parcel = self._client.submit(_parcel, version("matchyard"), source, packed, key=key)
        self._playing: dict[Any, Fixture] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        self._width, self._counted = 1, -math.inf

    def width(self) -> int:
        if time.monotonic() - self._counted > 1:  # workers come and go
            self._counted = time.monotonic()
            self._require_scheduler()
            with suppress(OSError):
                self._width = max(1, sum(self._client.nthreads().values()))
        return self._width

    def submit(self, fixture: Fixture, memories: Memories) -> None:
        self._require_scheduler()
        future = self._client.submit(
            _play, self._parcel, msgspec.msgpack.encode((fixture, memories)), pure=False
        )
        self._playing[future] = fixture
        future.add_done_callback(self._done.put)

    def collect(self) -> list[tuple[Fixture, Finished | None]]:
        try:
            future = self._done.get(timeout=1)
        except Empty:
            return []
        try:
            finished = msgspec.msgpack.decode(future.result(), type=Finished)
        except self._lost:
            finished = None
        return [(self._playing.pop(future), finished)]

    def close(self) -> None:
        self._client.close()

    def _require_scheduler(self) -> None:
        if self._client.status != "running" or self._parcel.cancelled():
            raise Mistake(f"{self._address}: the scheduler is gone. The finished games are stored.")


def _parcel(runner_version: str, source: Source | None, packed: bytes) -> Parcel:
    return runner_version, source, packed


@lru_cache(maxsize=2)
def _unpack(parcel: Parcel) -> Contest:
    runner_version, source, packed = parcel
    if runner_version != version("matchyard"):
        raise Mistake(f"a worker has matchyard {version('matchyard')}, and the runner {runner_version}.")
    if source:
        source.module()
    contest: Contest = pickle.loads(packed)
    return contest


def _play(parcel: Parcel, task: bytes) -> bytes:
    """Tasks and results travel as bytes, which Dask does not look into."""
    fixture, memories = msgspec.msgpack.decode(task, type=tuple[Fixture, dict[str, bytes | None]])
    return msgspec.msgpack.encode(play_fixture(_unpack(parcel), fixture, memories))
