import secrets
import shlex
from collections.abc import Generator
from os.path import basename, realpath
from pathlib import Path

import click
from msgspec import structs

from matchyard.cli import contests
from matchyard.cli.options import benchmark_option, jobs_option, opening_option, openings_option, seed_option
from matchyard.cli.output import json_option, print_json, print_note, print_text
from matchyard.cli.versions import stored_or_given
from matchyard.contest import formats
from matchyard.contest.arena.plan import MAX_GAMES
from matchyard.contest.arena.store import Store
from matchyard.contest.experiments import comparison
from matchyard.contest.experiments.hypotheses import Comparison, Hypotheses, decide
from matchyard.contest.experiments.openings import read_openings
from matchyard.contest.formats.base import Terms
from matchyard.core.errors import Mistake
from matchyard.core.machine import cores
from matchyard.core.text import counted
from matchyard.stats.sprt import BOUND
from matchyard.terminal.progress import status_line


@click.command("compare")
@click.argument("game")
@click.argument("new")
@click.argument("old")
@contests.terms_options
@click.option(
    "--games",
    type=click.IntRange(2, MAX_GAMES),
    metavar="N",
    help="Stop undecided after so many. [default: 10,000; 200,000 rounds]",
)
@click.option("--elo0", default=0.0, metavar="E", help="NEW's lead if it is not stronger. [default: 0]")
@click.option("--elo1", type=float, metavar="E", help="NEW's lead if it is. [default: 20; 5 for warriors]")
@opening_option
@openings_option
@benchmark_option
@jobs_option
@seed_option
@contests.keep_option
@json_option
def command(
    game: str,
    new: str,
    old: str,
    terms: Terms,
    games: int | None,
    elo0: float,
    elo1: float | None,
    opening: int | None,
    openings: Path | None,
    benchmark: Path | None,
    jobs: int | None,
    seed: int | None,
    keep: Path | None,
    as_json: bool,
) -> None:
    """Play pairs of games, seats swapped, until it is clear whether the bot NEW is stronger than OLD.

    Either may be DIR/NAME@N, a version that a contest or a --keep folder has stored. @last is its latest.

    \b
    Examples:
      matchyard compare connect4 ./new-bot ./old-bot --move-time 0.1 --keep games
      matchyard compare connect4 contest/ann contest/ann@last
      matchyard compare corewar new.red old.red --benchmark examples/warriors
    """
    format = formats.find(game, entries=2)
    if format.takes_benchmark:
        from matchyard.contest.experiments.benchmark import (  # loads the MARS
            MAX_ROUNDS,
            USUAL_ELO1,
            compare_warriors,
        )

        if benchmark is None or keep or opening or openings:
            raise Mistake("warriors are compared with --benchmark FOLDER, and with no --keep or --opening.")
        hypotheses = Hypotheses(elo0, USUAL_ELO1 if elo1 is None else elo1)
        rounds, seed = games or MAX_ROUNDS, secrets.randbits(63) if seed is None else seed
        comparisons = compare_warriors(
            format,
            stored_or_given(new, format),
            stored_or_given(old, format),
            benchmark,
            hypotheses,
            rounds=rounds,
            seed=seed,
            jobs=jobs or cores(),
        )
        _follow(comparisons, as_json, keep)
        return
    hypotheses, games = Hypotheses(elo0, 20 if elo1 is None else elo1), games or comparison.MAX_GAMES
    terms = structs.replace(terms, openings=read_openings(openings, format) if openings else ())
    are_namesakes = new != old and basename(realpath(new)) == basename(realpath(old))
    bots = [(bot if are_namesakes else None, stored_or_given(bot, format)) for bot in (new, old)]
    contest = comparison.comparison_contest(bots, format, terms, games, opening, benchmark, seed)
    contest = contests.admit(contest, jobs)
    with Store.open(keep) as store:
        _follow(comparison.compare_bots(contest, store, hypotheses, jobs), as_json, keep)


def _follow(comparisons: Generator[Comparison, None, None], as_json: bool, keep: Path | None) -> None:
    """Shows each comparison as progress until one decides, and prints the last, after Ctrl-C too."""
    latest = None

    def watch(so_far: Comparison) -> None:
        nonlocal latest
        latest = so_far
        faults = sum(sum(kinds.values()) for kinds in so_far.faults.values())
        show(
            f"{so_far.games:,} games: {so_far.elo:+.0f} Elo ({so_far.low:+.0f} to {so_far.high:+.0f}), "
            f"LLR {so_far.llr:+.2f} of ±{BOUND:.2f}" + f", {counted(faults, 'fault')}" * bool(faults)
        )

    try:
        with status_line("Playing the first games.") as show:
            decide(comparisons, watch)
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
    print_text("\n".join(lines))
    pairs = f"Pairs, from NEW's worst score to its best: {' '.join(map(str, result.pairs))}. "
    notes = [
        f"{pairs if result.pairs else ''}LLR {result.llr:+.2f} of ±{BOUND:.2f}.",
        f"To play these games again, add --seed {result.seed}",
    ]
    if result.opening:
        notes.insert(1, f"Neither bot chose a game's first {counted(result.opening, 'move')}: see --opening.")
    if keep:
        notes.append(f"To see them: matchyard review {shlex.quote(str(keep))}")
    elif result.first_faults:
        notes.append("To review the faults, add --keep DIR")
    print_note("\n".join(notes))
