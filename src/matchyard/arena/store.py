"""A contest's results, in one SQLite file. Games are keyed by content, and never changed or removed."""

import fcntl
import os
import sqlite3
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from matchyard.arena.schedule import Entrant, Fixture, Plan
from matchyard.core.errors import Mistake
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.core.record import Record, Rounds

FILE = "results.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"myrd")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE plans (id INTEGER PRIMARY KEY, json TEXT NOT NULL);  -- a row for each run that changed it
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    pairing TEXT NOT NULL,
    number INTEGER NOT NULL,
    course BLOB NOT NULL,   -- a hash of the seating and the moves: equal for a repeated game
    summary TEXT NOT NULL,  -- JSON
    UNIQUE (pairing, number)
);
CREATE TABLE records (game INTEGER PRIMARY KEY REFERENCES games, json BLOB NOT NULL);  -- zlib
CREATE TABLE memories (
    entry TEXT NOT NULL,
    game INTEGER NOT NULL REFERENCES games,
    content BLOB NOT NULL REFERENCES contents,  -- the entry's memory after that game
    PRIMARY KEY (entry, game)
);
CREATE TABLE contents (hash BLOB PRIMARY KEY, bytes BLOB NOT NULL);  -- zlib
COMMIT;
"""


class Summary(Struct, frozen=True, omit_defaults=True):
    """The part of a game that tables need."""

    names: tuple[str, ...]
    """By seat."""
    seed: int
    outcome: Outcome
    steps: int = 0
    faults: tuple[tuple[int, FaultKind], ...] = ()
    """Each with its seat."""
    rounds: tuple[Rounds, ...] = ()
    times: tuple[dict[int, int], ...] = ()
    """For each seat, how many moves took each number of microseconds, to two figures."""


class Finished(Struct, frozen=True):
    """A game as a worker hands it over, packed there so that the one writer has little to do."""

    fixture: Fixture
    summary: Summary
    course: bytes
    record: bytes
    memories: dict[str, bytes]

    @classmethod
    def pack(cls, fixture: Fixture, record: Record, memories: dict[str, bytes]) -> Self:
        summary = Summary(
            fixture.names,
            fixture.seed,
            record.outcome,
            len(record.moves),
            tuple((fault.seat, fault.kind) for fault in record.faults),
            tuple(record.rounds),
            tuple(
                dict(Counter(int(float(f"{each * 1e6:.2g}") + 0.5) for each in seat)) for seat in record.times
            ),
        )
        course = (fixture.names, fixture.seed if record.rounds else record.moves, record.outcome.places)
        packed = zlib.compress(msgspec.json.encode(record), 1)
        return cls(fixture, summary, _hash(msgspec.json.encode(course)), packed, memories)


def _hash(content: bytes) -> bytes:
    return blake2b(content, digest_size=16).digest()


class Results:
    """Reads a contest's results, also while it runs. Only games that are in `plan` count."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database, self._name = database, name

    @classmethod
    @contextmanager
    def read(cls, folder: Path) -> Iterator["Results"]:
        if not (folder / FILE).is_file():
            raise Mistake(f"{folder}: it has no results. Play the contest first, with `matchyard run`.")
        with _connect(folder / FILE, writing=False) as database:
            database.execute("BEGIN")  # one view of a contest that is still running
            yield Results(database, str(folder / FILE))

    @cached_property
    def plan(self) -> Plan:
        """That of the latest run."""
        row = self._database.execute("SELECT json FROM plans ORDER BY id DESC LIMIT 1").fetchone()
        if row is None:
            raise Mistake(f"{self._name}: no game has been played yet.")
        return msgspec.json.decode(row[0], type=Plan)

    def count(self, pairing: str | None = None, *, distinct: bool = False) -> int:
        """The games played in one pairing, or in all. With `distinct`, a repeated game counts once."""
        pairings = self.plan.pairings if pairing is None else [pairing]
        return sum(
            self._count(each, self.plan.games, "DISTINCT course" if distinct else "*") for each in pairings
        )

    def _count(self, pairing: str, games: int, what: str = "*") -> int:
        query = f"SELECT count({what}) FROM games WHERE pairing = ? AND number < ?"
        return int(self._database.execute(query, (pairing, games)).fetchone()[0])

    def summaries(self, pairing: str | None = None) -> Iterator[tuple[int, Summary]]:
        """The games of one pairing or of all, each with its id, by pairing and then by number."""
        decode = msgspec.json.Decoder(Summary).decode
        query = "SELECT id, summary FROM games WHERE pairing = ? AND number < ? ORDER BY number"
        for each in self.plan.pairings if pairing is None else [pairing]:
            for game, summary in self._database.execute(query, (each, self.plan.games)):
                yield game, decode(summary)

    def find(self, pairing: str, number: int) -> tuple[Summary, bytes] | None:
        """A game's summary and the hash of its course, if it has been played."""
        query = "SELECT summary, course FROM games WHERE pairing = ? AND number = ?"
        row = self._database.execute(query, (pairing, number)).fetchone()
        return row and (msgspec.json.decode(row[0], type=Summary), row[1])

    def game(self, game: int) -> tuple[Summary, Record]:
        query = "SELECT pairing, summary, json FROM games JOIN records ON game = id WHERE id = ?"
        row = self._database.execute(query, (game,)).fetchone() if 0 < game < 2**63 else None
        if row is None:
            raise Mistake(f"{self._name}: there is no game {game}.")
        if row[0] not in self.plan.pairings:
            raise Mistake(
                f"{self._name}: game {game} is from older entries or settings, and no longer counts."
            )
        return msgspec.json.decode(row[1], type=Summary), msgspec.json.decode(
            zlib.decompress(row[2]), type=Record
        )

    def memory(self, entrant: Entrant, before: int = 2**63 - 1) -> bytes | None:
        """What an entry remembered after its latest game, or its last before the game of this id."""
        query = "SELECT bytes FROM memories JOIN contents ON hash = content WHERE entry = ? AND game < ?"
        key = self.plan.memory_key(entrant)
        row = self._database.execute(f"{query} ORDER BY game DESC LIMIT 1", (key, before)).fetchone()
        return row and zlib.decompress(row[0])


