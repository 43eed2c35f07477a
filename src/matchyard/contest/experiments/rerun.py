"""Puts a bot back into a position of a stored game, with no clock."""

import math
from pathlib import Path

from msgspec import Struct, structs

from matchyard.contest.arena.folder import is_contest, read_contest
from matchyard.contest.arena.plan import Version
from matchyard.contest.arena.store import Results
from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.entries.harness import with_harness
from matchyard.contest.entries.players import Player, seat_player
from matchyard.contest.formats.base import Format, StoredGame, Terms
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.answer import Answer
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.game import Move, choices
from matchyard.core.record import Record
from matchyard.core.referee import Referee
from matchyard.core.source import blaming


class Rerun(Struct, frozen=True, kw_only=True):
    name: str
    step: int
    request: str
    reply: str
    stderr: str
    seconds: float
    move: Move | None
    fault: str | None
    strayed: int | None
    """The first earlier step at which the bot did not do as the record says."""


class RerunBot(Struct, frozen=True):
    """A bot to rerun, its terms, and the data that its seat started the game with."""

    entry: Entry
    terms: Terms
    data: bytes | None


def stored_builtin(format: Format, version: Version) -> Entry | None:
    """Returns the built-in that played under this name, if any. A stored name is never taken for a path."""
    entry = or_mistake(format.read_builtin, version.name.partition(" #")[0])
    if isinstance(entry, Mistake):
        return None
    entry = structs.replace(entry, name=version.name)
    return entry if entry.digest() == version.digest else None


def bot_to_rerun(
    folder: Path,
    results: Results,
    game: int,
    format: Format,
    name: str,
    bot: str | None,
    protocol: str | None,
    confined: bool,
) -> RerunBot:
    """`bot` if the user names one, or else the entry as it now stands in the contest's folder."""
    contest = read_contest(folder, confined=confined) if is_contest(folder) else None
    terms = contest.terms if contest else Terms(access=Access(confined))
    if bot is not None:
        entry = format.read_entry(bot, structs.replace(terms, protocol=protocol or terms.protocol))
    else:
        entries = contest.entries if contest else [stored_builtin(format, results.plan.version(name))]
        if not (named := [entry for entry in entries if entry and entry.name == name]):
            problem = contest and contest.sidelined.get(name)
            raise Mistake(
                problem or f'{folder} does not hold the bot "{name}". Name its folder after --rerun.'
            )
        entry = named[0]
    entry = with_harness(entry, terms.harnesses) if isinstance(entry, Program) else entry
    data = results.summary(game).data_before.get(name)
    return RerunBot(entry, terms, results.blob(data) if data else None)


def rerun(
    loaded: LoadedGame, stored: StoredGame, bot: RerunBot, seat: int, step: int, limit: float | None
) -> Rerun:
    """Sends the bot all that the seat was sent up to `step`. `limit` is the time that the requests name."""
    record, terms = stored.record, bot.terms
    rivals = ", ".join(sorted(set(stored.names) - {stored.names[seat]}))
    referee = Referee(
        loaded.game, stored.seed, record.moves[: record.opening], names=stored.names * terms.show_names
    )
    unclocked = structs.replace(terms.limits, move_time=math.inf)
    seated = seat_player(bot.entry, loaded, unclocked, terms.access, data=bot.data, opponent=rivals)
    with blaming(), seated as player:
        answer, strayed = _lead_up_to(step, seat, referee, record, player, limit)
    return Rerun(
        name=bot.entry.name,
        step=step,
        request=answer.request,
        reply=answer.reply or answer.move or "",
        stderr=answer.log,
        seconds=answer.seconds,
        move=answer.move,
        fault=f"{answer.fault.kind}: {answer.fault.detail}" if answer.fault else None,
        strayed=strayed,
    )


def _lead_up_to(
    step: int, seat: int, referee: Referee[object], record: Record, player: Player, limit: float | None
) -> tuple[Answer, int | None]:
    """Replays the record to `step`, whatever the bot answers. Returns its answer, and where it strayed."""
    faults = {(fault.step, fault.seat): fault.kind for fault in record.faults}
    strayed = None
    while (now := len(referee.steps)) < step:
        asked = choices(referee.game.turn(referee.state))
        moves = dict(zip((each.seat for each in asked), record.moves[now].split(), strict=True))
        for choice, move in [(each, moves[each.seat]) for each in referee.waiting]:  # less the retired
            fault = faults.get((now, choice.seat))
            if choice.seat == seat and fault != "timeout":  # with no clock, that one might never end
                answer = player.answer(referee.ask(choice, limit))
                if strayed is None and answer.move != (None if fault else move):
                    strayed = now
            if fault:
                referee.miss(choice.seat, fault)
            else:
                referee.move(choice.seat, move)
    own = next((choice for choice in referee.waiting if choice.seat == seat), None)
    if own is None or now > step:
        raise Mistake(f"the bot had retired by move {step + 1}, which the referee made for it.")
    return player.answer(referee.ask(own, limit)), strayed
