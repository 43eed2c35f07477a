"""All that a browser may name: games, their options and bots, and the entries of one contest."""

from pathlib import Path

from msgspec import Struct

from matchyard import catalog
from matchyard.arena.contest import Contest
from matchyard.arena.folder import is_contest, read_contest
from matchyard.arena.store import FILE
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import Option, options, split_options, with_options
from matchyard.entries.entry import Entry, InProcessBot, Program

ENTRY = "entry:"
"""Before the name of an entry, which may also be that of a built-in."""
LARGEST_OPTION = 1000
"""For a number whose game states no bounds."""


class ServerConfig(Struct, frozen=True):
    folder: Path | None = None
    contest: Contest | None = None
    own: LoadedGame | None = None
    """The game of the contest or the file. It takes the place of any other of its name."""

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
        return catalog.load_game(base.definition, game, base.source) if game != base.game else base

    def entries(self, loaded: LoadedGame) -> dict[str, Entry]:
        """Returns the entries that can play this game, by the names that a browser gives them."""
        if not self.contest or not self.own or loaded.definition is not self.own.definition:
            return {}
        entries = self.contest.entries
        return {ENTRY + each.name: each for each in entries if isinstance(each, Program | InProcessBot)}


def _within_bounds(option: Option) -> bool:
    if isinstance(option.value, int | float) and None in (option.lowest, option.highest):
        return bool(option.choices) or abs(option.value) <= LARGEST_OPTION
    return option.kind != "text"


def read_config(path: Path | None, *, confined: bool) -> ServerConfig:
    """Reads what to serve from nothing, a game's file, a contest's folder, or a folder with results alone."""
    if path is None:
        return ServerConfig()
    if path.is_file():
        return ServerConfig(own=catalog.find_game(path.name, folder=path.parent, casual=True))
    if (path / FILE).is_file() and not is_contest(path):
        return ServerConfig(path)
    contest = read_contest(path, confined=confined)
    return ServerConfig(path, contest, contest.format.game)
