"""Reads an entry from its folder, or from what a user typed."""

import os
import unicodedata
from pathlib import Path

from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Attempt, Mistake, unknown
from matchyard.entries import classic
from matchyard.entries.entry import Command, InProcessBot, Program
from matchyard.entries.settings import (
    BotSettings,
    Memory,
    SettingsFile,
    read_command,
)
from matchyard.sandbox.snapshot import Snapshot

MEMORY_FILE = "data.txt"


def read_bot(text: str, loaded: LoadedGame) -> Program | InProcessBot:
    """A built-in's name means the built-in, so a folder of that name is written ./name."""
    if text.partition(":")[0].strip().lower() not in loaded.bots:
        if os.path.isdir(text):
            return read_program(Path(text))
        if os.path.isfile(text):
            raise Mistake(
                f"{text}: a BOT is a folder with a bot.toml, not a file. `matchyard new bot DIR` makes one."
            )
        if "/" in text:
            raise Mistake(f"{text}: there is no such folder.")
    return InProcessBot(text, loaded.bot(text))


def read_program(home: Path, memory: Memory | None = None) -> Program:
    """`memory` is the host's setting, which overrides the entry's own."""
    file = _bot_settings(home)
    if file.path is None:
        raise Mistake(f'{home}: it has no bot.toml. Write one with a line such as run = "python3 bot.py".')
    if file.values.run is None:
        raise Mistake(f'{file.path}: it needs a line such as run = "python3 bot.py".')
    return Program(
        normal_name(Path(os.path.abspath(home)).name),
        Snapshot.read(home).replacing(
            file.path.name, None
        ),  # its settings count, but not how they were saved
        read_command(file.values.run, file.where("run")),
        _build(file),
        file.values.protocol or "jsonl",
        MEMORY_FILE if (memory or file.values.memory) == "keep" else None,
    )


def read_classic_programs(path: Path, memory: Memory | None, attempt: Attempt) -> list[Program]:
    programs = []
    lines: dict[str, int] = {}
    for bot in classic.read_instructions(path):
        with attempt():
            if (first := lines.setdefault(folded(bot.name), bot.name_line)) != bot.name_line:
                raise Mistake(
                    f'{path}:{bot.name_line}: "{bot.name}" is a duplicate of the name on line {first}.'
                )
            programs.append(_classic_program(path, bot, memory))
    return programs


def _classic_program(path: Path, bot: classic.Instruction, memory: Memory | None) -> Program:
    root = path.parent
    home = child(root, bot.name)
    if home is None or not home.is_dir():
        problem = unknown("folder", bot.name, [each.name for each in children(root) if each.is_dir()])
        raise Mistake(f"{path}:{bot.name_line}: each bot needs a folder of its name: {problem}")
    run, file = read_command(bot.command, f"{path}:{bot.command_line}"), _bot_settings(home)
    if file.values.run is not None:
        raise Mistake(f"{file.where('run')}: the command is in {path.name}. Remove this line.")
    return Program(
        normal_name(bot.name),
        Snapshot.read(root, [home.name, *classic.named_files(root, run)]),
        run,
        _build(file),
        file.values.protocol or "argv",
        f"{normal_name(home.name)}/{MEMORY_FILE}" if (memory or file.values.memory) != "fresh" else None,
    )


def _bot_settings(home: Path) -> SettingsFile[BotSettings]:
    path = child(home, "bot.toml")
    if path and path.is_symlink():
        raise Mistake(f"{path}: it is a link, and links in an entry are not followed. Copy the file in.")
    return SettingsFile(path, BotSettings())


def _build(file: SettingsFile[BotSettings]) -> Command | None:
    return read_command(file.values.build, file.where("build")) if file.values.build else None


def children(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def child(folder: Path, name: str) -> Path | None:
    """The file of this name, or else the only one that differs in case or in how its accents are stored."""
    paths = children(folder)
    found = [path for path in paths if path.name == name]
    found = found or [path for path in paths if folded(path.name) == folded(name)]
    return found[0] if len(found) == 1 else None


def normal_name(text: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(text).decode(errors="replace"))


def folded(text: str) -> str:
    return normal_name(text).casefold()


def entry_folders(folder: Path, *, is_classic: bool) -> list[Path]:
    """The folders with a bot.toml. In a classic contest, one without `run` only adds to instructions.txt."""
    homes = [
        path
        for path in children(folder)
        if os.access(path, os.R_OK) and path.is_dir() and child(path, "bot.toml")
    ]
    return [home for home in homes if not is_classic or _bot_settings(home).values.run is not None]
