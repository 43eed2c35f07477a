"""What compiled/ gives to the searches that use it."""

from _thread import interrupt_main
from threading import Timer
from types import SimpleNamespace

import pytest

from matchyard.games.connect4.search import Solver
from matchyard.games.cube.rules import Cube
from matchyard.games.cube.search import Search


def solve_connect4(spend):
    Solver(2, b"").score(0, 0, -22, 22, spend)


def solve_the_big_cube(spend):
    Search(4, 1, True, False).search_move(Cube(4).start(), "0", 64, -1e9, SimpleNamespace(spend=spend))


endless = pytest.mark.parametrize("search", [solve_connect4, solve_the_big_cube])


@endless
def test_another_thread_runs_during_a_search_and_can_interrupt_it(search):
    def interrupted():
        Timer(0.1, interrupt_main).start()
        search(id)  # `id` runs no Python, which would itself notice signals and hand over the GIL

    with pytest.raises(KeyboardInterrupt):
        interrupted()


@endless
def test_nodes_are_reported_in_batches_until_the_receiver_raises(search):
    batches = []

    def spend(nodes):
        batches.append(nodes)
        if len(batches) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        search(spend)
    assert batches == [32_768] * 3


def test_a_table_larger_than_any_address_space_is_a_memory_error():
    with pytest.raises(MemoryError):
        Solver(2**40, b"")
