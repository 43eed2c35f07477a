"""What a referee reads beside it decides whether its stored games still count."""

import pytest

from matchyard.contest.formats.outside import referee_data
from matchyard.core.errors import HostError

REFEREE = """\
import glob, os, subprocess, sys
given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
target = sum(int(open(path).read()) for path in ["target.txt", *glob.glob("maps/*")])
os.makedirs("logs", exist_ok=True)
print(target, file=open(f"logs/{os.getpid()}.txt", "w"))
print(target, file=open("all.txt", "a"))
for player in (given["-p1"], given["-p2"]):
    print(100 - abs(int(subprocess.run(player.split(" "), stdout=-1).stdout) - target))
"""


@pytest.fixture
def beside(yard, request):
    """Makes a contest, and returns a function that writes a file beside its referee."""
    home = getattr(request, "param", "g/")

    def write(name, text):
        return yard.write(home + name, text)

    write("referee.py", REFEREE)
    write("target.txt", "90")
    write("maps/1", "0")
    write("g.toml", 'run = "python3 -S referee.py"\nprotocol = "brutaltester"')
    yard.settings(game=f"{home}g.toml")
    yard.write("entries/high.sh", "echo 90")
    yard.write("entries/low.sh", "echo 10")
    return write


def winner(yard):
    (name,) = {summary.names[record.outcome.places.index(1)] for summary, record in yard.games()}
    return name


@pytest.mark.parametrize("beside", ["g/", ""], ids=["in its own folder", "in the contest's"], indirect=True)
def test_a_change_to_what_it_reads_has_the_games_played_again_and_no_other_does(yard, beside):
    assert (yard.play(), winner(yard)) == (2, "high")
    beside("notes.md", "Its logs have gathered too.")
    assert yard.play() == 0
    beside("target.txt", "10")
    assert (yard.play(), winner(yard)) == (2, "low")
    beside("maps/2", "80")
    assert (yard.play(), winner(yard)) == (2, "high")
    beside("maps/2", "1")
    assert (yard.play(), winner(yard)) == (2, "low")
    assert yard.play() == 0


def test_data_behind_a_link_counts(yard, beside, tmp_path):
    (link := beside("target.txt", "")).unlink()
    link.symlink_to(real := tmp_path / "real.txt")
    for target, best in (("90", "high"), ("10", "low")):
        real.write_text(target)
        assert (yard.play(), winner(yard)) == (2, best)


def test_no_change_is_missed_where_the_notes_are_lost(yard, beside, tmp_path, monkeypatch):
    yard.play()
    beside("target.txt", "10")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
    assert (yard.play(), winner(yard)) == (2, "low")


def test_every_file_counts_where_reads_cannot_be_heard(yard, beside, monkeypatch):
    monkeypatch.setattr(referee_data, "is_linux", lambda: False)
    yard.play()
    beside("target.txt", "10")
    assert (yard.play(), winner(yard)) == (2, "low")


def test_a_temporary_folder_with_a_space_survives_a_referee_that_splits_commands(yard, beside, monkeypatch):
    (folder := yard.folder.parent / "my tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    assert yard.run()["rows"]["high"]["wins"] == 2


def test_psyleagues_json_may_hold_nan_but_not_as_a_rank(yard):
    result = '{"ranks": [%s, 1], "player_data": [{"depth": NaN, "nodes": 3}, {}]}'
    yard.settings("g/g.toml", run="sh referee.sh %P1% %P2%", protocol="psyleague")
    yard.write("g/referee.sh", f"echo '{result % 0}'")
    yard.settings(game="g/g.toml", games=1)
    for name in "ab":
        yard.write(f"entries/{name}.sh", "")
    yard.play()
    assert yard.records()[0].numbers == [{"nodes": 3}, {}]
    yard.write("g/referee.sh", f"echo '{result % 'NaN'}'")
    with pytest.raises(HostError, match="a rank is NaN"):
        yard.play()


def test_logs_that_a_backup_reads_during_a_game_do_not_count(yard, beside):
    """The referee stands in for that other program, since Linux does not tell who has read a file."""
    beside("referee.py", REFEREE + 'subprocess.run("cat logs/*", shell=True, stdout=-3)\n')
    beside("logs/earlier.txt", "90")
    assert yard.play() == 2
    beside("logs/later.txt", "90")
    assert yard.play() == 0


def test_a_map_that_only_a_game_before_the_loss_of_the_notes_has_read_counts(yard, beside, monkeypatch):
    beside("maps/2", "0")
    beside("referee.py", 'import os\nprint(open(f"maps/{os.environ[\'MAP\']}").read(), 1, sep="\\n")')
    for games in (1, 2):
        monkeypatch.setenv("MAP", str(games))
        monkeypatch.setenv("XDG_DATA_HOME", str(yard.folder.parent / f"user {games}"))
        yard.settings(game="g/g.toml", games=games)
        assert yard.play() == 1
    beside("maps/1", "5")
    assert yard.play() == 2


def test_a_file_that_only_a_game_before_the_loss_of_the_notes_has_read_counts(yard, beside, monkeypatch):
    beside("referee.py", 'import os\nprint(open(os.environ["MAP"]).read(), 1, sep="\\n")')
    for games in (1, 2):
        beside(f"{games}.map", "0")
    for games in (1, 2):
        monkeypatch.setenv("MAP", f"{games}.map")
        monkeypatch.setenv("XDG_DATA_HOME", str(yard.folder.parent / f"user {games}"))
        yard.settings(game="g/g.toml", games=games)
        assert yard.play() == 1
    beside("1.map", "5")
    assert yard.play() == 2


@pytest.mark.parametrize("name", ["bonus.map", "more/1.map"])
def test_a_new_file_counts_though_no_game_could_have_read_it(yard, beside, name):
    beside("referee.py", REFEREE.replace('*glob.glob("maps/*")', '*glob.glob("**/*.map", recursive=True)'))
    assert (yard.play(), winner(yard)) == (2, "high")
    beside(name, "-80")
    assert (yard.play(), winner(yard)) == (2, "low")
    assert yard.play() == 0


def test_a_folder_that_each_game_makes_does_not_count(yard, beside):
    beside("referee.py", REFEREE.replace("logs", "game-{os.getpid()}").replace('makedirs("', 'makedirs(f"'))
    assert yard.play() == 2
    beside("game-1/killed.txt", "A game that was cut short left this.")
    assert yard.play() == 0


@pytest.mark.parametrize("beside", [""], indirect=True)
def test_the_hosts_own_files_and_handouts_do_not_count(yard, beside):
    for text, games in (("first", 2), ("second", 0)):
        for name in (
            "host.log",
            "roster.csv",
            f"{text} marks.csv",
            "handouts/rules.txt",
            f"handouts/{text}.txt",
        ):
            beside(name, text)
        assert yard.play() == games
