import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchyard.boards.marks import MARKS
from matchyard.catalog import find_game
from matchyard.core.moves import perft, position
from matchyard.core.referee import Referee
from matchyard.games.cube.bots import CubeSearch
from matchyard.games.cube.rules import Cube
from matchyard.games.cube.view import board
from matchyard.kernels.cube import Search
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.judge import question
from matchyard.search.values import describe


class InPython(AlphaBeta):
    def estimate(self, game, state, seat):
        lead = 0
        for line in game.lines:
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


def test_the_published_counts():
    assert [len(Cube(size).lines) for size in (3, 4)] == [49, 76]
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
    native, python = (bot(3, table=0, pruning=False).analyse(ask) for bot in (CubeSearch, InPython))
    assert native.nodes == python.nodes


def test_self_play_lasts_longer_with_longest():
    def length(bot, seed):
        setup = find_game("cube")
        referee = Referee(setup.game, seed)
        referee.play_out([setup.bot(bot), setup.bot(bot)])
        return len(referee.steps)

    usual = [length("alphabeta", seed) for seed in range(3)]
    assert min(length("alphabeta:longest=true", seed) for seed in range(3)) >= 2 * max(usual)


def test_the_layers_stand_side_by_side():
    drawn = board(Cube(), position(Cube(), ["0", "1", "13", "2", "26"]))
    assert [cell.name for cell in drawn.rows[1]] == ["3", "4", "5", "12", "13", "14", "21", "22", "23"]
    assert [cell.name for row in drawn.rows for cell in row if cell.lit] == ["0", "13", "26"]


@pytest.mark.parametrize(
    ("own", "other", "cell", "depth"), [(1, 1, 2, 1), (8, 0, 0, 1), (1, 0, 0, 1), (0, 0, 64, 1), (0, 0, 0, 0)]
)
def test_the_kernel_checks_its_arguments(own, other, cell, depth):
    with pytest.raises(ValueError, match=r"position|cell|depth"):
        Search([0b111], 0, True, False, 1000).move_value(own, other, cell, depth, 0, id)
