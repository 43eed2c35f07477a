from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchyard.boards.lines import lines
from matchyard.boards.marks import MARKS, Grid
from matchyard.catalog import find_game
from matchyard.core.moves import perft, position
from matchyard.core.referee import Referee
from matchyard.games.cube.bots import CubeSearch
from matchyard.games.cube.rules import Cube
from matchyard.games.cube.search import Search
from matchyard.games.cube.view import board
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.budget import Budget
from matchyard.search.judge import question
from matchyard.search.values import describe


class InPython(AlphaBeta):
    def estimate(self, game, state, seat):
        lead = 0
        for line in lines((game.size,) * 3, game.size):
            marks = [state.cells[cell] for cell in line]
            own, other = marks.count(MARKS[seat]), marks.count(MARKS[1 - seat])
            if bool(own) != bool(other):
                lead += 4 ** (own - 1) if own else -(4 ** (other - 1))
        return max(-250, min(lead, 250)) / 256


@st.composite
def questions(draw, size, fewest, most):
    """A position of an unfinished game, with up to so many marks."""
    game = Cube(size)
    grid, marks = game.start(), draw(st.integers(fewest, most))
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(marks):
        going_on = [game.play(grid, move) for move in game.turn(grid).moves]
        grid = rng.choice([each for each in going_on if not game.outcome(each)] or [grid])
    return question(game, grid, [])


def opening(bot, size=3):
    return bot.analyse(question(Cube(size), Cube(size).start(), []))


def test_the_published_perft():
    assert [perft(Cube(), Cube().start(), depth) for depth in (1, 2, 3, 4)] == [27, 702, 17550, 421200]


def test_depth_10_proves_all_27_openings():
    scores = [describe(each) for each in opening(CubeSearch(depth=10)).moves]
    assert scores == ["loss in 10"] * 13 + ["win in 7"] + ["loss in 10"] * 13


def test_depth_8_proves_only_the_centre():
    assert [each.move for each in opening(CubeSearch(depth=8)).moves if each.result] == ["13"]


def test_node_count_signature():
    assert opening(CubeSearch(depth=10)).nodes == 8914
    assert opening(CubeSearch(depth=4), size=4).nodes == 290_245


@given(
    st.one_of(
        st.tuples(questions(3, 0, 10), st.integers(1, 3)),
        st.tuples(questions(3, 10, 20), st.integers(3, 5)),
        st.tuples(questions(4, 0, 40), st.integers(1, 2)),
        st.tuples(questions(4, 50, 62), st.integers(3, 5)),
    ),
    st.booleans(),
)
def test_the_kernel_scores_as_the_generic_search_does(case, longest):
    ask, depth = case
    expected = InPython(depth, longest=longest).analyse(ask).moves
    kernel = CubeSearch(depth, longest=longest, table=1)
    found = kernel.analyse(ask).moves
    assert [(each.score, each.plies) for each in found] == [(each.score, each.plies) for each in expected]
    assert found[ask.legal.index(kernel.choose(ask))].score == max(each.score for each in expected)


@settings(max_examples=10)
@given(questions(3, 12, 18))
def test_without_pruning_the_kernel_visits_the_same_nodes(ask):
    kernel, python = (bot(3, table=0, pruning=False).analyse(ask) for bot in (CubeSearch, InPython))
    assert kernel.nodes == python.nodes


def test_self_play_lasts_longer_with_longest():
    def length(bot, seed):
        loaded = find_game("cube")
        referee = Referee(loaded.game, seed)
        referee.play_out([loaded.bot(bot), loaded.bot(bot)])
        return len(referee.steps)

    usual = [length("alphabeta", seed) for seed in range(3)]
    assert min(length("alphabeta:longest=true", seed) for seed in range(3)) >= 2 * max(usual)


def test_the_layers_stand_side_by_side():
    drawn = board(Cube(), position(Cube(), ["0", "1", "13", "2", "26"]))
    assert [cell.name for cell in drawn.rows[1]] == ["3", "4", "5", "12", "13", "14", "21", "22", "23"]
    assert [cell.name for row in drawn.rows for cell in row if cell.lit] == ["0", "13", "26"]


@pytest.mark.parametrize(
    ("grid", "move", "depth", "problem"),
    [
        (Grid("-" * 26, 0), "0", 1, "position"),
        (Grid("-" * 27, 2), "0", 1, "position"),
        (Grid("XXXOO" + "-" * 22, 1), "5", 1, "over"),
        (Grid("X" + "-" * 26, 1), "0", 1, "cell"),
        (Grid("-" * 27, 0), "27", 1, "cell"),
        (Grid("-" * 27, 0), "0", 0, "depth"),
    ],
)
def test_the_kernel_checks_its_arguments(grid, move, depth, problem):
    with pytest.raises(ValueError, match=problem):
        Search(3, 0, True, False).search_move(grid, move, depth, 0, Budget())


@pytest.mark.parametrize(("size", "published"), [(3, 49), (4, 76)])
def test_of_all_sets_of_so_many_cells_the_published_number_win(size, published):
    game, wins = Cube(size), 0
    # A line's cells are evenly spaced, which leaves few sets to try.
    for first, step in product(range(size**3), range(1, size**3)):
        cells = range(first, first + size * step, step)
        if cells[-1] < size**3:
            grid = Grid("".join("X" if cell in cells else "-" for cell in range(size**3)), 1)
            wins += game.outcome(grid) is not None
    assert wins == published
