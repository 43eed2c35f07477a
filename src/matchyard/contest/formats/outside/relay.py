"""Lets a referee start the players itself, while each stays in its sandbox and on our clock.

What the referee starts is a stand-in: a shell script that lends us its three streams, and ends as the entry
did. We pass the text on, so we see when each move starts. On Linux we open the script's pipes through /proc.
Elsewhere, or if the referee gave it sockets or files, it copies them to and from named pipes.
"""

import os
import select
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from matchyard.contest.entries.players import START_ALLOWANCE
from matchyard.contest.formats.outside.running import TICK, RunningReferee, wait_for
from matchyard.contest.formats.outside.seats import Seated
from matchyard.contest.sandbox import crowding
from matchyard.contest.sandbox.clock import WALL_FACTOR, too_slow
from matchyard.contest.sandbox.process import MAX_REPLY
from matchyard.core.answer import Violation
from matchyard.core.record import Fault

# The script alone holds the pipe .end, so we can tell when the referee has killed it.
STAND_IN = rb"""#!/bin/sh
exec 7<"$0.end" 8>"$0.call"
own=/proc/$$/fd
if [ -p $own/0 ] && [ -p $own/1 ] && { [ -p $own/2 ] || [ -c $own/2 ]; }; then
  exec 4<&0 5>&1 6>&2 # while a command is redirected, the shell moves 0, 1 and 2 about
  printf '%s\0' $own $# "$@" >&8
else
  exec 3<&0 4>"$0.in" 5<"$0.out" 6<"$0.err" </dev/null
  printf '%s\0' "" $# "$@" >&8
  cat <&3 >&4 2>/dev/null 5<&- 6<&- 7<&- &
  exec 3<&- 4>&-
  cat <&6 >&2 5<&- 7<&- &
  cat <&5 6<&- 7<&-
  wait $!
fi
read status <&7
exit ${status:-1}
"""
MAX_UNREAD = 2**20  # bytes of a player's stdout or stderr that wait for the referee


class _Pipes:
    """Our ends of the pipes for one start of a stand-in."""

    def __init__(self, script: Path) -> None:
        self._paths = [f"{script}.{name}" for name in ("in", "out", "err", "end")]
        self._open: list[int] = []
        for path in self._paths:
            os.mkfifo(path, 0o600)
        # A pipe opens for writing only while it has a reader, so we are one until the stand-in is.
        self.input, *self._readers = (self._hold(path, os.O_RDONLY) for path in self._paths)
        self.output, self.errors, self.end = (self._hold(path, os.O_WRONLY) for path in self._paths[1:])

    def _hold(self, path: str, mode: int) -> int:
        self._open.append(os.open(path, mode | os.O_NONBLOCK))
        return self._open[-1]

    def hand_over(self, own: str) -> None:
        """`own` is the folder of the stand-in's descriptors, if we are to use those."""
        for path in self._paths:
            os.unlink(path)
        self.close(*self._readers)
        with suppress(FileNotFoundError, ProcessLookupError):  # it has been killed, as `end` will show
            if own:
                modes = {4: os.O_RDONLY, 5: os.O_WRONLY, 6: os.O_WRONLY}
                self.input, self.output, self.errors = [self._hold(f"{own}/{at}", modes[at]) for at in modes]
        self.unsent = {self.errors: bytearray(), self.output: bytearray()}  # a log comes before its answer

    def flush(self) -> None:
        for pipe, data in self.unsent.items():
            try:
                del data[: os.write(pipe, data) if data else 0]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                data.clear()

    def close(self, *pipes: int) -> None:
        for pipe in pipes or list(self._open):
            self._open.remove(pipe)
            os.close(pipe)


