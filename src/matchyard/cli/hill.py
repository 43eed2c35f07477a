"""What the Core War commands share."""

import math
import re
from collections.abc import Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from matchyard.cli.options import Command
from matchyard.cli.output import print_note
from matchyard.core.errors import Mistake
from matchyard.corewar.hills import HILLS, CoreWar
from matchyard.corewar.racing import SearchLimit
from matchyard.corewar.redcode import Warrior
from matchyard.corewar.source import read_file

_HILL_LINE = re.compile(rb"(?im)^(?:\xef\xbb\xbf)?[ \t]*;redcode\b(?:-(\w+))?")
_HILL_ALIASES = {"b": "94", "94b": "94", "94lp": "lp"}

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Threads. [default: the cores available]"
)


def hill_option(command: Command) -> Command:
    """Adds --hill and --no-strict, and passes the command one `hill`."""

    @click.option(
        "--hill",
        default="94",
        metavar="H",
        help=f"{', '.join(HILLS)}; or settings, as in nano,cycles=400 or size=800,length=20. "
        "[default: a warrior's ;redcode line, or 94]",
    )
    @click.option(
        "--strict/--no-strict", default=True, help="Refuse what the hill's dialect lacks. [default: strict]"
    )
    @wraps(command)
    def with_hill(hill: str, strict: bool, **others: Any) -> None:
        found = CoreWar.parse(hill)
        command(hill=found if strict else structs.replace(found, strict=False), **others)

    return with_hill


def own_hill(hill: CoreWar, warriors: Iterable[Path]) -> CoreWar:
    """Returns the hill that the warriors' `;redcode-NAME` lines ask for, unless --hill was given."""
    if click.get_current_context().get_parameter_source("hill") is not click.core.ParameterSource.DEFAULT:
        return hill
    asked = {}
    for path in warriors:
        line = _HILL_LINE.search(read_file(path).replace(b"\r", b"\n"))
        name = ((line and line[1]) or b"").decode().lower()
        if (name := _HILL_ALIASES.get(name, name)) in HILLS:
            asked[name] = path
        elif name:
            print_note(f'{path}: ";redcode-{name}" names no hill that matchyard knows. --hill sets one.')
    found = {name: CoreWar.parse(name) for name in asked}
    if len(found) > 1 and not found.keys() <= {"94", "94nop", "88"}:  # those differ only in their dialects
        wishes = " and ".join(f"{path} is for the {name} hill" for name, path in asked.items())
        raise Mistake(f"{wishes}. Choose one with --hill.")
    return structs.replace(*found.values(), strict=hill.strict) if len(found) == 1 else hill


def _read_weights(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    weights = {}
    for text in given:
        pattern, equals, number = text.rpartition("=")
        if not equals:
            raise click.BadParameter(f'"{text}" has no "=". Write it as in stone=2.')
        weights[pattern.strip()] = click.FLOAT(number, ctx=ctx)
    return weights


weights_option = click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="NAME=W",
    callback=_read_weights,
    help="How much an opponent counts. NAME is its file, and may have * in it. [default: 1 each]",
)


def show_warnings(warrior: Warrior) -> None:
    for warning in warrior.warnings:
        print_note(warning)


def budget(seconds: float | None, rounds: int | None) -> SearchLimit:
    """Returns the limit of a search, which is a minute unless either is given."""
    return SearchLimit(seconds or (math.inf if rounds else 60), rounds or math.inf)
