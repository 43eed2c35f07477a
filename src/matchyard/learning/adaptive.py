"""The level that aims at close games, in any game that has levels."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from matchyard.core.bot import Ask, Builtin, Preset, Remembering
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.outcome import Outcome
from matchyard.core.text import counted

# The step shrinks as evidence grows, but not below this, so that it follows a player who improves.
_SMALLEST_STEP = 0.2


class Rung(Struct, frozen=True):
    name: str
    bot: Builtin[Any]
    version: int
    """The bot's. Results are keyed by a repr, which would not show it otherwise."""


class Standing(Struct, frozen=True):
    level: Annotated[float, Meta(ge=0)]
    """A place on the ladder: 1.25 is a quarter of the way from rung 1 to rung 2."""
    games: Annotated[int, Meta(ge=0)] = 0


class Memory(Struct, frozen=True):
    version: Literal[1]
    opponents: dict[str, Standing]


class Adaptive(Remembering[Any]):
    """Steps down its ladder after a win and up after a loss, which steers its score toward a half.

    Between two rungs that differ only in floats, such as a speed, it plays with the values in between.
    Between any others it leaves each move to one of the two, drawn in proportion.
    """

    ladder: tuple[Rung, ...]

    def __post_init__(self) -> None:
        self._others: dict[str, Standing] = {}
        self._opponent = ""
        self._standing = Standing(min(1.5, self._top))
        self._pair: tuple[Builtin[Any], Builtin[Any]] | None = None

    @property
    def _top(self) -> int:
        return len(self.ladder) - 1

    def parts(self) -> Sequence[Builtin[Any]]:
        return [rung.bot for rung in self.ladder]

    def recall(self, data: bytes, opponent: str) -> None:
        self.__post_init__()
        self._opponent = opponent
        if not data.strip():
            return
        try:
            self._others = msgspec.json.decode(data.decode("utf-8-sig"), type=Memory).opponents
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Mistake(f"adaptive cannot read its memory: {error}. Delete it to start afresh.") from None
        if known := self._others.get(opponent):
            self._standing = Standing(min(known.level, self._top), known.games)

    def choose(self, ask: Ask[Any]) -> Move:
        below, part = divmod(self._standing.level, 1)
        if self._pair is None:
            weaker, stronger = self.ladder[int(below)], self.ladder[min(int(below) + 1, self._top)]
            self._pair = _between(weaker.bot, stronger.bot, part)
            ask.say(self._introduction(weaker.name, stronger.name, part))
        return self._pair[ask.rng.random() < part].choose(ask)

    def remember(self, outcome: Outcome, seat: int) -> bytes:
        level, games = self._standing.level, self._standing.games
        step = max(_SMALLEST_STEP, 2 / (games + 3))
        level = min(max(level + step * (1 - 2 * outcome.share(seat)), 0), self._top)
        opponents = self._others | {self._opponent: Standing(round(level, 2), games + 1)}
        return msgspec.json.encode(Memory(1, opponents))

    def _introduction(self, weaker: str, stronger: str, part: float) -> str:
        level, games = self._standing.level, self._standing.games
        where = f"{part:.0%} of the way from {weaker} to {stronger}" if part else f"the same as {weaker}"
        when = f"After {counted(games, 'game')} against you" if games else "In our first game"
        return f"{when} I play at level {level:g} of {self._top}: {where}."


def _between(weaker: Builtin[Any], stronger: Builtin[Any], part: float) -> tuple[Builtin[Any], Builtin[Any]]:
    """Fresh bots to draw from: the two, or twice the one that lies `part` of the way between them."""
    low, high = structs.asdict(weaker), structs.asdict(stronger)
    if type(weaker) is type(stronger):
        differing = [key for key in low if low[key] != high[key]]
        if all(isinstance(low[key], float) and isinstance(high[key], float) for key in differing):
            blend = type(weaker)(**low | {key: low[key] + part * (high[key] - low[key]) for key in differing})
            return blend, blend
    return weaker.fresh(), stronger.fresh()


def _repeatable(champion: Builtin[Any], below: Builtin[Any]) -> Builtin[Any]:
    """A champion thinks by the clock. With the simulations of the rung below, a seed fixes its games."""
    if hasattr(champion, "simulations") and hasattr(below, "simulations"):
        return type(champion)(**structs.asdict(champion) | {"simulations": below.simulations})
    return champion


def adaptive_bots(loaded: LoadedGame) -> dict[str, Preset]:
    """`adaptive`, on a ladder through the game's levels.

    A rung at each end leaves room to steer against a player who is just as strong as `easy` or `hard`.
    """
    bottom = loaded.levels(0, 1)[-1:]
    top = (loaded.levels(5, 5) or loaded.analysts("exact", "strongest"))[:1]
    ladder: list[Rung] = []
    for name in bottom + loaded.levels(2, 4) + top:
        bot = loaded.bots[name].bot
        if ladder and loaded.role(name).analyst == "strongest":
            bot = _repeatable(bot, ladder[-1].bot)
        if not ladder or bot != ladder[-1].bot:
            ladder.append(Rung(name, bot, bot.version))
    about = "Gets stronger after it loses and weaker after it wins, to keep your games close."
    return {"adaptive": Preset(Adaptive(tuple(ladder)), about)}
