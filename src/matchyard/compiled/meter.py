# cython part
"""Counts the nodes of a search that has released the GIL."""

from collections.abc import Callable

import cython

from matchyard.compiled.interrupt import check_interrupt

METER_BATCH = cython.declare(cython.const[cython.ulonglong], 1 << 15)  # some milliseconds


@cython.final
@cython.cclass
class Meter:
    """Hands the count in batches to `spend`, which stops the search by raising. So does Ctrl-C."""

    nodes: cython.ulonglong
    reported: cython.ulonglong
    spend: Callable[[int], object]

    def __init__(self, spend: Callable[[int], object]) -> None:
        self.spend = spend

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def tick(self) -> cython.int:
        self.nodes += 1
        return self.flush() if self.nodes % METER_BATCH == 0 else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def flush(self) -> cython.int:
        check_interrupt()
        with cython.gil:
            self.spend(self.nodes - self.reported)
        self.reported = self.nodes
        return 0
