"""A browser game's rules, players and progress, and how a worker makes a session of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct

from matchyard import catalog
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import options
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


def session_maker(config: ServerConfig, setup: Setup) -> Callable[[], Session]:
    """Returns a function that can be sent to a worker. It resumes the setup as that is when it is sent."""
    loaded, contest = config.game(setup.game), config.contest
    entries = {name: entry for name, entry in config.entries(loaded).items() if name in setup.players}
    terms = (contest.terms.access, contest.terms.limits) if contest else (Access(), Limits())
    return partial(_resume, loaded.text, loaded.source, setup, entries, *terms)


def _resume(
    text: str,
    source: Source | None,
    setup: Setup,
    entries: Mapping[str, Entry],
    access: Access,
    limits: Limits,
) -> Session:
    loaded = catalog.find_game(f"{source.path}:{text.partition(':')[2]}" if source else text)
    if source and loaded.source != source:
        raise Mistake(f"{source.path} has changed. Start the server again to play the new rules.")
    players = {
        seat: entries.get(name) or loaded.bot(setup.controls.bot(name))
        for seat, name in enumerate(setup.players)
        if name != PERSON
    }
    return Session(loaded, Bots(loaded, players, access, limits), setup.progress)
