from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchyard.catalog import find_game
from matchyard.core.game import Choice, Game
from matchyard.core.moves import position
from matchyard.core.outcome import Outcome
from matchyard.search.alphabeta import AlphaBeta, Perfect
from matchyard.search.budget import Budget
from matchyard.search.judge import question
from matchyard.search.values import ProvenValue

ROOMS = 40


class Maze(Game[int], frozen=True):
    """A random game, with extra turns, endings at any depth, and transpositions between depths."""

    seed: int = 0
    margins: bool = False

    def start(self):
        return 0

    def turn(self, room):
        return self.room(room)[0]

    def play(self, room, move):
        return int(move)

    def outcome(self, room):
        return self.room(room)[1]

    @cache  # noqa: B019
    def room(self, room):
        rng = Random(self.seed * 1000 + room)
        doors = [str(room + step) for step in rng.sample(range(1, 7), rng.randint(1, 4))]
        ends = [(1, 0), (0, 1), (1, 1)] + ([(1, 0.5), (0.5, 1)] if self.margins else [])
        over = room >= ROOMS or (room and rng.random() < 0.15)
        return Choice(rng.randrange(2), doors), Outcome.by_points(rng.choice(ends), "end") if over else None


class Guessing(AlphaBeta):
    def estimate(self, game, state, seat):
        return (state * 37 % 19 - 9) / 10 * (-1) ** seat


@cache
def minimax(game, room, seat):
    """The margin and the plies to the end, by the textbook."""
    if outcome := game.outcome(room):
        return outcome.points[seat] - outcome.points[1 - seat], 0
    turn = game.turn(room)
    ends = [minimax(game, int(door), seat) for door in turn.moves]
    margin, plies = (max if turn.seat == seat else min)(ends, key=lambda end: (end[0], -end[0] * end[1]))
    return margin, plies + 1


def true_value(game, room, seat, further=0):
    margin, plies = minimax(game, room, seat)
    return ProvenValue("win" if margin > 0 else "loss", plies + further) if margin else ProvenValue("draw")


mazes = st.builds(Maze, st.integers(0, 10**6), st.booleans())


@settings(max_examples=300)
@given(mazes, st.lists(st.integers(1, 12), min_size=1, max_size=4), st.sampled_from([0, 1]))
def test_whatever_is_called_proven_is_true_even_with_a_used_table(game, depths, table):
    bot, ask = Guessing(table=table), question(game, 0, [])
    for bot.depth in depths:
        for score in bot.analyse(ask).moves:
            true = true_value(game, int(score.move), ask.seat, further=1)
            assert score.result in (None, true.result)
            assert score.plies in (None, true.plies)
            if true.plies and true.plies <= bot.depth and not game.margins:
                assert ProvenValue.of(score) == true


@settings(max_examples=300)
@given(mazes)
def test_perfect_knows_every_value_and_plays_a_best_move(game):
    bot = Perfect()
    for room in (room for room in range(12) if not game.outcome(room)):
        ask = question(game, room, [])
        true = true_value(game, room, ask.seat)
        assert bot.prove(ask, Budget()) == true
        assert true_value(game, int(bot.choose(ask)), ask.seat, further=1) == true
        for score in bot.analyse(ask).moves:
            assert ProvenValue.of(score) == true_value(game, int(score.move), ask.seat, further=1)


@given(mazes, st.integers(1, 6))
def test_pruning_changes_no_score(game, depth):
    ask = question(game, 0, [])
    pruned, plain = (Guessing(depth, table=0, pruning=on).analyse(ask).moves for on in (True, False))
    assert [each.score for each in pruned] == [each.score for each in plain]


def analyse(game, bot, moves=""):
    loaded = find_game(game)
    return loaded.bot(bot).analyse(question(loaded.game, position(loaded.game, moves.split()), []))


def test_plain_minimax_visits_every_sequence_and_each_device_saves_work():
    plain = analyse("tictactoe", "alphabeta:depth=5,pruning=false,table=0")
    pruned = analyse("tictactoe", "alphabeta:depth=5,table=0")
    both = analyse("tictactoe", "alphabeta:depth=5")
    assert (plain.nodes, plain.cutoffs, plain.table_hits) == (9 + 72 + 504 + 3024 + 15120, 0, 0)
    assert plain.nodes > pruned.nodes > both.nodes
    assert pruned.cutoffs > pruned.table_hits == 0 < both.table_hits


def test_a_draw_is_not_proven_short_of_the_end():
    assert {each.result for each in analyse("tictactoe", "alphabeta:depth=8").moves} == {None}
    assert {each.result for each in analyse("tictactoe", "alphabeta:depth=9").moves} == {"draw"}


@pytest.mark.parametrize("limit", ["nodes=1", "seconds=0.000001"])
def test_the_least_budget_still_sees_a_win_in_one(limit):
    assert analyse("tictactoe", f"alphabeta:{limit}", "0 3 1 4").best == "2"


def test_longest_blocks_rather_than_wins_and_claims_no_result():
    found = analyse("tictactoe", "alphabeta:depth=4,longest=true", "0 3 1 4")
    assert found.best == "5"
    assert {each.result for each in found.moves} == {None}


def test_a_table_that_overflows_changes_no_score():
    small, big = (analyse("connect4", f"alphabeta:depth=7,table={size}") for size in (1, 64))
    assert small.moves == big.moves
    assert small.nodes > big.nodes
