"""Values that fastchess, cutechess and a TalkChess thread publish."""

import json

import pytest

from matchyard.stats.elo import difference
from matchyard.stats.ratings import rate
from matchyard.stats.sprt import BOUND, log_likelihood_ratio


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "llr"),
    [
        ([21184, 40708, 21404], 0.5, 2.5, -1.57),
        ([57030, 106593, 57433], 0, 2, -2.59),
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.98),
    ],
)
def test_log_likelihood_ratio(counts, elo0, elo1, llr):
    assert log_likelihood_ratio(counts, elo0, elo1) == pytest.approx(llr, abs=0.005)


@pytest.mark.parametrize(
    ("counts", "elo", "margin"),
    [
        ([96, 111, 136], 40.70, 30.43),
        ([34, 54, 63, 64, 75], 55.58, 27.65),
        ([332, 433, 498, 333, 334], -8.64, 10.33),
        ([30, 6, 18, 0, 6], -168.40, 73.37),
    ],
)
def test_elo_and_its_interval(counts, elo, margin):
    found = difference(counts)
    assert (found.elo, (found.high - found.low) / 2) == pytest.approx((elo, margin), abs=0.01)


def test_a_chain_of_75_and_90_percent():
    ratings = rate([[0, 22.5, 27], [7.5, 0, 22.5], [3, 7.5, 0]])
    assert [each.rating for each in ratings] == pytest.approx(
        [191, 0, -191], abs=3
    )  # EloStat's bias gives 180


def test_every_value_of_the_corpus(corpus):
    published = json.loads((corpus / "statistics.json").read_text())
    assert published["sprt_bounds_alpha_beta_0.05"] == pytest.approx([-BOUND, BOUND])
    for case in published["llr"]:
        found = log_likelihood_ratio(case["counts"], case["elo0"], case["elo1"])
        assert found == pytest.approx(case["recomputed"], abs=1e-4)
    for case in published["elo"]:
        found, right = difference(case["counts"]), case["recomputed"]
        assert (found.elo, (found.high - found.low) / 2) == pytest.approx(
            (right["elo"], right["elo_err95"]), abs=0.002
        )
    for case in published["bradley_terry"]:
        scores = [[0.0] * 3 for _ in range(3)]
        for one, other, wins, draws, losses in case["games_a_b_w_d_l"]:
            one, other = "ABC".index(one), "ABC".index(other)
            scores[one][other], scores[other][one] = 100 * (wins + draws / 2), 100 * (losses + draws / 2)
        lead = case["recomputed"]["closed_form"]  # which many games approach, as the prior fades
        assert [each.rating for each in rate(scores)] == pytest.approx([lead, 0, -lead], abs=0.05)
