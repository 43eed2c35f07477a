from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from matchyard.catalog import find_game
from matchyard.core.game import Chance
from matchyard.core.moves import position
from matchyard.core.referee import Referee
from matchyard.games.ludo.geometry import GOAL, RING_PLACES, SAFE, YARD, place
from matchyard.games.ludo.rules import Ludo, Race
from matchyard.games.ludo.view import board

FOUR, TWO, BLOCKADES = Ludo(), Ludo(players=2), Ludo(blockades=True)


def race(*seats, players=4, **rest):
    """The tokens and seats that are left out are in the yard. Seat n starts on square 13 n."""
    seats += ((),) * (players - len(seats))
    return Race(tuple((*own, *[YARD] * (4 - len(own))) for own in seats), **rest)


def after(state, moves, game=FOUR):
    for move in moves.split():
        assert move == "retire" or move in game.turn(state).moves
        state = game.play(state, move)
    return state


def legal(state, die, game=FOUR):
    turn = game.turn(after(state, str(die), game))
    return [] if isinstance(turn, Chance) else list(turn.moves)


def test_only_a_six_releases_a_token_onto_its_start():
    assert [len(legal(race(), die)) for die in range(1, 7)] == [0, 0, 0, 0, 0, 4]
    assert after(race(), "6 t2").tokens[0] == (YARD, YARD, 0, YARD)


def test_a_token_walks_the_roll_and_the_turn_passes():
    state = after(race([10]), "4 t0")
    assert (state.tokens[0][0], state.seat) == (14, 1)


def test_a_roll_that_no_token_can_play_passes_the_turn():
    assert after(race(), "5").seat == 1


def test_a_six_rolls_again_even_if_it_cannot_be_played():
    assert after(race([10]), "6 t0").seat == 0
    assert after(race([GOAL, GOAL, GOAL, 53]), "6").seat == 0


def test_a_third_six_loses_the_turn_and_the_next_seat_counts_afresh():
    state = after(race([10]), "6 t0 6 t0 6")
    assert (state.tokens[0][0], state.seat) == (22, 1)
    assert after(state, "6 t0 6 t0").seat == 1


def test_the_goal_needs_an_exact_roll():
    assert [legal(race([53]), die) for die in (2, 3, 4)] == [["t0"], ["t0"], []]
    assert after(race([53]), "3 t0").tokens[0][0] == GOAL


def test_landing_on_rivals_sends_them_all_back():
    assert after(race([12], [2, 2, 3]), "3 t0").tokens[1] == (YARD, YARD, 3, YARD)


def test_capture_works_across_the_end_of_the_ring():
    assert after(race([1], [], [], [11], seat=3), "3 t0").tokens[0][0] == YARD


def test_passing_a_rival_or_joining_your_own_token_captures_nothing():
    assert after(race([12, 16], [2]), "4 t0").tokens[:2] == race([16, 16], [2]).tokens[:2]


def test_exactly_the_starts_and_the_squares_eight_past_them_are_safe():
    spared = [
        square
        for square in range(1, 51)
        if square != 12  # the one square that the second seat never walks
        and after(race([square - 1], [(square - 13) % 52]), "1 t0").tokens[1][0] != YARD
    ]
    assert spared == [8, 13, 21, 26, 34, 39, 47]
    assert after(race([], [39]), "6 t0").tokens[1][0] == 39


def test_a_token_on_its_home_squares_is_out_of_reach():
    assert after(race([10], [52]), "2 t0").tokens[1][0] == 52
    assert after(race([50], [38]), "1 t0").tokens[1][0] == 38


def test_two_players_sit_opposite():
    assert after(race([25], [2], players=2), "3 t0", TWO).tokens[1][0] == YARD
    assert TWO.show(TWO.start())["starts"] == [0, 26]


def test_a_blockade_stops_rivals_from_landing_or_passing():
    state = race([12], [2, 2])
    assert [legal(state, die, BLOCKADES) for die in (2, 3, 4)] == [["t0"], [], []]
    assert legal(state, 4) == ["t0"]


def test_a_blockade_on_a_start_stops_a_release():
    assert legal(race([], [39, 39]), 6, BLOCKADES) == []


def test_your_own_pair_or_two_different_rivals_are_no_blockade():
    assert "t0" in legal(race([12, 14, 14]), 4, BLOCKADES)
    assert legal(race([19], [8], [47]), 4, BLOCKADES) == ["t0"]


def test_play_goes_on_until_all_places_are_known():
    last = [GOAL, GOAL, GOAL, 55]
    state = after(race(last, last, last, last, seat=2), "1 t3 2 1 t3")
    assert FOUR.outcome(state) is None
    state = after(state, "2")
    assert state.seat == 3
    outcome = FOUR.outcome(after(state, "1 t3"))
    assert (outcome.places, outcome.points) == ((2, 4, 1, 3), (2, 0, 3, 1))


def test_a_faulty_seat_leaves_the_board_and_comes_last_while_the_others_play_on():
    loaded = find_game("ludo")
    referee = Referee(FOUR, seed=1, steps=["6", "t0", "2"])
    referee.miss(0, "crash")
    assert (referee.outcome, referee.state.tokens[0]) == (None, (YARD,) * 4)
    places = referee.play_out([None, *(loaded.bot("medium") for _ in range(3))]).places
    assert (places[0], sorted(places)) == (4, [1, 2, 3, 4])


def test_of_several_faulty_seats_the_earliest_comes_last():
    outcome = FOUR.outcome(after(race(), "6 retire 1 6 retire 6 retire"))
    assert outcome.places == (4, 1, 3, 2)


def test_a_token_walks_57_different_neighbouring_places():
    assert len(set(RING_PLACES)) == 52
    for corner in range(4):
        path = [place(corner, 0, progress) for progress in range(GOAL + 1)]
        assert len(set(path)) == 57
        assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1 for a, b in pairwise(path))
    assert {RING_PLACES[square] for square in SAFE} >= {(6, 1), (2, 6), (1, 8), (12, 8)}


def test_the_board_spells_out_a_pile_and_offers_its_tokens():
    drawn = board(FOUR, after(race([13, 13], [0]), "2"))
    assert drawn.rows[1][8].moves == ("t0", "t1")
    assert drawn.caption == "Red rolled a 2. R0+ is R0 R1 B0."


@pytest.mark.parametrize("seat", [0, 1])
def test_a_bot_cannot_predict_the_dice_from_its_own_stream(seat):
    hits = Counter()
    for seed in range(600):
        referee = Referee(TWO, seed)
        while referee.waiting[0].seat != seat:
            referee.move(1 - seat, referee.waiting[0].moves[0])
        ask = referee.ask(referee.waiting[0])
        guesses = {"stream": ask.rng.choice("123456"), "seed": Random(seed).choice("123456")}
        played = len(ask.history)
        assert position(TWO, ask.history) == ask.state  # no roll is made ahead
        referee.move(seat, ask.legal[0])
        hits.update(name for name, guess in guesses.items() if guess == referee.steps[played + 1])
    assert all(70 < hits[name] < 130 for name in guesses)


def test_a_bot_cannot_steer_the_dice_by_drawing_from_its_stream():
    class Fidget:
        def __init__(self, draws):
            self.draws = draws

        def choose(self, ask):
            ask.rng.randbytes(self.draws)
            return ask.legal[0]

    games = [Referee(TWO, seed=3), Referee(TWO, seed=3)]
    for referee, draws in zip(games, (0, 50), strict=True):
        referee.play_out([Fidget(draws)] * 2)
    assert games[0].steps == games[1].steps
