from random import Random

import pytest

from matchyard.catalog import find_game
from matchyard.core.errors import Mistake
from matchyard.core.game import Choice, Game
from matchyard.core.moves import position
from matchyard.learning import beads
from matchyard.learning.beads import Box, Learner, position_id
from matchyard.learning.training import Training, WorstLoss, milestones, open_positions, worst_loss

GAME = find_game("tictactoe").game


def trained(game, games, seed=0):
    training = Training(Learner(game, {}), seed)
    training.play(games)
    return training


def test_ids_are_nine_digits():
    assert position_id(GAME, position(GAME, ["7"])) == "111111121"
    assert position_id(GAME, position(GAME, ["5", "8", "1"])) == "121112113"
    assert len({position_id(GAME, state) for state in open_positions(GAME)}) == 4520


def test_moves_are_drawn_in_proportion_to_their_beads():
    box, rng = Box.new("abcd"), Random(0)
    box.beads = [1, 0, 3, 0]
    draws = [box.draw(rng) for _ in range(4000)]
    assert set(draws) == {0, 2}
    assert draws.count(2) == pytest.approx(3000, abs=100)


def test_one_game_rewards_the_winner_and_empties_the_move_that_lost():
    learner = Learner(GAME, {})
    learner.learn_game(["0", "3", "1", "4", "2"])

    def beads_after(moves):
        return learner.beads(position(GAME, moves))

    assert (beads_after("")["0"], beads_after("")["1"], beads_after("0")["3"]) == (7, 4, 3)
    assert beads_after("031")["4"] == 0
    assert [move for move, count in beads_after("0314").items() if count] == ["2"]


@pytest.mark.parametrize("moves", ["03", "00", "031425"])
def test_only_a_whole_legal_game_is_learnt(moves):
    learner = Learner(GAME, {})
    with pytest.raises(ValueError, match=r"not over|not legal"):
        learner.learn_game(moves)
    assert not any(box.touched for box in learner.boxes.values())


def test_worst_loss_of_a_blank_brain_is_that_of_random_play_against_the_best_reply():
    worst = worst_loss(Learner(GAME, {}))
    assert (worst.x, worst.o) == pytest.approx((887 / 945, 191 / 192))


@pytest.mark.parametrize("seed", range(10))
def test_it_becomes_unbeatable(seed):
    assert worst_loss(trained(GAME, 10_000, seed).learner) == WorstLoss(0, 0)


def test_it_learns_a_forced_win_and_cannot_escape_a_forced_loss():
    assert worst_loss(trained(find_game("treblecross:length=9").game, 2000).learner) == WorstLoss(0, 1)
    assert worst_loss(trained(find_game("treblecross:length=6").game, 2000).learner) == WorstLoss(1, 0)


def test_an_extra_turn_keeps_the_fate_on_the_same_side():
    game = find_game("sos:size=3").game
    learner = Learner(game, {})
    moves = ["S0", "O8", "O7", "O6", "O5", "O4", "O1", "S2", "O3"]  # the second player scores with S2
    learner.learn_game(moves)
    assert learner.beads(position(game, moves[:7])) == {"S2": 4, "O2": 0, "S3": 0, "O3": 0}
    assert learner.beads(position(game, moves[:6]))["O1"] == 0


def test_the_same_seed_gives_the_same_brain_however_it_is_split():
    whole, parts = trained(GAME, 301, seed=5), trained(GAME, 100, seed=5)
    parts.point()
    parts.play(201)
    assert parts.tally == whole.tally
    assert {key: box for key, box in parts.learner.boxes.items() if box.touched} == whole.learner.boxes


def test_a_full_brain_stops_growing(monkeypatch):
    monkeypatch.setattr(beads, "CAPACITY", 100)
    training = trained(GAME, 200)
    assert training.learner.games == 200
    assert 100 <= sum(len(box.moves) for box in training.learner.boxes.values()) < 109


def test_an_endless_game_is_refused():
    class Endless(Game[int], frozen=True):
        def start(self):
            return 0

        def turn(self, seat):
            return Choice(seat, ["pass"])

        def play(self, seat, move):
            return 1 - seat

        def outcome(self, seat):
            return None

    assert worst_loss(Learner(Endless(), {})) is None
    with pytest.raises(Mistake, match="too long"):
        trained(Endless(), 1)


def test_milestones_end_with_the_last_game():
    assert [list(milestones(games)) for games in (0, 100, 1200)] == [[0], [100], [100, 200, 500, 1000, 1200]]
