"""The thinking for one game in the browser. All of it runs in workers."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from random import Random
from typing import Any

from msgspec import Struct, structs

from matchyard import catalog
from matchyard.core.bot import Analysis, Analyst, Ask, Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move, choices
from matchyard.core.options import split_options, with_options
from matchyard.core.referee import Referee
from matchyard.core.seeds import derive
from matchyard.core.source import Source
from matchyard.entries.entry import InProcessBot, Limits, Program
from matchyard.entries.players import Answer, Player, seat_player
from matchyard.learning.brains import Brain, forget, train
from matchyard.learning.memories import after_game, before_game
from matchyard.learning.training import Point
from matchyard.sandbox.sandbox import Access
from matchyard.search.judge import judge

HINT_SECONDS = 0.5


class Seating(Struct, frozen=True):
    """A game and its players, in a form that can be sent to a worker."""

    game: str
    source: Source | None
    seed: int
    players: Mapping[int, str | Program | InProcessBot]
    """By seat: a built-in's name, or an entry that has been built. People are left out."""
    limits: Limits
    access: Access

    def loaded(self) -> LoadedGame:
        if self.source is None:
            return catalog.find_game(self.game, folder=None)
        name, given = split_options(self.game)
        found = catalog.find_game(self.source.path)
        if found.source != self.source:
            raise Mistake(f"{self.source.path} has changed. Start the server again to play the new rules.")
        return catalog.load_game(
            found.definition, with_options(name, found.definition.rules(), given), found.source
        )


class Minds:
    """Each method takes the steps that have been played since the last call."""

    def __init__(self, seating: Seating) -> None:
        self._seating, self._loaded = seating, seating.loaded()
        self._steps: list[Move] = []
        self._state = self._loaded.game.start()
        self._bots: dict[int, Builtin[Any]] = {}
        self._entries: dict[int, Player] = {}
        self._rooms = ExitStack()  # never unwound: when this process ends, each room's supervisor clears up

    def choose(self, news: Sequence[Move], seats: Sequence[int]) -> list[Answer]:
        self._follow(news)
        return [self._answer(self._ask(seat)) for seat in seats]

    def analyse(self, news: Sequence[Move], seat: int, bot: str, changes: Mapping[str, object]) -> Analysis:
        """`changes` are options, which a bot that lacks them goes without."""
        self._follow(news)
        analyst = self._loaded.bot(bot)
        if not isinstance(analyst, Analyst):
            raise Mistake(f"{bot} does not score moves.")
        known = {key: value for key, value in changes.items() if key in analyst.__struct_fields__}
        return type(analyst)(**structs.asdict(analyst) | known).analyse(self._ask(seat))

    def hint(self, news: Sequence[Move], seat: int) -> Move:
        self._follow(news)
        if "mcts" in self._loaded.bots and len(choices(self._loaded.game.turn(self._state))) == 1:
            return judge(self._loaded, self._state, self._steps, HINT_SECONDS).best
        adviser = next(name for name in ("hard", "random") if name in self._loaded.bots)
        return self._loaded.bot(adviser).choose(self._ask(seat))

    def remember(self, news: Sequence[Move], person: int) -> None:
        """Lets each kind of built-in learn from a finished game."""
        self._follow(news)
        referee = Referee(self._loaded.game, self._seating.seed, self._steps)
        named = {name: seat for seat, name in self._seating.players.items() if isinstance(name, str)}
        for name, seat in named.items():
            after_game(self._loaded, self._bot(seat, name), referee, person)

    def beads(self, news: Sequence[Move]) -> dict[Move, int]:
        self._follow(news)
        return self._brain().learner.beads(self._state)

    def train(self, news: Sequence[Move], games: int, afresh: bool) -> Point:
        """To start `afresh` keeps the old brain beside the new one."""
        self._follow(news)
        if afresh:
            forget(self._loaded.definition.name, self._loaded.game)
        return train(self._loaded.definition.name, self._loaded.game, games)

    def _brain(self) -> Brain[Any]:
        return Brain(self._loaded.definition.name, self._loaded.game)

    def _follow(self, news: Sequence[Move]) -> None:
        for step in news:
            self._state = self._loaded.game.play(self._state, step)
        self._steps += news

    def _ask(self, seat: int) -> Ask[Any]:
        game = self._loaded.game
        choice = next(choice for choice in choices(game.turn(self._state)) if choice.seat == seat)
        rng = Random(derive(self._seating.seed, "seat", seat, len(self._steps)))
        return Ask.of(game, self._state, choice, self._steps, rng)

    def _bot(self, seat: int, name: str) -> Builtin[Any]:
        if seat not in self._bots:
            bot = self._loaded.bot(name)
            before_game(self._loaded, bot)
            self._bots[seat] = bot
        return self._bots[seat]

    def _answer(self, ask: Ask[Any]) -> Answer:
        player, limits = self._seating.players[ask.seat], self._seating.limits
        if isinstance(player, str):
            with self._loaded.blaming():
                return Answer(self._bot(ask.seat, player).choose(ask), 0, "\n".join(ask.said))
        if ask.seat not in self._entries:
            seated = seat_player(player, self._loaded, limits, self._seating.access)
            self._entries[ask.seat] = self._rooms.enter_context(seated)
        return self._entries[ask.seat].answer(structs.replace(ask, limit=limits.move_time))
