from collections import Counter

import pytest

from matchyard.core.errors import IllegalMove
from matchyard.core.game import Chance, Choice, Game, Together
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee


class Guess(Game[tuple], frozen=True):
    """Both call a face, and then the die is rolled."""

    def start(self):
        return ()

    def turn(self, steps):
        return Chance("123456") if steps else Together((Choice(0, list("123456")), Choice(1, list("123456"))))

    def play(self, steps, move):
        return (*steps, move)

    def outcome(self, steps):
        if len(steps) == 2:
            return Outcome.by_points([int(call == steps[1]) for call in steps[0].split()], "rolled")
        return None


def test_a_step_joins_moves_in_seat_order_whoever_is_first():
    referee = Referee(Guess(), seed=1)
    referee.move(1, "2")
    assert (referee.steps, [choice.seat for choice in referee.waiting]) == ([], [0])
    with pytest.raises(IllegalMove):
        referee.move(1, "3")
    referee.move(0, "5")
    assert referee.steps[0] == "5 2"


def test_dice_are_even_and_fall_the_same_after_an_undo():
    rolls = [Referee(Guess(), seed, ["1 1"]).steps[1] for seed in range(1200)]
    assert all(150 < count < 250 for count in Counter(rolls).values())
    assert rolls == [Referee(Guess(), seed, ["6 2"]).steps[1] for seed in range(1200)]


@pytest.mark.parametrize(("faulty", "places", "points"), [({1}, (1, 2), (1, 0)), ({0, 1}, (1, 1), (0, 0))])
def test_faults_in_one_step_favour_neither_seat(faulty, places, points):
    referee = Referee(Guess(), seed=1)
    for seat in (0, 1):
        referee.miss(seat, "crash") if seat in faulty else referee.move(seat, "1")
    assert (referee.outcome.places, referee.outcome.points) == (places, points)


@pytest.mark.parametrize(
    ("points", "text"),
    [
        ((0, 1, 0, 0), "b won"),
        ((1, 0, 1, 0), "a and c shared first place"),
        ((1, 1, 1, 0), "3 players shared first place"),
        ((1, 1, 1, 1), "A draw"),
    ],
)
def test_it_is_a_draw_only_if_nobody_is_behind(points, text):
    assert Outcome.by_points(points, "why").summary("abcd") == f"{text}: why"
