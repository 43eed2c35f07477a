"""Opens a stored game in its format, and leaves out of results what is not for publishing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from matchyard.contest import formats
from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.settings import read_settings
from matchyard.contest.arena.store import Results
from matchyard.contest.entries.entry import Program
from matchyard.contest.formats.base import Format, StoredGame
from matchyard.contest.report.standings import Standings, standings
from matchyard.core.definition import LoadedGame
from matchyard.core.encoding import Encoding
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.game import Move
from matchyard.core.text import published_reason, without_paths
from matchyard.play.review import Notation


def stored_format(folder: Path, plan: Plan, given: str | None = None) -> Format:
    """Results may come from a stranger, so a game's file is named only by contest.toml or by `given`."""
    if not plan.game_digest:
        return formats.find(plan.game, folder=None).with_files(plan.game_files)
    name = plan.game.partition(":")[0]
    text = given or read_settings(folder).game
    if text is None:
        raise Mistake(f"{folder}: its game, {name}, came from a file. Name that with --game FILE.py.")
    format = formats.find(text, Path() if given else folder)
    if format.source is None or format.source.digest != plan.game_digest:
        raise Mistake(
            f"{text} is not the file that these games of {name} were played with, or it has changed since. "
            "Name that version with --game FILE.py, or play the games again."
        )
    return format.as_stored(plan.game)


def stored_game(results: Results, game: int, format: Format) -> StoredGame:
    summary, record = results.game(game)
    entries = {name: results.entry(name) for name in summary.names} if format.replays_from_files else {}
    kept = {name: entry for name, entry in entries.items() if entry}
    return StoredGame(summary.names, summary.seed, record, results.plan.rounds, kept)


def encodings(results: Results, format: Format, names: Sequence[str]) -> dict[int, tuple[str, Encoding[Any]]]:
    """Returns by seat the protocol and its encoding, for each entry that speaks one of the game's own."""
    known, found = format.game.definition.encodings if format.game else {}, {}
    for seat, name in enumerate(names if known else ()):
        protocol = next((each.protocol for each in results.plan.versions if each.name == name), "")
        if not protocol and name in results.version_ids:  # a plan from an earlier release lacks it
            entry = or_mistake(results.entry, name)
            protocol = entry.protocol if isinstance(entry, Program) else ""
        if protocol in known:
            found[seat] = protocol, known[protocol]
    return found


def notation(loaded: LoadedGame | None, spoken: Mapping[int, tuple[str, Encoding[Any]]]) -> Notation:
    """Names a move as the game does, and also as the seat's bot writes it, where that differs."""

    def write(seat: int, move: Move) -> str:
        name = loaded.move_name(seat, move) if loaded else move
        reply = written(spoken[seat][1], move) if seat in spoken else move
        return name if reply == move else f'{name} ("{reply}" in {spoken[seat][0]})'

    return write


def written(encoding: Encoding[Any], move: Move) -> str:
    """Returns a move as a bot's reply. One that has no such form, as a pass has not, stays as it is."""
    try:
        return encoding.reply(move)
    except (NotImplementedError, ValueError, LookupError):
        return move


def without_logs(stored: StoredGame, plan: Plan) -> StoredGame:
    """Leaves out a referee's files, the entrants' logs and the host's paths. Built-ins' notes stay."""
    record = stored.record
    faults = [
        structs.replace(each, stderr="", detail=without_paths(each.detail), reply=without_paths(each.reply))
        for each in record.faults
    ]
    built_in = [plan.version(name).is_built_in for name in stored.names]
    notes = [note for note in record.notes if built_in[note.seat]]
    return structs.replace(stored, record=structs.replace(record, faults=faults, notes=notes, files={}))


def published_standings(results: Results, crossed: int | None = None, logs: bool = False) -> Standings:
    """Returns the standings for others. Only with `logs` do they have the host's paths and builds' output."""
    result = standings(results, crossed=crossed)
    reasons = {name: published_reason(why) for name, why in result.sidelined.items()}
    return result if logs else structs.replace(result, sidelined=reasons)
