"""Estimates the time of children whose accounts are discarded, where no performance counter has it."""

from matchyard.sandbox.portable import ProcessTree

SURE = 3  # samples in a row. One can miss a brief child, or an account that is moving to a parent


class Discards:
    """Finds out that a program discards accounts, and then charges it the time in which children ended.

    The accounts show time only in ticks, which a brief child does not reach, but show each page fault.
    """

    def __init__(self, tree: ProcessTree) -> None:
        self._tree = tree
        self._living: dict[int, int] = {}  # each process's own faults
        self._due: int | None = None  # the least that the accounts must show, from processes that have ended
        self._shortfalls, self._quiet = 0, SURE  # samples in a row with too few faults, and with no ending
        self._turnover = 0.0

    def sample(self, passed: float, *, lacks_time: bool) -> float:
        """Returns the seconds to charge so far. `lacks_time` says that the accounts' time is too low."""
        tree = self._tree
        earlier = (tree.page_faults(tree.root.pid) or (0, 0))[1]
        found = {pid: faults for pid in tree.members if (faults := tree.page_faults(pid))}
        self._due = earlier if self._due is None else self._due
        if self._shortfalls < SURE:
            is_short = lacks_time or earlier + sum(reaped for _, reaped in found.values()) < self._due
            self._shortfalls = self._shortfalls + 1 if is_short else 0
        gone = (self._living.keys() | tree.members.keys()) - found.keys()
        self._due += sum(self._living.get(pid, 0) for pid in gone)
        self._quiet = 0 if gone else self._quiet + 1
        self._turnover += passed if self._quiet < SURE else 0
        self._living = {pid: own for pid, (own, _) in found.items()}
        return self._turnover if self._shortfalls == SURE else 0.0
