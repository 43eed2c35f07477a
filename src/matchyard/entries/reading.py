"""Reads an entry from its folder, or from what a user typed."""

import os
import unicodedata
from pathlib import Path

from matchyard import protocols
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, located
from matchyard.entries.entry import Command, InProcessBot, Program
from matchyard.entries.settings import (
    BotSettings,
    Memory,
    SettingsFile,
    read_command,
)
from matchyard.sandbox.snapshot import Snapshot

DATA_FILE = "data.txt"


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
    """Reads a bot's folder. `memory` is the host's setting, which overrides the entry's own."""
    file = bot_settings(home)
    if file.path is None:
        raise Mistake(f'{home}: it has no bot.toml. Write one with a line such as run = "python3 bot.py".')
    if file.values.run is None:
        raise Mistake(f'{file.path}: it needs a line such as run = "python3 bot.py".')
    files = Snapshot.read(home).replacing(file.path.name, None)  # only the settings in bot.toml count
    return Program(
        normal_name(Path(os.path.abspath(home)).name),
        files,
        read_command(file.values.run, file.where("run")),
        build_command(file),
        protocol_name(file, protocols.DEFAULT),
        DATA_FILE if (memory or file.values.memory) == "keep" else None,
    )


def bot_settings(home: Path) -> SettingsFile[BotSettings]:
    path = child(home, "bot.toml")
    if path and path.is_symlink():
        raise Mistake(f"{path}: it is a link, and links in an entry are not followed. Copy the file in.")
    return SettingsFile(path, BotSettings())


def build_command(file: SettingsFile[BotSettings]) -> Command | None:
    return read_command(file.values.build, file.where("build")) if file.values.build else None


def protocol_name(file: SettingsFile[BotSettings], default: str) -> str:
    with located(file.where("protocol")):
        return protocols.find(file.values.protocol or default).name


def children(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def child(folder: Path, name: str) -> Path | None:
    """Returns the file of this name, or else the only one that differs in case or in its accents' form."""
    paths = children(folder)
    found = [path for path in paths if path.name == name]
    found = found or [path for path in paths if folded(path.name) == folded(name)]
    return found[0] if len(found) == 1 else None


def normal_name(text: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(text).decode(errors="replace"))


def folded(text: str) -> str:
    return normal_name(text).casefold()


def entry_folders(folder: Path, *, is_classic: bool) -> list[Path]:
    """Returns the folders with a bot.toml. In a classic contest, one without `run` is not among them."""
    homes = [
        path
        for path in children(folder)
        if os.access(path, os.R_OK) and path.is_dir() and child(path, "bot.toml")
    ]
    return [home for home in homes if not is_classic or _is_own_entry(home)]


def _is_own_entry(home: Path) -> bool:
    try:
        return bot_settings(home).values.run is not None
    except Mistake:  # `read_program` will report it
        return True
