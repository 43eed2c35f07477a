from pathlib import Path

import click
from msgspec import structs

from matchyard import catalog
from matchyard.arena.folder import bystanders, read_contest
from matchyard.cli.contests import games_option, jobs_option, play_and_print, seed_option, unconfined_option
from matchyard.cli.output import json_option
from matchyard.core.definition import LoadedGame
from matchyard.core.text import printable


@click.command("run")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@games_option
@jobs_option
@seed_option
@click.option("--gauntlet", metavar="NAME", help="Play only this entry against the rest.")
@unconfined_option
@click.option("--scheduler", metavar="ADDRESS", help="Play on the workers of a Dask scheduler.")
@json_option
def command(
    folder: Path,
    games: int | None,
    jobs: int | None,
    seed: int | None,
    gauntlet: str | None,
    unconfined: bool,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Play what is missing of the contest in DIR, and print the standings.

    DIR has a contest.toml or an instructions.txt. Games are stored in DIR/results.sqlite as they end, so
    you can stop at any moment, add or edit an entry, and run it again.

    \b
    Example:
      matchyard run examples/meta-tic-tac-toe --games 4
    """
    contest = read_contest(folder, catalog.find, confined=not unconfined)
    if isinstance(contest.game, LoadedGame) and (others := bystanders(folder, contest)):
        click.echo(
            printable(f"Not entries, for want of a bot.toml or instructions: {', '.join(others)}"), err=True
        )
    given = {"games": games, "seed": seed, "gauntlet": gauntlet}
    contest = structs.replace(contest, **{key: value for key, value in given.items() if value is not None})
    play_and_print(contest, folder, as_json, jobs=jobs, scheduler=scheduler)
