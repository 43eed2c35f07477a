"""The bot that a user writes in the workshop. It gets the requests of a contest's function entry."""

import io
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from matchyard.contest import protocols
from matchyard.contest.protocols.jsonl import Jsonl
from matchyard.core.answer import Answer, Violation
from matchyard.core.bot import Ask
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.moves import find_move, why_illegal
from matchyard.core.unlisted import Orders
from matchyard.learning.userdata import read_if_there, user_file
from matchyard.site.browser.page import post, script

NAME = "your bot"
MOVE_SECONDS = 1.0
"""What a request offers, as a contest does by default."""
STOP_SECONDS = {"move": 3, "start": 10}
"""The page ends the worker after so long. These are generous, as a browser has only the wall clock."""
LOG_CHARACTERS = 4000
"""So much of the end of a move's log is kept."""

sys.path.append(protocols.__path__[0])  # a contest runs this one as a script
_host = import_module("_function_host")


class _Code(Struct):
    """The file that the workshop's editor keeps for a game."""

    format: Literal[1]
    language: Literal["py", "js"]
    sources: dict[str, str]
    """By language."""


class _Crash(Exception):
    """The bot's error, after the line of its file that led to it."""


class _Tail(io.BytesIO):
    kept = b""

    def write(self, data: Any) -> int:
        self.kept = (self.kept + data)[-LOG_CHARACTERS:]
        return len(data)

    def text(self) -> str:
        return self.kept.decode(errors="replace")


_tail = _Tail()
_log = io.TextIOWrapper(_tail, "utf-8", "replace", write_through=True)
"""All games share it, since `logging` goes on writing to the stream that it first found."""


class OwnBot(Struct, frozen=True):
    """An `OutsideBot`. It reads the editor's code when it takes its seat."""

    name: str = NAME
    is_builtin: bool = False

    def problem(self, loaded: LoadedGame) -> str:
        return ""

    @contextmanager
    def seated(self, loaded: LoadedGame) -> Iterator[Callable[[Ask[Any]], Answer]]:
        content = read_if_there(user_file("workshop", loaded.definition.name))
        if content is None:
            raise Mistake("Write your bot first.")
        yield _Player(loaded, msgspec.json.decode(content, type=_Code)).answer


class _Player:
    def __init__(self, loaded: LoadedGame, code: _Code) -> None:
        self._loaded, self._protocol = loaded, Jsonl()
        load = _load_python if code.language == "py" else _load_javascript
        self._load = partial(load, code.sources[code.language])
        self._choose: Callable[[str], object] | None = None
        self._told = 0

    def answer(self, ask: Ask[Any]) -> Answer:
        [request] = self._protocol.request(self._loaded, structs.replace(ask, limit=MOVE_SECONDS), self._told)
        self._told, _tail.kept = len(ask.history), b""
        try:
            with self._running("start"):
                self._choose = self._choose or self._load()
            began = time.perf_counter()
            with self._running("move"):
                reply = _host.written(self._choose(request), isinstance(ask.legal, Orders))
        except _Crash as crash:
            return Answer(None, 0, _tail.text(), Violation("crash", str(crash)))
        move, fault = find_move(self._protocol.move(self._loaded, reply), ask.legal), None
        if move is None:
            fault = Violation("illegal", f'"{reply[:60]}" is not legal. {why_illegal(reply, ask.legal)}')
        return Answer(move, time.perf_counter() - began, _tail.text(), fault)

    @contextmanager
    def _running(self, stage: str) -> Iterator[None]:
        """Logs what the bot prints, and has the page stop it if it takes too long."""
        seconds = STOP_SECONDS[stage]
        problem = f"Your bot took over {seconds} seconds to {stage}, and was stopped. Is a loop endless?"
        post("limit", seconds=seconds, problem=problem)
        sys.stdin = io.StringIO()  # as in a contest, `input` finds nothing to read
        try:
            with redirect_stdout(_log), redirect_stderr(_log):
                yield
        finally:
            post("limit", seconds=0)


def _load_python(source: str) -> Callable[[str], object]:
    def attempt(work: Callable[[], Any]) -> Any:
        try:
            return work()
        except SystemExit as ending:
            raise _Crash(ending.code if isinstance(ending.code, str) else "bot.py: it called exit.") from None
        except BaseException as error:
            raise _Crash(_host.located(error, "bot.py")) from None

    with TemporaryDirectory() as temporary, chdir(temporary):
        Path("bot.py").write_text(source, "utf-8")
        choose = attempt(lambda: _host.load({}, "bot.py", ""))
    return lambda request: attempt(lambda: choose(json.loads(request)))


def _load_javascript(source: str) -> Callable[[str], object]:
    def value_of(result: Any) -> Any:
        _log.write(result.log)
        if result.error:
            raise _Crash(result.error)
        return result.value

    choose = value_of(script.load_function(source, LOG_CHARACTERS))
    return lambda request: json.loads(value_of(choose(request)))
