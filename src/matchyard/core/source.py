"""Turns a Python file's code into a module, here or on a worker, and traces errors back to that file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from types import ModuleType

from msgspec import Struct

from matchyard.core.errors import Mistake

_GAME_FILES: set[str] = set()


class Source(Struct, frozen=True):
    """The Python file that a game came from."""

    path: str
    code: bytes

    def __post_init__(self) -> None:
        _GAME_FILES.add(self.path)

    @property
    def digest(self) -> str:
        """A hash of the code, which is the same whichever line endings the file was saved with."""
        return sha256(b"\n".join(self.code.splitlines())).hexdigest()

    def module(self) -> ModuleType:
        """Runs the code once. The module's name comes from the code, so its classes pickle anywhere."""
        name = f"matchyard_game_{self.digest[:16]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = self.path
            try:
                exec(compile(self.code, self.path, "exec"), module.__dict__)
            except BaseException as error:
                del sys.modules[name]
                if not isinstance(error, Exception):
                    raise
                line = f":{error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
                raise Mistake(blame(error) or f"{self.path}{line}: {error.args[0]}") from error
        return sys.modules[name]


def blame(error: Exception) -> str | None:
    """Describes an error with the last line of a game's file that it came through. None if there is none."""
    from traceback import walk_tb  # slow to import

    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if (path := frame.f_code.co_filename) in _GAME_FILES:
            advice = ". A game's file can import only what is installed, and no file beside it."
            problem = f"{path}:{line}: {type(error).__name__}: {error}"
            return problem + advice if isinstance(error, ModuleNotFoundError) else problem
    return None


@contextmanager
def blaming() -> Iterator[None]:
    """Turns an error in a game's file into a Mistake that names its line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Mistake) or not (problem := blame(error)):
            raise
        raise Mistake(problem) from error
