"""Goff's rules, on positions worked out on paper."""

from random import Random

import pytest

from matchyard.catalog import find_game
from matchyard.core.moves import perft, position, read_moves
from matchyard.games.quantum.rules import Quantum
from matchyard.search.alphabeta import Perfect
from matchyard.search.budget import Budget
from matchyard.search.judge import best_analyst, question
from matchyard.search.levels import Planner
from matchyard.search.solving import Solver

GAME = Quantum()


def after(moves):
    return position(GAME, read_moves(GAME, moves))


def test_a_cell_with_spooky_marks_is_still_free():
    assert [perft(GAME, GAME.start(), depth) for depth in (1, 2, 3)] == [36, 36 * 36, 36 * (35 * 36 + 2)]


def test_the_other_player_collapses_a_cycle_and_then_moves():
    choice = GAME.turn(after("0+1 1+2 0+2"))
    assert (choice.seat, choice.moves) == (1, ["!0", "!2"])
    assert after("0+1 1+2 0+2 !0").classical[:3] == (3, 1, 2)
    assert after("0+1 1+2 0+2 !2").classical[:3] == (1, 2, 3)
    choice = GAME.turn(after("0+1 1+2 0+2 !2"))
    assert (choice.seat, len(choice.moves), choice.moves[0]) == (1, 15, "3+4")


def test_a_collapse_settles_the_stems_and_leaves_other_marks_alone():
    tangle = after("0+1 1+4 4+5 7+8 0+1 !0")
    assert tangle.classical == (5, 1, 0, 0, 2, 3, 0, 0, 0)
    assert tangle.spooky == ((4, 7, 8),)


def test_spooky_marks_make_no_line():
    assert GAME.outcome(after("0+3 6+7 1+4 7+8 2+5")) is None


def test_the_choice_of_collapse_can_decide_a_line():
    opening = "0+1 6+7 1+2 7+8 0+2"  # X's three marks fill the top row either way
    assert (
        GAME.outcome(after(f"{opening} !0")).points == GAME.outcome(after(f"{opening} !2")).points == (1, 0)
    )
    opening = "0+1 6+7 2+3 7+8 1+3 0+3"  # 1 3 5 settle in 0 2 1, or in 1 2 3
    assert GAME.outcome(after(f"{opening} !3")).points == (1, 0)
    assert GAME.outcome(after(f"{opening} !0")) is None


def test_of_two_lines_the_one_with_the_lower_highest_number_scores_one_and_the_other_a_half():
    ring = "0+3 1+3 1+4 2+4 2+5 0+5"  # either way round, X's line ends at 5 and O's at 6
    for collapse in ("!0", "!5"):
        outcome = GAME.outcome(after(f"{ring} {collapse}"))
        assert (outcome.points, outcome.winner) == ((1, 0.5), 0)
    tangle = after("7+8 0+3 1+3 1+4 2+4 2+5 0+5 !5")
    assert tangle.classical[:6] == (2, 4, 6, 3, 5, 7)
    assert (GAME.outcome(tangle).points, GAME.outcome(tangle).winner) == ((0.5, 1), 1)


def test_the_last_free_cell_is_taken_outright():
    pairs = "0+1 0+1 !1 2+4 2+4 !4 3+5 3+5 !5 6+7 6+7 !6"  # X O X / X O O / O X -
    assert GAME.turn(after(pairs)).moves == ["8+8"]
    assert after(f"{pairs} 8+8").classical == (1, 2, 3, 5, 4, 6, 8, 7, 9)
    assert GAME.outcome(after(f"{pairs} 8+8")).points == (0.5, 0.5)


@pytest.mark.parametrize("seed", range(12))
def test_the_solver_agrees_with_the_generic_search(seed):
    rng, solver, steps = Random(seed), Solver(find_game("quantum")), []
    while not GAME.outcome(tangle := position(GAME, steps)):
        if len(steps) >= 6:
            expected = Perfect().prove(question(GAME, tangle, steps), Budget())
            assert solver.solve(steps, Budget()) == expected
        steps.append(rng.choice(GAME.turn(tangle).moves))


def test_opposite_corners_win_and_a_mirror_image_costs_no_search():
    solver, mirrored = Solver(find_game("quantum")), Budget()
    assert solver.solve(["0+8", "1+2"], Budget()).result == "win"
    assert solver.solve(["2+6", "0+1"], mirrored).result == "win"
    assert mirrored.nodes < 20


def test_moves_that_cannot_be_proven_are_judged_by_random_games():
    assert isinstance(best_analyst(find_game("quantum"), 1), Planner)


def test_hard_throws_away_fewer_results_than_medium():
    loaded, rng = find_game("quantum"), Random(0)
    solver, kept = Solver(loaded), {"medium": 0, "hard": 0}
    for _ in range(5):
        steps = []
        while len(steps) < 5 or position(GAME, steps).cycle:
            steps.append(rng.choice(GAME.turn(position(GAME, steps)).moves))
        theirs = {"win": "loss", "draw": "draw", "loss": "win"}[solver.solve(steps, Budget()).result]
        for level in kept:
            move = loaded.bot(level).choose(question(GAME, position(GAME, steps), steps))
            kept[level] += solver.solve([*steps, move], Budget()).result == theirs
    assert kept["medium"] < kept["hard"]