class Store(Results):
    """The one writer."""

    @classmethod
    @contextmanager
    def open(cls, folder: Path | None) -> Iterator["Store"]:
        """With no folder, the results last until the block ends."""
        with ExitStack() as stack:
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(_sole_use(folder))
            path = folder and folder / FILE
            yield Store(stack.enter_context(_connect(path, writing=True)), str(path))

    def first_seed(self) -> int | None:
        row = self._database.execute("SELECT json FROM plans ORDER BY id LIMIT 1").fetchone()
        return row and msgspec.json.decode(row[0], type=Plan).seed

    def lacks(self, pairing: str, games: int) -> bool:
        return self._count(pairing, games) < games

    def begin(self, plan: Plan) -> None:
        self.plan = plan
        latest = "SELECT json FROM plans ORDER BY id DESC"
        query = f"INSERT INTO plans (json) SELECT :json WHERE :json IS NOT ({latest})"
        self._database.execute(query, {"json": msgspec.json.encode(plan).decode()})

    def add(self, game: Finished) -> None:
        """One transaction, so that a game and the memories that came of it are kept together."""
        fixture, execute = game.fixture, self._database.execute
        entrants = {each.name: each for each in self.plan.pairings[fixture.pairing]}
        with self._database:
            execute("BEGIN")
            row = (fixture.pairing, fixture.number, game.course, msgspec.json.encode(game.summary).decode())
            added = execute("INSERT INTO games VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            execute("INSERT INTO records VALUES (?, ?)", (added, game.record))
            for name, memory in game.memories.items():
                content = _hash(memory)
                execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (content, zlib.compress(memory, 1)))
                execute(
                    "INSERT INTO memories VALUES (?, ?, ?)",
                    (self.plan.memory_key(entrants[name]), added, content),
                )


@contextmanager
def _connect(path: Path | None, *, writing: bool) -> Iterator[sqlite3.Connection]:
    try:
        # A reader needs to make a side file unless it is told that nothing can change.
        frozen = (
            path and not writing and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        )
        address = f"{path.resolve().as_uri()}?immutable={int(bool(frozen))}" if path else ""
        database = sqlite3.connect(address, uri=True, isolation_level=None, timeout=30)
        try:
            _prepare(database, path, writing)
            yield database
        finally:
            database.close()
    except sqlite3.DatabaseError as error:
        raise Mistake(
            f"{path or 'results'}: {error}. If the file is damaged, move it away to start afresh."
        ) from None


def _prepare(database: sqlite3.Connection, path: Path | None, writing: bool) -> None:
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != _APPLICATION:
        raise Mistake(f"{path}: this database is not matchyard's. Move it away.")
    if version > FORMAT:
        raise Mistake(
            f"{path}: a newer matchyard wrote these results (format {version}). Upgrade to read them."
        )
    if writing:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if not tables:
            database.executescript(_SCHEMA)
    elif not tables:
        raise Mistake(f"{path}: no game has been played yet.")


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        for patience in range(
            10, -1, -1
        ):  # the workers of a run that was just killed hold it a moment longer
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not patience:
                    raise Mistake(
                        f"{folder}: another run is playing this contest. Wait for it, or stop it."
                    ) from None
                time.sleep(0.05)
        yield
    finally:
        os.close(lock)
