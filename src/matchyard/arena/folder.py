"""Reads a contest from its folder, or an entry from what a user typed."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from matchyard.arena import classic
from matchyard.arena.contest import Contest, Limits
from matchyard.arena.entries import Command, Entry, Program, Resident, Submission
from matchyard.arena.process.room import Access
from matchyard.arena.settings import (
    BotSettings,
    ContestSettings,
    Memory,
    SettingsFile,
    checked_file,
    read_command,
)
from matchyard.arena.snapshot import Snapshot
from matchyard.arena.workshop import prepare
from matchyard.core.battle import Battleground
from matchyard.core.definition import Setup
from matchyard.core.errors import Attempt, Mistake, gathering, located, unknown

MEMORY_FILE = "data.txt"

Finder = Callable[[str, Path, int], Setup | Battleground]
"""Finds a game by its text, the folder that paths count from, and the number of entries: `catalog.find`."""


def read_contest(folder: Path, find: Finder, *, confined: bool = True) -> Contest:
    """Raises one Mistake that lists every problem found."""
    if not folder.is_dir():
        raise Mistake(f"{folder}: there is no such folder.")
    with gathering() as attempt:
        file = SettingsFile(_child(folder, "contest.toml"), ContestSettings(), attempt)
        settings = file.values
        game, entries = _field(folder, file, find, attempt)
        programs = [entry for entry in entries if isinstance(entry, Program)]
        homes = [
            folder,
            *(_child(folder, program.name) or folder for program in programs),
        ]  # some may be links
        access = Access(confined, _granted(file, folder), tuple(map(os.path.realpath, homes)), settings.read)
        if attempt.problems and isinstance(game, Setup):  # the run will not get as far as its builds
            prepare(programs, game, access)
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
) -> tuple[Setup | Battleground, list[Entry]]:
    """The game, and the entries that can be read."""
    settings, instructions = file.values, _child(folder, "instructions.txt")
    if not file.path and not instructions:
        raise Mistake(
            f"{folder}: it has no contest.toml or instructions.txt. `matchyard new contest DIR` makes one."
        )
    entries: list[Entry] = (
        [*_classic_programs(instructions, settings.memory, attempt)] if instructions else []
    )
    for home in _homes(folder, is_classic=bool(instructions)):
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
            entries.append(Resident(text.strip(), game.bot(text)))
    return game, entries


def bystanders(folder: Path, contest: Contest) -> list[str]:
    """The subfolders that are not entries, in case the host meant them to be."""
    names = {_folded(entry.name) for entry in contest.entries} | {"__pycache__"}
    return [path.name for path in _children(folder) if path.is_dir() and _folded(path.name) not in names]


def _granted(file: SettingsFile[ContestSettings], folder: Path) -> tuple[str, ...]:
    paths = tuple(os.path.realpath(folder / os.path.expanduser(path)) for path in file.values.read)
    for path in paths:
        if not os.path.exists(path):
            raise Mistake(f"{file.where('read')}: {path} does not exist.")
    return paths


def _homes(folder: Path, *, is_classic: bool) -> list[Path]:
    """The folders with a bot.toml. In a classic contest, one without `run` only adds to instructions.txt."""
    homes = [
        path
        for path in _children(folder)
        if os.access(path, os.R_OK) and path.is_dir() and _child(path, "bot.toml")
    ]
    return [home for home in homes if not is_classic or _bot_settings(home).values.run is not None]


def _check_keys(file: SettingsFile[ContestSettings], game: Setup | Battleground) -> None:
    for_games = {"opening", "move_time", "time_margin", "ram_mb", "memory", "builtins", "read"}
    for key in sorted(file.given & ({"rounds"} if isinstance(game, Setup) else for_games)):
        raise Mistake(f'{file.where(key)}: "{key}" does not apply to this game. Remove the line.')


def read_entries(
    texts: Sequence[str], game: Setup | Battleground, *, rounds: int | None = None, confined: bool = True
) -> tuple[tuple[Entry, ...], Access]:
    """Entries from BOT arguments, in their order. A name that comes twice gets a number."""
    entries: list[Entry] = []
    with gathering() as attempt:
        for text in texts:
            with attempt():
                if isinstance(game, Setup):
                    entries.append(_named_bot(text, game))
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
        confined, hidden=tuple(os.path.realpath(text) for text in texts if os.path.isdir(text))
    )


def _named_bot(text: str, setup: Setup) -> Program | Resident:
    """A built-in's name means the built-in, so a folder of that name is written ./name."""
    if text.partition(":")[0].strip().lower() not in setup.bots:
        if os.path.isdir(text):
            return read_program(Path(text))
        if os.path.isfile(text):
            raise Mistake(
                f"{text}: a BOT is a folder with a bot.toml, not a file. `matchyard new bot DIR` makes one."
            )
        if "/" in text:
            raise Mistake(f"{text}: there is no such folder.")
    return Resident(text, setup.bot(text))


