import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchyard.stats.elo import difference
from matchyard.stats.ratings import rate
from matchyard.stats.sprt import BOUND, log_likelihood_ratio

counts = st.lists(st.sampled_from([0, 0, 1, 3, 60, 10**6]), min_size=5, max_size=5)
tables = (
    st.integers(2, 5)
    .flatmap(
        lambda size: st.lists(
            st.lists(st.sampled_from([0, 0, 0.5, 10, 10**5]), min_size=size, max_size=size),
            min_size=size,
            max_size=size,
        )
    )
    .map(lambda rows: [[score * (a != b) for b, score in enumerate(row)] for a, row in enumerate(rows)])
)


@pytest.mark.parametrize(
    "scores",
    [
        pytest.param([[0, 10], [0, 0]], id="10-0"),
        pytest.param([[0, 5], [5, 0]], id="all draws"),
        pytest.param([[0, 0], [0, 0]], id="no games"),
        pytest.param(
            [[0, 60, 0, 0], [40, 0, 0, 0], [0, 0, 0, 70], [0, 0, 30, 0]], id="groups that never met"
        ),
    ],
)
def test_little_evidence_gives_finite_ratings_and_wide_intervals(scores):
    for each in rate(scores):
        assert -2000 < each.low < each.rating < each.high < 2000
        assert each.high - each.low > 200


def test_a_sweep_shows_who_is_better_but_not_by_how_much():
    winner, _ = rate([[0, 10], [0, 0]])
    assert 0 < winner.low < 150
    assert winner.high > 800
    assert 0 < difference([0, 0, 10]).low < 200


def test_repeats_do_not_narrow_a_rating():
    repeated = rate([[0, 200], [0, 0]], evidence=[[0, 2], [0, 0]])[0]
    assert repeated.low == pytest.approx(rate([[0, 2], [0, 0]])[0].low)
    assert repeated.low < 0


@given(tables)
def test_ratings_are_finite_and_do_not_depend_on_order(scores):
    ratings = rate(scores)
    backwards = rate([row[::-1] for row in scores[::-1]])[::-1]
    for each, twin in zip(ratings, backwards, strict=True):
        assert -math.inf < each.low < each.rating < each.high < math.inf
        assert each.rating == pytest.approx(twin.rating, abs=0.01)


@given(counts)
def test_a_difference_is_finite_has_width_and_is_the_other_sides_negated(counts):
    found, mirrored = difference(counts), difference(counts[::-1])
    assert -math.inf < found.low < found.elo < found.high < math.inf
    assert (found.elo, found.low) == pytest.approx((-mirrored.elo, -mirrored.high), abs=1e-3)


@given(counts)
def test_the_ratio_is_finite_and_symmetric(counts):
    mirrored = log_likelihood_ratio(counts[::-1], -20, 0)
    assert log_likelihood_ratio(counts, 0, 20) == pytest.approx(-mirrored, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("score", range(5))
def test_a_few_equal_results_decide_nothing(score):
    assert abs(log_likelihood_ratio([20 * (place == score) for place in range(5)], 0, 20)) < BOUND


@given(st.integers(2, 30), st.integers(0, 2**32), st.booleans())
def test_a_rating_is_well_inside_its_interval_however_little_of_the_play_is_evidence(players, seed, ordered):
    rng = np.random.default_rng(seed)
    scores = rng.choice([0, 0.5, 20, 1000], (players, players))
    scores = np.triu(scores, 1) if ordered else scores
    weights = np.triu(rng.choice([0.001, 0.1, 1], scores.shape), 1)
    ratings = rate(scores, scores * (weights + weights.T))
    assert [each.rating for each in ratings] == [each.rating for each in rate(scores)]
    assert all(-math.inf < each.low + 1 < each.rating < each.high - 1 < math.inf for each in ratings)


def test_a_lone_player_is_average_and_an_empty_field_has_no_ratings():
    (lone,) = rate([[0]])
    assert -math.inf < lone.low < lone.rating == 0 < lone.high < math.inf
    assert rate([]) == []
