import math
from pathlib import Path

import click

from matchyard.cli.hill import budget, hill_option, jobs_option, show_warnings, weights_option
from matchyard.cli.options import EXISTING_FILE, EXISTING_FOLDER, FILE, seconds_option
from matchyard.cli.output import json_option, print_json, print_note, print_text
from matchyard.contest.experiments.evolution import Evolution, Evolved, State
from matchyard.core.machine import cores
from matchyard.core.text import counted
from matchyard.corewar.evolver import Evolver
from matchyard.corewar.hills import CoreWar
from matchyard.corewar.scoring import Score, usual_rounds
from matchyard.corewar.source import read_file
from matchyard.terminal.progress import status_line

_BARS = "▁▂▃▄▅▆▇█"
_CURVE_WIDTH = 24


@click.command("evolve")
@click.argument("folder", metavar="BENCHMARK", type=EXISTING_FOLDER)
@hill_option
@seconds_option
@click.option(
    "--rounds",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after so many instead, so that --seed repeats it.",
)
@click.option(
    "-o",
    "output",
    required=True,
    type=FILE,
    help="The best warrior goes here. The same command again goes on from where it stopped.",
)
@click.option(
    "--from",
    "founders",
    multiple=True,
    type=EXISTING_FILE,
    help="Start from this warrior. [default: random code]",
)
@click.option(
    "--held-out",
    type=EXISTING_FOLDER,
    help="Opponents for the last score only. [default: a tenth of BENCHMARK]",
)
@weights_option
@click.option("--seed", type=int, metavar="S", help="Decides the mutations and the positions.")
@jobs_option
@json_option
def command(
    folder: Path,
    hill: CoreWar,
    seconds: float | None,
    rounds: int | None,
    output: Path,
    founders: tuple[Path, ...],
    held_out: Path | None,
    weights: dict[str, float],
    seed: int | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Breed a warrior that scores well against those in the folder BENCHMARK.

    \b
    Example:
      matchyard evolve benchmark --hill nano --seconds 300 -o best.red
    """
    warriors = [hill.assemble(read_file(path), usual_rounds(hill), str(path)) for path in founders]
    for warrior in warriors:
        show_warnings(warrior)
    evolution = Evolution(
        hill, folder, output, held_out=held_out, weights=weights, seed=seed, jobs=jobs or cores()
    )
    if evolution.state.warriors:
        print_note(f"Going on from {evolution.hall_folder}.")
    try:
        with status_line("Scoring the first warriors.") as show:
            result = evolution.run(budget(seconds, rounds), warriors, lambda *now: show(_progress(*now)))
    except KeyboardInterrupt:
        if evolution.state.warriors:
            print_note(f"The best so far is in {output}. Run the same command to go on.")
        raise
    if as_json:
        print_json(result)
    else:
        print_text(_summary(result, evolution.hall_folder))


def _progress(evolver: Evolver, state: State) -> str:
    best = evolver.best.score
    return f"{state.seconds:4.0f} s  {_curve(state.curve)}  best {best:.1f}, {evolver.tried:,} tried"


def _curve(curve: list[tuple[float, float]]) -> str:
    scores = [score for _, score in curve[:: math.ceil(len(curve) / _CURVE_WIDTH)]]
    low, span = min(scores), max(scores) - min(scores) or 1
    return "".join(_BARS[round((score - low) / span * (len(_BARS) - 1))] for score in scores)


def _summary(result: Evolved, hall: Path) -> str:
    lines = [f"{result.file} scores {_told(result.benchmark)} against the benchmark."]
    if result.held_out:
        names = result.held_out_opponents
        which = ", ".join(names) if len(names) < 9 else len(names)
        lines += [
            f"Against those that it was bred on: {_told(result.trained)}.",
            f"Against those held out ({which}): {_told(result.held_out)}.",
        ]
    else:
        lines.append("The benchmark is too small to hold any opponent out. Give some with --held-out.")
    lines.append(
        f"{result.tried:,} warriors were tried in {result.rounds:,} rounds, with --seed {result.seed}."
    )
    return "\n".join([*lines, f"{hall} has the best of {counted(len(result.hall), 'design')}."])


def _told(score: Score) -> str:
    if score.low == score.high:
        return f"{score.score:.2f}"
    return f"{score.score:.1f} ({score.low:.1f} to {score.high:.1f})"
