"""Reads an entry from its folder, file or archive, or from what a user typed."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from matchyard.contest import protocols
from matchyard.contest.entries.entry import Command, InProcessBot, Program
from matchyard.contest.entries.languages import OTHER_LANGUAGES, SUFFIXES, language_of
from matchyard.contest.entries.settings import BotSettings, Memory, SettingsFile, read_command
from matchyard.contest.entries.sources import source_program
from matchyard.contest.sandbox.snapshot import FULL_SIZE, Size, Snapshot
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, located
from matchyard.core.options import split_options

DATA_FILE = "data.txt"
ENTRIES_FOLDER = "entries"
KINDS = f"a folder, a .zip or .tar.gz of one, or a file that ends in one of {' '.join(SUFFIXES)}"
_IMPORT = re.compile(r"\bfrom (\w+)[\w.]* import\b|\bimport ([\w., ]+)")
_ARCHIVE = re.compile(r"(?<=.)\.(zip|tar\.gz|tgz)$", re.IGNORECASE)


def no_entry(path: str | Path) -> Mistake:
    """Returns the error for a file that is of no kind that an entry can be."""
    suffix = os.path.splitext(path)[1]
    kind = (
        f"no known language has the ending {suffix}" if suffix else "it has no ending that tells its language"
    )
    return Mistake(f"{path}: {kind}. A bot is {KINDS}. {OTHER_LANGUAGES}")


def read_bot(text: str, loaded: LoadedGame, scripts: str = "function") -> Program | InProcessBot:
    """Reads a BOT argument. A built-in's name means the built-in, so such a folder is written ./name."""
    if text.partition(":")[0].strip().lower() not in loaded.bots:
        if home := home_of(text):
            return with_options(read_entry_path(Path(home), scripts=scripts), text[len(home) :])
        if os.path.isfile(text):
            raise no_entry(text)
        if "/" in text:
            raise Mistake(f"{text}: there is no such file or folder.")
    return InProcessBot(text, loaded.bot(text))


def home_of(text: str) -> str | None:
    """Returns the entry's path in text such as `./bot:c=1.4`, if it exists. The path may hold colons too."""
    ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == ":")]
    return next((text[:end] for end in ends if os.path.isdir(text[:end]) or is_loose(text[:end])), None)


def is_loose(path: str | Path) -> bool:
    """Says whether a path is a file of a kind that is an entry by itself."""
    return bool(language_of(str(path)) or _ARCHIVE.search(str(path))) and os.path.isfile(path)


def with_options(program: Program, written: str) -> Program:
    """Returns the program with the options that follow its path, as `:c=1.4` does."""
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
def read_entry_path(
    path: Path, memory: Memory | None = None, *, size: Size = FULL_SIZE, scripts: str | None = "function"
) -> Program:
    """Reads a bot's folder, an archive of one, or a source file. Nothing is built or run.

    `memory` is the host's setting, which overrides the entry's own. `scripts` is the protocol of an entry
    that has no bot.toml; with None it is a program that reads and writes for itself.
    """
    name = entry_name(path)
    settings, files = _contents(path, size, scripts)
    data_path = DATA_FILE if (memory or settings.values.memory) == "keep" else None
    if settings.path is None:
        program = source_program(name, files, str(path), scripts)
        return structs.replace(program, data_path=data_path)
    if settings.values.run is None:
        raise Mistake(f'{settings.path}: it needs a line such as run = "python3 bot.py".')
    return Program(
        name,
        files.replacing(settings.path.name, None),  # only the settings in bot.toml count
        read_command(settings.values.run, settings.where("run")),
        settings.command("build"),
        protocol_name(settings, protocols.DEFAULT),
        data_path,
    )


def _contents(path: Path, size: Size, scripts: str | None) -> tuple[SettingsFile[BotSettings], Snapshot]:
    """Returns the settings and the files of a folder, a source file or an archive."""
    if path.is_dir():
        return bot_settings(path), Snapshot.read(path, limit=size)
    if not is_loose(path):
        raise no_entry(path)
    if language_of(path.name):
        if path.stat().st_size > size.bytes:
            raise Mistake(f"{path}: {size.exceeded()}")
        files = Snapshot({normal_name(path.name): path.read_bytes()})
        is_kaggles = scripts == "kaggle" and path.name == "main.py"
        if is_kaggles and folded(path.absolute().parent.name) != ENTRIES_FOLDER:
            files = Snapshot(_with_imports(path, size).items | files.items)
        return SettingsFile(None, BotSettings()), files
    from matchyard.contest.entries.archives import read_archive

    files = read_archive(path, size)
    toml = next((each for each in files.items if each.lower() == "bot.toml" and files.file(each)), "")
    return SettingsFile(path / toml if toml else None, BotSettings(), content=files.file(toml)), files


def _with_imports(path: Path, size: Size) -> Snapshot:
    """Returns a Kaggle submission's main.py, with the modules and packages beside it that it leads to."""
    names, beside = {path.name}, set(os.listdir(path.parent)) - {ENTRIES_FOLDER}
    while True:
        files = Snapshot.read(path.parent, names, size)
        code = b"\n".join(files.file(name) or b"" for name in files.items if name.endswith(".py"))
        lines = map("".join, _IMPORT.findall(code.decode(errors="replace")))
        words = {word for line in lines for word in re.findall(r"(?:^|,) *(\w+)", line)}
        if (wanted := beside & {*words, *(f"{word}.py" for word in words)}) <= names:
            return files
        names |= wanted


def entry_name(path: Path) -> str:
    if path.is_dir():
        return normal_name(Path(os.path.abspath(path)).name)
    return normal_name(file_stem(path.name))


def file_stem(name: str) -> str:
    """Returns a file's name without its ending, which may be .tar.gz."""
    return _ARCHIVE.sub("", name) if _ARCHIVE.search(name) else Path(name).stem


@blaming_permissions()
def bot_settings(home: Path) -> SettingsFile[BotSettings]:
    path = child(home, "bot.toml")
    if path and path.is_symlink():
        raise Mistake(f"{path}: it is a link, and links in an entry are not followed. Copy the file in.")
    return SettingsFile(path, BotSettings())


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
