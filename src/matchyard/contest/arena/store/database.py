"""The SQLite file: its tables, its lock, and what its errors mean."""

import fcntl
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from matchyard.core.errors import HostError, Mistake

FILE = "results.sqlite"
FORMAT = 2
READER_PATIENCE = 1000  # milliseconds for which a writer that ends waits for readers
_APPLICATION = int.from_bytes(b"myrd")
# Versions and games are never changed or removed. A board says which of the games count.
SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE secret (json TEXT NOT NULL);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY CHECK (id > 0),
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    files TEXT REFERENCES blobs  -- with its command. NULL for a built-in, or if they were never stored
);
CREATE INDEX versions_by_name ON versions (name);
CREATE TABLE series (id INTEGER PRIMARY KEY, terms TEXT NOT NULL, seed TEXT NOT NULL, UNIQUE (terms, seed));
CREATE TABLE games (
    id INTEGER PRIMARY KEY CHECK (id > 0),
    series INTEGER REFERENCES series,
    number INTEGER NOT NULL,
    seating TEXT NOT NULL,     -- the versions' ids by seat, as in "3,1"
    moves_hash BLOB NOT NULL,  -- of the seating and the moves: equal for a repeated game
    summary TEXT NOT NULL      -- JSON
);
CREATE INDEX games_by_slot ON games (series, number, seating);
CREATE TABLE seats (
    version INTEGER REFERENCES versions,
    game INTEGER REFERENCES games,
    seat INTEGER,
    PRIMARY KEY (version, game, seat)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS records (
    game INTEGER PRIMARY KEY REFERENCES games,
    json BLOB NOT NULL  -- zlib
);
CREATE TABLE blobs (
    hash TEXT PRIMARY KEY,
    base TEXT REFERENCES blobs,
    generation INTEGER NOT NULL,
    bytes BLOB NOT NULL  -- zstd, with the base's content as its prefix
);
CREATE TABLE boards (
    id INTEGER PRIMARY KEY CHECK (id IN (0, 1)),  -- the published table, and that of a one-off run since
    games INTEGER NOT NULL DEFAULT 0,
    distinct_games INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    scheduled INTEGER NOT NULL,
    series INTEGER NOT NULL REFERENCES series,
    plan TEXT NOT NULL,  -- JSON
    ranking TEXT  -- JSON: each entry's score, where the game ranks them itself
);
CREATE TABLE counted (
    board INTEGER REFERENCES boards,
    game INTEGER REFERENCES games,
    moves_hash BLOB NOT NULL,
    PRIMARY KEY (board, game)
) WITHOUT ROWID;
CREATE INDEX counted_by_moves ON counted (board, moves_hash);
CREATE TABLE totals (
    board INTEGER REFERENCES boards,
    version INTEGER REFERENCES versions,
    json TEXT NOT NULL,
    PRIMARY KEY (board, version)
) WITHOUT ROWID;
CREATE TABLE meetings (  -- the totals of the games that two versions shared
    board INTEGER REFERENCES boards,
    first INTEGER REFERENCES versions,
    second INTEGER REFERENCES versions,  -- the higher id
    games INTEGER NOT NULL,
    distinct_games INTEGER NOT NULL,
    first_points REAL NOT NULL,
    second_points REAL NOT NULL,
    first_score REAL NOT NULL,  -- the games or rounds in which it was ahead, a tie counting half
    second_score REAL NOT NULL,
    PRIMARY KEY (board, first, second)
) WITHOUT ROWID;
"""


class Database(sqlite3.Connection):
    """A connection with the shorthands that the results and the registry use."""

    def value(self, query: str, *values: object) -> Any:
        """Returns the first column of a query's first row, or None if there is no row."""
        row = self.execute(query, values).fetchone()
        return row and row[0]

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(query, values)]

    def run_script(self, script: str) -> None:
        for statement in script.split(";\n"):  # `executescript` would end the caller's transaction
            self.execute(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self:
            self.execute("BEGIN IMMEDIATE")
            yield


def make_private(path: Path, *, create: bool = True) -> None:
    """Leaves a database and its side files to their owner alone. A restore may have opened them to others."""
    if create:
        with suppress(OSError):  # it is there, or else `connect` says what is wrong
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    for each in (path, *(Path(f"{os.path.realpath(path)}-{ending}") for ending in ("wal", "shm"))):
        with suppress(OSError):  # it is missing, another user's, or on a read-only disk
            if (mode := each.stat().st_mode) & 0o077 and each.is_file():
                each.chmod(mode & 0o700)


def is_writable(path: Path) -> bool:
    return os.access(path.parent, os.W_OK) and os.access(path, os.W_OK)


@contextmanager
def connect(path: Path | None) -> Iterator[Database]:
    """With no path, the database lasts until the block ends. SQLite's errors in the block become messages."""
    try:
        with closing(_open(path)) as database:
            # Damaged text then fails where its JSON is read, which can say whose it is.
            database.text_factory = partial(str, encoding="utf-8", errors="replace")
            yield database
    except sqlite3.DatabaseError as error:
        if (explained := _explained(error, path)) is None:
            raise
        raise explained from None


def _open(path: Path | None) -> Database:
    if path is None:
        return sqlite3.connect("", isolation_level=None, factory=Database)
    before = _inode(path)
    # SQLite would make side files, which a reader who may not write could leave in the next run's way.
    frozen = before and not is_writable(path) and not _has_side_file(path)
    address = f"{Path(os.path.realpath(path)).as_uri()}?immutable={int(bool(frozen))}"
    database = sqlite3.connect(address, uri=True, isolation_level=None, timeout=30, factory=Database)
    try:
        database.execute("PRAGMA schema_version")  # only a read opens the log
    except sqlite3.DatabaseError:
        if before in (None, _inode(path)):
            database.close()
            raise
    if before in (None, _inode(path)):
        return database
    database.close()  # `_replace_with_copy` may have taken that log away first
    return _open(path)


def _inode(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def _has_side_file(path: Path) -> bool:
    return any(Path(f"{path}-{ending}").exists() for ending in ("wal", "journal"))


def _explained(error: sqlite3.DatabaseError, path: Path | None) -> Mistake | None:
    where = path or "the temporary folder"
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL:
            return HostError(
                f"{where}: the disk is full. Free some space and run again: stored games are safe."
            )
        case sqlite3.SQLITE_IOERR:
            return HostError(f"{where}: the disk is full or failing ({error}). Stored games are safe.")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return HostError(f"{where}: it is read-only, or its disk or folder is, or no file can be opened.")
        case sqlite3.SQLITE_BUSY:
            return HostError(f"{where}: another program has it locked. Close that, and try again.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Mistake(
                f"{where}: it is damaged: {error}. Restore a copy, or move it away to start afresh."
            )
    return None


def stored_format(database: Database, path: Path | None) -> int:
    """Returns the format of the results, or 0 if the file is still empty."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != _APPLICATION:
        raise Mistake(f"{path}: this database is not matchyard's. Move it away.")
    if version > FORMAT:
        raise Mistake(
            f"{path}: a newer matchyard wrote these results (format {version}). Upgrade to read them."
        )
    return int(version) if tables else 0


@contextmanager
def write_ahead(database: Database) -> Iterator[None]:
    """Lets others read while the block writes. After it, the one file holds everything."""
    # A new file shrinks when saved data is dropped. Wiping that data would take as much room in the log.
    database.executescript("PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = OFF;")
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    try:
        yield
    finally:
        # While a reader is open the last step fails, and that reader removes the side files instead.
        with suppress(sqlite3.OperationalError, OSError):
            database.rollback()
            database.execute(f"PRAGMA busy_timeout = {READER_PATIENCE}")
            _, written, moved = database.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
            if moved < written:
                _replace_with_copy(database)
            else:
                database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


def _replace_with_copy(database: Database) -> None:
    """Puts a whole copy in the place of a file that cannot be completed, since a reader has an older view.

    That reader goes on with the files that it has open. SQLite leaves the names alone when it closes them.
    """
    path = database.value("SELECT file FROM pragma_database_list")
    new = Path(f"{path}-new")
    try:
        new.unlink(missing_ok=True)
        new.touch(0o600)
        shutil.copymode(path, new)
        with closing(sqlite3.connect(new, isolation_level=None)) as copy:
            database.backup(copy)
            # A crash may leave the log beside the copy. The copy has the same pages, so the whole log
            # fits it, but a part of the log would put older pages over newer ones.
            with open(f"{path}-wal", "rb") as log:
                os.fsync(log.fileno())
            copy.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE;")  # new readers wait
            new.replace(path)
            for ending in ("wal", "shm"):
                os.unlink(f"{path}-{ending}")
    finally:
        new.unlink(missing_ok=True)


class Busy(Mistake):
    """Another process is the writer."""


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        for patience in reversed(range(11)):  # a killed run's workers hold the lock a moment longer
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not patience:
                    raise Busy(
                        f"{folder}: another run is playing this contest. Wait for it, or stop it."
                    ) from None
                time.sleep(0.05)
        yield
    finally:
        os.close(lock)
