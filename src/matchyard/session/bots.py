"""The bots of a session. This module starts their programs, and reads and saves their memories."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from msgspec import structs

from matchyard.core.bot import Ask, Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.referee import Referee
from matchyard.entries.entry import Limits
from matchyard.entries.players import Answer, Player, seat_player
from matchyard.formats.base import Seat
from matchyard.learning.memories import after_game, before_game
from matchyard.report.stored import without_paths
from matchyard.sandbox.bounds import Violation
from matchyard.sandbox.sandbox import Access


class Bots:
    """A built-in remembers the user from game to game. An entry does not, and with `limits` it is on a clock.

    Each is seated at its first move, and again after `close`.
    Without `logs`, an entry's answers have neither its stderr nor this machine's paths.
    """

    def __init__(
        self,
        loaded: LoadedGame,
        players: Mapping[int, Builtin[Any] | Seat],
        access: Access,
        limits: Limits | None = None,
        logs: bool = True,
    ) -> None:
        self.players, self._loaded, self._access, self._limits = players, loaded, access, limits
        self._logs = logs
        self._builtins: dict[int, Builtin[Any]] = {}
        self._entries: dict[int, Player] = {}
        self._running = ExitStack()

    def is_builtin(self, seat: int) -> bool:
        """A contest may have a built-in among its entries, too."""
        player = self.players[seat]
        return isinstance(player, Builtin) or player.entry.builtin is not None

    def answer(self, ask: Ask[Any]) -> Answer:
        player, limits = self.players[ask.seat], self._limits
        if isinstance(player, Builtin):
            return Answer(self._builtin(ask.seat, player).choose(ask), 0, "\n".join(ask.said))
        if ask.seat not in self._entries:
            clock = limits or Limits(move_time=math.inf)
            seated = seat_player(player.entry, self._loaded, clock, self._access, data=player.data)
            self._entries[ask.seat] = self._running.enter_context(seated)
        timed = structs.replace(ask, limit=limits.move_time if limits else None)
        answer = self._entries[ask.seat].answer(timed)
        return answer if self._logs or self.is_builtin(ask.seat) else _without_log(answer)

    def learn(self, referee: Referee[Any], person: int) -> None:
        """Lets one built-in of each kind learn from a finished game."""
        kinds = {type(bot): (seat, bot) for seat, bot in self.players.items() if isinstance(bot, Builtin)}
        for seat, bot in kinds.values():
            after_game(self._loaded, self._builtin(seat, bot), referee, person)

    def close(self) -> None:
        self._builtins, self._entries = {}, {}
        self._running.close()

    def _builtin(self, seat: int, bot: Builtin[Any]) -> Builtin[Any]:
        if seat not in self._builtins:
            before_game(self._loaded, fresh := bot.fresh())
            self._builtins[seat] = fresh
        return self._builtins[seat]


def _without_log(answer: Answer) -> Answer:
    fault = answer.fault and Violation(answer.fault.kind, without_paths(answer.fault.detail))
    return structs.replace(answer, log="", fault=fault)
