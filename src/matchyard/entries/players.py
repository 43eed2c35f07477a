"""An entry in a seat: each protocol's way to turn a question into a move, or into a named fault."""

import math
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from matchyard.core.bot import Ask, Builtin, Remembering
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Area, Move
from matchyard.core.moves import find_move, list_moves
from matchyard.core.outcome import Outcome
from matchyard.core.source import culprit
from matchyard.entries.builds import prepare
from matchyard.entries.entry import NO_FILE, Entry, InProcessBot, Limits, Program
from matchyard.sandbox.bounds import Violation
from matchyard.sandbox.clock import too_slow
from matchyard.sandbox.process import Process, Reply, describe_exit
from matchyard.sandbox.sandbox import Access, Sandbox

START_ALLOWANCE = 2.0
MAX_MEMORY = 16 * 2**20
_FAREWELL = 0.1  # seconds to exit after the game, for a bot with nothing to save


class Answer(Struct):
    """A legal move, or else a fault."""

    move: Move | None
    seconds: float
    log: str = ""
    fault: Violation | None = None
    request: str = ""
    reply: str = ""


class Saved(Struct, frozen=True):
    """What a bot saved in a game."""

    data: bytes | None = None
    """None means that its earlier data stays."""
    problem: str = ""
    """Why what it wrote was not kept."""


class Player:
    def answer(self, ask: Ask[Any]) -> Answer:
        raise NotImplementedError

    def finish(self, outcome: Outcome, seat: int) -> Saved:
        """Tells the bot that the game is over. Returns what it saved."""
        raise NotImplementedError


@contextmanager
def seat_player(
    entry: Entry,
    loaded: LoadedGame,
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    access: Access = Access(),  # noqa: B008
    *,
    data: bytes | None = None,
    opponent: str = "",
    clocked: bool = True,
) -> Iterator[Player]:
    """A fresh player for one game. A program is built on first use, and nothing of it outlasts the block."""
    allowed = limits.move_time + limits.time_margin if clocked else math.inf
    if isinstance(entry, InProcessBot):
        yield _InProcessPlayer(entry, allowed, data or b"", opponent)
        return
    assert isinstance(entry, Program)
    files = prepare(entry, loaded, access).built
    assert files is not None
    if entry.data_path and data is not None:
        files = files.replacing(entry.data_path, None if data == NO_FILE else data)
    room = Sandbox.acquire(files, access, limits.ram_mb)
    player = (_ArgvPlayer if entry.protocol == "argv" else _LinePlayer)(entry, loaded, room, allowed)
    try:
        yield player
    finally:
        try:
            player.end()
        finally:
            room.release()


def _illegal(reply: str, move: Move | None, ask: Ask[Any]) -> Violation:
    meaning = f"the move {move}, which is " if isinstance(move, str) and move != _unquoted(reply) else ""
    wrong = "unreadable" if move is None else f"{meaning}not legal"
    problem = f'"{reply[:60]}" is {wrong}' if reply else "gave no move"
    return Violation("illegal", f"{problem}. Legal moves: {list_moves(ask.legal)}")


class _InProcessPlayer(Player):
    def __init__(self, entry: InProcessBot, allowed: float, memory: bytes, opponent: str) -> None:
        self._bot = entry.fresh()
        self._allowed = math.inf if isinstance(self._bot, Builtin) else allowed
        self._allowance = START_ALLOWANCE
        if isinstance(self._bot, Remembering):
            self._bot.recall(memory, opponent)

    def answer(self, ask: Ask[Any]) -> Answer:
        allowed, self._allowance = self._allowed + self._allowance, 0
        started = time.thread_time()
        try:
            move = ask.put_to(self._bot)
        except Exception as error:
            if isinstance(self._bot, Builtin) and culprit(error):
                raise  # the search met an error in the game's rules, for which no bot should pay
            return Answer(
                None, time.thread_time() - started, traceback.format_exc(), Violation("crash", repr(error))
            )
        seconds, log = time.thread_time() - started, "\n".join(ask.said)
        if seconds > allowed:
            return Answer(
                None, seconds, log, Violation("timeout", too_slow(seconds, allowed)), reply=str(move)
            )
        if move not in ask.legal:
            reply = move if isinstance(move, str) else f"{move!r}, which is no string,"
            return Answer(None, seconds, log, _illegal(reply, move, ask), reply=str(move))
        return Answer(move, seconds, log)

    def finish(self, outcome: Outcome, seat: int) -> Saved:
        return Saved(self._bot.remember(outcome, seat)) if isinstance(self._bot, Remembering) else Saved()


