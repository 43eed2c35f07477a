import secrets
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from msgspec import structs

from matchyard import catalog
from matchyard.arena import pool
from matchyard.arena.contest import MAX_GAMES
from matchyard.arena.folder import read_entries
from matchyard.arena.store import Store
from matchyard.cli import contests
from matchyard.cli.output import json_option, print_json
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.text import printable
from matchyard.entries.entry import Limits
from matchyard.experiments.comparison import MOST_GAMES, compare, paired_contest
from matchyard.experiments.hypotheses import Comparison, Hypotheses
from matchyard.stats.sprt import BOUND
from matchyard.terminal.progress import status_line


@click.command("compare")
@click.argument("game")
@click.argument("new")
@click.argument("old")
@contests.move_time_option
@click.option(
    "--games",
    type=click.IntRange(2, MAX_GAMES),
    metavar="N",
    help="Stop undecided after so many. [default: 10,000; 200,000 rounds]",
)
@click.option("--elo0", default=0.0, metavar="E", help="NEW's lead if it is not stronger. [default: 0]")
@click.option("--elo1", type=float, metavar="E", help="NEW's lead if it is. [default: 20; 5 for warriors]")
@click.option(
    "--opening",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Random moves that start a pair. [default: by the game]",
)
@click.option(
    "--benchmark",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="In corewar, the warriors that both fight.",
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
    games: int | None,
    elo0: float,
    elo1: float | None,
    opening: int | None,
    benchmark: Path | None,
    jobs: int | None,
    seed: int | None,
    keep: Path | None,
    unconfined: bool,
    as_json: bool,
) -> None:
    """Play pairs of games, seats swapped, until it is clear whether the bot NEW is stronger than OLD.

    \b
    Examples:
      matchyard compare connect4 ./new-bot ./old-bot --move-time 0.1 --keep games
      matchyard compare corewar new.red old.red --benchmark examples/warriors
    """
    found = catalog.find(game, entries=2)
    if not isinstance(found, LoadedGame):
        from matchyard.corewar.hills import CoreWar  # no other game needs the MARS loaded
        from matchyard.experiments.benchmark import MOST_ROUNDS, USUAL_ELO1, compare_warriors

        assert isinstance(found, CoreWar)
        if benchmark is None or keep or opening:
            raise Mistake("warriors are compared with --benchmark FOLDER, and with no --keep or --opening.")
        hypotheses = Hypotheses(elo0, USUAL_ELO1 if elo1 is None else elo1)
        terms = {"rounds": games or MOST_ROUNDS, "seed": secrets.randbits(63) if seed is None else seed}
        with _reporting(as_json, None) as watch:
            for so_far in compare_warriors(
                found, Path(new), Path(old), benchmark, hypotheses, jobs=jobs or pool.cores(), **terms
            ):
                watch(so_far)
        return
    if benchmark:
        raise Mistake("--benchmark is for corewar. Bots play each other.")
    hypotheses = Hypotheses(elo0, 20 if elo1 is None else elo1)
    (first, second), access = read_entries([new, old], found, confined=not unconfined)
    if new != old and second.name.endswith(" #2"):  # two folders of one name
        first, second = structs.replace(first, name=new), structs.replace(second, name=old)
    contest = paired_contest(
        found,
        first,
        second,
        games=games or MOST_GAMES,
        opening=opening,
        seed=seed,
        limits=Limits(move_time),
        access=access,
    )
    contests.announce_protections(contest)
    with Store.open(keep) as store, _reporting(as_json, keep) as watch:
        compare(contest, store, hypotheses, jobs=jobs, watch=watch)


@contextmanager
def _reporting(as_json: bool, keep: Path | None) -> Iterator[Callable[[Comparison], None]]:
    """Shows each comparison that it is given as progress, and prints the last, after Ctrl-C too."""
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
        with status_line("Playing the first games.") as show:
            yield watch
    finally:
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
    notes = [
        f"Pairs, from NEW's worst score to its best: {' '.join(map(str, result.pairs))}. "
        f"LLR {result.llr:+.2f} of ±{BOUND:.2f}.",
        f"To play these games again, add --seed {result.seed}",
    ]
    if keep:
        notes.append(f"To see them: matchyard review {shlex.quote(str(keep))}")
    elif result.first_faults:
        notes.append("To review the faults, add --keep DIR")
    click.echo(printable("\n".join(notes)), err=True)
