"""Finds the entries in a contest's folder, and names the files there that only look like entries."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from matchyard.contest.entries.entry import Program
from matchyard.contest.entries.reading import (
    ENTRIES_FOLDER,
    KINDS,
    bot_settings,
    child,
    children,
    entry_name,
    folded,
    is_loose,
    normal_name,
)
from matchyard.contest.entries.settings import read_text
from matchyard.core.errors import Mistake, or_mistake


def read_programs(
    folder: Path, read: Callable[[Path], Program], listed: Mapping[str, Program | Mistake] | None = None
) -> dict[str, Program | Mistake]:
    """Returns a contest's programs by name: those `listed` in instructions.txt, its folders, and entries/."""
    found = dict(listed or {})
    for home in children(folder):
        if normal_name(home.name) not in found and _is_entry(home, is_classic=listed is not None):
            found[normal_name(home.name)] = or_mistake(read, home)
    is_a_bots = ENTRIES_FOLDER in map(folded, found)  # as in a classic contest with a bot of that name
    loose = {} if is_a_bots else read_loose_entries(folder, read)
    if twice := sorted(found.keys() & loose.keys()):
        raise Mistake(f'{folder}: "{twice[0]}" is both here and in entries/. Rename one.')
    return found | loose


def read_loose_entries(
    folder: Path, read: Callable[[Path], Program], side: str = ""
) -> dict[str, Program | Mistake]:
    """Returns what is in a contest's entries/, or entries/SIDE/, by name, or what is wrong with it."""
    found: dict[str, Program | Mistake] = {}
    taken: dict[str, str] = {}
    for path in entry_paths(folder, side):
        name = entry_name(path)
        if (first := taken.setdefault(folded(name), path.name)) != path.name:
            found[normal_name(path.name)] = Mistake(f'{path}: {first} is already "{name}". Rename one.')
        else:
            found[name] = or_mistake(read, path)
    return found


def entry_paths(folder: Path, side: str = "") -> list[Path]:
    """Returns the files, zips and folders in a contest's entries/, unless that is one entry's own folder."""
    home = child(folder, ENTRIES_FOLDER)
    if side and home and home.is_dir():
        home = child(home, side)
    if home is None or not home.is_dir() or child(home, "bot.toml"):
        return []
    paths = [path for path in children(home) if path.name not in ("__pycache__", "__MACOSX")]
    return [path for path in paths if path.is_dir() or is_loose(path)]


def host_files(folder: Path) -> set[str]:
    """Returns the folded names of the files that a contest's `game` and `harness` may refer to."""
    settings = child(folder, "contest.toml")
    table = tomllib.loads(read_text(settings)) if settings else {}
    values = [value for key, value in table.items() if key.lower() in ("game", "harness")]
    texts = [str(text) for value in values for text in (value if isinstance(value, list) else [value])]
    return {folded(os.path.basename(part.strip())) for text in texts for part in re.split("[:,=]", text)}


def strays(folder: Path, names: Iterable[str]) -> str:
    """Returns a remark on what looks like an entry but is none of `names`."""
    known, paths = {*map(folded, names), "__pycache__", ENTRIES_FOLDER}, children(folder)
    folders = [path.name for path in paths if path.is_dir() and folded(path.name) not in known]
    remarks = [f"Not entries, for want of a bot.toml or instructions: {', '.join(folders)}"] * bool(folders)
    own = host_files(folder) | known
    loose = [path.name for path in paths if is_loose(path) and folded(path.name) not in own]
    if loose and not child(folder, "instructions.txt"):  # whose commands may name files here
        remarks.append(f"Not entries, since they are not in {ENTRIES_FOLDER}/: {', '.join(loose)}")
    if (home := child(folder, ENTRIES_FOLDER)) and home.is_dir() and not child(home, "bot.toml"):
        others = [path.name for path in children(home) if not path.is_dir() and not is_loose(path)]
        remarks += [f"Not entries: {', '.join(others)}. Each in {home.name}/ is {KINDS}."] * bool(others)
    return "\n".join(remarks)


def _is_entry(home: Path, *, is_classic: bool) -> bool:
    """Says whether a path is a folder with a bot.toml. In a classic contest, that must have a `run`."""
    if not (os.access(home, os.R_OK) and home.is_dir() and child(home, "bot.toml")):
        return False
    try:
        return not is_classic or bot_settings(home).values.run is not None
    except Mistake:  # `read_entry_path` will report it
        return True
