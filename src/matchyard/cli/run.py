from pathlib import Path

import click
from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.folder import read_contest
from matchyard.arena.plan import Schedule
from matchyard.arena.runner import Run
from matchyard.arena.store import Store
from matchyard.arena.store.database import sole_use
from matchyard.cli.contests import (
    admit,
    games_option,
    jobs_option,
    play_and_print,
    seed_option,
    unconfined_option,
)
from matchyard.cli.output import json_option
from matchyard.core.errors import Mistake
from matchyard.core.text import printable
from matchyard.hosting.registry import is_hosted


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
    if scheduler is not None:
        from matchyard.arena.cluster import check_address

        check_address(scheduler)
    is_trial = False
    if is_hosted(folder):
        contest, is_final = _open_contest(folder, unconfined)
        is_trial = not is_final or seed is not None or games is not None
    else:
        contest = read_contest(folder, confined=not unconfined)
        if strays := contest.format.strays(
            folder, [*(entry.name for entry in contest.entries), *contest.sidelined]
        ):
            click.echo(printable(strays), err=True)
    usual = contest.schedule
    schedule = structs.replace(usual, games=games or usual.games, gauntlet=gauntlet or usual.gauntlet)
    if usual.games_each:
        schedule = structs.replace(schedule, games=None, games_each=games or usual.games_each)
    contest = admit(
        structs.replace(contest, schedule=schedule, seed=contest.seed if seed is None else seed), jobs
    )
    with Store.open(folder) as store:
        one_off = schedule.gauntlet != usual.gauntlet or (
            games is not None and games < _games_published(store, usual, contest.format.seats)
        )
        one_off = one_off or is_trial
        if one_off and store.published_plan():
            click.echo("This is a one-off. `matchyard report` still shows the full table.", err=True)
        play_and_print(Run(contest, store, one_off=one_off), store, True, as_json, jobs, scheduler)
        if is_hosted(folder) and not one_off:
            from matchyard.hosting.offline import publish_final  # slow to import

            publish_final(folder, store)


def _games_published(store: Store, usual: Schedule, seats: int) -> int:
    """The games for each group or entry that `report` shows now, or that contest.toml asks for if more."""
    published = store.published_plan()
    if usual.games_each:
        return max(usual.games_each, (published and published.schedule.games_each) or 0)
    return max(usual.games or seats, published.games_a_group if published else 0)


def _open_contest(folder: Path, unconfined: bool) -> tuple[Contest, bool]:
    from matchyard.hosting.offline import contest_to_run  # slow to import

    if unconfined:
        raise Mistake(f"{folder}: the entries of an open contest run only confined.")
    with sole_use(folder):  # a running host checks its submissions itself
        return contest_to_run(folder)
