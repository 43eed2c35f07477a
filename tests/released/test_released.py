"""Files as released versions wrote them. Every later version must open them whole."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

FORMAT_1 = Path(__file__).with_name("1")


def test_results_of_format_1(cli, tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript((FORMAT_1 / "results.sql").read_text())
    assert '"hard","","",2,2,0,0' in cli("report", tmp_path, "--csv").stdout
    review = cli("review", tmp_path, 1).stdout
    assert "Moves: 7 4 5" in review
    assert "always the centre" in review
    cli("export", tmp_path, "-o", tmp_path / "out")
    assert (tmp_path / "out/tally/data.txt").read_text() == "game\ngame\n"


def test_a_brain_of_format_1(cli, tmp_path):
    brain = shutil.copy(FORMAT_1 / "brain.json", tmp_path)
    result = json.loads(cli("train", "treblecross:length=4", "--games", 0, "--brain", brain, "--json").stdout)
    assert (result["curve"][-1]["games"], result["worst_loss"]["x"]) == (200, 0)


def test_a_memory_of_format_1(cli):
    folder = Path(os.environ["XDG_DATA_HOME"], "matchyard/memories")
    folder.mkdir(parents=True)
    shutil.copy(FORMAT_1 / "memory.json", folder / "adaptive-tictactoe.json")
    said = cli("play", "tictactoe", "--bot", "adaptive", "--seat", 1, stdin="quit\n").stdout
    assert "After 1 game against you I play at level 0.83" in said
