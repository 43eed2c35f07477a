"""Reads a classic Meta tic-tac-toe contest's instructions.txt: a count, then each bot's name and command."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from matchyard.contest.entries.entry import Command, Program
from matchyard.contest.entries.reading import (
    DATA_FILE,
    blaming_permissions,
    bot_settings,
    child,
    children,
    folded,
    normal_name,
    protocol_name,
)
from matchyard.contest.entries.root_files import RootFiles
from matchyard.contest.entries.settings import Memory, read_command, read_text
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.core.errors import Mistake, located, or_mistake, unknown
from matchyard.core.text import counted

GAME = "ultimate:rules=classic"
PROTOCOL = "argv"


class Instruction(Struct, frozen=True):
    name: str
    name_line: int
    command: str
    command_line: int


def read_programs(path: Path, memory: Memory | None) -> dict[str, Program | Mistake]:
    """Returns each bot by name, or what is wrong with it. Raises Mistake if the file as a whole is wrong."""
    bots, root = read_instructions(path), path.parent
    lines: dict[str, int] = {}
    commands: dict[str, Sequence[str]] = {}
    for bot in bots:
        if (first := lines.setdefault(folded(bot.name), bot.name_line)) != bot.name_line:
            raise Mistake(f'{path}:{bot.name_line}: "{bot.name}" is a duplicate of the name on line {first}.')
        try:
            commands[bot.name] = read_command(bot.command, "").words
        except Mistake:  # it is reported below, and meanwhile the bot's files stay its own
            commands[bot.name] = bot.command.split()
    root_files = RootFiles(root, commands)
    homes = {bot.name: home for bot in bots if (home := child(root, bot.name)) and home.is_dir()}

    def read(bot: Instruction) -> Program:
        with located(f"{path}:{bot.name_line}"):
            home = _home(root, bot.name, homes)
        run = read_command(bot.command, f"{path}:{bot.command_line}")
        with located(run.origin):
            names = root_files.of(bot.name)
        return _program(bot.name, home, run, names, memory)

    return {normal_name(bot.name): or_mistake(read, bot) for bot in bots}


def _home(root: Path, name: str, homes: Mapping[str, Path]) -> Path:
    """Returns a bot's folder. That may be a link, but not one that takes in the contest or a rival."""
    if name not in homes:
        problem = unknown("folder", name, [each.name for each in children(root) if each.is_dir()])
        raise Mistake(f"each bot needs a folder of its name: {problem}")
    home = homes[name]
    if home.is_symlink():
        real, root = Path(os.path.realpath(home)), root.resolve()
        targets = (real, Path(os.path.normpath(root / home.readlink())))
        rivals = [rival for rival in homes.values() if rival != home]
        theirs = (Path(os.path.realpath(rival)) for rival in rivals)  # `resolve` raises on a loop
        holds = any(real in each.parents for each in theirs) or root.is_relative_to(real)
        if holds or any(target.is_relative_to(root / rival.name) for rival in rivals for target in targets):
            raise Mistake(
                f"{home.name} is a link to the contest's or a rival's files. Make it a real folder."
            )
    return home


@blaming_permissions()
def _program(name: str, home: Path, run: Command, root_files: list[str], memory: Memory | None) -> Program:
    file = bot_settings(home)
    if file.values.run is not None:
        raise Mistake(f"{file.where('run')}: the command is in instructions.txt. Remove this line.")
    return Program(
        normal_name(name),
        Snapshot.read(home.parent, [home.name, *root_files]),
        run,
        file.command("build"),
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
        found = "1 follows" if len(bots) == 1 else f"{len(bots)} follow"
        raise Mistake(f"{path}:{first}: it announces {counted(int(count), 'bot')}, but {found}.{last}")
    return bots
