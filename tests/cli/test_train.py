import json
from functools import cache

import pytest
from click.testing import CliRunner

from matchyard.cli import main
from matchyard.learning.training import Training

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def train(*arguments, status=0):
    result = CliRunner().invoke(main, ["train", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def worst_loss(weights, own):
    """Worked out from an export alone, with none of the product's code."""

    @cache
    def chance(grid, mark):
        if any(grid[a] == grid[b] == grid[c] != "1" for a, b, c in LINES):
            return float(mark == own)
        free = [cell for cell in range(9) if grid[cell] == "1"]
        after = [chance(grid[:cell] + mark + grid[cell + 1 :], "32"[mark == "3"]) for cell in free]
        if mark != own or not free:
            return max(after, default=0)
        odds = [weights[grid][cell] for cell in free] if any(weights[grid]) else [1] * len(free)
        return sum(odd * loss for odd, loss in zip(odds, after, strict=True)) / sum(odds)

    return chance("1" * 9, "2")


@pytest.mark.parametrize(("games", "beatable"), [(0, True), (3000, True), (10_000, False)])
def test_the_reported_worst_loss_is_that_of_the_exported_weights(tmp_path, games, beatable):
    export = tmp_path / "weights.json"
    result = json.loads(
        train("tictactoe", "--games", games, "--seed", 1, "--export", export, "--json").stdout
    )
    weights = json.loads(export.read_text())
    assert result["x"] + result["o"] + result["draws"] == games
    assert result["worst_loss"] == pytest.approx(
        {"x": worst_loss(weights, "2"), "o": worst_loss(weights, "3")}
    )
    assert [loss > 0 for loss in result["worst_loss"].values()] == [beatable, beatable]


def test_training_carries_on_from_the_saved_brain():
    assert "unbeatable" not in train("tictactoe", "--games", 5000, "--seed", 1).stdout
    assert "unbeatable" in train("tictactoe", "--games", 5000, "--seed", 2).stdout
    assert "x won 0, o won 0, and 100 were drawn." in train("tictactoe", "--games", 100).stdout


def test_verbose_shows_ids_and_weights_and_keeps_json_clean():
    result = train("tictactoe", "--games", 1, "--verbose", "--json")
    assert "Turn 1, X to play, ID: 111111111 [4, 4, 4, 4, 4, 4, 4, 4, 4]" in result.stderr
    assert json.loads(result.stdout)["curve"][0]["games"] == 1


def test_a_big_game_trains_with_no_worst_loss(monkeypatch):
    monkeypatch.setattr("matchyard.learning.training.SMALL_TREE", 1000)
    assert json.loads(train("quantum", "--games", 20, "--json").stdout)["worst_loss"] is None


def test_ctrl_c_saves_the_brain(tmp_path, monkeypatch):
    def interrupt(training):
        raise KeyboardInterrupt

    monkeypatch.setattr(Training, "point", interrupt)
    train("tictactoe", "--brain", tmp_path / "brain", status=130)
    assert json.loads((tmp_path / "brain").read_text())["games"] == 100


def test_an_export_may_not_replace_the_brain(tmp_path):
    brain = tmp_path / "brain"
    assert "overwrite the brain" in train("tictactoe", "--brain", brain, "--export", brain, status=1).stderr


@pytest.mark.parametrize("name", ["ludo:players=2", "rps"])
def test_dice_and_simultaneous_moves_are_refused(name):
    assert "two players take turns" in train(name, status=1).stderr
