from random import Random

import pytest
from click.testing import CliRunner

from matchyard.catalog import find_game, game_names
from matchyard.cli import main
from matchyard.core.moves import position, read_moves
from matchyard.learning.brains import Brain
from matchyard.learning.userdata import user_file
from matchyard.terminal.play import TerminalGame

NIM = '''
from matchyard.core.game import Choice, Game
from matchyard.core.outcome import Outcome

class Nim(Game):
    """Take one or two."""
    def start(self): return (2, 0)
    def turn(self, pile): return Choice(pile[1], ["1", "2"][: pile[0]])
    def play(self, pile, move): return (pile[0] - int(move), 1 - pile[1])
    def outcome(self, pile): return None if pile[0] else Outcome.win(1 - pile[1], "took the last")
'''
EVERY_CELL = "0\n1\n2\n3\n4\n5\n6\n7\n8\n"


def play(*arguments, typed="", status=0):
    result = CliRunner().invoke(
        main, ["play", *map(str, arguments), "--seed", "1"], typed, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def moves(output):
    return output.splitlines()[-1].removeprefix("Moves: ").split()


@pytest.mark.parametrize("name", [name for name in game_names() if not find_game(name).definition.ticks])
def test_every_turn_based_game_can_be_played_to_its_end(name, monkeypatch):
    rng = Random(0)
    monkeypatch.setattr(TerminalGame, "_prompt", lambda self, legal: rng.choice(legal))
    output = play(name, "--bot", "random", "--seat", 1)
    loaded = find_game(name, casual=True)
    outcome = loaded.game.outcome(position(loaded.game, read_moves(loaded.game, " ".join(moves(output)))))
    results = {None: "A draw", 1: "You win"}
    result = results.get(outcome.winner) or f"{loaded.seat_name(outcome.winner)} wins"
    assert f"\n{result}: {outcome.reason}." in output


def test_a_typo_gets_a_new_prompt_and_the_end_of_input_ends_the_game():
    output = play("tictactoe", typed=b"\xef\xbb\xbf9\r\n\xff\n\n 4 \r\n")
    assert '"9" is not a legal move.\nLegal moves: 0 1 2 3 4 5 6 7 8.' in output
    assert "The input ended" in output
    assert moves(output)[0] == "4"


def test_in_the_second_seat_the_bot_starts():
    assert "X plays" in play("tictactoe", "--seat", 1, typed="quit\n").partition("Your move as O")[0]


def test_a_hint_finds_the_win():
    assert "Hint: try 2." in play("tictactoe", "--moves", "0 3 1 4", typed="hint\n")


def test_undo_takes_back_the_persons_move_and_the_reply():
    output = play("tictactoe", "--bot", "hard", typed="undo\n4\nundo\n0\nquit\n")
    assert "no move of yours" in output
    assert moves(output) == ["0", "4"]


def test_undo_does_not_roll_the_dice_again():
    assert moves(play("ludo", typed="t0\nundo\nquit\n")) == moves(play("ludo", typed="quit\n"))


@pytest.mark.parametrize("typed", ["8 + 0", "0 8"])
def test_a_quantum_move_reads_either_way_round(typed):
    assert moves(play("quantum", "--bot", "random", typed=typed))[0] == "0+8"


def test_a_simultaneous_move_and_its_reason_stay_hidden_until_the_throw():
    before, first, second, pending = play("rps", typed="rock\nrock\nquit\n").split("Your move")
    assert "Player 2 plays" not in before + pending
    assert "threw" not in first
    assert "Player 2 plays paper.\n  You threw rock 1 time" in second


def test_a_game_with_no_board_shows_its_state(tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    output = play(tmp_path / "nim.py", typed="2\n")
    assert "Position: [2,0]" in output
    assert "You win: took the last." in output


def test_a_bots_folder_plays_and_its_fault_is_explained(tmp_path):
    (tmp_path / "bot.toml").write_text('run = "python3 bot.py"')
    (tmp_path / "bot.py").write_text("for _ in range(2):\n    input()\n    print(0, flush=True)\ninput()\n")
    output = play("tictactoe", "--bot", tmp_path, "--unconfined", typed="4\n8\n")
    assert "O plays 0." in output
    assert 'O misses a move (illegal): "0" is not legal' in output


def test_adaptive_remembers_finished_games_of_each_game():
    assert "You win" in play("tictactoe", "--bot", "adaptive", "--moves", "0 3 1 4 2", typed="")
    assert "first game" in play("tictactoe", "--bot", "adaptive", typed="4\nquit\n")
    assert "first game" in play("tictactoe", "--bot", "adaptive", typed=EVERY_CELL)
    assert "After 1 game" in play("tictactoe", "--bot", "adaptive", typed=EVERY_CELL)
    assert "first game" in play("misere", "--bot", "adaptive", typed="4\n")


def test_a_damaged_memory_is_refused_and_left_alone():
    path = user_file("memories", "adaptive-tictactoe")
    path.parent.mkdir(parents=True)
    path.write_text("{")
    assert str(path) in play("tictactoe", "--bot", "adaptive", typed=EVERY_CELL, status=1)
    assert path.read_text() == "{"


def test_menace_shows_its_weights_and_learns_from_the_person(tmp_path):
    output = play("tictactoe", "--brain", tmp_path / "brain", "--moves", "0 3 1 4", typed="2\n")
    assert "ID: 221331111 [0, 0, 4, 0, 0, 4, 4, 4, 4]" in output
    learner = Brain("tictactoe", find_game("tictactoe").game, tmp_path / "brain").learner
    assert (learner.games, learner.boxes["221311111"].beads) == (1, [4, 0, 4, 4, 4, 4])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("airhockey", "matchyard serve"),
        ("tictactoe --seat 2", "from 0, who moves first, to 1"),
        ("tictactoe --bot hrad", 'Did you mean "hard"'),
        ("tictactoe --bot hard --brain x", "for the bot menace"),
        ("tictactoe --moves 44", 'move 2, "4", is not legal'),
    ],
)
def test_mistakes_are_named(arguments, message):
    assert message in play(*arguments.split(), status=1)


def test_ctrl_c_leaves_the_moves_to_resume_from(monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    assert "Moves: 4 0\n" in play("tictactoe", "--moves", "4 0", typed="", status=130)
