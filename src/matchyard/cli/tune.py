import math
from pathlib import Path

import click

from matchyard import formats
from matchyard.arena.pool import cores
from matchyard.cli import contests
from matchyard.cli.output import json_option, print_json, seconds_option
from matchyard.core.errors import Mistake
from matchyard.core.text import printable
from matchyard.formats.base import Format
from matchyard.terminal.progress import status_line

Ranges = dict[str, tuple[float, float]]
"""Both ends are included. An end that was written as a whole number is an int."""


def _read_ranges(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> Ranges:
    ranges = {}
    for text in given:
        name, _equals, span = (part.strip() for part in text.partition("="))
        try:
            low, high = map(_number, span.split(".."))
        except ValueError:
            raise click.BadParameter(f'write "{text}" as name=low..high, such as step=1..7999.') from None
        if low >= high or not name:
            raise click.BadParameter(f'in "{text}", give a name, and the lower number first.')
        if name in ranges:
            raise click.BadParameter(f'"{name}" is given twice.')
        ranges[name] = low, high
    return ranges


def _number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


@click.command("tune")
@click.argument("game")
@click.argument("bot")
@click.option(
    "--vary",
    "ranges",
    multiple=True,
    required=True,
    metavar="NAME=LOW..HIGH",
    callback=_read_ranges,
    help="What to tune. In corewar, NAME is an EQU.",
)
@seconds_option
@click.option(
    "--games",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after so many games or rounds instead, so that --seed repeats it.",
)
@click.option(
    "--benchmark",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="In corewar, the warriors to fight.",
)
@click.option(
    "-o",
    "output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="In corewar, write the tuned warrior here.",
)
@contests.jobs_option
@contests.seed_option
@json_option
def command(
    game: str,
    bot: str,
    ranges: Ranges,
    seconds: float | None,
    games: int | None,
    benchmark: Path | None,
    output: Path | None,
    jobs: int | None,
    seed: int | None,
    as_json: bool,
) -> None:
    """Find better values for a warrior's constants, and measure the gain on fresh games.

    \b
    Example:
      matchyard tune corewar examples/warriors/stone.red --benchmark examples/warriors --vary step=1..7999
    """
    format = formats.find(game, entries=2)
    if benchmark is None and format.takes_benchmark:
        raise Mistake("a warrior is tuned against others. Name their folder with --benchmark.")
    result, sentence = _tune_warrior(
        format, Path(bot), ranges, benchmark or Path(), output, seconds, games, seed or 0, jobs or cores()
    )
    if as_json:
        print_json(result)
    else:
        click.echo(printable(sentence))


def _tune_warrior(
    format: Format,
    path: Path,
    ranges: Ranges,
    folder: Path,
    output: Path | None,
    seconds: float | None,
    rounds: int | None,
    seed: int,
    jobs: int,
) -> tuple[object, str]:
    """The result for --json, and in words."""
    from matchyard.cli.hill import budget, show_warnings  # no other game needs the MARS loaded
    from matchyard.corewar.scoring import Benchmark, read_opponents, usual_rounds
    from matchyard.corewar.source import read_file
    from matchyard.corewar.tuner import Tuner
    from matchyard.formats.battle import hill_of
    from matchyard.learning.userdata import write_atomically

    hill = hill_of(format)
    whole = {name: (int(low), int(high)) for name, (low, high) in ranges.items()}
    if whole != ranges:
        raise Mistake("Redcode has only whole numbers, so the ends of each --vary must be whole.")
    benchmark = Benchmark(hill, list(read_opponents(folder, hill, usual_rounds(hill)).values()))
    tuner = Tuner(read_file(path), str(path), whole, benchmark, budget(seconds, rounds), seed=seed, jobs=jobs)
    show_warnings(tuner.template.original)
    with status_line("Trying the first values.") as show:
        result = tuner.run(
            lambda used, best, score: show(f"{used:4.0%}  {_written(best)} leads with {score:.1f}")
        )
    lines = [
        f"The best of {result.tried:,} tried is {_written(result.best)}.",
        f"On fresh placements it scores {result.score:.1f}, and {_written(result.start)} scores "
        f"{result.start_score:.1f}: a gain of {result.gain:+.1f} ({result.low:+.1f} to {result.high:+.1f}) "
        f"over {result.games:,} rounds.",
    ]
    if output:
        try:
            write_atomically(output, tuner.template.source(tuple(result.best.values())))
        except Mistake as mistake:
            raise Mistake("\n".join([*lines, str(mistake)])) from None
    return result, "\n".join(lines)


def _written(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
