"""Holds the conversation with one running program, in one loop that never hangs."""

import fcntl
import os
import select
import signal
import sys
import termios
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from matchyard.contest.sandbox import host
from matchyard.contest.sandbox.channel import Ended
from matchyard.contest.sandbox.clock import Deadline, Rest, too_slow
from matchyard.contest.sandbox.portable import ProcessTree
from matchyard.contest.sandbox.sandbox import Sandbox
from matchyard.core.answer import Violation
from matchyard.core.errors import HostError

TICK = 0.01
QUICK = 0.002  # CPU seconds of a move after which a program that `idles` is not paused
LOOK_EVERY = 0.25  # seconds; long beside a round of many seats, so that a move costs the same there
MAX_REPLY = 64 * 1024
LOG_TAIL = 4 * 1024


class Reply(Struct):
    output: bytes
    """What it printed for this request, complete or not."""
    log: str
    """The end of what it wrote on stderr."""
    seconds: float
    violation: Violation | None = None
    status: int | None = None
    """Set if it has ended by itself."""
    cut_off: bool = False
    """Whether it, or a child that was writing, was killed, so that its files may be incomplete."""

    @property
    def text(self) -> str:
        return self.output[:MAX_REPLY].decode("utf-8", "replace").strip().removeprefix("\ufeff")

    @property
    def is_answer(self) -> bool:
        """Whether all that was asked for came in time."""
        return self.violation is None and self.status is None

    @property
    def failure(self) -> Violation:
        """The limit that it broke, or else how it ended."""
        return self.violation or Violation("crash", describe_exit(self.status or 0))


class _Unpaused(threading.local):
    def __init__(self) -> None:
        self.processes: set[Process] = set()


_unpaused = _Unpaused()


def pause_all() -> None:
    """Pauses this thread's programs that were left running, since someone else needs the core for a while."""
    for process in list(_unpaused.processes):
        process.pause()


