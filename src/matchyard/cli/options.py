"""The arguments and options that several commands take."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Seconds(click.FloatRange):
    """A range lets "nan" through, as that is neither below nor above it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(seconds := super().convert(value, param, ctx)):
            self.fail("it must be a number.", param, ctx)
        return seconds


def _checked_address(context: click.Context, parameter: click.Parameter, address: str | None) -> str | None:
    if address is not None:
        from matchyard.contest.arena.cluster import check_address  # slow to import

        check_address(address)
    return address


folder_argument = click.argument("folder", metavar="DIR", type=PATH)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Games at once. [default: the cores available]"
)
scheduler_option = click.option(
    "--scheduler", callback=_checked_address, metavar="ADDRESS", help="Use the workers of a Dask scheduler."
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="S",
    help="Decides the dice and the built-ins' choices.",
)
seconds_option = click.option(
    "--seconds", type=Seconds(0.01, 10**8), metavar="S", help="How long to search. [default: 60]"
)
unconfined_option = click.option("--unconfined", is_flag=True, help="Let entries reach all that you can.")
opening_option = click.option(
    "--opening",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Random moves that start a pair. [default: by the game]",
)
openings_option = click.option(
    "--openings", type=PATH, metavar="FILE", help="Start each pair with a line of this file instead."
)
benchmark_option = click.option(
    "--benchmark",
    type=EXISTING_FOLDER,
    help="The rivals: a folder of warriors, or to compare bots in a game for points, a contest.",
)


def listening_options(usual_port: int, about: str) -> Callable[[Command], Command]:
    """Adds a server's --listen and --port. `about` says whom 0.0.0.0 lets in."""
    listen = click.option(
        "--listen", default="127.0.0.1", metavar="ADDRESS", help=f"{about} [default: this machine alone]"
    )
    port = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=usual_port,
        metavar="N",
        help=f"0 takes any free one. [default: {usual_port}]",
    )
    return lambda command: listen(port(command))


replays_option = click.option(
    "--replays",
    type=click.IntRange(0, 100_000),
    default=100,
    show_default=True,
    metavar="N",
    help="The most replays of a contest that the site has.",
)
