import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from matchyard.catalog import game_names
from matchyard.cli import COMMANDS, main

NAMES = [name for section in COMMANDS.values() for name in section]


@pytest.mark.parametrize("name", NAMES)
def test_every_commands_help_has_an_example(name):
    text = CliRunner().invoke(main, [name, "--help"]).output
    assert f"matchyard {name}" in text.partition("Example")[2]


def test_help_imports_no_command():
    done = subprocess.run(
        [sys.executable, "-v", "-m", "matchyard", "--help"], capture_output=True, text=True, check=True
    )
    imported = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))
    assert "click" in imported
    assert not imported & {"msgspec", "rich", "numpy", *(f"matchyard.cli.{name}" for name in NAMES)}
    assert set(NAMES) <= set(done.stdout.split())


def test_a_mistyped_command_gets_the_nearest(cli):
    assert 'Did you mean "analyse"?' in cli("analyze", status=2).stderr


def test_the_shell_completes_commands(cli):
    asking = {"_MATCHYARD_COMPLETE": "bash_complete", "COMP_WORDS": "matchyard ma", "COMP_CWORD": "1"}
    assert cli(env=os.environ | asking).stdout.split() == ["plain,match", "plain,mars"]


def test_games_lists_options_and_bots(cli):
    games = {game["name"]: game for game in json.loads(cli("games", "--json").stdout)}
    assert list(games) == [*game_names(), "corewar"]
    assert games["ultimate"]["options"] == {"rules": "standard"}
    assert {"random", "easy", "medium", "hard", "adaptive", "mcts", "champion"} <= set(
        games["ultimate"]["bots"]
    )
    assert "classic or codingame or standard" in cli("games", "ultimate").stdout


def test_perft_counts_from_a_position(cli):
    assert cli("perft", "tictactoe", 3, "--moves", "4").stdout == f"{8 * 7 * 6}\n"
    assert 'move 2, "4", is not legal' in cli("perft", "tictactoe", 1, "--moves", "4 4", status=1).stderr


def test_match_names_builtins_by_their_text_and_numbers_a_repeat(cli):
    result = json.loads(cli("match", "tictactoe", "hard", "hard", "alphabeta:depth=9", "--json").stdout)
    assert {row["name"]: row["draws"] for row in result["standings"]} == {
        "hard": 4,
        "hard #2": 4,
        "alphabeta:depth=9": 4,
    }
    assert result["cross"]["hard"] == {"hard #2": 1, "alphabeta:depth=9": 1}


def test_a_name_cannot_drive_the_terminal(cli, tmp_path):
    home = tmp_path / "[red]\x1b[2J:smile:"
    home.mkdir()
    (home / "bot.toml").write_text('run = "true"')
    printed = cli("match", "tictactoe", home, "random").stdout
    assert "[red]\\x1b[2J:smile:" in printed
    assert "\x1b" not in printed


def test_a_closed_pipe_is_no_error_to_show():
    done = subprocess.run(
        f"'{sys.executable}' -m matchyard games | true", shell=True, capture_output=True, check=True
    )
    assert done.stderr == b""


def test_a_closed_stdin_is_an_empty_one():
    command = f"'{sys.executable}' -m matchyard solve tictactoe <&-"
    done = subprocess.run(command, shell=True, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")


def test_the_examples_come_with_the_package(cli, tmp_path):
    cli("examples", tmp_path / "demo")
    assert (tmp_path / "demo/meta-tic-tac-toe/instructions.txt").is_file()
    assert "File exists" in cli("examples", tmp_path / "demo", status=1).stderr


@pytest.mark.parametrize("name", ["run", "match", "compare", "tune", "host"])
def test_a_command_that_forks_workers_does_not_start_with_numpys_threads(name):
    code = f"import sys, matchyard.cli.{name}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_review_calls_a_battle_a_battle(cli, tmp_path):
    for name, code in (("imp", "mov 0, 1"), ("loop", "jmp 0")):
        (tmp_path / f"{name}.red").write_text(code)
    cli("match", "corewar", "imp.red", "loop.red", "--rounds", 1, "--keep", "kept", cwd=tmp_path)
    assert "1 of 2 battles" in cli("review", tmp_path / "kept", "--limit", 1).stderr
    assert "No battle matches" in cli("review", tmp_path / "kept", "--faults").stdout
    assert cli("review", tmp_path / "kept", 1).stdout.startswith("Battle 1:")


@pytest.mark.parametrize(
    "words",
    [
        "solve tictactoe --seconds nan",
        "tune tictactoe mcts --vary exploration=0..1 --seconds nan",
        "match tictactoe easy hard --move-time nan",
    ],
)
def test_nan_is_no_time(words):
    assert "it must be a number" in CliRunner().invoke(main, words.split()).output


def test_a_path_in_a_systems_error_cannot_drive_the_terminal(cli, tmp_path):
    (taken := tmp_path / "\x1b[2J").mkdir()
    assert "\\x1b[2J: File exists" in cli("examples", taken, status=1).stderr


@pytest.mark.parametrize(("opening", "is_said"), [(3, True), (0, False)])
def test_compare_says_which_moves_the_bots_did_not_choose(cli, opening, is_said):
    said = cli("compare", "tictactoe", "easy", "random", "--games", 4, "--opening", opening).stderr
    assert ("Neither bot chose a game's first 3 moves" in said, "Neither" in said) == (is_said, is_said)
