import shlex
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

import click
from msgspec import structs

from matchyard.cli.contests import protocol_option
from matchyard.cli.options import FILE, folder_argument, unconfined_option
from matchyard.cli.output import json_option, print_json, print_note, print_text
from matchyard.contest.arena.folder import is_contest
from matchyard.contest.arena.store import Results
from matchyard.contest.experiments.rerun import bot_to_rerun, rerun, stored_builtin
from matchyard.contest.report.listing import Filter, entry_name, listing, listing_table
from matchyard.contest.report.stored import encodings, notation, stored_format, stored_game, written
from matchyard.core.errors import Mistake
from matchyard.core.game import choices
from matchyard.core.moves import position, positions
from matchyard.learning.userdata import write_atomically
from matchyard.play.review import review
from matchyard.terminal import review as screen
from matchyard.terminal.tables import print_table


@click.command("review")
@folder_argument
@click.argument("game", metavar="[ID]", type=int, required=False)
@click.argument("stand_in", metavar="[BOT]", required=False)
@click.option("--bot", metavar="NAME", help="List this entry's games. With --rerun, take its seat.")
@click.option("--against", metavar="NAME", help="List the games against this entry.")
@click.option("--lost", is_flag=True, help="List the games that --bot lost.")
@click.option("--faults", is_flag=True, help="List the games with a fault, or with one of --bot's.")
@click.option("--limit", type=click.IntRange(1), default=40, metavar="N", help="Games listed. [default: 40]")
@click.option("--move", type=click.IntRange(1), metavar="N", help="Look at this move, counted from 1.")
@click.option(
    "--rerun", "again", is_flag=True, help="Ask the entry, or BOT, for the move again with no clock."
)
@click.option("--game", "game_file", metavar="FILE", help="The game's file, where no contest.toml names it.")
@click.option("--log", type=FILE, metavar="FILE", help="Write an outside referee's log of the game.")
@click.option("--replay", type=FILE, metavar="FILE", help="Write its replay. For Kaggle, FILE.html plays.")
@protocol_option
@unconfined_option
@json_option
def command(
    folder: Path,
    game: int | None,
    stand_in: str | None,
    bot: str | None,
    against: str | None,
    lost: bool,
    faults: bool,
    limit: int,
    move: int | None,
    again: bool,
    game_file: str | None,
    log: Path | None,
    replay: Path | None,
    protocol: str | None,
    unconfined: bool,
    as_json: bool,
) -> None:
    """List the games in DIR, or explain the game ID: its faults, and the move that threw it.

    DIR is a contest, or what `match` or `compare` kept with --keep.

    \b
    Examples:
      matchyard review contest --bot alice --lost
      matchyard review contest 17
      matchyard review contest 17 --move 12 --rerun ./alice-fixed
    """
    if game is None and (again or move or log or replay):
        raise Mistake(
            "--rerun, --move, --log and --replay need the ID of a game. `matchyard review DIR` lists them."
        )
    if stand_in and not again:
        raise Mistake(f'to put "{stand_in}" into the position, add --rerun.')
    if protocol and not stand_in:
        raise Mistake("--protocol is for a BOT that is named after --rerun.")
    if lost and not bot:
        raise Mistake("--lost needs --bot NAME, to say whose losses.")
    with _results_with(folder, game) as results:
        names = [version.name for version in results.plan.versions]
        bot, against = (name and entry_name(name, names) for name in (bot, against))
        if game is None:
            _list(results, Filter(bot, against, lost, faults), limit, as_json)
            return
        case = _Review(folder, results, game, game_file)
        step = None if move is None else move - 1
        case.write(log, replay)
        if again:
            case.rerun(step, bot, stand_in, protocol, not unconfined, as_json)
        else:
            case.explain(step, as_json)


def _results_with(folder: Path, game: int | None) -> AbstractContextManager[Results]:
    """Opens the published table if it has the game, and otherwise that of the latest run."""
    with Results.read(folder) as published:
        return Results.read(folder, latest=game is None or not published.counts(game))


def _list(results: Results, wanted: Filter, limit: int, as_json: bool) -> None:
    found, unit = listing(results, wanted, limit), results.plan.unit
    for game in found.damaged:
        print_note(f"The record of {unit} {game} is damaged.")
    if as_json:
        print_json(found)
    elif not found.games:
        print_text(f"No {unit} matches.")
    else:
        print_table(listing_table(found))
        if found.matching > limit:
            print_note(f"These are {limit:,} of {found.matching:,} {unit}s. --limit N shows more.")


