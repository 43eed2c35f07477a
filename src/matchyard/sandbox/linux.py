"""The Linux backend. Its supervisor adopts orphans, so nothing that a program starts can leave the tree."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from matchyard.sandbox.counter import CpuCounter
from matchyard.sandbox.portable import ProcessTree

STALE = 0.1  # seconds after which processes are listed again, whatever the kernel's counter says
MIN_MAPPED = 16 * 2**20
"""The least that a deleted file counts as when only a mapping holds it, since only root can see its size."""
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_PIDFD_OPEN = 434  # on every architecture
# The system calls read and readv.
_READS = {"x86_64": (0, 19), "aarch64": (63, 65), "riscv64": (63, 65)}.get(os.uname().machine, ())
_TICKS = os.sysconf("SC_CLK_TCK")
_libc = ctypes.CDLL(None)


class LinuxProcessTree(ProcessTree):
    adopts_orphans = one_core = True

    def __init__(self, root: int) -> None:
        super().__init__(root)
        self._loadavg = os.open("/proc/loadavg", os.O_RDONLY)  # its last word is the newest process's number
        self._newest, self._looked = b"", 0.0

    def close(self) -> None:
        os.close(self._loadavg)

    def refresh(self, *, force: bool = False, enough: int = sys.maxsize) -> bool:
        newest = os.pread(self._loadavg, 99, 0).rpartition(b" ")[2]
        if newest == self._newest and time.monotonic() - self._looked < STALE and not force:
            return False
        self._newest, self._looked = newest, time.monotonic()
        return self._find_chain() or super().refresh(enough=enough)

    def is_one_thread(self) -> bool:
        return self._find_chain() and len(self.members) == 1

    def _find_chain(self) -> bool:
        """Sets `members` if the tree is one process or a parent and its child, with a thread each.

        That is far quicker than a list of all processes. An orphan moves up, so ancestors are read again.
        """
        with suppress(OSError, psutil.Error):
            chain = [self.root.pid]
            while len(children := _children(chain[-1])) == 1 and len(chain) < 3:
                if not _has_one_thread(children[0]):  # each thread has its own list of children
                    return False
                chain += children
            if children:
                return False
            if all(_children(parent) == [child] for child, parent in pairwise(reversed(chain))):
                self.members = {pid: self.members.get(pid) or psutil.Process(pid) for pid in chain[1:]}
                return True
        return False

    def is_busy(self) -> bool:
        self.refresh(force=True)
        before = self.progress()
        if any(_is_busy(thread) for pid in self.members for thread in _threads(pid)):
            return True
        self.refresh(force=True)
        return self.progress() != before  # one may have woken another, or started it, during the look

    def is_reading(self, pipe: int) -> bool:
        for thread in (each for pid in self.members for each in _threads(pid)):
            with suppress(OSError, ValueError):
                call, descriptor = _blocked_in(thread)[:2]
                if int(call) in _READS and os.path.samefile(f"{thread}/fd/{int(descriptor, 16)}", pipe):
                    return True
        return False

    def cpu_time(self, member: psutil.Process) -> float:
        return time.clock_gettime(~member.pid << 3 | 2)  # as clock_getcpuclockid(3); /proc has only ticks

    def reaped_time(self, parent: psutil.Process) -> float:
        return sum(map(int, _stat(f"/proc/{parent.pid}")[13:15])) / _TICKS  # psutil takes far longer

    def page_faults(self, pid: int) -> tuple[int, int] | None:
        fields = _stat(f"/proc/{pid}")
        return (int(fields[7]), int(fields[8])) if fields else None

    def counter(self) -> CpuCounter | None:
        with suppress(OSError):
            return CpuCounter(self.root.pid)
        return None

    def deleted_bytes(self, folder: str) -> int:
        mapped: dict[int, int] = {}  # by inode, so that a file held twice counts once
        opened: dict[int, int] = {}
        for pid in self.members:
            for thread in _threads(pid)[-1:]:  # threads share their files, and the first may have ended
                with suppress(FileNotFoundError, ProcessLookupError):
                    for inode, length in _deleted_mappings(thread, folder):
                        mapped[inode] = max(length, mapped.get(inode, MIN_MAPPED))
                    opened.update(_deleted_open_files(thread, folder))
        return sum((mapped | opened).values())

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


def _has_one_thread(pid: int) -> bool:
    return os.stat(f"/proc/{pid}/task").st_nlink == 3  # two, and one for each thread


def _children(pid: int) -> list[int]:
    """Returns the first few children of a process's first thread."""
    listing = os.open(f"/proc/{pid}/task/{pid}/children", os.O_RDONLY)
    try:
        return [int(word) for word in os.read(listing, 64).split()]
    finally:
        os.close(listing)


def _threads(pid: int) -> list[str]:
    """Returns the folder in /proc of each thread of a process."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    return []


def _deleted_mappings(thread: str, folder: str) -> Iterator[tuple[int, int]]:
    """Yields the inode of each deleted file that a thread has mapped, and the length of that mapping."""
    for line in Path(thread, "maps").read_bytes().splitlines():
        if line.endswith(b" (deleted)") and os.fsencode(folder) in line:
            addresses, _, _, _, inode = line.split()[:5]
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            yield int(inode), end - start


def _deleted_open_files(thread: str, folder: str) -> Iterator[tuple[int, int]]:
    """Yields the inode and size of each. PermissionError means that the thread hides them."""
    device = os.stat(folder).st_dev
    try:
        for descriptor in os.listdir(f"{thread}/fd"):
            with suppress(FileNotFoundError):
                file = os.stat(f"{thread}/fd/{descriptor}")
                if file.st_nlink == 0 and file.st_dev == device:
                    yield file.st_ino, file.st_size
    except PermissionError:
        if Path(thread, "maps").read_bytes():  # otherwise it is only exiting
            raise


def _stat(folder: str) -> list[bytes]:
    """Returns the fields of a `stat` file in /proc from the state on, or none if the process is gone."""
    try:
        with open(f"{folder}/stat", "rb", buffering=0) as file:
            return file.read(1024).rpartition(b") ")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def _blocked_in(thread: str) -> list[str]:
    """Returns a thread's system call and its arguments, or "running", or nothing if they are hidden."""
    with suppress(OSError):
        return Path(thread, "syscall").read_text().split()
    return []


def _is_busy(thread: str) -> bool:
    """D waits for the disk. A thread has the state S from a moment before it sleeps, and may never do so."""
    return _stat(thread)[:1] in ([b"R"], [b"D"]) or _blocked_in(thread) == ["running"]


def _wants_core(pid: int) -> bool:
    """Says whether any thread of a process is running or waiting to run. It is usually the first."""
    return _stat(f"/proc/{pid}")[:1] == [b"R"] or any(_stat(each)[:1] == [b"R"] for each in _threads(pid))
