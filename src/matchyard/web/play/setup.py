"""A browser game's rules, players and progress, and how a worker makes a session of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from matchyard import catalog
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import options, split_options, with_options
from matchyard.core.source import Source
from matchyard.entries.entry import Entry, Limits
from matchyard.sandbox.sandbox import Access
from matchyard.search.presets import opening_width
from matchyard.session.bots import Bots
from matchyard.session.session import Progress, Session
from matchyard.web.play.config import ENTRY, ServerConfig

PERSON = "you"
MAX_DEPTH = 16
_USUAL_DEPTHS = ((27, 6), (40, 4), (100, 3))  # by the number of moves, so that a first analysis is quick


class Controls(Struct, frozen=True):
    """The settings of the search panel."""

    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH)]
    longest: bool = False
    respond: bool = True

    def bot(self, name: str) -> str:
        """Returns a built-in's text. The panel sets the options of `alphabeta`, and of no other."""
        return f"{name}:depth={self.depth},longest={self.longest}" if name == "alphabeta" else name


class Setup(Struct):
    game: str
    """Its name and options, as `ServerConfig.game` takes them."""
    players: list[str]
    controls: Controls
    progress: Progress

    def follow(self, news: Progress, kept: int) -> None:
        """Takes a session's progress, whose steps are those after the first `kept`.

        It changes the progress in place, as that is what a stopped worker starts again from.
        """
        self.progress.steps[kept:] = news.steps
        for name, value in structs.asdict(news).items():
            if name != "steps":
                setattr(self.progress, name, value)


def usual_controls(loaded: LoadedGame) -> Controls:
    width = opening_width(loaded.game)
    return Controls(next((depth for moves, depth in _USUAL_DEPTHS if width and width <= moves), 2))


def fill_seats(config: ServerConfig, loaded: LoadedGame, asked: Sequence[str]) -> tuple[list[str], str]:
    """Returns a player for each seat, and a warning of any that was replaced.

    Only a name is taken, and no options, so a browser sets no budget and names no file.
    """
    rival = "medium" if "medium" in loaded.bots else "random"
    players, warning = [PERSON, *[rival] * (loaded.game.seats - 1)], ""
    for seat, name in enumerate(asked[: len(players)]):
        plain = name.removeprefix(ENTRY)  # results outlive their contest, and its built-ins are still here
        if name in config.entries(loaded) or name == PERSON:
            players[seat] = name
        elif plain in loaded.bots:
            players[seat] = plain
        else:
            warning = f'"{plain}" cannot play this game, so its seat goes to {players[seat]}.'
    return players, warning


def searches(loaded: LoadedGame) -> list[str]:
    return loaded.analysts("strongest", "estimating", "sampling", "exact")


def describe(config: ServerConfig, loaded: LoadedGame) -> dict[str, Any]:
    """Returns what the page needs to know of a game with these options."""
    players = {PERSON: "A person at this screen."} | {name: each.about for name, each in loaded.bots.items()}
    return {
        "players": players | dict.fromkeys(config.entries(loaded), "An entry of the contest."),
        "seats": [loaded.seat_name(seat) for seat in range(loaded.game.seats)],
        "options": [option for option in options(loaded.game) if option.kind != "text"],
        "searches": searches(loaded),
        "ticks": loaded.definition.ticks,
    }


def game_text(loaded: LoadedGame) -> str:
    """Returns the game's name with every option that a browser can set."""
    given = [each for each in options(loaded.game) if each.value is not None and each.kind != "text"]
    return f"{loaded.definition.name}:{','.join(f'{each.name}={each.written()}' for each in given)}"


def game_loader(loaded: LoadedGame) -> Callable[[], LoadedGame]:
    """Returns a function that can be sent to a worker, and that loads the same game there."""
    return partial(_load, loaded.text, loaded.source)


def session_maker(config: ServerConfig, setup: Setup) -> Callable[[], Session]:
    """Returns a function that can be sent to a worker, and that resumes the game there."""
    loaded = config.game(setup.game)
    entries = config.entries(loaded)
    bots = {
        seat: entries.get(name) or setup.controls.bot(name)
        for seat, name in enumerate(setup.players)
        if name != PERSON
    }
    limits, access = (
        (config.contest.limits, config.contest.access) if config.contest else (Limits(), Access())
    )
    return partial(_resume, game_loader(loaded), bots, access, limits, setup.progress)


def _resume(
    load: Callable[[], LoadedGame],
    bots: Mapping[int, str | Entry],
    access: Access,
    limits: Limits,
    progress: Progress,
) -> Session:
    loaded = load()
    players = {seat: loaded.bot(bot) if isinstance(bot, str) else bot for seat, bot in bots.items()}
    with loaded.blaming():
        return Session(loaded, Bots(loaded, players, access, limits), progress)


def _load(text: str, source: Source | None) -> LoadedGame:
    if source is None:
        return catalog.find_game(text, folder=None)
    name, given = split_options(text)
    found = catalog.find_game(source.path)
    if found.source != source:
        raise Mistake(f"{source.path} has changed. Start the server again to play the new rules.")
    return catalog.load_game(found.definition, with_options(name, found.definition.rules(), given), source)