class _Review:
    """One stored game."""

    def __init__(self, folder: Path, results: Results, game: int, game_file: str | None) -> None:
        self.folder, self.results, self.game, self.game_file = folder, results, game, game_file
        self.format = stored_format(folder, results.plan, game_file)
        self.stored = stored_game(results, game, self.format)
        self.names, self.record, self.rules = self.stored.names, self.stored.record, self.format.game
        self.spoken = encodings(results, self.format, self.names)

    def write(self, log: Path | None, replay: Path | None) -> None:
        if log and not self.record.files:
            raise Mistake("no outside referee played this game, so it has no log.")
        if log:
            write_atomically(log, self.record.file("log"))
        if replay:
            write_atomically(replay, self.format.replay_file(self.stored, replay.suffix.lower()))

    def explain(self, step: int | None, as_json: bool) -> None:
        record, names, loaded = self.record, self.names, self.rules
        faults = [fault for fault in record.faults if step in (None, fault.step)]
        seat = None if step is None or (record.files and not loaded) else self._seat(step, None)
        judged = review(loaded, names, record, notation(loaded, self.spoken))
        found = judged.verdict
        if step is None and found.kind in ("fault", "blunder"):
            step, seat = found.step, found.seat
        elif step is None and faults:
            step, seat = faults[0].step, faults[0].seat
        again = None
        if step is not None and seat is not None and loaded and self._can_follow(step, seat):
            again = self._rerun_command(step, seat)
        if as_json:
            keys = ("outcome", "moves", "opening", "faults", "notes", "unsaved", "numbers")
            parts = {key: getattr(record, key) for key in keys}
            print_json({"id": self.game, "names": names, **structs.asdict(judged), "rerun": again, **parts})
            return
        screen.print_heading(f"{self.format.unit.title()} {self.game}", names, record, loaded)
        for protocol, encoding in dict(self.spoken.values()).items():
            if (replies := [written(encoding, move) for move in record.moves]) != record.moves:
                screen.print_moves(f"In {protocol}", replies)
        screen.say(f"\n{found.text}", "bold")
        for slip in judged.slips:
            if slip != found:
                screen.say(slip.text)
        if loaded:
            shown = len(record.moves) if step is None else step
            screen.print_position(loaded, record, shown, found.better if step == found.step else None)
            screen.print_notes(names, record, shown)
        elif record.files:
            screen.print_reports(names, record, step)
        screen.print_faults(names, faults)
        for each, problem in record.unsaved.items():
            screen.say(f"\n{names[each]}: {problem}")
        if again:
            screen.say(f"\nTo ask for that move again, with no clock:\n    {again}")

    def rerun(
        self,
        step: int | None,
        name: str | None,
        bot: str | None,
        protocol: str | None,
        confined: bool,
        as_json: bool,
    ) -> None:
        if not self.rules:
            raise Mistake("--rerun needs a game whose moves matchyard referees.")
        if step is None and (step := review(self.rules, self.names, self.record).verdict.step) is None:
            raise Mistake("no one move decided this game, so say which to rerun, with --move N.")
        seat = self._seat(step, name)
        entry = bot_to_rerun(
            self.folder, self.results, self.game, self.format, self.names[seat], bot, protocol, confined
        )
        limit = self.results.plan.move_time
        self.results.close()  # or a bot that hangs would keep a run from starting
        print_note("There is no clock: Ctrl-C stops a bot that hangs.")
        again = rerun(self.rules, self.stored, entry, seat, step, limit)
        if as_json:
            print_json(again)
        else:
            screen.print_position(self.rules, self.record, step)
            screen.print_rerun(again)

    def _seat(self, step: int, name: str | None) -> int:
        """Returns who chose at a step. Of several, it is `name`, or one that faulted, or the worst placed."""
        record = self.record
        faulty = [fault.seat for fault in record.faults if fault.step == step]
        seats = []
        if self.rules and (record.opening <= step < len(record.moves) or faulty):
            turn = self.rules.game.turn(position(self.rules.game, record.moves[:step]))
            seats = [each.seat for each in choices(turn) if name in (None, self.names[each.seat])]
        if step < record.opening:
            raise Mistake(f"move {step + 1} is in the random opening. Bots begin at {record.opening + 1}.")
        if not seats:
            who = f"{name} was not" if name else "no bot was"
            raise Mistake(f"in game {self.game}, {who} asked for move {step + 1}.")
        return max(seats, key=lambda seat: (seat in faulty, record.outcome.places[seat]))

    def _can_follow(self, step: int, seat: int) -> bool:
        """A bot that is told only its rival's moves keeps its own board, which a rerun cannot set."""
        assert self.rules
        if seat not in self.spoken or self.spoken[seat][1].gives_position:
            return True
        states = islice(positions(self.rules.game, self.record.moves), step)
        return all(each.seat != seat for state in states for each in choices(self.rules.game.turn(state)))

    def _rerun_command(self, step: int, seat: int) -> str:
        words = ["matchyard", "review", str(self.folder), str(self.game)]
        words += ["--game", self.game_file] if self.game_file else []
        words += ["--move", str(step + 1), "--rerun"]
        name = self.names[seat]
        if not is_contest(self.folder) and not stored_builtin(self.format, self.results.plan.version(name)):
            if ".." not in name and (Path(f"./{name}") / "bot.toml").is_file():
                words.append(f"./{name.removeprefix('./')}")
            elif seat in self.spoken:
                words += ["BOT", "--protocol", self.spoken[seat][0]]
            else:
                words.append("BOT_FOLDER")
        return shlex.join(words)
