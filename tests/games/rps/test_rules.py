import json

import pytest

from matchyard.core.referee import Referee
from matchyard.games.rps.kaggle import Kaggle
from matchyard.games.rps.rules import HANDS, RockPaperScissors
from matchyard.games.rps.view import board

GAME = RockPaperScissors(throws=10)
WINS = {("paper", "rock"), ("scissors", "paper"), ("rock", "scissors")}


@pytest.mark.parametrize("first", HANDS)
@pytest.mark.parametrize("second", HANDS)
def test_a_throw_that_is_won_is_a_point(first, second):
    score = GAME.play(GAME.start(), f"{first} {second}").score
    assert score == ((first, second) in WINS, (second, first) in WINS)


def test_the_game_ends_after_its_throws_with_points_for_both():
    steps = ["rock paper"] * 3 + ["rock scissors"] * 2 + ["rock rock"] * 5
    assert Referee(GAME, 0, steps[:-1]).outcome is None
    outcome = Referee(GAME, 0, steps).outcome
    assert (outcome.places, outcome.points) == ((2, 1), (2, 3))


def test_a_forfeit_keeps_no_lead_and_costs_the_opponent_no_point_it_could_have_won():
    referee = Referee(GAME, 0, ["paper rock"] * 7 + ["rock paper"])
    referee.miss(0, "crash")
    referee.move(1, "rock")
    assert (referee.outcome.places, referee.outcome.points) == ((2, 1), (0, 3))


def test_when_both_forfeit_neither_scores():
    referee = Referee(GAME, 0, ["paper rock"])
    referee.miss(0, "crash")
    referee.miss(1, "timeout")
    assert (referee.outcome.places, referee.outcome.points) == ((1, 1), (0, 0))


@pytest.mark.parametrize("seat", [0, 1])
def test_a_bot_is_asked_the_same_whatever_hand_is_pending(seat):
    seen = set()
    for pending in HANDS:
        referee = Referee(GAME, 0, ["paper rock"])
        referee.move(1 - seat, pending)
        ask = referee.ask(referee.waiting[0])
        seen.add((ask.game, ask.state, tuple(ask.history), ask.rng.getstate(), *Kaggle().request(ask)))
    assert len(seen) == 1


def test_kaggle_gets_the_opponents_last_sign_and_its_own_lead():
    def observation(steps, seat):
        referee = Referee(GAME, 0, steps)
        request = json.loads(*Kaggle().request(referee.ask(referee.waiting[seat])))
        assert request["configuration"]["signs"] == 3
        return request["observation"]

    assert "lastOpponentAction" not in observation([], 0)
    assert (
        observation(["rock scissors"], 0).items() >= {"step": 1, "lastOpponentAction": 2, "reward": 1}.items()
    )
    assert observation(["rock scissors"], 1).items() >= {"lastOpponentAction": 0, "reward": -1}.items()


def test_kaggle_replies_with_a_sign():
    replies = ("0", "1", "2\r", "3", "-1", "rock", "")
    assert [Kaggle().move(reply) for reply in replies] == [*HANDS, None, None, None, None]


def test_the_caption_has_the_latest_throw_and_the_score():
    caption = board(GAME, GAME.play(GAME.start(), "rock paper")).caption
    assert caption == "Rock against paper. Player 1 has 0 and Player 2 has 1, after 1 of 10 throws."
