from pathlib import Path

import click
from msgspec import structs

from matchyard.arena.pool import cores
from matchyard.cli.output import json_option, print_json
from matchyard.core.text import printable
from matchyard.corewar.hills import HILLS, CoreWar, Hill, byline
from matchyard.corewar.redcode import MAX_ROUNDS
from matchyard.corewar.scoring import Score, play_opponents, read_opponents, score
from matchyard.corewar.source import read_file
from matchyard.report.tables import Table
from matchyard.terminal.progress import progress_bar
from matchyard.terminal.tables import print_table


@click.command("score")
@click.argument("path", metavar="WARRIOR", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--hill", type=click.Choice(list(HILLS)), default="94", show_default=True, help="The settings.")
@click.option(
    "--strict/--no-strict", default=True, help="Refuse what the hill's dialect lacks. [default: strict]"
)
@click.option(
    "--rounds",
    type=click.IntRange(1, MAX_ROUNDS),
    default=250,
    metavar="N",
    help="Rounds against each. [default: 250]",
)
@click.option("--seed", default=0, metavar="S", help="Decides the positions. [default: 0]")
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Threads. [default: the cores available]"
)
@json_option
def command(
    path: Path,
    folder: Path,
    hill: Hill,
    strict: bool,
    rounds: int,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Score WARRIOR against every .red file in FOLDER, in points for 100 rounds, with a 95% interval.

    \b
    Example:
      matchyard score examples/warriors/stone.red examples/warriors --rounds 500
    """
    ground = CoreWar(hill, strict)
    warrior = ground.assemble(read_file(path), rounds, str(path))
    for warning in warrior.warnings:
        click.echo(printable(warning), err=True)
    opponents = read_opponents(folder, ground, rounds)
    with progress_bar("Battles") as progress:
        played = play_opponents(ground, warrior, opponents, rounds, seed, jobs or cores(), progress)
    total = score(list(played.values()))
    each = [(Path(name).stem, byline(opponents[name]), score([played[name]])) for name in played]
    if as_json:
        rows = [{"name": name, **structs.asdict(by), **structs.asdict(result)} for name, by, result in each]
        print_json(
            {"name": path.stem, "hill": hill, "rounds": rounds, **structs.asdict(total), "opponents": rows}
        )
        return
    lines = [[by.title or name, by.author, *_figures(result)] for name, by, result in each]
    header = ["Opponent", "Author", "Won", "Drawn", "Lost", "Score", "95% interval"]
    title = f"{byline(warrior).title or path.stem} on the {hill} hill, {rounds:,} rounds against each"
    print_table(Table(title, header, [*lines, ["All", "", *_figures(total)]], text_columns={0, 1}))


def _figures(result: Score) -> list[str]:
    counts = map(str, (result.wins, result.draws, result.losses))
    return [*counts, f"{result.score:.1f}", f"{result.low:.1f} to {result.high:.1f}"]
