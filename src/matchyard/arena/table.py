"""Plays one fixture. This is all that a worker does, on this machine or another."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from random import Random
from typing import Any

from matchyard.arena.contest import Contest
from matchyard.arena.schedule import Fixture
from matchyard.arena.store import Finished
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Game, Move
from matchyard.core.record import Fault, Note, Record
from matchyard.core.referee import Referee
from matchyard.core.source import blaming
from matchyard.entries.entry import WarriorEntry
from matchyard.entries.players import Player, seat_player

LOG_PER_GAME = 128 * 1024  # characters for each seat. A fault keeps its own stderr whatever came before


def play_fixture(contest: Contest, fixture: Fixture, memories: Mapping[str, bytes | None]) -> Finished:
    entries = {entry.name: entry for entry in contest.entries}
    seated = [entries[name] for name in fixture.names]
    loaded = contest.game
    if not isinstance(loaded, LoadedGame):
        sources = [entry.source for entry in seated if isinstance(entry, WarriorEntry)]
        return Finished.pack(
            fixture, loaded.fight(sources, contest.rounds or loaded.default_rounds, fixture.seed), {}
        )
    with ExitStack() as stack, blaming():
        players = []
        for entry in seated:
            assert not isinstance(entry, WarriorEntry)
            rivals = ", ".join(sorted(set(fixture.names) - {entry.name}))
            memory = memories.get(entry.name)
            seat = seat_player(entry, loaded, contest.limits, contest.access, data=memory, opponent=rivals)
            players.append(stack.enter_context(seat))
        opening = random_opening(loaded.game, contest.opening, fixture.opening_seed)
        record = play_game(Referee(loaded.game, fixture.seed, opening), players, contest.limits.move_time)
        kept = {
            name: players[seat].finish(record.outcome, seat).data for seat, name in enumerate(fixture.names)
        }
    return Finished.pack(
        fixture, record, {name: memory for name, memory in kept.items() if memory is not None}
    )


def play_game(referee: Referee[Any], players: Sequence[Player], move_time: float) -> Record:
    opening = referee.given
    times: list[list[float]] = [[] for _ in players]
    log_left = [LOG_PER_GAME for _ in players]
    faults, notes = [], []
    while referee.outcome is None:
        choice, step = referee.waiting[0], len(referee.steps)
        seat = choice.seat
        answer = players[seat].answer(referee.ask(choice, move_time))
        times[seat].append(round(answer.seconds, 6))
        if answer.fault:
            kind, detail = answer.fault.kind, answer.fault.detail
            faults.append(
                Fault(kind, seat, step, detail, answer.request, answer.reply, answer.log, answer.seconds)
            )
            referee.miss(seat, kind)
            continue
        if answer.log and log_left[seat] > 0:
            log_left[seat] -= len(answer.log)
            notes.append(Note(step, seat, answer.log.rstrip()))
        assert answer.move is not None
        referee.move(seat, answer.move)
    return Record(referee.outcome, referee.steps, opening, times, faults, notes)


def random_opening(game: Game[Any], moves: int, seed: int) -> list[Move]:
    """The steps of so many random moves that leave the game unfinished."""
    if not moves:
        return []
    rng = Random(seed)
    for _ in range(1000):
        referee = Referee(game, rng.getrandbits(63))
        for _ in range(moves):
            if referee.waiting:
                referee.move(referee.waiting[0].seat, rng.choice(referee.waiting[0].moves))
        if referee.outcome is None:
            return referee.steps
    raise Mistake(f"the game is always over within an opening of {moves} moves. Ask for a shorter one.")
