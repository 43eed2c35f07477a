"""All that a page may name: games, their options and bots, and any entries."""

import re
from collections.abc import Mapping

from msgspec import Struct

from matchyard import catalog
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import Option, options, split_options, with_options
from matchyard.play.bots import OutsideBot
from matchyard.play.worker import MakeWorker

ENTRY = "entry:"
"""Before the name of an entry, which may also be that of a built-in."""
PLAYED = re.compile(r"played:(?P<game>[0-9]{1,18}):(?P<name>.*)", re.DOTALL)
"""The player that is an entry as it was in a stored game."""
LARGEST_OPTION = 1000
"""For a number whose game states no bounds."""


class Config(Struct, frozen=True, kw_only=True):
    """It offers built-ins alone. A subclass may add entries."""

    worker: MakeWorker
    own: LoadedGame | None = None
    """The game of a contest or a file. It takes the place of any other of its name."""
    shared: bool = False
    """Whether other devices can reach the pages, which then show no entry's log."""
    guests: bool = True
    """Whether a person at another device can take a seat. On a static site none can."""
    entry_note: str = "An entry of the contest."
    """What the list of players says of an entry."""
    sidelined: dict[str, str] = {}
    """By name, why an entry cannot play. It grows as the entries are built."""

    def game_names(self) -> list[str]:
        """Returns the games that the home page offers, beside `own`."""
        return catalog.game_names()

    def game(self, text: str) -> LoadedGame:
        """Returns the game for a browser's text, which may name no path as a game or as an option."""
        name, given = split_options(text)
        own = self.own if self.own and self.own.definition.name == name else None
        base = own or catalog.find_game(name, folder=None, casual=True)
        game = with_options(name, base.game, given)
        for usual, asked in zip(options(base.game), options(game), strict=True):
            if asked != usual and not _within_bounds(asked):
                raise Mistake(
                    f"{name}: a browser cannot set {asked.name} to that. Set it in the GAME you serve."
                )
        is_stale = game != base.game or (own and "network" in own.bots)  # training changes the levels
        return catalog.load_game(base.definition, game, base.source) if is_stale else base

    def learnable_game(self, text: str) -> LoadedGame:
        if "network" not in (loaded := self.game(text)).bots:
            raise Mistake(
                "A learner needs a game with listed moves, in which players take turns with no secrets."
            )
        return loaded

    def is_contested(self, loaded: LoadedGame) -> bool:
        """Says whether there are entries made for this game."""
        return False

    def entries(self, loaded: LoadedGame) -> Mapping[str, OutsideBot]:
        """Returns the entries that can play this game, by the names that a page gives them."""
        return {}

    def entry(self, loaded: LoadedGame, player: str) -> OutsideBot | None:
        """Returns the entry that a page names, if it is one."""
        return self.entries(loaded).get(player)


def plain_name(player: str) -> str:
    """Returns the name of a player, less any prefix that says where it comes from."""
    played = PLAYED.fullmatch(player)
    return played["name"] if played else player.removeprefix(ENTRY)


def _within_bounds(option: Option) -> bool:
    if isinstance(option.value, int | float) and None in (option.lowest, option.highest):
        return bool(option.choices) or abs(option.value) <= LARGEST_OPTION
    return option.kind != "text"
