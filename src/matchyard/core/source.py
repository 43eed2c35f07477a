"""Turns a Python file's code into a module, here or on the machine of a worker."""

import sys
from hashlib import sha256
from types import ModuleType

from msgspec import Struct


class Source(Struct, frozen=True):
    """The Python file that a game came from."""

    path: str
    code: bytes

    @property
    def digest(self) -> str:
        """The same whichever line endings the file was saved with."""
        return sha256(b"\n".join(self.code.splitlines())).hexdigest()

    def module(self) -> ModuleType:
        """Runs the code once. The module's name comes from the code, so its classes pickle anywhere."""
        name = f"matchyard_game_{self.digest[:16]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, __source__=self)
            try:
                exec(compile(self.code, self.path, "exec"), module.__dict__)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def lines(self, error: BaseException) -> list[int]:
        """The lines of this file that an error came through."""
        from traceback import walk_tb  # slow to import

        return [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == self.path]

    def blame(self, error: BaseException) -> str:
        """An error's message, behind the line of this file that it came from."""
        if isinstance(error, SyntaxError) and error.lineno:
            return f"{self.path}:{error.lineno}: {error.msg}"
        line = "".join(f":{line}" for line in self.lines(error)[-1:])
        advice = ". A game's file can import only what is installed, and no file beside it."
        problem = f"{self.path}{line}: {type(error).__name__}: {error}"
        return problem + advice if isinstance(error, ModuleNotFoundError) else problem


def culprit(error: BaseException) -> Source | None:
    """The game's file that an error came through, if any."""
    from traceback import walk_tb

    found = (frame.f_globals.get("__source__") for frame, _ in walk_tb(error.__traceback__))
    return next((each for each in found if isinstance(each, Source)), None)
