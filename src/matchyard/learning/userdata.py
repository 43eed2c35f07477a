"""Reads and writes the files that bots keep between games."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path

from matchyard.core.errors import Mistake

MAX_BYTES = 256 * 2**20  # several times a full brain
NETWORK_HEADER = b"matchyard network "  # tells a network's brain from the bead learner's


def user_file(kind: str, name: str, suffix: str = ".json") -> Path:
    """Returns the path of a file in the user's data folder. No name can lead outside it."""
    return user_data_path("matchyard", appauthor=False) / kind / f"{quote(name, safe='=,')}{suffix}"


def read_if_there(path: Path) -> bytes | None:
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():
            raise Mistake(f"{path}: it must be a file of at most {MAX_BYTES >> 20} MB.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Mistake(f"{path}: cannot read it: {error.strerror}.") from None


@contextmanager
def updating(path: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Lets one process or thread at a time read and then replace this file.

    The lock is a file beside it, which outlasts its replacement. `waiting` is called if another holds it.
    """
    if sys.platform == "emscripten":  # a browser's worker has its own copy of the files
        yield
        return
    from filelock import FileLock, Timeout  # it is slow to import

    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting()
            lock.acquire()
    except OSError as error:
        raise Mistake(f"{path}: cannot write it: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces a file. If this is interrupted, the file holds either all its old content or all the new."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("xb")
        try:
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o7777)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Mistake(f"{path}: cannot write it: {error.strerror}.") from None


def set_aside(path: Path) -> Path | None:
    """Moves a file to an unused name beside it, and returns that, or None if there is no file."""
    with updating(path):
        if not path.exists():
            return None
        copies = (path.with_suffix(f".old-{number}{path.suffix}") for number in count(1))
        return path.rename(next(copy for copy in copies if not copy.exists()))
