from os.path import realpath
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from matchyard.catalog import find_game
from matchyard.cli.options import FILE
from matchyard.cli.output import json_option, print_json, print_note
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.outcome import Outcome
from matchyard.learning.beads import Trail
from matchyard.learning.brains import Brain
from matchyard.learning.training import Point, Training, milestones
from matchyard.terminal.console import console
from matchyard.terminal.learner import curve, game_log, summary
from matchyard.terminal.progress import progress_bar

CHUNK = 100  # games between looks at the progress bar


@click.command("train")
@click.argument("game")
@click.option(
    "--games",
    type=click.IntRange(0, 10**9),
    default=100_000,
    show_default=True,
    metavar="N",
    help="How many games it plays against itself.",
)
@click.option(
    "--brain",
    "path",
    type=FILE,
    help="The brain or weights to carry on from and save. Default: your own for GAME.",
)
@click.option("--export", type=FILE, help="Also write each position's weights, as JSON.")
@click.option("--seed", type=int, help="Fixes its choices.")
@click.option("--verbose", is_flag=True, help="Show each turn's ID, weights and board.")
@json_option
def command(
    game: str,
    games: int,
    path: Path | None,
    export: Path | None,
    seed: int | None,
    verbose: bool,
    as_json: bool,
) -> None:
    """Train the bead learner, which plays as the bot `menace`. Ctrl-C keeps what it has learnt.

    \b
    Example:
      matchyard train tictactoe --games 50000 --export weights.json
    """
    loaded = find_game(game)
    if "menace" not in loaded.bots:
        raise Mistake(f"{game}: the bead learner needs a game in which two players take turns, with no dice.")
    brain = Brain(loaded.definition.name, loaded.game, path)
    if export and realpath(export) == realpath(brain.path):
        raise Mistake(f"{export}: --export would overwrite the brain. Name another file.")
    training = Training(brain.learner, seed)
    try:
        points = _train(loaded, training, games, verbose, log_to_stderr=as_json)
    except (KeyboardInterrupt, BrokenPipeError):
        _save(brain)
        raise
    if games:
        _save(brain)
    if export:
        brain.export(export)
    if as_json:
        print_json(structs.asdict(training.tally) | {"worst_loss": points[-1].worst_loss, "curve": points})
    else:
        console().print(curve(points), summary(training.tally, points[-1]), sep="\n")


def _train(
    loaded: LoadedGame, training: Training[Any], games: int, verbose: bool, log_to_stderr: bool
) -> list[Point]:
    screen, learner = console(stderr=log_to_stderr), training.learner

    def watch(trail: Trail[Any], outcome: Outcome) -> None:
        for part in game_log(loaded, learner.games + 1, trail, outcome, learner.exploring):
            screen.print(part)

    points, done = [], 0
    with progress_bar("Training") as progress:
        for milestone in milestones(games):
            while chunk := min(CHUNK, milestone - done):
                training.play(chunk, watch if verbose else None)
                done += chunk
                if not verbose:
                    progress(done, games)
            points.append(training.point())
    return points


def _save(brain: Brain[Any]) -> None:
    brain.save()
    full = " It is full, so it plays new positions at random." if brain.learner.space_left <= 0 else ""
    print_note(f"Saved the brain in {brain.path}.{full}")