def read_program(home: Path, memory: Memory | None = None) -> Program:
    """`memory` is the host's setting, which overrides the entry's own."""
    file = _bot_settings(home)
    if file.path is None:
        raise Mistake(f'{home}: it has no bot.toml. Write one with a line such as run = "python3 bot.py".')
    if file.values.run is None:
        raise Mistake(f'{file.path}: it needs a line such as run = "python3 bot.py".')
    return Program(
        _name(Path(os.path.abspath(home)).name),
        Snapshot.read(home).replacing(
            file.path.name, None
        ),  # its settings count, but not how they were saved
        read_command(file.values.run, file.where("run")),
        _build(file),
        file.values.protocol or "jsonl",
        MEMORY_FILE if (memory or file.values.memory) == "keep" else None,
    )


def _classic_programs(path: Path, memory: Memory | None, attempt: Attempt) -> list[Program]:
    programs = []
    lines: dict[str, int] = {}
    for bot in classic.read_instructions(path):
        with attempt():
            if (first := lines.setdefault(_folded(bot.name), bot.name_line)) != bot.name_line:
                raise Mistake(
                    f'{path}:{bot.name_line}: "{bot.name}" is a duplicate of the name on line {first}.'
                )
            programs.append(_classic_program(path, bot, memory))
    return programs


def _classic_program(path: Path, bot: classic.Instruction, memory: Memory | None) -> Program:
    root = path.parent
    home = _child(root, bot.name)
    if home is None or not home.is_dir():
        problem = unknown("folder", bot.name, [each.name for each in _children(root) if each.is_dir()])
        raise Mistake(f"{path}:{bot.name_line}: each bot needs a folder of its name: {problem}")
    run, file = read_command(bot.command, f"{path}:{bot.command_line}"), _bot_settings(home)
    if file.values.run is not None:
        raise Mistake(f"{file.where('run')}: the command is in {path.name}. Remove this line.")
    return Program(
        _name(bot.name),
        Snapshot.read(root, [home.name, *classic.named_files(root, run)]),
        run,
        _build(file),
        file.values.protocol or "argv",
        f"{_name(home.name)}/{MEMORY_FILE}" if (memory or file.values.memory) != "fresh" else None,
    )


def _bot_settings(home: Path) -> SettingsFile[BotSettings]:
    path = _child(home, "bot.toml")
    if path and path.is_symlink():
        raise Mistake(f"{path}: it is a link, and links in an entry are not followed. Copy the file in.")
    return SettingsFile(path, BotSettings())


def _build(file: SettingsFile[BotSettings]) -> Command | None:
    return read_command(file.values.build, file.where("build")) if file.values.build else None


def _submitted(folder: Path, ground: Battleground) -> list[Path]:
    return [path for path in _children(folder) if path.suffix.lower() == ground.suffix and not path.is_dir()]


def read_submissions(paths: Sequence[Path], ground: Battleground, rounds: int | None) -> list[Submission]:
    submissions = []
    rounds = rounds or ground.default_rounds
    with gathering() as attempt:
        for path in paths:
            with attempt():
                source = checked_file(path).read_bytes()
                byline = ground.admit(str(path), source, rounds)
                if ground.is_entry(source, rounds):
                    submissions.append(Submission(_name(path.stem), source, byline))
    return submissions


def _children(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _child(folder: Path, name: str) -> Path | None:
    """The file of this name, or else the only one that differs in case or in how its accents are stored."""
    children = _children(folder)
    found = [path for path in children if path.name == name]
    found = found or [path for path in children if _folded(path.name) == _folded(name)]
    return found[0] if len(found) == 1 else None


def _name(text: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(text).decode(errors="replace"))


def _folded(text: str) -> str:
    return _name(text).casefold()
