from itertools import chain
from os.path import realpath
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from matchyard.catalog import find_game
from matchyard.cli.options import FILE, Seconds, jobs_option, scheduler_option
from matchyard.cli.output import json_option, print_json, print_note, print_text
from matchyard.cli.workers import open_workers
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.outcome import Outcome
from matchyard.core.source import blaming
from matchyard.learning.beads import Trail
from matchyard.learning.brains import Brain
from matchyard.learning.network_bot import Home
from matchyard.learning.network_training import NetworkTraining
from matchyard.learning.training import Point, Training, milestones, open_positions
from matchyard.learning.userdata import updating
from matchyard.terminal.console import console
from matchyard.terminal.learner import curve, game_log, network_heading, network_row, summary
from matchyard.terminal.progress import progress_bar

USUAL_GAMES, USUAL_SECONDS = 100_000, 60
OWN_OPTIONS = {"menace": ("export", "verbose"), "network": ("seconds", "jobs", "scheduler")}
CHUNK = 100  # games between looks at the progress bar


@click.command("train")
@click.argument("game")
@click.option(
    "--bot",
    type=click.Choice(["menace", "network"], case_sensitive=False),
    default="menace",
    help="The bead learner, which suits tiny games, or a network. [default: menace]",
)
@click.option(
    "--games",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help=f"How many games it plays against itself. [default for menace: {USUAL_GAMES:,}]",
)
@click.option(
    "--seconds",
    type=Seconds(0.01, 10**8),
    metavar="S",
    help=f"A network's CPU time, on all cores together. [default: {USUAL_SECONDS}, unless --games is given]",
)
@click.option("--brain", "path", type=FILE, help="The file to carry on from and save. [default: GAME's own]")
@click.option("--export", type=FILE, help="Also write the beads of each position, as JSON.")
@click.option("--seed", type=int, help="Fixes its choices.")
@click.option("--verbose", is_flag=True, help="Show each turn's ID, beads and board.")
@jobs_option
@scheduler_option
@json_option
def command(
    game: str, bot: str, games: int | None, path: Path | None, seed: int | None, as_json: bool, **own: Any
) -> None:
    """Train a bot by self-play. Ctrl-C keeps what it has learnt, and the same command goes on from there.

    \b
    Examples:
      matchyard train connect4 --bot network --seconds 120
      matchyard train tictactoe --games 50000 --export weights.json
    """
    other = "menace" if bot == "network" else "network"
    for option in OWN_OPTIONS[other]:
        if own.pop(option):
            raise Mistake(f"--{option} is for --bot {other}, and this trains {bot}.")
    train = _train_network if bot == "network" else _train_beads
    with blaming():
        train(game, games, path, seed, as_json, **own)


def _train_network(
    game: str,
    games: int | None,
    path: Path | None,
    seed: int | None,
    as_json: bool,
    seconds: float | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    loaded = find_game(game)
    own_path = Home.of(loaded).path
    path, show = path or own_path, print_note if as_json else print_text
    seconds = seconds or (USUAL_SECONDS if games is None else None)
    with (
        updating(path, lambda: print_note(f"Waiting for another training of {path}.")),
        open_workers(loaded, jobs, scheduler) as workers,
    ):
        training = NetworkTraining(workers, path, seed or 0)
        points = training.network().points is not None
        show(network_heading())
        for row in chain(training.rounds, training.train(games, seconds)):
            if row.gated:
                show(network_row(row, points))
    if as_json:
        print_json({"brain": str(path), "games": training.games, "curve": training.rounds})
    if path.exists():
        print_note(f"The brain is in {path}. It plays as network{f':brain={path}' * (path != own_path)}")


def _train_beads(
    game: str,
    games: int | None,
    path: Path | None,
    seed: int | None,
    as_json: bool,
    export: Path | None,
    verbose: bool,
) -> None:
    loaded, games = find_game(game), USUAL_GAMES if games is None else games
    advice = f" A network can learn it: matchyard train {game} --bot network" * ("network" in loaded.bots)
    if "menace" not in loaded.bots:
        raise Mistake(
            f"{game}: the bead learner needs a game in which two players take turns, with no dice.{advice}"
        )
    if open_positions(loaded.game) is None:
        print_note(f"{game} has too many positions for beads, which learn each one apart.{advice}")
    brain = Brain(loaded.definition.name, loaded.game, path)
    if export and realpath(export) == realpath(brain.path):
        raise Mistake(f"{export}: --export would overwrite the brain. Name another file.")
    training = Training(brain.learner, seed)
    try:
        points = _play_beads(loaded, training, games, verbose, log_to_stderr=as_json)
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


def _play_beads(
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
