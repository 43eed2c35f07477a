from pathlib import Path

import click

from matchyard import formats
from matchyard.arena.folder import contest_between
from matchyard.arena.runner import Run
from matchyard.arena.store import Store
from matchyard.cli import contests
from matchyard.cli.output import json_option
from matchyard.entries.entry import Limits
from matchyard.formats.base import Terms
from matchyard.sandbox.sandbox import Access


@click.command("match")
@click.argument("game")
@click.argument("bots", metavar="BOT BOT...", nargs=-1, required=True)
@contests.games_option
@contests.move_time_option
@contests.jobs_option
@contests.seed_option
@click.option("--rounds", type=click.IntRange(1, 1_000_000), metavar="N", help="Rounds in a Core War battle.")
@click.option("--gauntlet", is_flag=True, help="Play only the first BOT against the rest.")
@contests.keep_option
@contests.read_option
@contests.unconfined_option
@json_option
def command(
    game: str,
    bots: tuple[str, ...],
    games: int | None,
    move_time: float,
    jobs: int | None,
    seed: int | None,
    rounds: int | None,
    gauntlet: bool,
    keep: Path | None,
    read: tuple[str, ...],
    unconfined: bool,
    as_json: bool,
) -> None:
    """Play a round robin between built-in bots and bots' folders, and print the standings.

    In corewar, each BOT is a warrior's file.

    \b
    Example:
      matchyard match ultimate hard mcts:simulations=2000 ./my-bot --games 10
    """
    terms = Terms(
        limits=Limits(move_time), access=Access(not unconfined, read, as_written=read), rounds=rounds
    )
    contest = contest_between(
        [(None, bot) for bot in bots],
        formats.find(game, entries=len(bots)),
        terms,
        games=games,
        gauntlet=gauntlet,
        seed=seed,
    )
    contest = contests.admit(contest, jobs)
    with Store.open(keep) as store:
        contests.play_and_print(Run(contest, store), store, bool(keep), as_json, jobs)
        if seed is None and not keep:
            click.echo(f"To play these games again, add --seed {store.plan.seed}", err=True)
