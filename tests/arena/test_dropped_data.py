"""Saved data stays within its share of the disk, and what is dropped changes no table."""

import sqlite3
from contextlib import closing

import pytest

from matchyard.contest.arena.store import Results, saves
from matchyard.contest.entries.archives import zipped
from matchyard.contest.hosting import intake, submissions

# Its hands depend on all its games so far, and it rewrites 20 kB that do not compress.
LEARNER = """
import random
rng = random.Random(open("data.txt", "rb").read())
def choose(request):
    rng.seed(rng.random() + len(str(request["moves"])))
    open("data.txt", "wb").write(rng.randbytes(20_000))
    return rng.choice(request["legal"])
"""


@pytest.fixture(autouse=True)
def _small_share(monkeypatch):
    monkeypatch.setattr(saves, "SHARE", 70_000)


def blob_bytes(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        return database.execute("SELECT total(length(bytes)) FROM blobs").fetchone()[0]


def learner(yard, name):
    yard.program(name, "bot.py", {"bot.py": LEARNER, "data.txt": name}, protocol="function", memory="keep")


def outcome(yard):
    return [
        (summary.names, summary.seed, record.moves) for summary, record in yard.games()
    ], yard.saved_data()


def test_a_run_that_needs_dropped_data_ends_as_a_fresh_one(yard):
    keys = {"game": "rps:throws=2", "move_time": 20}
    yard.contest(**keys, games=6)
    learner(yard, "ann")
    learner(yard, "ben")
    assert yard.play() == 18
    assert blob_bytes(yard.folder) < 2 * 70_000 + 5_000  # all the states would take 480 kB
    assert yard.play() == 0
    yard.contest(**keys, games=8)
    assert yard.play() == 6, "the latest data is kept, so more games go on from it"
    yard.contest(**keys, games=4)
    assert yard.play() > 0
    assert yard.play() == 0
    edited = outcome(yard)
    yard.forget()
    yard.play()
    assert outcome(yard) == edited


def test_an_open_contest_keeps_only_the_data_that_may_play_again(hosted):
    def data():
        with Results.read(hosted.folder) as results:
            return results.saved_data("Ada")

    hosted.settings(game="rps:throws=2", builtins=["random"], memory="keep", move_time=20)
    assert hosted.submit("Ada", zipped({"bot.py": LEARNER.encode(), "data.txt": b"a"}), "bot.zip").accepted
    hosted.play(games=8)
    assert 20_000 < blob_bytes(hosted.folder) < 75_000
    before, size = data(), (hosted.folder / "results.sqlite").stat().st_size
    for is_removed in (True, False):
        submissions.set_removed(hosted.registry, hosted.entry("Ada").id, is_removed)
        hosted.registry.set_state(is_paused=True)
        hosted.play()
    assert data() == before
    intake.withdraw(hosted.registry, hosted.entry("Ada"))
    hosted.play()
    assert blob_bytes(hosted.folder) < 5_000
    assert (hosted.folder / "results.sqlite").stat().st_size < size - 15_000