class _ProgramPlayer(Player):
    def __init__(self, entry: Program, loaded: LoadedGame, room: Sandbox, allowed: float) -> None:
        self._entry, self._loaded, self._room, self._allowed = entry, loaded, room, allowed
        self._encoding = loaded.definition.encodings.get(entry.protocol)
        self._running: Process | None = None

    def end(self) -> None:
        running, self._running = self._running, None
        if running:
            running.end()

    def finish(self, outcome: Outcome, seat: int) -> Saved:
        if self._running:
            self._running.finish(
                min(self._allowed, 60) + START_ALLOWANCE if self._entry.data_path else _FAREWELL
            )
        self.end()
        if self._entry.data_path is None:
            return Saved()
        path = self._room.folder / self._entry.data_path
        try:  # none of its processes is left, so nothing can change between the check and the read
            if os.path.realpath(path) != str(path) or not path.is_file():
                return Saved(NO_FILE)
            return Saved(path.read_bytes()) if path.stat().st_size <= MAX_MEMORY else Saved()
        except OSError:
            return Saved()

    def _judge(self, ask: Ask[Any], request: str, reply: Reply) -> Answer:
        read = self._encoding.move(reply.text) if self._encoding else _unquoted(reply.text)
        move = None if reply.violation or read is None else find_move(read, ask.legal)
        fault = reply.violation
        if move is None and fault is None:
            crashed = reply.status or (reply.status == 0 and self._entry.protocol != "argv")
            fault = (
                Violation("crash", describe_exit(reply.status or 0))
                if crashed
                else _illegal(reply.text, read, ask)
            )
        return Answer(move, reply.seconds, _without_java_notice(reply.log), fault, request, reply.text)


def _unquoted(text: str) -> str:
    """Bots that read JSON often write it too."""
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text


def _without_java_notice(log: str) -> str:
    return log.partition("\n")[2] if log.startswith("Picked up JAVA_TOOL_OPTIONS") else log


class _ArgvPlayer(_ProgramPlayer):
    """A process for each move."""

    def answer(self, ask: Ask[Any]) -> Answer:
        assert self._encoding
        arguments = self._encoding.request(ask)
        self._running = Process(self._room, [*self._entry.run.words, *arguments], again=True)
        reply = self._running.finish(self._allowed)
        self.end()
        return self._judge(ask, " ".join(arguments), reply)


class _LinePlayer(_ProgramPlayer):
    """A process for each game, started at its first move, and again if the rules let it outlive a fault."""

    def answer(self, ask: Ask[Any]) -> Answer:
        allowed = self._allowed
        if self._running is None:
            self._running = Process(self._room, self._command())
            self._told = 0
            allowed += START_ALLOWANCE
        request = "\n".join(self._encoding.request(ask)).encode() if self._encoding else self._jsonl(ask)
        reply = self._running.ask(request + b"\n", allowed)
        if reply.violation or reply.status is not None:
            self._running = None
        return self._judge(ask, request.decode(), reply)

    def _command(self) -> list[str]:
        words = list(self._entry.run.words)
        if self._entry.protocol != "kaggle":
            return words
        return [
            *(words[:-1] or [sys.executable]),
            str(Path(__file__).parents[1] / "protocols/kaggle_host.py"),
            words[-1],
        ]

    def _jsonl(self, ask: Ask[Any]) -> bytes:
        told, self._told = self._told, len(ask.history)
        return msgspec.json.encode(
            {
                "game": self._loaded.definition.name,
                "seat": ask.seat,
                "state": ask.game.show(ask.state),
                "moves": ask.history[told:],
                "legal": ask.legal.bounds() if isinstance(ask.legal, Area) else list(ask.legal),
                "seconds": ask.limit,
            }
        )
