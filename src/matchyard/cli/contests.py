"""What the commands that play contests share."""

from collections.abc import Iterable
from contextlib import closing
from functools import wraps
from typing import Any

import click

from matchyard.cli.options import FOLDER, Command, Seconds, unconfined_option
from matchyard.cli.output import print_json, print_note
from matchyard.contest import protocols
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Workers
from matchyard.contest.arena.folder import place_to_keep
from matchyard.contest.arena.plan import MAX_GAMES
from matchyard.contest.arena.runner import Run
from matchyard.contest.arena.store import Store
from matchyard.contest.entries.entry import Entry, Limits
from matchyard.contest.formats.base import Terms
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.text import counted
from matchyard.terminal.progress import Forecast, progress_bar

MAX_WARNINGS = 20  # for each entry
HINT_AFTER, LONG_RUN = 3.0, 60.0  # seconds gone, and left
SHORT_GAME = 0.1  # CPU seconds for each seat, beside which the start of a process matters

games_option = click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help="Games for each pairing, or in place of games_each. [default: one in each seat]",
)
protocol_option = click.option(
    "--protocol",
    type=click.Choice(protocols.names(), case_sensitive=False),
    help="What bots with no bot.toml speak, as a CodinGame bot's one file does.",
)
keep_option = click.option(
    "--keep",
    callback=lambda context, parameter, folder: place_to_keep(folder),
    type=FOLDER,
    metavar="DIR",
    help="Store the games, for `review`.",
)


def terms_options(command: Command) -> Command:
    """Adds --move-time, --protocol, --read and --unconfined, and passes the command one `terms`."""

    @click.option(
        "--move-time",
        type=Seconds(0.001, 3600),
        default=1.0,
        metavar="S",
        help="CPU seconds for a move. [default: 1]",
    )
    @protocol_option
    @click.option(
        "--read",
        multiple=True,
        type=click.Path(exists=True, resolve_path=True),
        help="Let confined entries read this too, such as a venv. May be repeated.",
    )
    @unconfined_option
    @wraps(command)
    def with_terms(
        move_time: float, protocol: str | None, read: tuple[str, ...], unconfined: bool, **others: Any
    ) -> None:
        access = Access(not unconfined, read, as_written=read)
        command(terms=Terms(limits=Limits(move_time), access=access, protocol=protocol or ""), **others)

    return with_terms


def announce_protections(contest: Contest) -> None:
    if not contest.programs:
        return
    contest.terms.access.require()
    bounds = f"CPU time, {contest.terms.limits.ram_mb} MB of memory, files, processes and output are bounded."
    if contest.terms.access.confined:
        reach = (
            "Entries are confined: own files only, no sockets, no signals to others, none of your variables."
        )
    else:
        reach = "Entries are UNCONFINED: they can read, change and reach all that you can."
    print_note(f"{reach}\n{bounds}")


def show_warnings(entries: Iterable[Entry]) -> None:
    for entry in entries:
        for warning in entry.warnings[:MAX_WARNINGS]:
            print_note(warning)


def admit(contest: Contest, jobs: int | None, *, all_or_none: bool = False) -> Contest:
    """Says how the entries are confined, builds them, and says why any is sidelined."""
    announce_protections(contest)
    contest = contest.admitted(jobs, all_or_none=all_or_none)
    show_warnings(contest.entries)
    for remark in contest.format.remarks():
        print_note(remark)
    for name, reason in contest.sidelined.items():
        print_note(f"{name} is sidelined. {reason}")
    return contest


def play_and_print(
    run: Run,
    store: Store,
    is_kept: bool,
    as_json: bool,
    jobs: int | None,
    cluster: str | None = None,
    hint: str = "",
) -> None:
    """Prints `hint` if the run will be long, and its entries think little in each game."""
    done, played, unit = store.count(), 0, store.plan.unit
    savers = {each.name for each in store.plan.versions if each.remembers and not each.is_built_in}
    unsaved, forecast = dict[str, str](), Forecast()
    try:
        with closing(run.steps(Workers(jobs, cluster))) as steps, progress_bar("Playing") as update:
            update(done, run.total)
            forecast.seconds_left(done, run.total)
            for games in steps:
                done, played = done + len(games), played + sum(game.was_played for game in games)
                update(done, run.total)
                if hint and forecast.elapsed > HINT_AFTER and played:
                    is_long = (forecast.seconds_left(done, run.total) or 0) > LONG_RUN
                    if is_long and _thinking(store) < SHORT_GAME:
                        print_note(hint)
                    hint = ""
                for game in games if savers else ():
                    if game.was_played:
                        summary, record = store.game(game.game)
                        for seat, why in record.unsaved.items():
                            unsaved.setdefault(summary.names[seat], f"first in {unit} {game.game}: {why}")
    except KeyboardInterrupt:
        if is_kept:
            print_note(f"{store.count():,} of {run.total:,} {unit}s are stored. Run it again to go on.")
        elif store.count():
            _print(store, played, as_json)
        raise
    for name, why in sorted(unsaved.items()):
        print_note(f"{name}, {why}")
    if played < run.total:
        print_note(f"Played {counted(played, unit)}, beside {run.total - played:,} stored already.")
    _print(store, played, as_json)


def _thinking(store: Store) -> float:
    """Returns the seconds that the entries have been charged, on average, for a game."""
    store.commit()
    totals = [store.total(name) for name in store.version_ids]
    microseconds = sum(time * moves for total in totals for time, moves in total.times.items())
    return microseconds / 1e6 / sum(total.games for total in totals)


def _print(store: Store, played: int, as_json: bool) -> None:
    # Imported late: numpy starts threads, and the workers are forked.
    from matchyard.contest.report.standings import standings
    from matchyard.terminal.tables import CROSS_ENTRIES, print_standings

    if as_json:
        print_json(standings(store, played))
    else:
        print_standings(standings(store, played, CROSS_ENTRIES))