class StandIn:
    """One seat's link. A move lasts from input that follows the player's output to the next such input."""

    def __init__(self, script: Path, seated: Seated, cleanup: ExitStack) -> None:
        self.seated, self._script = seated, script
        os.mkfifo(f"{script}.call", 0o600)
        self._calls, self._call = os.open(f"{script}.call", os.O_RDWR | os.O_NONBLOCK), b""
        cleanup.callback(os.close, self._calls)
        self._next = _Pipes(script)
        self._pipes: _Pipes | None = None
        cleanup.callback(self._close)
        self.owes_reply = False
        """Whether it has not answered since it was started, or last sent input."""
        self.trouble: Fault | None = None
        """What went wrong for it, which is a fault only if the referee says that it had one."""
        self.verdict: Fault | None = None
        """The fault that the referee gave it, as against one for a limit of ours."""
        self._dismissed_at: float | None = None
        self._has_input = self._is_playing = self._is_mid_line = False
        self._printed, self._before, self._status, self.limit = 0, 0.0, 0, 0.0

    @property
    def is_awaited(self) -> bool:
        """Whether the referee may be waiting for its answer, the end of its line, or its exit."""
        is_unfinished = self._is_mid_line or not self._has_input
        return self.owes_reply or bool(self.seated.process and self._pipes and is_unfinished)

    def watched(self) -> dict[int, int]:
        events = {self._calls: select.POLLIN} | (self.seated.process.watched() if self.seated.process else {})
        if pipes := self._pipes:
            events |= {pipe: select.POLLOUT for pipe, data in pipes.unsent.items() if data} | {pipes.end: 0}
            events |= {pipes.input: select.POLLIN} if self._has_input else {}
        return events

    def serve(self, ready: Sequence[int]) -> bool:
        """Moves what is ready to move. Says whether the game has gone on."""
        pipes, moved = self._pipes, False
        if pipes and self._has_input and pipes.input in ready:
            moved = self._take_input(os.read(pipes.input, MAX_REPLY))
        if process := self.seated.process:
            if output := process.pump():
                moved = self._take_output(output)
            if process.is_over:
                self.stop()
        if pipes:
            pipes.flush()
            if pipes.end in ready or not (self.seated.process or any(pipes.unsent.values())):
                self.dismiss()
        if self._calls in ready:
            self._call += os.read(self._calls, MAX_REPLY)
            words = self._call.split(b"\0")[:-1]
            if len(words) > 1 and len(words) > 1 + int(words[1]):
                self._call, moved = b"", True
                self._start(words[0].decode(), [os.fsdecode(word) for word in words[2:]])
        return moved

    def sample(self, passed: float, *, first: bool) -> float:
        """Holds the player to its clock. Returns how many of the last `passed` seconds it slept."""
        if not (process := self.seated.process):
            return passed
        worked, waited = process.sample(passed, first=first)
        if self.owes_reply:
            crowding.record(waited)
        if (seconds := process.used() - self._before) > self.limit:
            self.stop(Violation("timeout", too_slow(seconds, self.limit)))
        elif self._dismissed_at and time.monotonic() > self._dismissed_at + self.seated.time_to_exit:
            self._dismissed_at += waited
            if waited < passed / 2:
                self.stop()
        return passed - worked - waited

    def stop(self, violation: Violation | None = None) -> None:
        """Ends the player. A limit that it broke is a fault, unless the referee had finished with it."""
        if not (process := self.seated.process):
            return
        found = self.seated.stop()
        self._status = int(bool(violation)) or process.stop().status
        self._end_last_move(process.used())
        violation, owed_reply, self.owes_reply = violation or found, self.owes_reply, False
        if violation and violation.kind != "crash" and self._has_input:
            self.seated.blame(violation)
        elif violation and (owed_reply or self._has_input or not self._printed):
            when = " after this answer" * bool(violation.kind == "crash" and self._printed)
            self.trouble = self.seated.as_fault(violation.kind, violation.detail + when)
        elif owed_reply:
            self.trouble = self.seated.as_fault("timeout", "had not answered when the referee ended it")

    def dismiss(self) -> None:
        """Ends the stand-in, and the player's input."""
        if pipes := self._pipes:
            with suppress(BrokenPipeError):
                os.write(pipes.end, b"%d\n" % (self._status if self._status >= 0 else 128 - self._status))
            pipes.close()
            self._pipes, self._dismissed_at = None, time.monotonic()
            if self.owes_reply and not self.seated.program.remembers:  # or it would crowd the others' core
                self.stop()
            self._take_input(b"")

    def conclude(self) -> None:
        """The referee has exited. A player that is still running is left its moment to do so too."""
        self.dismiss()
        if self.seated.process:
            self._end_last_move(self.seated.process.used())

    def _end_last_move(self, used: float) -> None:
        if self._is_playing:
            self._is_playing = False
            self._end_move(used)

    def _close(self) -> None:
        for pipes in filter(None, (self._next, self._pipes)):
            pipes.close()

    def _start(self, own: str, arguments: Sequence[str]) -> None:
        self.dismiss()
        self.stop()
        self._pipes = self._next
        self._pipes.hand_over(own)
        self._next = _Pipes(self._script)
        self._dismissed_at, self._has_input, self._printed, self._before = None, True, 0, 0.0
        self.limit, self.owes_reply = self.seated.move_time + START_ALLOWANCE, True
        self._is_playing, self._is_mid_line = True, False
        self.seated.begin_move()
        self.seated.start(arguments, self._take_errors)

    def _take_input(self, data: bytes) -> bool:
        self._has_input = bool(data)
        if not (process := self.seated.process):
            return False
        if data and self._printed:
            if (seconds := process.used() - self._before) > self.limit:
                self.stop(Violation("timeout", too_slow(seconds, self.limit)))
                return True
            self._end_move(self._before + seconds)
            self.seated.begin_move()
            self._printed, self.limit = 0, self.seated.move_time
        self.owes_reply |= bool(data)
        self.seated.sent(data)
        process.send(data)
        return bool(data)

    def _take_output(self, data: bytes) -> bool:
        """Only the first output after an input is progress, or a player could keep a game going for ever."""
        owed_reply, self.owes_reply = self.owes_reply, False
        self._printed, self._is_mid_line = self._printed + len(data), not data.endswith(b"\n")
        if self._has_input or owed_reply:
            self.seated.answered(data)
        unread = self._pipes.unsent[self._pipes.output] if self._pipes else bytearray()
        unread += data
        if self._printed > MAX_REPLY or len(unread) > MAX_UNREAD:
            self.stop(Violation("output", f"printed more than {MAX_REPLY // 1024} kB for one move"))
        return owed_reply

    def _take_errors(self, data: bytes) -> None:
        if self._pipes and len(unread := self._pipes.unsent[self._pipes.errors]) < MAX_UNREAD:
            unread += data

    def _end_move(self, used: float) -> None:
        self.seated.end_move(max(used - self._before, 0))
        self._before = used


