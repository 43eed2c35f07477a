"""Estimates the time of children whose accounts are discarded, where no performance counter has it."""

from matchyard.sandbox.portable import ProcessTree

SURE = 3  # samples in a row that find too little, since one can miss an account that is moving to a parent
MISSED = 2  # samples after an ending that count too, since many fall between two brief children


class Discards:
    """Finds out that a program discards accounts, and then charges it the time in which children ended.

    The accounts show time only in ticks, which a brief child does not reach, but show each page fault.
    """

    def __init__(self, tree: ProcessTree) -> None:
        self._tree = tree
        self._living: dict[int, int] = {}  # the faults of each process
        self._ended = 0  # the faults that processes had when they were last seen
        self._before: int | None = None  # the faults of the supervisor's earlier children
        self._shortfalls = self._to_count = 0
        self._turnover = 0.0

    def sample(self, unexplained: float, *, lacks_time: bool) -> float:
        """Returns the seconds to charge so far.

        `unexplained` is the time since the last sample that no living process has used. Clocks move in
        ticks, so it may be negative. `lacks_time` says that the accounts show less time than ended
        processes were seen to use.
        """
        tree = self._tree
        _, in_supervisor = tree.page_faults(tree.root.pid) or (0, 0)
        self._before = in_supervisor if self._before is None else self._before
        found = {pid: faults for pid in tree.members if (faults := tree.page_faults(pid))}
        accounted = in_supervisor - self._before + sum(reaped for _, reaped in found.values())
        if self._shortfalls < SURE:
            self._shortfalls = self._shortfalls + 1 if lacks_time or accounted < self._ended else 0
        gone = (self._living.keys() | tree.members.keys()) - found.keys()
        self._ended += sum(self._living.get(pid, 0) for pid in gone)
        self._living = {pid: own for pid, (own, _) in found.items()}
        self._to_count = 1 + MISSED if gone else self._to_count - 1
        self._turnover += unexplained if self._to_count > 0 else 0
        return max(self._turnover, 0.0) if self._shortfalls == SURE else 0.0
