"""Puts a bot back into a position of a stored game, with no clock."""

from pathlib import Path

from msgspec import Struct

from matchyard import catalog
from matchyard.arena.folder import read_contest, read_entries
from matchyard.arena.schedule import Entrant
from matchyard.arena.store import Results
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move, choices
from matchyard.core.record import Record
from matchyard.core.referee import Referee
from matchyard.core.source import blaming
from matchyard.entries.entry import InProcessBot, Limits, Program
from matchyard.entries.players import Answer, Player, seat_player
from matchyard.experiments.folders import is_contest
from matchyard.sandbox.sandbox import Access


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
    """A bot to rerun, and its terms."""

    entry: Program | InProcessBot
    limits: Limits
    access: Access


def stored_builtin(loaded: LoadedGame, entrant: Entrant) -> InProcessBot | None:
    """The built-in that played under this name, if it was one. A stored name is never taken for a path."""
    try:
        entry = InProcessBot(entrant.name, loaded.bot(entrant.name.partition(" #")[0]))
    except Mistake:
        return None
    return entry if entry.digest() == entrant.digest else None


def understudy(
    folder: Path, loaded: LoadedGame, entrant: Entrant, bot: str | None, confined: bool
) -> RerunBot:
    """`bot` if the user names one, or else the entry as it now stands in the contest's folder."""
    contest = read_contest(folder, catalog.find, confined=confined) if is_contest(folder) else None
    limits, access = (contest.limits, contest.access) if contest else (Limits(), Access(confined))
    if bot is not None:
        entry = read_entries([bot], loaded)[0][0]
    else:
        entries = contest.entries if contest else [stored_builtin(loaded, entrant)]
        named = [entry for entry in entries if entry and entry.name == entrant.name]
        if not named:
            raise Mistake(f'{folder} does not hold the bot "{entrant.name}". Name its folder after --rerun.')
        entry = named[0]
    assert isinstance(entry, Program | InProcessBot)
    return RerunBot(entry, limits, access)


def rerun(results: Results, game: int, loaded: LoadedGame, bot: RerunBot, seat: int, step: int) -> Rerun:
    """Sends the bot all that the seat was sent up to `step`, starting from the memory that it had then."""
    plan, (summary, record) = results.plan, results.game(game)
    name = summary.names[seat]
    memory = results.memory(next(each for each in plan.entrants if each.name == name), before=game)
    rivals = ", ".join(sorted(set(summary.names) - {name}))
    referee = Referee(loaded.game, summary.seed, record.moves[: record.opening])
    seated = seat_player(
        bot.entry, loaded, bot.limits, bot.access, data=memory, opponent=rivals, clocked=False
    )
    with blaming(), seated as player:
        answer, strayed = _lead_up_to(step, seat, referee, record, player, plan.move_time)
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
    """The game follows the record, whatever the bot answers on the way."""
    faults = {(fault.step, fault.seat): fault.kind for fault in record.faults}
    strayed = None
    while (now := len(referee.steps)) < step:
        asked = choices(referee.game.turn(referee.state))
        for choice, move in zip(asked, record.moves[now].split(), strict=True):
            fault = faults.get((now, choice.seat))
            if choice.seat == seat and fault != "timeout":  # with no clock, that one might never end
                answer = player.answer(referee.ask(choice, limit))
                if strayed is None and answer.move != (None if fault else move):
                    strayed = now
            if fault:
                referee.miss(choice.seat, fault)
            else:
                referee.move(choice.seat, move)
    own = next(choice for choice in referee.waiting if choice.seat == seat)
    return player.answer(referee.ask(own, limit)), strayed
