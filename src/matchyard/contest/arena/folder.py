"""Reads a contest from its folder, or from the BOTs that a user typed. Nothing is built here."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from msgspec import structs

from matchyard.contest import formats, protocols
from matchyard.contest.arena.contest import Contest, sort_out
from matchyard.contest.arena.plan import Schedule
from matchyard.contest.arena.settings import ContestSettings
from matchyard.contest.entries import classic
from matchyard.contest.entries.entry import Entry, Limits
from matchyard.contest.entries.finding import entry_paths
from matchyard.contest.entries.harness import read_harnesses
from matchyard.contest.entries.reading import child, home_of, normal_name
from matchyard.contest.entries.settings import SettingsFile
from matchyard.contest.entries.sides import builtin_entries, side_named
from matchyard.contest.formats.base import Format, Terms
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.errors import Attempt, Mistake, gathering, located, or_mistake

CONTEST_FILES = ("contest.toml", "instructions.txt")
_COMMON_KEYS = {"game", "seed", "open", *Schedule.__struct_fields__}

Named = tuple[str | None, str | Entry]
"""A new name, or None to keep its own, and then a BOT argument or a ready entry."""


def is_contest(folder: Path) -> bool:
    return folder.is_dir() and any(path.name.lower() in CONTEST_FILES for path in folder.iterdir())


def place_to_keep(folder: Path | None) -> Path | None:
    """Returns the folder, if the games of a match or a comparison may be stored there."""
    if folder and folder.is_file():
        raise Mistake(f"{folder} is a file. Games are kept in a folder.")
    if folder and is_contest(folder):
        raise Mistake(f"{folder} is a contest, with results of its own. Keep the games in another folder.")
    return folder


def require_contest(folder: Path) -> None:
    if not folder.is_dir():
        raise Mistake(f"{folder}: there is no such folder.")
    if not is_contest(folder):
        raise Mistake(
            f"{folder}: it has no contest.toml or instructions.txt. `matchyard new contest DIR` makes one."
        )


def read_contest(folder: Path, *, confined: bool = True) -> Contest:
    """Raises one Mistake that lists the problems of the host's own files. An entry's problem sidelines it."""
    require_contest(folder)
    with gathering() as attempt:
        file = SettingsFile(child(folder, "contest.toml"), ContestSettings(), attempt)
        settings, format = file.values, _format(folder, file, attempt)
        if settings.games and settings.games_each:
            raise Mistake(
                f'{file.where("games")}: "games" is for every group. With games_each, remove the line.'
            )
        terms = _terms(folder, file, format, attempt)
        found = format.read_folder(folder, terms, settings.memory)
        entries, sidelined = sort_out(found.items())
        format = format.for_entries(len(entries) + len(settings.builtins))
        for text in settings.builtins if "builtins" in format.keys else ():
            with attempt(), located(file.where("builtins")):
                entries += (*builtin_entries(text.strip(), format.sides, format.read_builtin),)
        loose = [path for side in {"", *format.sides} for path in entry_paths(folder, side)]
        homes = {
            folder,
            *(path for path in loose if not path.resolve().is_relative_to(folder.resolve())),
            *(path for path in folder.iterdir() if path.is_symlink() and normal_name(path.name) in found),
        }
        hidden = tuple(sorted(map(os.path.realpath, homes)))
        access = Access(confined, _granted(file, folder), hidden, settings.read)
    with located(str(folder)):
        return Contest(
            format=format,
            entries=entries,
            terms=structs.replace(terms, access=access),
            schedule=Schedule(**{key: getattr(settings, key) for key in Schedule.__struct_fields__}),
            seed=settings.seed,
            sidelined=sidelined,
            folder=folder,
        )


def _format(folder: Path, file: SettingsFile[ContestSettings], attempt: Attempt) -> Format:
    if not file.values.game and not child(folder, "instructions.txt"):
        raise Mistake(f'{file.path}: it needs a line such as game = "ultimate".')
    with located(file.where("game")):
        format = formats.find(file.values.game or classic.GAME, folder)
    for key in sorted(file.given - _COMMON_KEYS - format.keys):
        with attempt():
            raise Mistake(f'{file.where(key)}: "{key}" does not apply to this game. Remove the line.')
    return format


def _terms(folder: Path, file: SettingsFile[ContestSettings], format: Format, attempt: Attempt) -> Terms:
    settings = file.values
    limits = Limits(settings.move_time, settings.time_margin, settings.ram_mb)
    terms = Terms(
        limits=limits,
        opening=settings.opening,
        rounds=settings.rounds,
        games_per_process=settings.games_per_process,
        show_names=settings.show_names,
    )
    with attempt(), located(file.where("harness")):
        names = [settings.harness] if isinstance(settings.harness, str) else settings.harness
        terms = structs.replace(terms, harnesses=read_harnesses([folder / name for name in names]))
    if settings.protocol and format.game:
        with attempt(), located(file.where("protocol")):
            terms = structs.replace(terms, protocol=protocols.find(settings.protocol, format.game).name)
    return terms


def _granted(file: SettingsFile[ContestSettings], folder: Path) -> tuple[str, ...]:
    paths = tuple(os.path.realpath(folder / os.path.expanduser(path)) for path in file.values.read)
    for path in paths:
        if not os.path.exists(path):
            raise Mistake(f"{file.where('read')}: {path} does not exist.")
    return paths


def contest_between(
    bots: Sequence[Named],
    format: Format,
    terms: Terms,
    *,
    games: int | None = None,
    gauntlet: bool = False,
    seed: int | None = None,
) -> Contest:
    """Returns a contest between bots, in their order. A repeated name gets a number.

    A BOT that names nothing is an error. One whose files are there but are wrong is sidelined.
    With `gauntlet`, the first plays the rest. In a game with sides, a BOT is on the side that its folder
    names, as in `entries/prey/x.py` or `prey/random`, or else on that of the seat with its place in the list.
    """
    found: dict[str, Entry | Mistake] = {}
    with gathering() as attempt:
        for place, (given, bot) in enumerate(bots):
            with attempt():
                side, bot = _side_of(bot, format.sides, place)
                entry = or_mistake(format.read_entry, bot, terms) if isinstance(bot, str) else bot
                if isinstance(entry, Mistake) and not (home_of(str(bot)) or os.path.exists(str(bot))):
                    raise entry
                taken = {each.casefold() for each in found}
                if isinstance(entry, Mistake):
                    found[_unused(given or normal_name(Path(str(bot)).absolute().stem), taken)] = entry
                else:
                    name = _unused(given or entry.name, taken)
                    found[name] = structs.replace(entry, name=name, side=side)
    entries, sidelined = sort_out(found.items())
    homes = (home_of(bot) for _, bot in bots if isinstance(bot, str))
    hidden = tuple(os.path.realpath(home) for home in homes if home)
    return Contest(
        format=format.for_entries(len(entries)) if sidelined else format,
        entries=entries,
        terms=structs.replace(terms, access=structs.replace(terms.access, hidden=hidden)),
        schedule=Schedule(games, next(iter(found), None) if gauntlet else None),
        seed=seed,
        sidelined=sidelined,
    )


def _side_of(bot: str | Entry, sides: Sequence[str], place: int) -> tuple[str, str | Entry]:
    """Returns a bot's side, and the bot without any side that was written before a built-in's name."""
    if not sides:
        return "", bot
    if not isinstance(bot, str):
        side = bot.side
    elif home := home_of(bot):
        side = side_named(Path(home).absolute().parent.name, sides)
    elif side := side_named(bot.partition("/")[0], sides):
        bot = bot.partition("/")[2]
    if not side and place >= len(sides):
        raise Mistake(f"{bot}: it is on no side. Put it in a folder {sides[0]}/, or write {sides[0]}/random.")
    return side or sides[place], bot


def _unused(name: str, taken: set[str]) -> str:
    numbered = (name if number == 1 else f"{name} #{number}" for number in count(1))
    return next(each for each in numbered if each.casefold() not in taken)
