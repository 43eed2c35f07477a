"""What the commands that play contests share."""

import math
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from matchyard.arena.contest import MAX_GAMES, Contest
from matchyard.arena.runner import play_missing
from matchyard.arena.store import Store
from matchyard.cli.output import print_json
from matchyard.experiments.folders import place_to_keep
from matchyard.terminal.progress import progress_bar


def _finite(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it must be a number.")
    return value


games_option = click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help="Games for each pairing. [default: one in each seat]",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Games at once. [default: the cores available]"
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="S",
    help="Decides the dice and the built-ins' choices.",
)
move_time_option = click.option(
    "--move-time",
    type=click.FloatRange(0.001, 3600),
    default=1.0,
    callback=_finite,
    metavar="S",
    help="CPU seconds for a move. [default: 1]",
)
unconfined_option = click.option("--unconfined", is_flag=True, help="Let entries reach all that you can.")
keep_option = click.option(
    "--keep",
    callback=lambda context, parameter, folder: place_to_keep(folder),
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Store the games, for `review`.",
)


def announce_protections(contest: Contest) -> None:
    if not contest.programs:
        return
    contest.access.require()
    bounds = f"CPU time, {contest.limits.ram_mb} MB of memory, files, processes and output are bounded."
    if contest.access.confined:
        walls = (
            "Entries are confined: own files only, no sockets, no signals to others, none of your variables."
        )
    else:
        walls = "Entries are UNCONFINED: they can read, change and reach all that you can."
    click.echo(f"{walls}\n{bounds}", err=True)


def play_and_print(contest: Contest, folder: Path | None, as_json: bool, **where: Any) -> None:
    """`where` is passed on to `play_missing`."""
    announce_protections(contest)
    with Store.open(folder) as store:
        games = play_missing(contest, store, **where)
        before, total, played = store.count(), store.plan.total, 0
        try:
            with closing(games), progress_bar("Playing") as update:
                update(before, total)
                for played, _ in enumerate(games, 1):
                    update(before + played, total)
        except KeyboardInterrupt:
            if folder:
                click.echo(
                    f"{store.count():,} of {total:,} games are stored. Run it again to go on.", err=True
                )
            elif store.count():
                _print(store, played, as_json)
            raise
        if before:
            click.echo(f"Played {played:,} games; {before:,} were stored already.", err=True)
        elif contest.seed is None and not folder:
            click.echo(f"To play these games again, add --seed {store.plan.seed}", err=True)
        _print(store, played, as_json)


def _print(store: Store, played: int, as_json: bool) -> None:
    # Imported late: numpy starts threads, and the workers are forked.
    from matchyard.report.standings import standings
    from matchyard.terminal.tables import print_standings

    result = standings(store, played)
    (print_json if as_json else print_standings)(result)
