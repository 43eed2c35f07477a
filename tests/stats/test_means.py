import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchyard.stats.means import mean_score


def of(scores, extremes=None):
    return mean_score(len(scores), sum(scores), sum(score**2 for score in scores), extremes)


@given(st.lists(st.sampled_from([0, 0.1, -7, 600, 1e9]), max_size=6), st.sampled_from([None, (0, 5), (3, 3)]))
def test_a_mean_is_finite_and_inside_its_interval(scores, extremes):
    found = of(scores, extremes)
    assert -math.inf < found.low < found.mean < found.high < math.inf
    assert found.mean == pytest.approx(np.mean(scores or [0]))


def test_many_games_give_the_textbook_interval():
    found = of([0, 10] * 5000, (0, 10))
    assert (found.low, found.mean, found.high) == pytest.approx((5 - 0.098, 5, 5 + 0.098), abs=0.001)


def test_two_games_give_students_interval():
    assert of([-100, 100]).high == pytest.approx(1270.6, rel=0.001)


def test_identical_games_leave_room_for_a_rare_one():
    """By the rule of three, an outcome that 100 games never showed may still have a chance of 3%."""
    assert of([10] * 100, (0, 10)).low == pytest.approx(9.7, abs=0.01)


@pytest.mark.parametrize("games", [1, 2, 5, 20, 200])
@pytest.mark.parametrize("odds", [(0.25,) * 4, (0.02, 0, 0.98, 0), (0.9, 0, 0, 0.1), (0, 0.85, 0, 0.15)])
def test_the_interval_covers_the_truth(games, odds):
    payoffs = [0, 1, 3, 5]
    samples = np.random.default_rng(games).choice(payoffs, (500, games), p=odds).tolist()
    intervals = [of(scores, (0, 5)) for scores in samples]
    assert np.mean([each.low < np.dot(payoffs, odds) < each.high for each in intervals]) > 0.925
