"""The stated error rates and coverage, on seeded games between players whose strengths are known."""

from itertools import combinations

import numpy as np
import pytest

from matchyard.stats.elo import difference
from matchyard.stats.ratings import rate
from matchyard.stats.sprt import BOUND, log_likelihood_ratio


def game_odds(lead, draws):
    score = 1 / (1 + 10 ** (-lead / 400))
    draws = min(draws, score, 1 - score)
    return [1 - score - draws / 2, draws, score - draws / 2]


def pair_odds(lead, draws, lopsided=0.0):
    """A `lopsided` opening gives one point to each side, whoever plays. The other pairs make up the lead."""
    score = 0.5 + (1 / (1 + 10 ** (-lead / 400)) - 0.5) / (1 - lopsided)
    game = game_odds(-400 * np.log10(1 / score - 1), draws)
    return (1 - lopsided) * np.convolve(game, game) + lopsided * np.eye(5)[2]


def accepts(rng, odds):
    counts, llr = np.zeros(5, dtype=int), 0.0
    while abs(llr) < BOUND:
        # No pair moves the ratio by much, so far from a bound several are drawn at once.
        counts += rng.multinomial(max(1, int((BOUND - abs(llr)) ** 2 * 6)), odds)
        llr = log_likelihood_ratio(counts.tolist(), 0, 20)
    return llr > 0


@pytest.mark.parametrize(("draws", "lopsided"), [(0, 0), (0.4, 0.5)])
@pytest.mark.parametrize("lead", [0, 20])
def test_the_test_errs_one_time_in_twenty(lead, draws, lopsided):
    rng, odds = np.random.default_rng(lead), pair_odds(lead, draws, lopsided)
    errors = np.mean([accepts(rng, odds) != bool(lead) for _ in range(300)])
    assert 0.012 < errors < 0.088  # three standard errors


@pytest.mark.parametrize("pairs", [1, 5, 20, 60, 1000])
@pytest.mark.parametrize(("lead", "draws"), [(0, 0), (50, 0.3), (200, 0.3), (260, 0), (400, 0)])
def test_a_difference_covers_the_truth(pairs, lead, draws):
    samples = np.random.default_rng(pairs).multinomial(pairs, pair_odds(lead, draws), 2000).tolist()
    coverage = np.mean([found.low <= lead <= found.high for found in map(difference, samples)])
    assert 0.925 < coverage <= (0.965 if pairs == 1000 else 1)


@pytest.mark.parametrize(("players", "games"), [(2, 40), (4, 2), (4, 50), (8, 6)])
def test_ratings_cover_the_truth(players, games):
    rng, covered = np.random.default_rng(games), []
    for _ in range(1000 // players):
        truth, scores = rng.normal(0, 150, players), np.zeros((players, players))
        for a, b in combinations(range(players), 2):
            scores[a, b] = rng.binomial(games, game_odds(truth[a] - truth[b], 0)[2])
            scores[b, a] = games - scores[a, b]
        ratings = rate(scores.tolist())
        covered += [
            each.low <= own <= each.high for each, own in zip(ratings, truth - truth.mean(), strict=True)
        ]
    assert 0.925 < np.mean(covered) < 0.985


@pytest.mark.parametrize(("players", "games", "spread"), [(4, 20, 150), (20, 20, 150), (20, 20, 1200)])
def test_ratings_from_a_free_for_all_cover_the_truth(players, games, spread):
    rng, covered = np.random.default_rng(games), []
    for _ in range(800 // players):
        truth = rng.normal(0, spread, players)
        form = truth + rng.gumbel(size=(games, players)) * 400 / np.log(10)  # pairs follow Elo's odds
        scores = (form[:, :, None] > form[:, None, :]).sum(axis=0)
        ratings = rate(scores, scores * 3 / (players + 1))
        covered += [
            each.low <= own <= each.high for each, own in zip(ratings, truth - truth.mean(), strict=True)
        ]
    assert np.mean(covered) > 0.925
