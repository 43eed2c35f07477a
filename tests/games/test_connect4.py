import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchyard.boards.lines import lines
from matchyard.catalog import find_game
from matchyard.core.moves import perft, position
from matchyard.core.referee import Referee
from matchyard.games.connect4.bitboard import bit, landing
from matchyard.games.connect4.estimate import open_lines
from matchyard.games.connect4.kaggle import Kaggle
from matchyard.games.connect4.search import Solver
from matchyard.games.connect4.solver import PerfectPlayer
from matchyard.search.alphabeta import Perfect
from matchyard.search.budget import Budget, Spent
from matchyard.search.judge import question
from matchyard.search.values import ProvenValue, describe

LOADED = find_game("connect4")
GAME = LOADED.game


def ask_after(moves):
    return question(GAME, position(GAME, moves), list(moves))


def quiet_rack(seed, discs):
    """A position from random play that shuns wins and, where it can, the chance of one."""
    rng, rack = Random(seed), GAME.start()

    def afters(rack):
        return [GAME.play(rack, move) for move in GAME.turn(rack).moves]

    for _ in range(discs):
        going_on = [after for after in afters(rack) if not GAME.outcome(after)]
        quiet = [after for after in going_on if not any(map(GAME.outcome, afters(after)))]
        rack = rng.choice(quiet or going_on or [rack])
    return rack


seeds = st.integers(0, 10**9)


def test_the_published_perft():
    assert [perft(GAME, GAME.start(), depth) for depth in range(1, 8)] == [
        7,
        49,
        343,
        2401,
        16807,
        117649,
        823536,
    ]


@pytest.mark.parametrize(
    ("moves", "winner"),
    [("1212121", 0), ("1122334", 0), ("12234334544", 0), ("176654554344", 1), ("121111127222", None)],
)
def test_four_win_in_each_direction_but_not_from_one_column_into_the_next(moves, winner):
    outcome = GAME.outcome(position(GAME, moves))
    assert (outcome and outcome.winner) == winner


@given(seeds, st.integers(0, 35))
def test_open_lines_are_counted_as_by_looking_at_each(seed, discs):
    rack = quiet_rack(seed, discs)
    twos = threats = 0
    for line in lines((6, 7), 4):
        owners = {bit(cell % 7, cell // 7): rack.owner(cell % 7, cell // 7) for cell in line}
        gaps = [cell for cell, seat in owners.items() if seat is None]
        if 1 - rack.seat not in owners.values():
            twos += len(gaps) == 2
            threats |= gaps[0] if len(gaps) == 1 else 0
    assert open_lines(rack.own, rack.other) == (twos, threats)


@given(seeds, st.integers(29, 41))
def test_the_solver_scores_as_the_generic_search_does(seed, discs):
    ask = question(GAME, quiet_rack(seed, discs), [])
    solver, generic = PerfectPlayer(table=2, book=False), Perfect()
    expected = generic.analyse(ask).moves
    assert solver.analyse(ask).moves == expected
    value = generic.prove(ask, Budget())
    assert solver.prove(ask, Budget()) == value
    assert ProvenValue.of(expected[ask.legal.index(solver.choose(ask))]) == value


def test_the_book_agrees_with_search():
    with_book, without = PerfectPlayer(), PerfectPlayer(book=False)
    for rack in (quiet_rack(seed, 12) for seed in range(40)):
        assert with_book.score(rack, Budget()) == without.score(rack, Budget())


@pytest.mark.parametrize(
    ("name", "count", "book"),
    [
        ("L3_R1", 1000, False),
        ("L2_R1", 1000, False),
        ("L2_R2", 1000, False),
        ("L1_R1", 1000, False),
        ("L1_R2", 200, True),
        ("L1_R3", 1000, True),
    ],
)
def test_the_solver_is_right_on_pons_positions(corpus, name, count, book):
    solver = PerfectPlayer(book=book)
    cases = [line.split() for line in (corpus / "connect4" / f"Test_{name}").read_text().splitlines()[:count]]
    assert len(cases) == count
    for moves, score in cases:
        assert solver.score(position(GAME, moves), Budget()) == int(score), moves


def test_the_known_values_of_the_openings():
    scores = [describe(each) for each in LOADED.bot("perfect").analyse(ask_after("")).moves]
    assert scores == ["loss in 40", "loss in 42", "draw", "win in 41", "draw", "loss in 42", "loss in 40"]


def test_perfect_play_ends_with_the_first_players_last_disc():
    referee = Referee(GAME, seed=1)
    assert referee.play_out([LOADED.bot("perfect"), LOADED.bot("perfect")]).winner == 0
    assert len(referee.steps) == 41


def test_node_count_signature():
    assert PerfectPlayer(book=False).analyse(ask_after("44444756666225")).nodes == 1_424_022


def test_perfect_counts_the_cutoffs_and_table_hits_of_each_analysis():
    solver, ask = PerfectPlayer(book=False), ask_after("4444475666622511")
    first, again = solver.analyse(ask), solver.analyse(ask)
    assert 0 < first.table_hits < first.nodes
    assert 0 < first.cutoffs < first.nodes
    assert 0 < again.table_hits <= again.nodes < first.table_hits


def test_a_search_that_was_stopped_leaves_a_sound_table():
    solver, rack = PerfectPlayer(book=False), position(GAME, "444447566662")
    with pytest.raises(Spent):
        solver.score(rack, Budget(nodes=50_000))
    assert solver.score(rack, Budget()) == PerfectPlayer().score(rack, Budget())


@pytest.mark.parametrize(("own", "other"), [(1, 1), (0, 2), (1, 0), (0, 1 << 49), (0b111 << 7, 0b1111)])
def test_the_kernel_refuses_a_position_that_is_impossible_or_over(own, other):
    with pytest.raises(ValueError, match="game"):
        Solver(2, b"").score(own, other, -1, 1, id)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: Solver(1, b""), "at least 2 MB"),
        (lambda: Solver(2, b"1234"), "mid-record"),
        (lambda: Solver(2, b"").score(0, 0, 1, -1, id), "range"),
        (lambda: Solver(2, b"").score(0, 0, -43, 0, id), "range"),
        (lambda: landing(0, 7), "no column"),
    ],
)
def test_the_kernel_checks_its_other_arguments(call, problem):
    with pytest.raises(ValueError, match=problem):
        call()


def test_kaggle_sees_the_top_row_first_and_counts_columns_from_0():
    (line,) = Kaggle().request(ask_after("117"))
    seen = json.loads(line)
    assert seen["observation"]["board"] == [0] * 28 + [2, 0, 0, 0, 0, 0, 0] + [1, 0, 0, 0, 0, 0, 1]
    assert (seen["observation"]["mark"], seen["observation"]["step"]) == (2, 3)
    assert seen["configuration"].items() >= {"rows": 6, "columns": 7, "inarow": 4}.items()
    assert [Kaggle().move(reply) for reply in ("0", " 6\r", "7", "left", "")] == ["1", "7", "8", None, None]
