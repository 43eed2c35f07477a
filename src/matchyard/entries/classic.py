"""The instructions.txt of a classic Meta tic-tac-toe contest: a count, then each bot's name and command."""

import glob
import os
from pathlib import Path

from msgspec import Struct

from matchyard.core.errors import Mistake, unknown
from matchyard.entries.entry import Command, Program
from matchyard.entries.reading import (
    DATA_FILE,
    bot_settings,
    build_command,
    child,
    children,
    folded,
    normal_name,
    protocol_name,
)
from matchyard.entries.settings import Memory, read_command, read_text
from matchyard.sandbox.snapshot import Snapshot

GAME = "ultimate:rules=classic"
PROTOCOL = "argv"


class Instruction(Struct, frozen=True):
    name: str
    name_line: int
    command: str
    command_line: int


def read_programs(path: Path, memory: Memory | None) -> dict[str, Program | Mistake]:
    """Returns each bot by name, or what is wrong with it. Raises Mistake if the file as a whole is wrong."""
    programs: dict[str, Program | Mistake] = {}
    lines: dict[str, int] = {}
    for bot in read_instructions(path):
        if (first := lines.setdefault(folded(bot.name), bot.name_line)) != bot.name_line:
            raise Mistake(f'{path}:{bot.name_line}: "{bot.name}" is a duplicate of the name on line {first}.')
        try:
            programs[normal_name(bot.name)] = _program(path, bot, memory)
        except Mistake as mistake:
            programs[normal_name(bot.name)] = mistake
    return programs


def _program(path: Path, bot: Instruction, memory: Memory | None) -> Program:
    root = path.parent
    home = child(root, bot.name)
    if home is None or not home.is_dir():
        problem = unknown("folder", bot.name, [each.name for each in children(root) if each.is_dir()])
        raise Mistake(f"{path}:{bot.name_line}: each bot needs a folder of its name: {problem}")
    run, file = read_command(bot.command, f"{path}:{bot.command_line}"), bot_settings(home)
    if file.values.run is not None:
        raise Mistake(f"{file.where('run')}: the command is in {path.name}. Remove this line.")
    return Program(
        normal_name(bot.name),
        Snapshot.read(root, [home.name, *named_files(root, run)]),
        run,
        build_command(file),
        protocol_name(file, PROTOCOL),
        f"{normal_name(home.name)}/{DATA_FILE}" if (memory or file.values.memory) != "fresh" else None,
    )


def read_instructions(path: Path) -> list[Instruction]:
    lines = [
        (number, text.strip()) for number, text in enumerate(read_text(path).split("\n"), 1) if text.strip()
    ]
    if not lines:
        raise Mistake(
            f"{path}: it is empty. It needs the number of bots, then a name and a command for each."
        )
    (first, count), *rest = lines
    if not (count.isascii() and count.isdigit() and len(count) < 10):
        raise Mistake(f'{path}:{first}: the first line must be the number of bots, not "{count[:40]}".')
    bots = [
        Instruction(name, at, command, below)
        for (at, name), (below, command) in zip(rest[::2], rest[1::2], strict=False)
    ]
    if len(rest) % 2:
        # A name that has no folder, or a command that is one, shows where the lines fell out of step.
        folders = set(os.listdir(path.parent))
        astray = next((bot for bot in bots if bot.name not in folders or bot.command in folders), None)
        line, name = (astray.name_line, astray.name) if astray else rest[-1]
        problem = "is not a bot's folder" if astray and name not in folders else "has no command after it"
        raise Mistake(f'{path}:{line}: "{name}" {problem}. Each bot needs a name line, then a command line.')
    if len(bots) != int(count):
        last = f' The last one, "{bots[-1].name}", is on line {bots[-1].name_line}.' if bots else ""
        raise Mistake(f"{path}:{first}: it announces {int(count)} bots, but {len(bots)} follow.{last}")
    return bots


def named_files(root: Path, command: Command) -> list[str]:
    """The files in the contest's root that a command names, Java's classes included."""
    names = []
    for word in map(os.path.normpath, command.words):
        if "/" not in word and len(word) < 200 and not word.startswith("results.sqlite"):
            inner = glob.glob(f"{glob.escape(word)}$*.class", root_dir=root)
            names += [name for name in (word, f"{word}.class", *inner) if (root / name).is_file()]
    return names
