"""The bots of a session. This module seats them, and reads and saves their memories."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Protocol

from matchyard.core.answer import Answer
from matchyard.core.bot import Ask, Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.referee import Referee
from matchyard.learning.memories import after_game, before_game


class OutsideBot(Protocol):
    """A bot that the session's caller knows how to run, such as a contest's entry. It can be pickled."""

    @property
    def name(self) -> str: ...

    @property
    def is_builtin(self) -> bool:
        """A contest may have a built-in among its entries, too."""

    def problem(self, loaded: LoadedGame) -> str:
        """Gets it ready, which may take long. Returns why it cannot play, or nothing."""

    def seated(self, loaded: LoadedGame) -> AbstractContextManager[Callable[[Ask[Any]], Answer]]:
        """Yields the function that answers for it in one game."""


class Bots:
    """Seats each bot at its first move, and again after `close`. A built-in remembers the user."""

    def __init__(self, loaded: LoadedGame, players: Mapping[int, Builtin[Any] | OutsideBot]) -> None:
        self.players, self._loaded = players, loaded
        self._builtins: dict[int, Builtin[Any]] = {}
        self._outside: dict[int, Callable[[Ask[Any]], Answer]] = {}
        self._running = ExitStack()

    def is_builtin(self, seat: int) -> bool:
        player = self.players[seat]
        return isinstance(player, Builtin) or player.is_builtin

    def answer(self, ask: Ask[Any]) -> Answer:
        player = self.players[ask.seat]
        if isinstance(player, Builtin):
            return Answer(ask.put_to(self._builtin(ask.seat, player)), 0, "\n".join(map(str, ask.said)))
        if ask.seat not in self._outside:
            self._outside[ask.seat] = self._running.enter_context(player.seated(self._loaded))
        return self._outside[ask.seat](ask)

    def learn(self, referee: Referee[Any], person: int) -> None:
        """Lets one built-in of each kind learn from a finished game."""
        kinds = {type(bot): (seat, bot) for seat, bot in self.players.items() if isinstance(bot, Builtin)}
        for seat, bot in kinds.values():
            after_game(self._loaded, self._builtin(seat, bot), referee, person)

    def close(self) -> None:
        self._builtins, self._outside = {}, {}
        self._running.close()

    def _builtin(self, seat: int, bot: Builtin[Any]) -> Builtin[Any]:
        if seat not in self._builtins:
            before_game(self._loaded, fresh := bot.fresh())
            self._builtins[seat] = fresh
        return self._builtins[seat]
