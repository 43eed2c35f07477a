"""Runs the host's referee. It is not confined, but a supervisor bounds it and ends all that it starts."""

import select
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from matchyard.contest.sandbox.process import Process, describe_exit
from matchyard.contest.sandbox.sandbox import Access, Sandbox
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.contest.sandbox.system import without_java_notice
from matchyard.core.errors import HostError

TICK = 0.02
RAM_MB = 4096
MAX_LOG = 2**20  # bytes from its end that are kept
MAX_OUTPUT = 64 * 2**20


class RefereeError(HostError):
    """The referee has failed in one game. The message goes on from "The referee"."""

    attempts = 3
    """In all, before the run stops."""
    log = ""


class RefereeHung(RefereeError):
    attempts = 2


def referee_sandbox(files: Mapping[str, bytes] = {}) -> Sandbox:
    """Returns a sandbox on a build's terms: it has room for a replay, and is not on the players' core."""
    return Sandbox.acquire(Snapshot(dict(files)), Access(confined=False), RAM_MB, building=True)


def in_folder(folder: Path, words: Sequence[str]) -> list[str]:
    """Returns a command that runs another in a folder, where a program that is not on PATH may be."""
    is_local = "/" not in words[0] and not shutil.which(words[0]) and (folder / words[0]).is_file()
    return ["/bin/sh", "-c", 'cd "$0" && exec "$@"', str(folder), "./" * is_local + words[0], *words[1:]]


def wait_for(watched: Mapping[int, int]) -> list[int]:
    """Waits up to a tick for these poll events, and returns the descriptors that have one."""
    poll = select.poll()
    for descriptor, events in watched.items():
        poll.register(descriptor, events)
    return [descriptor for descriptor, _ in poll.poll(TICK * 1000)]


class RunningReferee:
    def __init__(self, sandbox: Sandbox, command: Sequence[str], timeout: float) -> None:
        """It has hung after `timeout` seconds with no progress. Waiting for a core does not count."""
        self.timeout, self.output = timeout, bytearray()
        self._log = bytearray()
        self._stalled = 0.0
        self.process = Process(sandbox, command, on_log=self.add_to_log)

    @property
    def log(self) -> str:
        return without_java_notice(self._log[-MAX_LOG:].decode(errors="replace"))

    def clear_log(self) -> None:
        self._log.clear()

    def add_to_log(self, data: bytes) -> None:
        self._log += data
        if len(self._log) > 2 * MAX_LOG:
            del self._log[:-MAX_LOG]

    def pump(self) -> None:
        self.output += self.process.pump()
        if len(self.output) > MAX_OUTPUT:
            raise RefereeError(f"printed more than {MAX_OUTPUT >> 20} MB")

    def progressed(self) -> None:
        self._stalled = 0.0

    def stalled(self, seconds: float) -> None:
        self._stalled += seconds
        if self._stalled > self.timeout:
            raise RefereeHung(f"made no progress in {self.timeout:g} s, which is its timeout")

    def line(self) -> bytes | None:
        """Waits for its next line. Returns None once it has exited, in whatever way."""
        sampled, searched, is_first = time.monotonic(), 0, True
        while (end := self.output.find(b"\n", searched)) < 0:
            searched = len(self.output)
            if self.process.is_over:
                if not self.output:
                    return None
                self.output += b"\n"
                continue
            wait_for(self.process.watched())
            self.pump()
            if (passed := time.monotonic() - sampled) > TICK:
                self.stalled(passed - self.process.sample(passed, first=is_first)[1])
                sampled, is_first = sampled + passed, False
        line = bytes(self.output[: end + 1])
        del self.output[: end + 1]
        return line

    def check_exit(self) -> None:
        """Raises RefereeError unless the referee, which has ended, ended well."""
        ended = self.process.stop()
        if ended.violation or ended.status:
            raise RefereeError(ended.violation.detail if ended.violation else describe_exit(ended.status))
