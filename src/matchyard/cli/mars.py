import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import click

from matchyard.cli.output import print_note
from matchyard.core.errors import Mistake
from matchyard.core.machine import cores
from matchyard.core.text import printable
from matchyard.corewar import Settings, Stepper, Warrior, assemble, battle, placement, pmars
from matchyard.corewar.redcode import MAX_WARRIORS
from matchyard.corewar.source import LARGEST_SOURCE, legible, read_file, split_warriors

_BAD_WARRIOR = 3  # pMARS's exit status. Bad flags give 2, in click as in pMARS.
_DEEPEST_INCLUDE = 10
_assemble = lru_cache(maxsize=512)(assemble)  # With --batch, the same opponents come again and again.


class MarsCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(_expand(iter(args), ctx)))


def _expand(words: Iterator[str], ctx: click.Context, depth: int = 0) -> Iterator[str]:
    """Spells out what click cannot read: `-@ FILE`, `3-` for three dashes, and the `$` that ends a list."""
    for word in words:
        if word == "$":
            return
        if dashes := re.fullmatch(r"([0-9]{1,3})-", word):
            yield from "-" * int(dashes[1])
        elif (include := re.fullmatch(r"(-[bkofPA8]*)@(.*)", word)) and (
            name := include[2] or next(words, "")
        ):
            yield from [include[1]] * (include[1] != "-")
            if depth == _DEEPEST_INCLUDE:
                ctx.fail(f"{name}: -@ files are nested more than {depth} deep. Does it name itself?")
            try:
                with click.open_file(name, "rb") as file:
                    yield from _expand(_words(file), ctx, depth + 1)
            except OSError as error:
                ctx.fail(f"{name}: cannot read the options: {error.strerror}.")
        else:
            yield word


