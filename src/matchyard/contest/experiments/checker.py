"""Plays a few moves against a bot, and names the usual mistakes."""

import re
import time
from pathlib import PurePath
from random import Random
from statistics import median
from typing import Any

from msgspec import Struct, structs

from matchyard.contest import protocols
from matchyard.contest.entries.builds import prepare
from matchyard.contest.entries.entry import Command, Program
from matchyard.contest.entries.players import first_move_time, seat_player
from matchyard.contest.formats.base import Format, Seat, Seeds, Terms
from matchyard.contest.report.tables import duration
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.answer import Answer
from matchyard.core.bot import Ask
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.referee import Referee
from matchyard.core.source import blaming
from matchyard.core.text import counted

MOVES_IN_A_SEAT = 15
MAX_SEATS = 4  # or a crowd's check would take time for each entry in each seat
PATIENCE = 10.0  # CPU seconds beyond the limit, for a second try at a first move that timed out

_FLUSHING = "Python: print(move, flush=True). C: fflush(stdout). C++: std::endl. Java: System.out.flush()."
_COLLECTING = "Java's garbage collection counts too, so stop a search by System.nanoTime()."


class Checkup(Struct, frozen=True):
    name: str
    moves: int
    """The legal moves that it made."""
    problem: str | None
    """What is wrong, and what to do."""
    remarks: list[str]
    request: str = ""
    reply: str = ""
    stderr: str = ""
    """These three are of the move that went wrong."""

    @property
    def message(self) -> str:
        return self.problem or " ".join([f"OK in {counted(self.moves, 'move')}.", *self.remarks])


def speaks(bot: Program, loaded: LoadedGame, access: Access) -> bool:
    """Says whether a bot starts and plays legal moves in its protocol. It does not look for the reason."""
    built = or_mistake(prepare, bot, loaded, access)
    return not isinstance(built, Mistake) and not _Checker(built, loaded, Terms(access=access)).play(0)


def check_program(bot: Program, format: Format, terms: Terms) -> Checkup:
    """Plays the start of a game in each seat against random moves. Raises Mistake if the bot cannot start.

    With an outside referee, the bot plays one game against copies of itself.
    """
    if format.game:
        bot = prepare(bot, format.game, terms.access, terms.limits.ram_mb)
        with blaming():
            return _Checker(bot, format.game, terms).run()
    built = format.admit(bot, terms := format.complete(terms))
    seat = Seat(built, built.first_data if built.remembers else None)
    played = format.play([seat] * format.seats, Seeds(0, 0), terms)
    moves, remarks = sum(map(len, played.record.times)), list(played.remarks)
    for fault in played.record.faults:
        advice = [f"Does it flush? {_FLUSHING}"] * (fault.kind == "timeout" and "CPU" not in fault.detail)
        problem = " ".join(
            [f"at its move {fault.step + 1}, {fault.kind}: {fault.detail}.", *advice, *remarks]
        )
        return Checkup(bot.name, moves - 1, problem, [], fault.request, fault.reply, fault.stderr)
    return Checkup(bot.name, moves, None, remarks)


