"""An entry in a game that somebody else referees: its sandbox, and all that the record keeps of it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b

from matchyard.contest.entries.data_file import DataFile
from matchyard.contest.entries.entry import Limits, Program
from matchyard.contest.entries.players import (
    START_ALLOWANCE,
    TIME_TO_EXIT,
    Saved,
    program_sandbox,
    saved_data,
)
from matchyard.contest.formats.base import Seat, Terms
from matchyard.contest.formats.outside.running import RefereeError
from matchyard.contest.formats.tables import LOG_PER_GAME
from matchyard.contest.sandbox.process import LOG_TAIL, Process, describe_exit
from matchyard.contest.sandbox.sandbox import Sandbox
from matchyard.core.answer import Violation
from matchyard.core.outcome import FaultKind
from matchyard.core.record import Fault, Note

MAX_MOVES = 200_000  # of one seat
MAX_NUMBERS, MAX_KEY, MAX_NUMBER = 32, 40, 1e15
_REPORT = re.compile(rb"^[ \t]*\[PDATA(\+?)\][ \t]*([^\s=]+)[ \t]*=[ \t]*(\S+)", re.MULTILINE)


class Seated:
    def __init__(
        self, seat: int, program: Program, sandbox: Sandbox, data: DataFile | None, limits: Limits
    ) -> None:
        self.seat, self.program, self._sandbox, self._data = seat, program, sandbox, data
        self.move_time = limits.move_time + limits.time_margin
        self.time_to_exit = min(self.move_time, 60) + START_ALLOWANCE if data else TIME_TO_EXIT
        self.process: Process | None = None
        self.has_started = False
        self.times: list[float] = []
        self.notes: list[Note] = []
        self.numbers: dict[str, float] = {}
        self.fault: Fault | None = None
        self.request = self.reply = b""
        """The end of each, for its latest move."""
        self._sent, self._answered = blake2b(), blake2b()
        self._log = self._stderr = self._unfinished = b""
        self._log_left = LOG_PER_GAME

    @property
    def transcript(self) -> bytes:
        """A hash of all that it read and printed."""
        return self._sent.digest() + self._answered.digest()

    def start(self, arguments: Sequence[str] = (), on_log: Callable[[bytes], None] | None = None) -> Process:
        def logged(data: bytes) -> None:
            self._logged(data)
            if self._data:
                self._data.on_log(data)
            if on_log:
                on_log(data)

        self.has_started = True
        on_rest = self._data.on_rest if self._data else None
        self.process = Process(
            self._sandbox, [*self.program.command, *arguments], on_log=logged, on_rest=on_rest
        )
        return self.process

    def ask(self, request: bytes, lines: int, limit: float) -> bytes | None:
        """Makes one move of so many lines. After a fault it returns None, and the program is gone."""
        reply = (self.process or self.start()).ask(request, limit, lines)
        self.begin_move()
        self.sent(request)
        self.answered(reply.output)
        self.end_move(reply.seconds)
        if reply.is_answer:
            return reply.output
        self.blame(reply.failure)
        self.process = None
        self._ended(reply.status, reply.cut_off)
        return None

    def begin_move(self) -> None:
        self.request = self.reply = b""

    def sent(self, data: bytes) -> None:
        self._sent.update(data)
        self.request = (self.request + data)[-LOG_TAIL:]

    def answered(self, data: bytes) -> None:
        self._answered.update(data)
        self.reply = (self.reply + data)[-LOG_TAIL:]

    def end_move(self, seconds: float) -> None:
        self.times.append(round(seconds, 6))
        self._keep_log()
        if len(self.times) > MAX_MOVES:
            raise RefereeError(f"asked one player for more than {MAX_MOVES:,} moves")

    def blame(self, violation: Violation) -> None:
        """Records a fault in its latest move, unless it has one already."""
        self.fault = self.fault or self.as_fault(violation.kind, violation.detail)

    def as_fault(self, kind: FaultKind, detail: str) -> Fault:
        texts = (each.decode(errors="replace") for each in (self.request, self.reply, self._stderr))
        request, reply, stderr = (text.rstrip() for text in texts)
        step, seconds = max(len(self.times) - 1, 0), sum(self.times[-1:])
        return Fault(kind, self.seat, step, detail, request, reply, stderr, seconds)

    def report(self, numbers: Mapping[str, object]) -> None:
        """Keeps the values that are numbers, or text that spells one. No table may show the seed."""
        for key, value in numbers.items():
            fits = key in self.numbers or (len(self.numbers) < MAX_NUMBERS and len(key) <= MAX_KEY)
            if fits and key.lower() != "seed" and isinstance(value, str | bytes | int | float):
                with suppress(ValueError, OverflowError):
                    if abs(float(value)) < MAX_NUMBER:
                        self.numbers[key] = float(value)

    def stop(self) -> Violation | None:
        """Kills the program. Returns the bound that it broke, or how it crashed, if it had ended so."""
        assert self.process
        process, self.process = self.process, None
        is_over, ended = process.is_over, process.stop()
        self._ended(ended.status, bool(ended.violation) or ended.status < 0 or ended.cut_off or not is_over)
        return ended.violation or (Violation("crash", describe_exit(ended.status)) if is_over else None)

    def finish(self) -> Saved:
        """Ends its input, and gives it a moment to exit."""
        if self.process:
            process, self.process = self.process, None
            reply = process.finish(self.time_to_exit)
            self._ended(reply.status, reply.cut_off)
        self._logged(b"\n" * bool(self._unfinished))
        self._keep_log()
        return saved_data(self._data)

    def end(self) -> None:
        if self.process:
            self.process.end()

    def _ended(self, status: int | None, cut_off: bool) -> None:
        if self._data:
            how = "did not exit by itself" if cut_off else describe_exit(status or 0)
            self._data.settle(status, cut_off, how)

    def _logged(self, data: bytes) -> None:
        self._log, self._stderr = (self._log + data)[-LOG_TAIL:], (self._stderr + data)[-LOG_TAIL:]
        lines, _, unfinished = (self._unfinished + data).rpartition(b"\n")
        self._unfinished = unfinished[:LOG_TAIL]
        for adds, name, value in _REPORT.findall(lines) if b"[PDATA" in lines else ():
            key = name.decode(errors="replace")
            with suppress(ValueError):
                self.report({key: float(value) + (self.numbers.get(key, 0) if adds else 0)})

    def _keep_log(self) -> None:
        text, self._log = self._log.decode(errors="replace").rstrip(), b""
        if text and self._log_left > 0:
            self._log_left -= len(text)
            self.notes.append(Note(max(len(self.times) - 1, 0), self.seat, text))


@contextmanager
def seating(seats: Sequence[Seat], terms: Terms) -> Iterator[dict[int, Seated]]:
    """Yields the seats that programs have, by number. None of their processes outlasts the block."""
    with ExitStack() as stack:
        seated = {}
        for number, seat in enumerate(seats):
            if isinstance(seat.entry, Program):
                held = program_sandbox(seat.entry, terms.limits, terms.access, seat.data)
                seated[number] = Seated(number, seat.entry, *stack.enter_context(held), terms.limits)
                stack.callback(seated[number].end)
        yield seated
