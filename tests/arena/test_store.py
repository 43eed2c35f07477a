"""Nothing that was saved is lost."""

import os
import random
import shutil
import signal
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchyard.contest.arena.folder import read_contest
from matchyard.contest.arena.runner import Run
from matchyard.contest.arena.store import Results, Store, blobs, database
from matchyard.contest.entries.entry import Command, Program
from matchyard.contest.entries.packing import pack_entry, unpack_entry
from matchyard.contest.report.standings import standings
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.core.errors import HostError, Mistake


def files(yard):
    return sorted(path.name for path in yard.folder.glob("results*"))


def sql(yard, statement):
    with closing(sqlite3.connect(yard.folder / "results.sqlite", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_after_a_stop_the_one_file_holds_every_game(yard, stop):
    yard.contest(builtins=["random", "easy"], games=1_000_000)
    with yard.running() as runner:
        seen = yard.until(yard.stored)
        os.killpg(runner.pid, stop)
        assert runner.wait() == 128 + stop
        assert files(yard) == ["results.sqlite"]
        assert runner.stderr.read().startswith(f"{yard.stored():,} of 1,000,000 games are stored")
    assert seen <= yard.stored() == sql(yard, "SELECT count(*) FROM records")[0][0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_reader_that_outlasts_the_run_keeps_its_view_and_holds_back_no_game(yard, stop):
    yard.contest(builtins=["random", "easy"], games=1_000_000)
    with yard.running() as runner:
        yard.until(yard.stored)
        with Results.read(yard.folder) as reader:
            seen = reader.count()
            yard.until(lambda: yard.stored() > seen)
            os.killpg(runner.pid, stop)
            assert runner.wait() == 128 + stop
            assert files(yard) == ["results.sqlite"]
            stored = sql(yard, "SELECT count(*) FROM records")[0][0]
            assert runner.stderr.read().startswith(f"{stored:,} of 1,000,000 games are stored")
            assert len(list(reader.summaries())) == seen < stored
            yard.contest(builtins=["random", "easy"], games=stored + 100)
            with Store.open(yard.folder) as store:
                list(Run(read_contest(yard.folder).admitted(), store).missing())
                reader.close()  # which must not take the new run's side files for its own
                assert "results.sqlite-wal" in files(yard)
    assert (yard.stored(), sql(yard, "PRAGMA integrity_check")) == (stored + 100, [("ok",)])


def test_a_reader_that_opens_the_file_as_a_copy_takes_its_place_sees_every_game(yard, monkeypatch):
    yard.contest(builtins=["random", "easy"], games=50)
    yard.play(jobs=1)
    yard.contest(builtins=["random", "easy"], games=100)
    monkeypatch.setattr(database, "READER_PATIENCE", 1)
    connect = sqlite3.connect

    def connect_as_the_run_ends(*arguments, **options):
        monkeypatch.setattr(sqlite3, "connect", connect)
        connection = connect(*arguments, **options)
        running.close()
        return connection

    with ExitStack() as reading, ExitStack() as running:
        store = running.enter_context(Store.open(yard.folder))
        reading.enter_context(Results.read(yard.folder))
        list(Run(read_contest(yard.folder).admitted(), store).missing(1))
        monkeypatch.setattr(sqlite3, "connect", connect_as_the_run_ends)
        assert yard.stored() == 100
    assert (yard.play(), files(yard)) == (0, ["results.sqlite"])


def test_a_crash_just_after_the_copy_has_taken_the_files_place_loses_no_game(yard, monkeypatch):
    yard.contest(builtins=["random", "easy"], games=50)
    yard.play(jobs=1)
    yard.contest(builtins=["random", "easy"], games=100)
    contest, synced, crashed = read_contest(yard.folder).admitted(), {}, yard.folder.with_name("crashed")
    log, replace = yard.folder / "results.sqlite-wal", Path.replace

    def replace_and_lose_power(new, path):
        replace(new, path)
        crashed.mkdir()
        shutil.copy(path, crashed)
        safe = synced.get(log.stat().st_ino, log.stat().st_size // 2)
        (crashed / log.name).write_bytes(log.read_bytes()[:safe])

    monkeypatch.setattr("matchyard.contest.arena.store.database.READER_PATIENCE", 1)
    monkeypatch.setattr("matchyard.contest.arena.store.writer.COMMIT_EVERY", 0)
    monkeypatch.setattr(os, "fsync", lambda fd: synced.update({os.fstat(fd).st_ino: os.fstat(fd).st_size}))
    monkeypatch.setattr(Path, "replace", replace_and_lose_power)
    with ExitStack() as reading, Store.open(yard.folder) as store:
        reading.enter_context(Results.read(yard.folder))
        list(Run(contest, store).missing(1))
    with closing(sqlite3.connect(crashed / "results.sqlite")) as database:
        found = database.execute("SELECT *, (SELECT count(*) FROM records) FROM pragma_integrity_check")
        assert found.fetchall() == [("ok", 100)]


def test_reading_makes_no_file(yard):
    yard.contest(builtins=["random", "easy"])
    yard.play()
    with Results.read(yard.folder) as results:
        assert (results.count(), files(yard)) == (2, ["results.sqlite"])


def test_a_full_disk_is_called_that(yard):
    yard.contest(builtins=["random", "easy"], games=10)
    yard.play()
    yard.contest(builtins=["random", "easy"], games=1000)

    def fill():
        with Store.open(yard.folder) as store:
            store._database.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
            list(Run(read_contest(yard.folder).admitted(), store).missing())

    with pytest.raises(HostError, match="the disk is full") as refusal:
        fill()
    assert "afresh" not in str(refusal.value)
    assert 10 <= yard.stored() == sql(yard, "SELECT count(*) FROM records")[0][0]


def test_a_read_only_file_is_called_that(yard, monkeypatch):
    yard.contest(builtins=["random", "easy"])
    yard.play()
    yard.contest(builtins=["random", "easy"], games=4)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write any file
    with pytest.raises(HostError, match="read-only") as refusal:
        yard.play()
    assert "afresh" not in str(refusal.value)
    assert (yard.stored(), files(yard)) == (2, ["results.sqlite"])


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE records SET json = x'00' WHERE game = 2",
        "UPDATE games SET summary = CAST(x'7bff' AS TEXT) WHERE id = 2",
        "UPDATE games SET seating = 'junk' WHERE id = 2",
        "UPDATE games SET seating = '1,99' WHERE id = 2",
    ],
)
def test_a_damaged_record_is_named_and_the_rest_opens(yard, cli, tmp_path, damage):
    yard.contest(game="rps:throws=1", builtins=["random", "easy"], games=3)
    yard.play()
    sql(yard, damage)
    assert "the record of game 2 is damaged" in cli("review", yard.folder, 2, status=1).stderr
    assert "the record of game 2 is damaged" in cli("report", yard.folder, "-o", tmp_path / "site").stderr
    assert sorted(path.stem for path in (tmp_path / "site/games").iterdir()) == ["1", "3"]
    yard.contest(game="rps:throws=1", builtins=["random", "medium"])
    assert (yard.play(), yard.stored()) == (2, 2)
    yard.contest(game="rps:throws=1", builtins=["random", "easy"], games=3)
    yard.play()
    assert yard.stored() == 3


def test_a_walk_through_a_finished_board_counts_no_damaged_game_beside_its_replay(yard):
    yard.contest(game="rps:throws=1", builtins=["random", "adaptive"], games=3)
    yard.play(jobs=1)
    sql(yard, "UPDATE games SET summary = '{' WHERE id = 2")
    with Store.open(yard.folder) as store:  # as `compare` goes through its games
        list(Run(read_contest(yard.folder).admitted(), store).games(1))
    assert yard.stored() == 3


def test_results_that_link_to_themselves_are_named(yard, cli):
    yard.contest(builtins=["random", "easy"], games=1)
    (yard.folder / "results.sqlite").symlink_to("results.sqlite")
    assert "results.sqlite: " in cli("run", yard.folder, status=1).stderr


def test_a_record_with_a_damaged_name_is_called_damaged(yard):
    yard.contest(builtins=["random", "easy"])
    yard.play()
    sql(yard, "UPDATE games SET summary = replace(summary, 'easy', 'eazy')")
    with pytest.raises(Mistake, match="is damaged"):
        yard.games()


@pytest.mark.parametrize("damage", ["UPDATE totals SET json = '{'", "UPDATE boards SET plan = '{'"])
def test_a_run_counts_the_games_again_if_the_table_is_damaged(yard, damage):
    yard.contest(builtins=["random", "easy"], games=4)
    yard.play()
    before = sql(yard, "SELECT version, json_extract(json, '$.games', '$.points') FROM totals")
    sql(yard, damage)
    assert (yard.play(), yard.stored()) == (0, 4)
    assert sql(yard, "SELECT version, json_extract(json, '$.games', '$.points') FROM totals") == before


def test_no_damaged_column_gives_a_traceback_or_a_wrong_count(yard):
    yard.contest(game="rps:throws=1", builtins=["random", "adaptive"])
    yard.play(jobs=1)
    yard.contest(game="rps:throws=1", builtins=["random", "adaptive"], games=3)
    whole = (yard.folder / "results.sqlite").read_bytes()
    query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    refused = set()
    for (table, column), value in product(sql(yard, query), ["x'ff'", "-9"]):
        (yard.folder / "results.sqlite").write_bytes(whole)
        with suppress(sqlite3.IntegrityError):  # an id can only be a number
            sql(yard, f"UPDATE OR IGNORE {table} SET {column} = {value}")
        for read in (
            standings,
            lambda results: list(results.seatings()),
            lambda results: results.as_played(1),
        ):
            with suppress(Mistake), Results.read(yard.folder) as results:
                read(results)
        try:
            yard.play(jobs=1)
        except Mistake as mistake:
            refused.add((table, "is damaged" in str(mistake)))
            continue
        with Results.read(yard.folder) as results:
            assert [row.games for row in standings(results).standings] == [3, 3], (table, column, value)
    assert refused == {("secret", True), ("blobs", True)}  # all else can be worked out again


def test_twenty_small_changes_to_a_megabyte_store_little(yard):
    yard.contest(game="rps:throws=1", memory="keep", games=20)
    noise = random.Random(1).randbytes(10**6)
    code = "echo x | cat - data.txt > new; mv new data.txt; while read -r line; do echo rock; done"
    yard.program("ann", "sh bot.sh", {"bot.sh": code, "data.txt": noise})
    yard.play()
    assert yard.saved_data()["ann"] == b"x\n" * 20 + noise
    assert (yard.folder / "results.sqlite").stat().st_size < 2.3 * 10**6  # the entry, and its data


@contextmanager
def empty_database():
    with database.connect(None) as connection:
        connection.run_script(database.SCHEMA)
        yield connection


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300), st.binary(max_size=200)), max_size=40))
def test_every_state_of_a_file_reads_back(edits):
    with empty_database() as connection:
        content, key, states = b"", None, {}
        for start, end, new in edits:
            content = content[:start] + new + content[end:]
            states[key := blobs.put(connection, content, key)] = content
        assert {key: blobs.get(connection, key) for key in states} == states


def test_damaged_data_is_never_handed_to_an_entry():
    with empty_database() as connection:
        key = blobs.put(connection, b"a" * 100)
        later = blobs.put(connection, b"a" * 101, key)
        connection.execute("UPDATE blobs SET bytes = x'00' WHERE hash = ?", (key,))
        with pytest.raises(Mistake, match="damaged"):
            blobs.get(connection, later)


def test_an_entry_reads_back_with_its_links_and_odd_names():
    items = {"a": None, "a/\udcff": b"\0", "link": "a/\udcff", "empty": b""}
    program = Program("Zoë", Snapshot(items), Command(("./a/\udcff",), "bot.toml:1"), data_path="data.txt")
    assert unpack_entry(pack_entry(program)) == program
    with pytest.raises(Mistake, match="leads out"):
        unpack_entry(pack_entry(Program("x", Snapshot({"../x": b""}), program.run)))