def _awaited(owing: Sequence[StandIn]) -> StandIn:
    """Returns the player that a referee with no clock awaits. The others have had at most a game's set-up."""
    return max(owing, key=lambda each: len(each.seated.request))


def relay(referee: RunningReferee, stand_ins: Sequence[StandIn]) -> None:
    """Serves the stand-ins until the referee exits."""
    referee.process.send(b"")
    sampled, idle, has_moved, is_first = time.monotonic(), 0.0, False, True
    while not referee.process.is_over:
        own = referee.process.watched()
        watched = [each.watched() for each in stand_ins]
        ready = wait_for(own | {pipe: events for each in watched for pipe, events in each.items()})
        if not own.keys().isdisjoint(ready):
            referee.pump()
        for stand_in, pipes in zip(stand_ins, watched, strict=True):
            if not pipes.keys().isdisjoint(ready):
                has_moved |= stand_in.serve(ready)
        if (passed := time.monotonic() - sampled) < TICK:
            continue
        slept = min(each.sample(passed, first=is_first) for each in stand_ins)
        for each in stand_ins:
            each.serve(())
        if has_moved:
            idle = 0.0
            referee.progressed()
        else:
            worked, waited = referee.process.sample(passed, first=is_first)
            owing = [each for each in stand_ins if each.is_awaited]
            idle += min(slept, passed - waited - worked)
            if not owing or worked > passed / 2:
                referee.stalled(min(slept, passed - waited))
            elif idle > WALL_FACTOR * (awaited := _awaited(owing)).limit:
                missing = "answer" if awaited.owes_reply else "whole line"
                awaited.stop(Violation("timeout", f"gave no {missing} in {idle:.2f} s, most of it asleep"))
                idle = 0.0
        sampled, is_first, has_moved = sampled + passed, has_moved, False
    for each in stand_ins:
        each.conclude()
