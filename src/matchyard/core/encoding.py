"""How one game is written in a protocol that was made for it alone, such as argv or codingame."""

from collections.abc import Iterator
from typing import Generic

from matchyard.core.bot import Ask
from matchyard.core.game import Game, Move, S


class Encoding(Generic[S]):
    """The referee's side."""

    gives_position = True
    """False if a request has only the latest move, so that a bot must follow the game from its start."""

    def request(self, ask: Ask[S]) -> list[str]:
        """What the bot is sent: arguments for argv, and lines for the other protocols.

        For kaggle it is one line of JSON, with the keys `observation` and `configuration`.
        """
        raise NotImplementedError

    def move(self, reply: str) -> Move | None:
        """The bot's line in the game's notation, legal or not. None if it cannot be read."""
        raise NotImplementedError


class TwoWayEncoding(Encoding[S]):
    """Also the bot's side, so that `matchyard bot` can play for someone else's referee."""

    def position(self, game: Game[S], state: S, request: Iterator[str]) -> S:
        """Consumes one request. `state` is the position after the bot's last move, or the start.

        Raises Mistake if the request cannot be read.
        """
        raise NotImplementedError

    def reply(self, move: Move) -> str:
        raise NotImplementedError
