"""What is played, what is kept, and what happens when a run is cut short."""

import random
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from matchyard import Mistake, run

# Its moves depend on all that it has seen, so one game lost, repeated or out of order changes the rest.
LEARNER = """
while read -r line; do
  echo "$line" | cksum >> data.txt
  set -- $(cksum < data.txt); pick=$1
  set -- $(echo "${line#*legal}" | sed 's/].*//' | tr -cs 0-9 ' ')
  shift $((pick % $#)); echo $1
done
"""


def learners(yard, games):
    yard.contest(memory="keep", builtins=["random", "adaptive"], games=games)
    for name in ("ann", "ben"):
        yard.program(name, "sh bot.sh", {"bot.sh": LEARNER, "data.txt": name})


def counts(result):
    return result["games"], result["played"]


def test_only_what_is_missing_is_played(yard):
    yard.settings(game="tictactoe", builtins=["random"])  # with no seed, so the first run must store one
    yard.bot("ann")
    yard.bot("ben")
    first = yard.run()
    assert counts(first) == (6, 6)
    yard.write("ann/__pycache__/bot.pyc", "noise")
    yard.write("ann/.git/HEAD", "noise")
    assert yard.run() == first | {"played": 0}

    yard.bot("late")
    assert counts(yard.run()) == (12, 6)
    yard.bot("ann", "move = request['legal'][-1]")
    assert counts(yard.run()) == (12, 6)
    yard.bot("ann")
    assert yard.run()["played"] == 0, "the older version's games stay stored"
    assert counts(yard.run("--games", 3)) == (18, 6)
    assert yard.run("--seed", 5)["played"] == 12
    assert yard.run()["seed"] == first["seed"]


@pytest.mark.parametrize("change", [{"move_time": 2}, {"game": "misere"}, {"builtins": ["random", "medium"]}])
def test_other_terms_or_bots_are_other_games(yard, change):
    yard.contest(builtins=["random", "easy"])
    yard.run()
    yard.contest(**{"builtins": ["random", "easy"], **change})
    assert yard.run()["played"] == 2


def test_a_programs_games_are_played_again_when_its_access_changes(yard):
    yard.contest(builtins=["random", "easy"])
    yard.bot("ann")
    assert yard.run("--unconfined")["played"] == 6
    assert yard.run()["played"] == 4
    yard.contest(builtins=["random", "easy"], read=[".."])
    assert yard.run()["played"] == 4


def test_each_game_starts_from_a_fresh_copy(yard):
    yard.contest(games=3)
    litter = """
    print(os.listdir(), os.listdir(os.environ["TMPDIR"]), file=sys.stderr)
    open("data.txt", "w"), open(os.environ["TMPDIR"] + "/x", "w")
    """
    yard.bot("ann", setup=litter)
    yard.run("--jobs", 1)
    assert yard.logs() == ["['bot.py'] []"] * 3


def test_a_bot_can_save_its_memory_after_its_input_ends(yard):
    yard.contest(memory="keep", games=3)
    yard.bot(
        "ann",
        setup="import atexit; atexit.register(lambda: time.sleep(0.2) or open('data.txt', 'a').write('x'))",
    )
    yard.run()
    assert yard.saved_data()["ann"] == b"xxx"


def test_jobs_do_not_change_the_standings(yard):
    learners(yard, games=4)
    alone = yard.table(yard.run("--jobs", 1)), yard.saved_data()
    yard.forget()
    assert (yard.table(yard.run("--jobs", 4)), yard.saved_data()) == alone


def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(yard):
    learners(yard, games=8)
    unbroken = yard.table(yard.run()), yard.saved_data()
    yard.forget()
    rng = random.Random(20)
    for _ in range(6):
        with yard.running() as runner:
            stored = yard.stored()
            if rng.random() < 0.8:  # else it dies while starting up
                yard.until(lambda stored=stored: yard.stored() > stored or runner.poll() is not None)
            time.sleep(rng.random() / 20)
            runner.kill()
    assert yard.stored()
    assert (yard.table(yard.run()), yard.saved_data()) == unbroken


@pytest.mark.parametrize("generation", [1, 2], ids=["worker", "supervisor"])
def test_a_process_that_dies_loses_no_game(yard, generation):
    learners(yard, games=6)
    unbroken = yard.table(yard.run()), yard.saved_data()
    yard.forget()
    with yard.running() as runner:
        yard.until(lambda: yard.stored() > 3)
        family = [psutil.Process(runner.pid)]
        for _ in range(generation):
            family = [child for parent in family for child in parent.children()]
        family[0].kill()
        assert runner.wait() == 0, runner.stderr.read()
    result = yard.run()
    assert (result["played"], yard.table(result), yard.saved_data()) == (0, *unbroken)


def test_a_second_run_on_a_busy_folder_is_refused(yard, cli):
    yard.contest(builtins=["random", "easy"], games=100_000)
    with yard.running("--jobs", 1):
        yard.until(yard.stored)
        assert "another run is playing this contest" in cli("run", yard.folder, status=1).stderr


def test_a_file_that_is_not_ours_to_write_is_left_alone(yard):
    yard.contest(builtins=["random", "easy"])
    path = yard.write("results.sqlite", b"not a database" * 100)
    assert "file is not a database" in yard.refusal()
    assert path.read_bytes() == b"not a database" * 100
    yard.forget()
    yard.run()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "a newer matchyard wrote these results" in yard.refusal()


def test_a_script_cannot_replace_an_open_contests_table(yard):
    yard.contest(builtins=["random", "easy"])
    yard.write("entrants.sqlite", "")
    with pytest.raises(Mistake, match="open contest"):
        run(yard.folder)
