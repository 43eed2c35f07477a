from pathlib import Path

import click

from matchyard import catalog
from matchyard.arena.contest import Contest
from matchyard.arena.folder import read_entries
from matchyard.cli import contests
from matchyard.cli.output import json_option
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.entries.entry import Limits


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
    unconfined: bool,
    as_json: bool,
) -> None:
    """Play a round robin between built-in bots and bots' folders, and print the standings.

    In corewar, each BOT is a warrior's file.

    \b
    Example:
      matchyard match ultimate hard mcts:simulations=2000 ./my-bot --games 10
    """
    found = catalog.find(game, entries=len(bots))
    if rounds and isinstance(found, LoadedGame):
        raise Mistake(f"--rounds is for Core War. For {found.definition.name}, use --games.")
    entries, access = read_entries(bots, found, rounds=rounds, confined=not unconfined)
    contest = Contest(
        game=found,
        entries=entries,
        games=games,
        rounds=rounds,
        gauntlet=entries[0].name if gauntlet else None,
        seed=seed,
        limits=Limits(move_time),
        access=access,
    )
    contests.play_and_print(contest, keep, as_json, jobs=jobs)
