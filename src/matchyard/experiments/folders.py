"""Tells a contest's folder from one that only holds kept games."""

from pathlib import Path

from matchyard.core.errors import Mistake

CONTEST_FILES = ("contest.toml", "instructions.txt")


def is_contest(folder: Path) -> bool:
    return folder.is_dir() and any(path.name.lower() in CONTEST_FILES for path in folder.iterdir())


def place_to_keep(folder: Path | None) -> Path | None:
    """The folder, if the games of a match or a comparison may be stored there."""
    if folder and folder.is_file():
        raise Mistake(f"{folder} is a file. Games are kept in a folder.")
    if folder and is_contest(folder):
        raise Mistake(f"{folder} is a contest, with results of its own. Keep the games in another folder.")
    return folder
