"""Loads and saves what bots keep from their games against the user, in the terminal or the browser."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from matchyard.core.bot import Builtin, Remembering
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee
from matchyard.learning.menace import Menace
from matchyard.learning.userdata import read_if_there, updating, user_file, write_atomically

PERSON = "you"


class MemoryFile(Struct):
    format: Literal[1]
    memory: bytes


def before_game(loaded: LoadedGame, bot: Builtin[Any]) -> None:
    """Gives a fresh bot its memory of the user, if it keeps one. Raises Mistake if that is damaged."""
    if not isinstance(bot, Remembering):
        return
    path = _path(loaded, bot)
    content = read_if_there(path)
    try:
        bot.recall(b"" if content is None else msgspec.json.decode(content, type=MemoryFile).memory, PERSON)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Mistake(
            f"{path}: not a memory that this release can read: {error}. Delete it to start afresh."
        ) from None
    except Mistake as mistake:
        raise Mistake(f"{path}: {mistake}") from None


def after_game(loaded: LoadedGame, bot: Builtin[Any], referee: Referee[Any], person: int) -> None:
    """Saves what the bot learnt from a finished game against the seat `person`.

    Call it once a game, with any one of the bots where several of a kind played.
    """
    outcome = referee.outcome
    if outcome is None:
        return
    if isinstance(bot, Menace) and referee.game.outcome(referee.state):
        bot.learn(referee.steps)
    elif isinstance(bot, Remembering):
        with updating(path := _path(loaded, bot)):
            before_game(loaded, bot)  # another game may have ended since this one began
            if loaded.game.seats == 2:
                memory = bot.remember(outcome, 1 - person)
            else:  # together, the bots did as well as the person did badly
                memory = bot.remember(Outcome.by_points(outcome.places, outcome.reason), person)
            write_atomically(path, msgspec.json.encode(MemoryFile(1, memory)))


def _path(loaded: LoadedGame, bot: Builtin[Any]) -> Path:
    return user_file("memories", f"{type(bot).__name__.lower()}-{loaded.text}")
