"""All the descendants of one process, found cheaply enough to ask at every move."""

import os
import sys
import time
from contextlib import suppress

import psutil

STALE = 0.1  # seconds after which processes are listed again, whatever the kernel's counter says
FORGET = 2.0  # seconds without a listing after which a stranger's number may have been reused


class Tree:
    """`root` is a supervisor: it adopts orphans, so nothing that a bot starts can leave the tree."""

    def __init__(self, root: int) -> None:
        self.root = psutil.Process(root)
        self.members: dict[int, psutil.Process] = {}
        self._strangers: set[int] = set()
        self._listed = 0.0
        self._newest = b""
        self._counter = open("/proc/loadavg", "rb", buffering=0) if sys.platform == "linux" else None  # noqa: SIM115

    def close(self) -> None:
        if self._counter:
            self._counter.close()

    def refresh(self, *, force: bool = False, enough: int = sys.maxsize) -> bool:
        """Updates `members` if a process may have been born, and says whether it looked.

        It gives up once there are more than `enough`, so that a fork bomb cannot keep it busy.
        """
        now = time.monotonic()
        # The last word of /proc/loadavg is the number of the newest process.
        newest = os.pread(self._counter.fileno(), 99, 0).rpartition(b" ")[2] if self._counter else b""
        if newest == self._newest and now - self._listed < STALE and not force:
            return False
        alive = set(psutil.pids())
        self._strangers = self._strangers & alive if now - self._listed < FORGET else {0}
        self._strangers.add(0)
        self._newest, self._listed = newest, now
        self.members = {pid: member for pid, member in self.members.items() if pid in alive}
        for pid in sorted(alive - self._strangers - self.members.keys() - {self.root.pid}):
            if len(self.members) > enough:
                break
            with suppress(psutil.Error):  # it has ended, and its children will show a new parent next time
                self._place(pid)
        return True

    def _place(self, pid: int) -> None:
        """Files a process, and any of its ancestors that are new, under members or strangers."""
        line: list[psutil.Process] = []
        while pid != self.root.pid and pid not in self.members and pid not in self._strangers:
            line.append(psutil.Process(pid))
            pid = line[-1].ppid()
        if pid in self._strangers:
            self._strangers.update(process.pid for process in line)
        else:
            self.members.update((process.pid, process) for process in line)

    def signal(self, number: int) -> None:
        for pid in self.members:
            try:  # noqa: SIM105 (this runs at every move, and `suppress` is slow)
                os.kill(pid, number)
            except OSError:
                pass

    def wants_a_core(self) -> bool:
        """Whether any thread is running or waiting to run."""
        for member in self.members.values():
            with suppress(psutil.Error, OSError):
                threads = os.listdir(f"/proc/{member.pid}/task") if sys.platform == "linux" else [member.pid]
                if any(psutil.Process(int(each)).status() == psutil.STATUS_RUNNING for each in threads):
                    return True
        return False
