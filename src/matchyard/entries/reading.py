"""Reads an entry from its folder, or from what a user typed."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from matchyard import protocols
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, located
from matchyard.core.options import split_options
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
        if home := home_of(text):
            return with_options(read_program(Path(home)), text[len(home) :])
        if os.path.isfile(text):
            raise Mistake(
                f"{text}: a BOT is a folder with a bot.toml, not a file. `matchyard new bot DIR` makes one."
            )
        if "/" in text:
            raise Mistake(f"{text}: there is no such folder.")
    return InProcessBot(text, loaded.bot(text))


def home_of(text: str) -> str | None:
    """Returns the folder in text such as `./bot:c=1.4`, if there is one. Its name may hold colons too."""
    ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == ":")]
    return next((text[:end] for end in ends if os.path.isdir(text[:end])), None)


def with_options(program: Program, written: str) -> Program:
    """Returns the program with the options that follow its folder, as `:c=1.4` does."""
    given = split_options(f"{program.name.replace(':', ' ')}{written}")[1]
    if not given:
        return program
    for name in given:
        if not re.fullmatch("[a-z_][a-z0-9_]*", name):
            raise Mistake(
                f'{program.name}: "{name}" cannot name an option. Use letters, digits and underscores.'
            )
    words = [
        re.sub(r"{(\w+)}", lambda blank: given.get(blank[1].lower(), blank[0]), word)
        for word in program.run.words
    ]
    options = tuple(sorted(given.items()))
    return structs.replace(
        program,
        name=f"{program.name}:{normal_name(','.join(map('='.join, options)))}",
        run=Command(tuple(words), program.run.origin),
        options=options,
    )


@contextmanager
def blaming_permissions() -> Iterator[None]:
    """Makes a file that may not be read the entry's own mistake, so that the others can play."""
    try:
        yield
    except PermissionError as error:
        raise Mistake(f"{error.filename}: it cannot be read. Change its permissions.") from None


@blaming_permissions()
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


@blaming_permissions()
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