def _words(lines: Iterable[bytes]) -> Iterator[str]:
    for line in lines:
        text = line.decode("utf-8-sig", "surrogateescape").partition(";")[0]
        yield from (quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', text))


@click.command("mars", cls=MarsCommand)
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("-r", "rounds", type=int, help="Rounds to play; 0 only assembles.  [default: 1]")
@click.option("-s", "size", default=8000, show_default=True, help="Size of the core.")
@click.option("-c", "cycles", default=80_000, show_default=True, help="Cycles until a tie.")
@click.option("-p", "processes", default=8000, show_default=True, help="Most processes for a warrior.")
@click.option("-l", "length", default=100, show_default=True, help="Most instructions in a warrior.")
@click.option("-d", "distance", type=int, help="Least distance between warriors.  [default: -l]")
@click.option("-S", "pspace", type=int, help="Size of P-space.  [default: a 16th of the core]")
@click.option("-R", "read_limit", type=int, help="Read within so many cells.  [default: the core]")
@click.option("-W", "write_limit", type=int, help="Write within so many cells.  [default: the core]")
@click.option("-8", "strict", is_flag=True, help="Enforce ICWS'88.")
@click.option("-b", "brief", is_flag=True, help="Print no listings.")
@click.option("-k", "koth", is_flag=True, help="Print the results as bare numbers, in KotH format.")
@click.option("-o", "sort", is_flag=True, help="Sort the results by score.")
@click.option("-f", "fixed", is_flag=True, help="Use the same positions whenever the warriors are the same.")
@click.option("-F", "position", type=int, help="Load warrior 2 here in round 1, and fix the later positions.")
@click.option("-P", "permute", is_flag=True, help="Play every position in both orders.")
@click.option("-A", "load_files", is_flag=True, help="Only assemble, and print load files.")
@click.option("-=", "formula", default=pmars.FORMULA, show_default=True, help="Score for S survivors of W.")
@click.option("-@", metavar="FILE", expose_value=False, help="Read more flags and file names from FILE.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), help="Threads; the results are the same.  [default: all]"
)
@click.option("--batch", is_flag=True, help="Run each line of standard input as a command line of its own.")
@click.pass_context
def command(ctx: click.Context, /, files: tuple[str, ...], **flags: Any) -> None:
    """Run Redcode warriors, with the flags and the output of pMARS 0.9.4. The file - is standard input.

    \b
    Example:
      matchyard mars -b -r 200 bomber.red scanner.red
    """
    if flags["batch"]:
        _run_lines(ctx, files, flags)
    else:
        sys.exit(_run(files, flags))


def _run_lines(ctx: click.Context, files: tuple[str, ...], flags: dict[str, Any]) -> None:
    """The flags and files given with --batch count for every line. Each answer ends with its status."""
    parser, worst = ctx.command.make_parser(ctx), 0
    parameters = {each.name: each for each in ctx.command.params}
    for line in sys.stdin.buffer:
        try:
            words = shlex.split(line.decode("utf-8-sig", "surrogateescape"))
            if not words:
                continue
            # A new context for each line would take longer than a short battle.
            given = parser.parse_args(list(_expand(iter(words), ctx)))[0]
            own = {
                name: parameters[name].type_cast_value(ctx, value)
                for name, value in given.items()
                if name in parameters and isinstance(value, str | bool | tuple)
            }
            if "-" in (all_files := (*files, *own.pop("files", ()))):
                ctx.fail("With --batch, standard input has the command lines, so a warrior must be a file.")
            status = _run(all_files, flags | own)
        except (click.UsageError, ValueError) as error:
            told = error.format_message() if isinstance(error, click.UsageError) else error
            print_note(f"Error: {told}")
            status = click.UsageError.exit_code
        worst = max(worst, status)
        _print(f"Exit status: {status}\n")
    sys.exit(worst)


def _run(files: tuple[str, ...], flags: dict[str, Any]) -> int:
    """Does what pMARS does with one command line, and gives its exit status."""
    if not files:
        raise click.UsageError("Name a warrior's file.")
    registers: dict[str, int] = {}
    try:
        settings, rounds = _settings(len(files), flags)
        pmars.worth(flags["formula"], len(files), registers)
    except Mistake as mistake:
        raise click.UsageError(str(mistake)) from None

    warriors, file, source, given = [], "", b"", tuple(registers.items())
    try:
        for file, source in _sources(files):
            warrior = _assemble(
                source, settings, file=file, warriors=len(files), rounds=rounds, registers=given
            )
            given = ()  # pMARS's check of the formula leaves W and S set for the first warrior
            warriors.append(warrior)
            for warning in warrior.warnings:
                print_note(warning)
            if not flags["brief"]:
                _print((pmars.load_file if flags["load_files"] else pmars.listing)(warrior, settings))
    except Mistake as mistake:
        print_note(legible(pmars.refusal(mistake, file, source)))
        return _BAD_WARRIOR

    if rounds and not flags["load_files"]:
        _fight(warriors, settings, rounds, flags)
    return 0


def _fight(warriors: list[Warrior], settings: Settings, rounds: int, flags: dict[str, Any]) -> None:
    warriors = pmars.share_pin_zero(warriors)
    placements = _placements(warriors, settings, flags)
    first = next(placements)
    if any(warrior.traced for warrior in warriors):
        _print(pmars.debugger_stop(Stepper(warriors, settings, seed=[first])))
    jobs = flags["jobs"] or cores()
    results = battle(warriors, settings, rounds=rounds, seed=chain([first], placements), jobs=jobs)
    _print(pmars.scores(warriors, results, flags["formula"], koth=flags["koth"], sort=flags["sort"]))


def _settings(warriors: int, flags: dict[str, Any]) -> tuple[Settings, int]:
    limits = {name: flags[name] for name in Settings.__struct_fields__ if name in flags}
    settings = Settings(**limits, dialect="88" if flags["strict"] else "94")
    if flags["permute"] and warriors != 2:
        raise Mistake("-P takes exactly two warriors.")
    if flags["position"] is not None and flags["fixed"]:
        raise Mistake("Give -f or -F, not both.")
    if flags["position"] is not None and not settings.min_distance <= flags["position"] <= placement.PERIOD:
        raise Mistake(f"-F must be from the least distance, {settings.min_distance}, to {placement.PERIOD}.")
    rounds = flags["rounds"]
    if rounds is None:
        rounds = max(0, 2 * placement.span(settings)) if flags["permute"] else 1
    settings.check(warriors, rounds)
    return settings, rounds


def _sources(files: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    piped = iter(split_warriors(sys.stdin.buffer.read(MAX_WARRIORS * LARGEST_SOURCE)) if "-" in files else ())
    for file in files:
        yield ("stdin", next(piped, b"")) if file == "-" else (file, read_file(file))


def _placements(
    warriors: list[Warrior], settings: Settings, flags: dict[str, Any]
) -> Iterator[placement.Placement]:
    if flags["fixed"]:
        state = placement.checksum_state(warriors, settings.size)
    elif flags["position"] is not None:
        # -P draws an address and an opener as one number, of which the opener is the lowest bit.
        state = (flags["position"] - settings.min_distance) * (2 if flags["permute"] else 1)
    else:
        state = 1 + int.from_bytes(os.urandom(8)) % (placement.PERIOD - 1)
    if flags["permute"]:
        return placement.permutations(settings, state)
    return placement.placements(settings, len(warriors), state)


def _print(text: str) -> None:
    """A pipe gets the bytes of `;name` and `;author` as they are, as from pMARS."""
    click.echo(
        printable(legible(text)) if sys.stdout.isatty() else text.encode(errors="surrogateescape"), nl=False
    )
