from pathlib import Path

import click
from msgspec import structs

from matchyard import catalog
from matchyard.arena.contest import MAX_GAMES, Contest, Limits
from matchyard.arena.folder import read_entries
from matchyard.arena.store import Store
from matchyard.cli import contests
from matchyard.cli.output import json_option, print_json
from matchyard.core.definition import Setup
from matchyard.core.text import printable
from matchyard.stats.sprt import BOUND
from matchyard.terminal.progress import status_line
from matchyard.workbench.comparison import MOST_GAMES, Comparison, Hypotheses, compare, paired_contest


@click.command("compare")
@click.argument("game")
@click.argument("new")
@click.argument("old")
@contests.move_time_option
@click.option(
    "--games",
    type=click.IntRange(2, MAX_GAMES),
    default=MOST_GAMES,
    metavar="N",
    help="Stop undecided after so many. [default: 10,000]",
)
@click.option("--elo0", default=0.0, metavar="E", help="NEW's lead if it is not stronger. [default: 0]")
@click.option("--elo1", default=20.0, metavar="E", help="NEW's lead if it is stronger. [default: 20]")
@click.option(
    "--opening",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Random moves that start a pair. [default: by the game]",
)
@contests.jobs_option
@contests.seed_option
@contests.keep_option
@contests.unconfined_option
@json_option
def command(
    game: str,
    new: str,
    old: str,
    move_time: float,
    games: int,
    elo0: float,
    elo1: float,
    opening: int | None,
    jobs: int | None,
    seed: int | None,
    keep: Path | None,
    unconfined: bool,
    as_json: bool,
) -> None:
    """Play pairs of games, seats swapped, until it is clear whether the bot NEW is stronger than OLD.

    \b
    Example:
      matchyard compare connect4 ./new-bot ./old-bot --move-time 0.1 --keep games
    """
    setup = catalog.find(game, entries=2)
    assert isinstance(setup, Setup)
    hypotheses = Hypotheses(elo0, elo1)
    (first, second), access = read_entries([new, old], setup, confined=not unconfined)
    if new != old and second.name.endswith(" #2"):  # two folders of one name
        first, second = structs.replace(first, name=new), structs.replace(second, name=old)
    contest = paired_contest(
        setup, first, second, games=games, opening=opening, seed=seed, limits=Limits(move_time), access=access
    )
    _play(contest, hypotheses, jobs, keep, as_json)


def _play(
    contest: Contest, hypotheses: Hypotheses, jobs: int | None, keep: Path | None, as_json: bool
) -> None:
    contests.announce_protections(contest)
    latest = None

    def watch(so_far: Comparison) -> None:
        nonlocal latest
        latest = so_far
        faults = sum(sum(kinds.values()) for kinds in so_far.faults.values())
        show(
            f"{so_far.games:,} games: {so_far.elo:+.0f} Elo ({so_far.low:+.0f} to {so_far.high:+.0f}), "
            f"LLR {so_far.llr:+.2f} of ±{BOUND:.2f}" + f", {faults:,} faults" * bool(faults)
        )

    try:
        with Store.open(keep) as store, status_line("Playing the first pair.") as show:
            compare(contest, store, hypotheses, jobs=jobs, watch=watch)
    finally:  # after Ctrl-C too
        if latest and as_json:
            print_json(latest)
        elif latest:
            _print(latest, keep)


def _print(result: Comparison, keep: Path | None) -> None:
    lines = [result.sentence]
    for name, first in result.first_faults.items():
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in result.faults[name].items())
        lines.append(f"{name} had faults, which count against it: {kinds}. The first was {first}")
    click.echo(printable("\n".join(lines)))
    advice = f"`matchyard review {keep}` lists the games" if keep else "--keep DIR stores them for `review`"
    click.echo(
        f"Pairs worth 0, 0.5, 1, 1.5 and 2 points: {' '.join(map(str, result.pairs))}. "
        f"LLR {result.llr:+.2f} of ±{BOUND:.2f}.\n"
        f"To play these games again, add --seed {result.seed} --opening {result.opening}; {advice}.",
        err=True,
    )
