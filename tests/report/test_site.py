import re

import pytest


@pytest.fixture(scope="module")
def contest(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("contest")
    (folder / "contest.toml").write_text(
        'game = "rps:throws=3"\nbuiltins = ["easy", "medium", "hard"]\nseed = 1\n'
    )
    cli("run", folder, "--jobs", 1)
    return folder


def test_a_smaller_report_replaces_a_bigger_and_links_to_nothing_missing(contest, cli, tmp_path):
    (tmp_path / "CNAME").write_text("kept")
    assert "6 of 6 games" in cli("report", contest, "-o", tmp_path).stderr
    cli("report", contest, "-o", tmp_path, "--replays", 3)
    assert len(list((tmp_path / "games").iterdir())) == 3
    assert len(re.findall('href="games/', (tmp_path / "index.html").read_text())) == 6  # every cell
    for page in tmp_path.rglob("*.html"):
        for link in re.findall('(?:href|src)="([^"]*)"', page.read_text()):
            assert (page.parent / link).is_file(), link
        assert str(contest) not in page.read_text()
    assert (tmp_path / "CNAME").read_text() == "kept"
    assert (tmp_path / "standings.md").read_text() == cli("report", contest, "--markdown").stdout
    assert (tmp_path / "standings.csv").read_text("utf-8-sig") == cli("report", contest, "--csv").stdout


def test_someone_elses_site_is_left_alone(contest, cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "not from an earlier report" in cli("report", contest, "-o", tmp_path, status=1).stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("index.html", "mine")]


def test_no_results_write_nothing(cli, tmp_path):
    assert "no results" in cli("report", tmp_path, "-o", tmp_path / "site", status=1).stderr
    assert not (tmp_path / "site").exists()


def test_one_game_is_not_called_games(cli, tmp_path):
    cli("match", "tictactoe", "easy", "random", "--games", 1, "--keep", tmp_path / "kept")
    assert (
        cli("report", tmp_path / "kept", "-o", tmp_path / "site").stderr.rstrip(".\n").endswith("1 of 1 game")
    )
    page = (tmp_path / "site" / "index.html").read_text()
    assert "tictactoe: 1 game<" in page
    assert "1 games" not in page
