"""How a referee and a program talk. Each file here has a `protocol`, which is named after the file."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import chain
from typing import Any

from matchyard.core.bot import Ask
from matchyard.core.definition import LoadedGame
from matchyard.core.encoding import Encoding
from matchyard.core.errors import Mistake, unknown
from matchyard.core.game import Move

DEFAULT = "jsonl"
Chooser = Callable[[Any, int | None, Sequence[Move], float | None], Move]
"""Picks a built-in's move, given the state, the seat (None for whoever moves), the steps and the seconds."""


class Protocol:
    """By default one process plays a game, and reads the lines that the game's `Encoding` writes."""

    process_per_move = False
    """True if each move starts a process, which gets the request as its arguments."""
    hosted = False
    """True if a script of ours reads and writes for the bot. The last word of `run` is the bot's file."""
    seconds: float | None = None
    """The time that `matchyard bot` takes for a move, where requests do not say."""

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def plays(self, loaded: LoadedGame) -> bool:
        return self.name in loaded.definition.encodings

    def takes_openings(self, loaded: LoadedGame) -> bool:
        return self.name not in loaded.definition.encodings or self.encoding(loaded).gives_position

    def encoding(self, loaded: LoadedGame) -> Encoding[Any]:
        return loaded.definition.encodings[self.name]

    def command(self, words: Sequence[str]) -> list[str]:
        """Returns the command to start, given the words of `run`."""
        return list(words)

    def request(self, loaded: LoadedGame, ask: Ask[Any], told: int) -> list[str]:
        """Returns the lines or arguments to send. The process has been sent the first `told` steps."""
        return self.encoding(loaded).request(ask)

    def move(self, loaded: LoadedGame, reply: str) -> Move | None:
        """Returns the reply in the game's notation, legal or not, or None if it cannot be read."""
        return self.encoding(loaded).move(reply)

    def answer(self, loaded: LoadedGame, choose: Chooser, lines: Iterator[str]) -> Iterator[str]:
        """Takes the bot's side, and yields a reply to each request in `lines`."""
        encoding, state = self.encoding(loaded), loaded.game.start()
        for request in [lines] if self.process_per_move else (chain([first], lines) for first in lines):
            state = encoding.position(loaded.game, state, request)
            move = choose(state, None, (), self.seconds)
            yield encoding.reply(move)
            state = loaded.game.play(state, move)


def names(loaded: LoadedGame | None = None) -> list[str]:
    """Returns the names of all protocols, or of those that can play a game."""
    found = sorted(file[:-3] for file in os.listdir(__path__[0]) if file.endswith(".py") and file[0] != "_")
    return [name for name in found if loaded is None or find(name).plays(loaded)]


def find(name: str, loaded: LoadedGame | None = None) -> Protocol:
    """Raises Mistake if there is no such protocol, or if it cannot play the game."""
    if name.lower() in names():
        protocol: Protocol = import_module(f"{__name__}.{name.lower()}").protocol
        if loaded is None or protocol.plays(loaded):
            return protocol
    game = f"for {loaded.definition.name}, " if loaded else ""
    raise Mistake(game + unknown("protocol", name, names(loaded)))