class Process:
    """One run of a program. It is gone after a reply that is no answer; otherwise call `end`.

    Either `ask` waits for each answer and keeps the clock, or the caller's loop calls `send` and `pump`.
    """

    @host.explaining()
    def __init__(
        self,
        sandbox: Sandbox,
        command: Sequence[str],
        *,
        merge_output: bool = False,
        again: bool = False,
        idles: bool = False,
        on_log: Callable[[bytes], None] | None = None,
        on_rest: Callable[[ProcessTree], None] | None = None,
    ) -> None:
        """With `merge_output`, stdout goes to the log. With `again`, the sandbox prepares another start.

        A pause costs more than a move of a tiny game, so a program that `idles` between its moves is spared
        it while they are quick. All that it uses meanwhile is charged to its next move.

        `on_log` is given all that the program writes on stderr. With `on_rest`, its input ends only once
        it has done what it does after an answer. If it then waits for input, `on_rest` is called first.
        """
        self._sandbox, self._idles, self._on_log, self._on_rest = sandbox, idles, on_log, on_rest
        self._rest: Rest | None = None
        (its_in, self._in), (self._out, its_out), (self._err, its_err) = os.pipe(), os.pipe(), os.pipe()
        self._open = {self._in, self._out, self._err}
        self._poll = select.poll()
        for stream in self._open:
            os.set_blocking(stream, False)
        self._unsent, self._refused = bytearray(), 0
        self._output = self._log = b""
        self._used = self._looked_at = self._asked_at = 0.0
        self._unexplained = 0.0  # seconds of its quick moves that its known processes did not use
        self._only_output = [(self._out, select.POLLIN)]
        self._is_paused = self._is_closed = self._is_input_over = False
        self._ended: Ended | None = None
        self._deadline: Deadline | None = None
        try:
            self._meter = sandbox.start(
                command, [its_in, its_err if merge_output else its_out, its_err], again=again
            )
        finally:
            for stream in (its_in, its_out, its_err):
                os.close(stream)
        self._channel = sandbox.notices
        for stream in (self._out, self._err, self._channel):  # in this order, a log arrives with its reply
            self._poll.register(stream, select.POLLIN)

    def ask(self, request: bytes, limit: float, lines: int = 0) -> Reply:
        """Sends a request and waits for so many lines, or by default for one that is not blank.

        The program is then paused until the next request.
        """
        before = self._asked_at
        started = self._asked_at = time.monotonic()
        self._unsent += request
        if self._idles and not self._is_paused:
            if started > before + TICK:
                self._idles = self._meter.glance() - self._used < TICK  # or it thinks between its moves
            # Until the next look for new processes, they can do less than one move may.
            if self._idles and started < self._looked_at + min(limit / 4, LOOK_EVERY) and not self._output:
                return self._quick_reply(limit) or self._wait(limit, lines, started)
        return self._wait(limit, lines, started)

    def finish(self, limit: float) -> Reply:
        """Ends the program's input, and waits for it to exit. The output is all that is left on stdout."""
        if self._on_rest and not self._ended:
            self._resume()
            while not self._end_input():
                time.sleep(0.0005)
            self._used = self._meter.read()
        self._close(self._in)
        return self._wait(limit, None, time.monotonic())

    def pause(self) -> float:
        """Stops the program until its next request, and returns its time so far."""
        tree = self._sandbox.tree
        self._is_paused = True
        _unpaused.processes.discard(self)
        tree.signal(signal.SIGSTOP)
        stopped = tree.members
        used = self._meter.total(self._ended.seconds) if self._ended else self._meter.read()
        if tree.members is not stopped and tree.members.keys() != stopped.keys():
            tree.signal(signal.SIGSTOP)  # the new processes that the meter has found
            used = self._meter.read()
            tree.signal(signal.SIGSTOP)  # and any that those started meanwhile
        return used

    def stop(self) -> Ended:
        """Kills the program if it is still running, keeps what it has printed, and says how it ended."""
        try:
            self._ended = self._ended or self._sandbox.stop()
            self._drain()
            return self._ended
        finally:
            self.end()

    @host.explaining()
    def end(self) -> None:
        """Kills the program if it is still running. A second call does nothing."""
        first, self._is_closed = not self._is_closed, True
        _unpaused.processes.discard(self)
        try:
            if first and self._sandbox.running:
                self._sandbox.stop()
        finally:
            for stream in list(self._open):
                self._close(stream)

    def send(self, data: bytes) -> None:
        """Queues input, which `pump` writes. Empty data is the end of the input."""
        self._unsent += data
        self._is_input_over |= not data
        self._write()

    def pump(self) -> bytes:
        """Writes and reads what it can without waiting, and returns the program's new output."""
        self._exchange(0)
        output, self._output = self._output, b""
        return output

    def watched(self) -> dict[int, int]:
        """Returns the descriptors, with their poll events, on which `pump` has work to do."""
        events = dict.fromkeys(self._open - {self._in}, select.POLLIN)
        if self._unsent:
            events[self._in] = select.POLLOUT
        return events if self._ended else events | {self._channel: select.POLLIN}

    def unread(self) -> int:
        """Returns how many bytes of its input the program has not read yet."""
        in_pipe = int.from_bytes(fcntl.ioctl(self._in, termios.FIONREAD, bytes(4)), sys.byteorder)
        return len(self._unsent) + self._refused + in_pipe

    @property
    def is_over(self) -> bool:
        """Whether the program has ended, and `pump` has returned all that it printed."""
        return self._ended is not None and self._open <= {self._in} and not self._output

    @property
    def elapsed(self) -> float:
        """How long its last answer took, less the time that it waited for a core, to within a tick."""
        return self._deadline.elapsed if self._deadline else 0.0

    def used(self) -> float:
        """Returns its CPU seconds so far."""
        self._used = self._meter.total(self._ended.seconds) if self._ended else self._meter.read()
        return self._used

    def sample(self, passed: float, *, first: bool) -> tuple[float, float]:
        """Returns how many of the last `passed` seconds it spent working, and how many waiting for a core."""
        worked = -self._used + self.used()
        return worked, self._sandbox.tree.waited_for_core(passed, worked, first=first)

    def _quick_reply(self, limit: float) -> Reply | None:
        """Returns a quick answer of one line and no log, as most in a tiny game are, with the least work."""
        self._write()
        if self._unsent or self._poll.poll(TICK * 1000) != self._only_output:
            return None
        self._output = output = os.read(self._out, MAX_REPLY)
        seconds = (used := self._meter.glance()) - self._used
        if seconds > QUICK or seconds > limit or output.find(b"\n") != len(output) - 1 or output[:1] <= b" ":
            return None
        self._unexplained += time.monotonic() - self._asked_at - seconds
        if self._unexplained > TICK:  # a new child may be making its moves, and one move would pay for all
            return None
        self._output, self._used = b"", used
        return Reply(output, "", seconds)

    def _wait(self, limit: float, lines: int | None, started: float) -> Reply:
        """Waits for the `lines` of `ask`, or with None for the program's end."""
        self._deadline, check_at, was_nudged = None, started + TICK, False
        try:
            self._write()  # first, so that the program wakes only once
            self._resume()
            while True:
                # A line counts even if the program has exited since. Its exit then answers the next request.
                if self._output and lines is not None and not self._unsent and (answer := self._take(lines)):
                    return self._answered(answer, limit, started)
                if len(self._output) > MAX_REPLY:
                    flood = f"printed more than {MAX_REPLY // 1024} kB for one move"
                    return self._failed(Violation("output", flood), started)
                if self._ended:
                    self.end()
                    seconds = self._charge(self._meter.total(self._ended.seconds), started)
                    violation = self._ended.violation or _lateness(seconds, limit)
                    return self._reply(self._output, seconds, violation, self._ended.status)
                if (now := time.monotonic()) > check_at:
                    check_at = now + TICK
                    if not self._deadline:
                        self._deadline = Deadline(self._sandbox.tree, self._meter, self._used, limit, started)
                    if overrun := self._deadline.overrun():
                        return self._failed(Violation("timeout", overrun), started)
                    if self._deadline.elapsed > TICK:
                        _unpaused.processes.discard(self)
                        pause_all()
                    if not was_nudged and self._deadline.elapsed - self._deadline.seconds > limit / 2:
                        # If a traced program with threads calls exec, its pause can arrive after the resume.
                        was_nudged = True
                        self._sandbox.tree.signal(signal.SIGCONT)
                self._exchange(TICK)
        except (OSError, HostError):
            with suppress(HostError):
                self.end()
            with host.explaining():  # only here, since this method runs at every move
                raise

    def _exchange(self, patience: float) -> None:
        """Reads and writes what is ready, waiting at most `patience` seconds for that."""
        if self._unsent:
            self._poll.register(self._in, select.POLLOUT)
            ready = self._poll.poll(patience * 1000)
            self._poll.unregister(self._in)
        else:
            ready = self._poll.poll(patience * 1000)
        for stream, _ in ready:
            if stream == self._channel:
                self._ended = self._ended or self._sandbox.wait()
                self._drain()
            elif stream != self._in:
                self._read(stream)
        if self._unsent or self._is_input_over:
            self._write()

    def _write(self) -> None:
        if self._unsent:
            try:
                del self._unsent[: os.write(self._in, self._unsent) if self._in in self._open else None]
            except BlockingIOError:
                pass
            except BrokenPipeError:  # it will show itself by exiting, or by saying nothing
                self._refused += len(self._unsent)
                self._unsent.clear()
        if self._is_input_over and not self._unsent:
            self._end_input()

    def _end_input(self) -> bool:
        """Closes the input, unless the program should first come to rest. Says whether it is closed."""
        if self._on_rest and not self._ended and self._in in self._open:
            with host.explaining():
                self._rest = self._rest or Rest(self._sandbox.tree, self._meter, self._in)
                if not self._rest.is_over():
                    return False
                if self._sandbox.tree.is_reading(self._in):
                    if self._err in self._open:
                        self._read(self._err)
                    self._on_rest(self._sandbox.tree)
        self._close(self._in)
        return True

    def _resume(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._sandbox.tree.signal(signal.SIGCONT)

    def _read(self, stream: int) -> bool:
        try:
            data = os.read(stream, MAX_REPLY)
        except BlockingIOError:
            return False
        if not data:
            self._close(stream)
        elif stream == self._out:
            self._output += data
        else:
            self._log = (self._log + data)[-LOG_TAIL:]
            if self._on_log:
                self._on_log(data)
        return bool(data)

    def _drain(self) -> None:
        """Reads what an ended program left in its pipes."""
        while self._err in self._open and self._read(self._err):
            pass
        while self._out in self._open and len(self._output) <= MAX_REPLY and self._read(self._out):
            pass

    def _close(self, stream: int) -> None:
        if stream in self._open:
            self._open.remove(stream)
            if stream == self._in:
                self._unsent.clear()
            else:
                self._poll.unregister(stream)
            os.close(stream)

    def _take(self, lines: int) -> bytes:
        """Takes so many lines, or with 0 the next that is not blank. Returns nothing until they have come."""
        output = self._output if lines else self._output.lstrip()
        if lines and self._ended and not output.endswith(b"\n"):
            output += b"\n"
        *whole, rest = output.split(b"\n", lines or 1)
        if len(whole) < (lines or 1):
            return b""
        self._output = rest
        return output[: len(output) - len(rest)]

    def _answered(self, answer: bytes, limit: float, started: float) -> Reply:
        may_go_on = self._idles and not self._ended and (used := self._meter.read()) - self._used < QUICK
        if may_go_on and len(self._sandbox.tree.members) == 1:
            _unpaused.processes.add(self)
            self._looked_at, self._unexplained = time.monotonic(), 0.0
        else:
            used = self.pause()
        seconds, self._used = self._charge(used, started), used
        if seconds > limit:
            self.end()
            return self._reply(answer, seconds, _lateness(seconds, limit))
        return self._reply(answer, seconds) if self._log else Reply(answer, "", seconds)

    def _failed(self, violation: Violation, started: float) -> Reply:
        seconds = self._charge(self._meter.read(), started)
        violation = self.stop().violation or violation
        return self._reply(self._output, seconds, violation)

    def _charge(self, used: float, started: float) -> float:
        return self._meter.cost(used - self._used, started)

    def _reply(
        self, output: bytes, seconds: float, violation: Violation | None = None, status: int | None = None
    ) -> Reply:
        log, self._log = self._log, b""
        cut_off = bool(violation or (self._ended and (self._ended.cut_off or (status or 0) < 0)))
        return Reply(output, log.decode("utf-8", "replace"), seconds, violation, status, cut_off)


def _lateness(seconds: float, limit: float) -> Violation | None:
    return Violation("timeout", too_slow(seconds, limit)) if seconds > limit else None


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
