"""Nothing that a bot does to its question reaches the referee."""

import copy
import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import matchyard
from matchyard.cli import main
from matchyard.core.bot import StepsSoFar
from matchyard.core.moves import read_moves


class Vandal:
    def choose(self, ask):
        assert len(ask.history) == 9 - len(ask.legal)
        ask.history.append("nonsense")
        ask.history.reverse()
        ask.rng.shuffle(ask.legal)
        return ask.legal.pop()


def test_a_bot_that_changes_its_lists_is_not_at_fault():
    result = matchyard.match("tictactoe", {"a": Vandal, "b": Vandal}, games=4, seed=1, jobs=1)
    assert [(sum(row.faults.values()), row.wins + row.draws + row.losses) for row in result.standings] == [
        (0, 4)
    ] * 2


def test_a_bot_that_changes_its_lists_leaves_the_game_whole():
    game = matchyard.find_game("tictactoe").game
    referee = matchyard.Referee(game, seed=1)
    referee.play_out([Vandal(), Vandal()])
    assert read_moves(game, " ".join(referee.steps)) == referee.steps


SHUFFLERS = """
from matchyard import Builtin, Definition, Preset
from matchyard.games.tictactoe.rules import TicTacToe

class Shuffler(Builtin):
    def choose(self, ask):
        ask.rng.shuffle(ask.legal)
        return ask.legal.pop()

levels = {"medium": Preset(Shuffler(), ""), "expert": Preset(Shuffler(), "")}
definition = Definition(name="shuffled", rules=TicTacToe, bots=lambda game: levels)
"""


@pytest.fixture
def shuffled(tmp_path):
    (path := tmp_path / "game.py").write_text(SHUFFLERS)
    return str(path)


def test_a_games_own_bot_may_change_its_lists_against_a_person(shuffled):
    result = CliRunner().invoke(main, ["play", shuffled], input="4\nquit\n", catch_exceptions=False)
    assert "Player 2 plays" in result.stdout


def test_a_games_own_bot_may_change_its_lists_as_a_program(shuffled):
    request = json.dumps({"seat": 0, "moves": [], "seconds": 1})
    result = CliRunner().invoke(main, ["bot", shuffled, "medium"], input=request, catch_exceptions=False)
    assert int(result.stdout) in range(9)


@given(st.lists(st.sampled_from("abc")), st.slices(8))
def test_a_history_reads_as_the_list_did_when_it_was_made(steps, part):
    then, history = list(steps), StepsSoFar(steps)
    steps.append("later")
    assert (len(history), history[part], list(history)) == (len(then), then[part], then)
    assert copy.copy(history) == history + [] == then  # noqa: RUF005


def test_the_latest_steps_are_read_without_going_through_the_game():
    history = StepsSoFar(range(10**15))
    assert (history[-1], history[-2:]) == (10**15 - 1, [10**15 - 2, 10**15 - 1])
