import json
import os
import resource
import subprocess
import sys

import pytest
from click.testing import CliRunner

from matchyard.cli import analyse


def test_json_sets_proofs_apart_from_estimates(cli):
    found = json.loads(
        cli("analyse", "tictactoe", "--moves", "0 4 1", "--bot", "alphabeta:depth=2", "--json").stdout
    )
    assert found.keys() == {"best", "nodes", "cutoffs", "table_hits", "seconds", "moves"}
    assert found["best"] == "2"
    assert found["moves"][:2] == [
        {"move": "2", "score": 0, "result": None, "plies": None},
        {"move": "3", "score": -1, "result": "loss", "plies": 2},
    ]


def test_the_heatmap_needs_no_colour(cli):
    shown = cli("analyse", "tictactoe", "--moves", "0").stdout
    rows = [line.split() for line in shown.splitlines()]
    assert rows[2:5] == [["X", "L6", "L6"], ["L6", "D", "L6"], ["L6", "L6", "L6"]]
    assert ["proven", "draw", "4"] in rows
    assert "\x1b" not in shown


def test_a_terminal_gets_blue_for_a_win_and_orange_for_a_loss(cli):
    terminal = {"PATH": os.defpath, "FORCE_COLOR": "1", "TERM": "xterm-256color"}
    shown = cli("analyse", "cube", env=terminal).stdout
    assert "48;5;26mW7" in shown
    assert "48;5;208mL10" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["connect4", "--moves", "448"], 'move 3, "8", is not legal. Legal moves: 1 2 3 4 5 6 7.'),
        (["tictactoe", "--moves", "0 3 1 4 2"], "the game is over"),
        (["tictactoe", "--bot", "random"], "random does not score moves"),
        (["ludo"], "chance moves next"),
        (["rps"], "move at once"),
    ],
)
def test_a_mistake_is_explained(cli, arguments, message):
    assert message in cli("analyse", *arguments, status=1).stderr


def test_a_long_search_says_that_it_goes_on(monkeypatch):
    monkeypatch.setattr(analyse, "PATIENCE", 0)
    done = CliRunner().invoke(analyse.command, ["connect4", "--bot", "alphabeta:seconds=0.3", "--json"])
    assert "Ctrl-C stops" in done.stderr
    assert json.loads(done.stdout)["best"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize("game", ["cube", "connect4"])
def test_a_table_that_does_not_fit_is_a_mistake(game):
    done = subprocess.run(
        [sys.executable, "-m", "matchyard", "analyse", game, "--bot", "perfect:table=65536"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stderr == "there is no room for a table of 65,536 MB. Set a smaller `table`.\n"
