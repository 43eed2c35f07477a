"""Reads a contest from its folder, or an entry from what a user typed."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.settings import ContestSettings
from matchyard.core.battle import Battleground
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Attempt, Mistake, gathering, located
from matchyard.entries import classic
from matchyard.entries.builds import prepare
from matchyard.entries.entry import Entry, InProcessBot, Limits, Program, WarriorEntry
from matchyard.entries.reading import (
    child,
    children,
    entry_folders,
    folded,
    home_of,
    normal_name,
    read_bot,
    read_program,
)
from matchyard.entries.settings import (
    SettingsFile,
    checked_file,
)
from matchyard.sandbox.sandbox import Access

Finder = Callable[[str, Path, int], LoadedGame | Battleground]
"""Finds a game by its text, the folder that paths count from, and the number of entries: `catalog.find`."""


def read_contest(folder: Path, find: Finder, *, confined: bool = True) -> Contest:
    """Raises one Mistake that lists every problem found."""
    if not folder.is_dir():
        raise Mistake(f"{folder}: there is no such folder.")
    with gathering() as attempt:
        file = SettingsFile(child(folder, "contest.toml"), ContestSettings(), attempt)
        settings = file.values
        game, entries = _field(folder, file, find, attempt)
        programs = [entry for entry in entries if isinstance(entry, Program)]
        homes = [
            folder,
            *(child(folder, program.name) or folder for program in programs),
        ]  # some may be links
        access = Access(confined, _granted(file, folder), tuple(map(os.path.realpath, homes)), settings.read)
        if attempt.problems and isinstance(game, LoadedGame):  # the run will not get as far as its builds
            for program in programs:
                with attempt():
                    prepare(program, game, access)
    with located(str(folder)):
        return Contest(
            game=game,
            entries=tuple(entries),
            games=settings.games,
            rounds=settings.rounds,
            opening=settings.opening,
            gauntlet=settings.gauntlet,
            seed=settings.seed,
            limits=Limits(settings.move_time, settings.time_margin, settings.ram_mb),
            access=access,
        )


def _field(
    folder: Path, file: SettingsFile[ContestSettings], find: Finder, attempt: Attempt
) -> tuple[LoadedGame | Battleground, list[Entry]]:
    """The game, and the entries that can be read."""
    settings, instructions = file.values, child(folder, "instructions.txt")
    if not file.path and not instructions:
        raise Mistake(
            f"{folder}: it has no contest.toml or instructions.txt. `matchyard new contest DIR` makes one."
        )
    entries: list[Entry] = []
    for each in classic.read_programs(instructions, settings.memory).values() if instructions else ():
        if isinstance(each, Mistake):
            attempt.problems.append(str(each))
        else:
            entries.append(each)
    for home in entry_folders(folder, is_classic=bool(instructions)):
        with attempt():
            entries.append(read_program(home, settings.memory))
    if not settings.game and not instructions:
        raise Mistake(f'{file.path}: it needs a line such as game = "ultimate".')
    with located(file.where("game")):
        game = find(settings.game or classic.GAME, folder, len(entries) + len(settings.builtins))
    _check_keys(file, game)
    if isinstance(game, Battleground):
        return game, [*read_submissions(_submitted(folder, game), game, settings.rounds)]
    for text in settings.builtins:
        with attempt(), located(file.where("builtins")):
            entries.append(InProcessBot(text.strip(), game.bot(text)))
    return game, entries


def bystanders(folder: Path, contest: Contest) -> list[str]:
    """The subfolders that are not entries, in case the host meant them to be."""
    names = {folded(entry.name) for entry in contest.entries} | {"__pycache__"}
    return [path.name for path in children(folder) if path.is_dir() and folded(path.name) not in names]


def _granted(file: SettingsFile[ContestSettings], folder: Path) -> tuple[str, ...]:
    paths = tuple(os.path.realpath(folder / os.path.expanduser(path)) for path in file.values.read)
    for path in paths:
        if not os.path.exists(path):
            raise Mistake(f"{file.where('read')}: {path} does not exist.")
    return paths


def _check_keys(file: SettingsFile[ContestSettings], game: LoadedGame | Battleground) -> None:
    for_games = {"opening", "move_time", "time_margin", "ram_mb", "memory", "builtins", "read"}
    for key in sorted(file.given & ({"rounds"} if isinstance(game, LoadedGame) else for_games)):
        raise Mistake(f'{file.where(key)}: "{key}" does not apply to this game. Remove the line.')


def read_entries(
    texts: Sequence[str], game: LoadedGame | Battleground, *, rounds: int | None = None, confined: bool = True
) -> tuple[tuple[Entry, ...], Access]:
    """Entries from BOT arguments, in their order. A name that comes twice gets a number."""
    entries: list[Entry] = []
    with gathering() as attempt:
        for text in texts:
            with attempt():
                if isinstance(game, LoadedGame):
                    entries.append(read_bot(text, game))
                else:
                    entries += read_submissions([Path(text)], game, rounds)
    taken: set[str] = set()
    for place, entry in enumerate(entries):
        name = next(
            name
            for name in (entry.name, *(f"{entry.name} #{number}" for number in range(2, len(entries) + 2)))
            if name.casefold() not in taken
        )
        taken.add(name.casefold())
        entries[place] = structs.replace(entry, name=name)
    return tuple(entries), Access(
        confined, hidden=tuple(os.path.realpath(home) for text in texts if (home := home_of(text)))
    )


def _submitted(folder: Path, ground: Battleground) -> list[Path]:
    return [path for path in children(folder) if path.suffix.lower() == ground.suffix and not path.is_dir()]


def read_submissions(paths: Sequence[Path], ground: Battleground, rounds: int | None) -> list[WarriorEntry]:
    submissions = []
    rounds = rounds or ground.default_rounds
    with gathering() as attempt:
        for path in paths:
            with attempt():
                source = checked_file(path).read_bytes()
                byline = ground.admit(str(path), source, rounds)
                if ground.is_entry(source, rounds):
                    submissions.append(
                        WarriorEntry(normal_name(path.stem), source, byline.title, byline.author)
                    )
    return submissions