class _Checker:
    def __init__(self, bot: Program, loaded: LoadedGame, terms: Terms) -> None:
        self.names = (bot.name,) * loaded.game.seats * terms.show_names
        self.bot, self.loaded, self.limits, self.access = bot, loaded, terms.limits, terms.access
        self.protocol = protocols.find(bot.protocol)
        self.hosted = self.protocol.hosted_file(bot.run.words) is not None
        self.differences = self.protocol.encoding(loaded).differences
        self.first_move_time = first_move_time(bot, loaded, self.limits)
        self.remarks: dict[str, None] = {}
        self.starts: list[float] = []
        self.times: list[float] = []

    def run(self) -> Checkup:
        game = self.loaded.game
        own = [seat for seat, side in enumerate(game.sides) if side == self.bot.side] or range(game.seats)
        for seat in own[:MAX_SEATS]:
            if failure := self.play(seat):
                ask, answers = failure
                last = answers[-1]
                problem = " ".join([self._diagnosis(ask, answers), *self.remarks])
                return Checkup(
                    self.bot.name, len(self.times), problem, [], last.request, last.reply, last.log
                )
        return Checkup(self.bot.name, len(self.times), None, self._remarks())

    def play(self, seat: int) -> tuple[Ask[Any], list[Answer]] | None:
        """If the bot faults, returns the question that it failed and all its answers."""
        referee, rng = Referee(self.loaded.game, seat, names=self.names), Random(seat)
        answers: list[Answer] = []
        with seat_player(self.bot, self.loaded, self.limits, self.access) as player:
            while referee.waiting and len(answers) < MOVES_IN_A_SEAT:
                choice = referee.waiting[0]
                if choice.seat != seat:
                    referee.move(choice.seat, rng.choice(choice.moves))
                    continue
                ask, began = referee.ask(choice, self.limits.move_time), time.monotonic()
                answers.append(answer := player.answer(ask))
                self.remarks |= dict.fromkeys(answer.remarks)
                if answer.move is None:
                    return ask, answers
                self.starts += [time.monotonic() - began] * (len(answers) == 1)
                self.times.append(answer.seconds)
                referee.move(seat, answer.move)
        return None

    def _remarks(self) -> list[str]:
        if not self.times:
            return []
        usual, limit = median(self.times), self.limits.move_time
        remarks = [f"A move takes {duration(usual)} of CPU time, and {duration(max(self.times))} at worst."]
        starts_slowly = min(self.starts) > (limit + self.first_move_time) / 2 > limit
        if starts_slowly and not self.protocol.process_per_move:
            remarks.append(
                f"Slow start: its first move came after {duration(min(self.starts))}, which uses most of "
                f"the {self.first_move_time:g} s that a first move has."
            )
        return [*remarks, *self.remarks, *filter(None, [self.differences])]

    def _diagnosis(self, ask: Ask[Any], answers: list[Answer]) -> str:
        last = answers[-1]
        assert last.fault
        fact = f"At its move {len(answers)} it {last.fault.detail}."
        if last.fault.kind == "timeout":
            collects = "CPU" in last.fault.detail and PurePath(self.bot.run.words[0]).name == "java"
            parts = self._lateness(ask, answers), fact, _COLLECTING * collects, self.differences
            return " ".join(filter(None, parts))
        if last.fault.kind == "illegal":
            return f"{self._wrong_reply(ask, answers)} At its move {len(answers)}, {last.fault.detail}."
        if last.fault.kind == "crash" and len(answers) > 1 and last.fault.detail.endswith(" status 0"):
            return f"It stops early: one process plays a whole game, so read requests in a loop. {fact}"
        if last.fault.kind == "output":
            return f"Too much on stdout: print only the move there, and debug text to stderr. {fact}"
        return f"It fails ({last.fault.kind}). {fact}"

    def _wrong_reply(self, ask: Ask[Any], answers: list[Answer]) -> str:
        reply = answers[-1].reply
        if not reply:
            return "It printed nothing on stdout."
        if self.hosted:
            return "Its function must return a legal action."
        move = self.protocol.move(self.loaded, reply)
        if move is None or _shape(move) not in map(_shape, ask.legal[:1000]):
            return (
                "Its reply is no move. If that is debug text, send it to stderr: "
                "stdout takes the move alone, on one line."
            )
        if not self.protocol.process_per_move and len(answers) > 1 and reply == answers[-2].reply:
            return "It repeats its last move. Does it print two lines on stdout for one request?"
        return "It plays an illegal move."

    def _lateness(self, ask: Ask[Any], answers: list[Answer]) -> str:
        last = answers[-1]
        slow = "It is too slow: think less, or ask for a longer --move-time."
        if self.protocol.process_per_move:
            return "It does not exit after its move." if last.reply else f"{slow} Its start counts too."
        if last.fault and "asleep" in last.fault.detail and last.reply:
            return "No newline: a reply counts once its line is ended."
        if len(answers) > 1:
            return slow
        if not self.hosted and self._answers_at_end_of_input(ask, last.request):
            return (
                "Output not flushed: it answers only once its input is closed. Flush stdout after each move, "
                f"and read a line at a time. {_FLUSHING}"
            )
        patient = structs.replace(self.limits, time_margin=PATIENCE)
        with seat_player(self.bot, self.loaded, patient, self.access) as player:
            began = time.monotonic()
            if player.answer(ask).move is None:
                return "It never answers. It may wait for more input than the protocol sends, or loop."
            first = time.monotonic() - began
        return (
            f"Slow start: its first move came after {duration(first)}, and has {self.first_move_time:g} s. "
            'Load less, or do the work in the "build" command of bot.toml.'
        )

    def _answers_at_end_of_input(self, ask: Ask[Any], request: str) -> bool:
        program, *arguments = self.bot.run.words
        program = program if "/" in program else self.access.locate(program) or f"./{program}"
        words = ("sh", "-c", f'head -n {len(request.splitlines())} | "$@"', "sh", program, *arguments)
        cut_short = structs.replace(self.bot, run=Command(words, self.bot.run.origin))
        with seat_player(cut_short, self.loaded, self.limits, self.access) as player:
            answer = player.answer(ask)
        return bool(answer.reply) and (answer.fault is None or answer.fault.kind != "timeout")


def _shape(text: str) -> str:
    """Returns the same value for texts that could be moves of one notation."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text))
