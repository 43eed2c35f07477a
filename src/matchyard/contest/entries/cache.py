"""Keeps builds and passed trials between runs, in the user's cache folder, out of confined entries' reach."""

import fcntl
import os
import re
import site
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from matchyard.contest.entries.entry import Program, digest_of
from matchyard.contest.sandbox.sandbox import Access
from matchyard.contest.sandbox.snapshot import Rows, Snapshot
from matchyard.core.errors import Mistake
from matchyard.learning.userdata import write_atomically

MAX_BYTES = 2**30
MAX_GRANTED = 100_000
VERSION = 3
"""Raise it when the cache's format changes, or the way in which builds are run."""

_BLOCK = 4096  # bytes that even an empty file takes
_BUILD_VARIABLE = re.compile(r"CC|CXX|\w*(FLAGS|PATH|_HOME|_OPTIONS|_TOOLCHAIN)")


class Built(Struct, frozen=True):
    files: Snapshot
    log: str = ""


def build_key(words: Sequence[str], files: Snapshot, access: Access) -> str | None:
    """Returns a hash of what decides a build: its command and files, the machine, and what it may read.

    Returns None if the host has granted too many files to look through.
    """
    granted = list(islice(_granted(access), MAX_GRANTED + 1))
    return None if len(granted) > MAX_GRANTED else _key(words, files, access, granted)


@contextmanager
def trial(program: Program, access: Access, *terms: object) -> Iterator[bool]:
    """Yields whether a built program has passed its trial before. If the block ends well, it has now."""
    assert program.built is not None
    key = _key(program.command, program.built, access, [*access.read, *site.getsitepackages()])
    path = _folder("trials") / digest_of(key, program.variables, terms)
    yield os.path.exists(path)
    with suppress(OSError):
        path.touch()
        if path.name.startswith("00"):  # seldom, or each of a crowd would list the folder
            _trim(path.parent)


def _key(words: Sequence[str], files: Snapshot, access: Access, others: Iterable[str]) -> str:
    # Installing or upgrading a tool changes its folder on PATH, and a library changes ld.so.cache.
    paths = [access.locate(words[0]) or "", *words, *os.get_exec_path(), "/etc/ld.so.cache", *others]
    stamps = [(path, _stamp(path)) for path in paths if os.path.isabs(path)]
    variables = () if access.confined else os.environ.items()
    inherited = [each for each in variables if _BUILD_VARIABLE.fullmatch(each[0])]
    return digest_of(VERSION, words, files.digest(), os.uname(), access.confined, stamps, sorted(inherited))


def _granted(access: Access) -> Iterator[str]:
    unseen = {*access.hidden, os.path.realpath(user_cache_path("matchyard"))}
    for top in sorted(set(access.read) - unseen):
        if os.path.isfile(top):
            yield top
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(each for each in folders if f"{folder}/{each}" not in unseen)
            yield from (f"{folder}/{name}" for name in sorted(names))


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_size, status.st_mtime_ns
    return None


def cached(key: str | None, build: Callable[[], Built]) -> Built:
    """Returns what is kept under `key`, or else calls `build` and keeps that. No failure is kept.

    Threads and runs that want the same key wait for one build. A cache that cannot be used only costs time.
    """
    if key is None:
        return build()
    path = _folder() / key
    if built := _read(path):
        return built
    with ExitStack() as stack:
        with suppress(OSError):
            lock = stack.enter_context(path.with_name(f".lock-{key}").open("ab"))
            fcntl.flock(lock, fcntl.LOCK_EX)
            stack.callback(fcntl.flock, lock, fcntl.LOCK_UN)  # a process forked meanwhile would hold it on
            stack.callback(Path(lock.name).unlink, missing_ok=True)
        if built := _read(path):
            return built
        built = build()
        packed = msgspec.msgpack.encode((built.files.rows(), built.log))
        _write(path, zlib.compress(packed, level=0))  # zlib is here for its checksum alone
        return built


def keep_log(log: str) -> Path | None:
    """Saves a failed build's log. Returns its path, unless the cache cannot be written."""
    path = _folder() / f"{digest_of(log)}.log"
    _write(path, f"{log}\n".encode())
    return path if os.path.exists(path) else None


def _folder(name: str = "builds") -> Path:
    folder = user_cache_path("matchyard") / name
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)  # it holds other people's code
    return folder


def _read(path: Path) -> Built | None:
    with suppress(OSError, zlib.error, msgspec.DecodeError):
        rows, log = msgspec.msgpack.decode(zlib.decompress(path.read_bytes()), type=tuple[Rows, str])
        with suppress(OSError):
            os.utime(path)  # `_trim` goes by the time of last use
        return Built(Snapshot.from_rows(rows), log)
    return None


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError, Mistake):
        write_atomically(path, content)
        _trim(path.parent)


def _trim(folder: Path) -> None:
    """Deletes what has gone unused longest, until the rest fits in MAX_BYTES."""
    stamps = [(stamp, path) for path in folder.glob("[!.]*") if (stamp := _stamp(str(path)))]
    total = 0
    for (size, _), path in sorted(stamps, key=lambda each: -each[0][1]):
        total += max(size, _BLOCK)
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
