"""The Linux backend. Its supervisor adopts orphans, so nothing that a program starts can leave the tree."""

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from matchyard.sandbox.portable import ProcessTree

STALE = 0.1  # seconds after which processes are listed again, whatever the kernel's counter says
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_PIDFD_OPEN = 434  # on every architecture
_libc = ctypes.CDLL(None)


class LinuxProcessTree(ProcessTree):
    adopts_orphans = True

    def __init__(self, root: int) -> None:
        super().__init__(root)
        self._loadavg = os.open("/proc/loadavg", os.O_RDONLY)  # its last word is the newest process's number
        self._newest = b""

    def close(self) -> None:
        os.close(self._loadavg)

    def refresh(self, *, force: bool = False, enough: int = sys.maxsize) -> bool:
        newest = os.pread(self._loadavg, 99, 0).rpartition(b" ")[2]
        if newest == self._newest and time.monotonic() - self._listed < STALE and not force:
            return False
        self._newest = newest
        return super().refresh(enough=enough)

    def cpu_time(self, member: psutil.Process) -> float:
        return time.clock_gettime(~member.pid << 3 | 2)  # as clock_getcpuclockid(3); /proc has only ticks

    def waited_for_core(self, passed: float, worked: float, *, first: bool) -> float:
        asleep = worked < passed / 2 and self.members and not any(map(_wants_core, self.members))
        return 0 if asleep else max(passed - worked, 0)

    def exit_notices(self, pid: int) -> list[int]:
        # Pythons built for old systems, conda's among them, lack os.pidfd_open.
        notice = _libc.syscall(_PIDFD_OPEN, pid, 0)
        return [notice] if notice >= 0 else []

    def become_supervisor(self) -> None:
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))

    def become_program(self) -> None:
        super().become_program()
        _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _threads(pid: int) -> list[str]:
    """Returns the folder in /proc of each thread of a process."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    return []


def _wants_core(pid: int) -> bool:
    """Says whether any thread of a process is running or waiting to run."""
    for thread in _threads(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(thread, "stat").read_bytes().rpartition(b") ")[2].startswith(b"R"):
                return True
    return False
