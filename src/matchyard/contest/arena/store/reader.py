"""Reads a contest's results, also while it runs."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec
from msgspec import structs

from matchyard.contest.arena.plan import Plan, Version
from matchyard.contest.arena.store import blobs, migration
from matchyard.contest.arena.store.database import (
    FILE,
    FORMAT,
    Database,
    connect,
    is_writable,
    sole_use,
    stored_format,
    write_ahead,
)
from matchyard.contest.arena.store.rows import Summary
from matchyard.contest.arena.store.totals import Meeting, Total
from matchyard.contest.entries.entry import Entry
from matchyard.contest.entries.packing import unpack_entry
from matchyard.core.errors import Mistake
from matchyard.core.record import Record

T = TypeVar("T")
PUBLISHED, ONE_OFF = 0, 1
_MEETING_SUMS = "games, distinct_games, first_points, second_points, first_score, second_score"


class Damaged(Mistake):
    """One part of the results, such as a game, cannot be read. The others can."""


class Results:
    """One board: a plan, the stored games that count in it, and their totals."""

    def __init__(self, database: Database, name: str, board: int = PUBLISHED) -> None:
        self._database, self._name, self._board = database, name, board

    @classmethod
    @contextmanager
    def read(cls, folder: Path, *, latest: bool = False) -> Iterator["Results"]:
        """Opens the published board, or with `latest` that of a one-off run, if the last run was one."""
        path = folder / FILE
        if not path.is_file():
            raise Mistake(f"{folder}: it has no results. Play the contest first, with `matchyard run`.")
        with ExitStack() as stack:
            database = stack.enter_context(connect(path))
            if (format := stored_format(database, path)) and format < FORMAT:
                database = _migrated(database, path, stack)
            database.execute("BEGIN")  # one view of a contest that is still running
            boards = database.column("SELECT id FROM boards ORDER BY id") if format else []
            if not boards:
                raise Mistake(f"{path}: no game has been played yet.")
            yield Results(database, str(path), boards[-1 if latest else 0])

    def close(self) -> None:
        """Lets go of the file before the block of `read` ends."""
        self._database.close()

    @cached_property
    def plan(self) -> Plan:
        return self._decode(self._of_board("plan", str), Plan, "the list of entries")

    def count(self, *, distinct: bool = False) -> int:
        """Returns how many games count. With `distinct`, a repeated game counts once."""
        return self._of_board("distinct_games" if distinct else "games", int)

    def scheduled(self) -> int:
        return self.count() if self.plan.is_ladder else self._of_board("scheduled", int)

    def ranking(self) -> dict[str, float]:
        """Returns the scores of the game's own ranking, or none if it has none or games are missing."""
        return self._decode(self._of_board("ranking", object) or "{}", dict[str, float], "the ranking")

    def last_game(self) -> int:
        """Returns the highest id of a stored game, or 0."""
        return self._database.value("SELECT max(id) FROM games") or 0

    def revision(self) -> str:
        """Changes whenever the standings do."""
        return f"{self._board}-{self._of_board('changes', int)}-{self.count()}"

    def _of_board(self, column: str, kind: type[T]) -> T:
        value = self._database.value(f"SELECT {column} FROM boards WHERE id = ?", self._board)
        if not isinstance(value, kind) or (isinstance(value, int) and value < 0):
            raise self._damaged(f'the table\'s "{column}"')
        return value

    @cached_property
    def version_ids(self) -> dict[str, int]:
        """The id of each entry's version in the plan, by name."""
        query = "SELECT digest, versions.id FROM json_each(?) JOIN versions ON digest = value"
        digests = msgspec.json.encode([each.digest for each in self.plan.versions]).decode()
        by_digest = dict(self._database.execute(query, (digests,)))
        ids = {each.name: by_digest.get(each.digest, 0) for each in self.plan.versions}
        if not all(ids.values()):
            raise self._damaged("the list of versions")
        return ids

    def total(self, name: str) -> Total:
        query = "SELECT json FROM totals WHERE board = ? AND version = ?"
        text = self._database.value(query, self._board, self.version_ids[name])
        return self._decode(text or "{}", Total, f"the total of {name}")

    def meetings(self) -> Iterator[tuple[float, ...]]:
        """Yields a row for each two versions that met, as in the table `meetings`."""
        self._check_meetings()
        query = f"SELECT first, second, {_MEETING_SUMS} FROM meetings WHERE board = ?"
        return self._database.execute(query, (self._board,))

    def _check_meetings(self) -> None:
        """Raises Damaged for an unsound meeting. To SQLite, any text or blob is greater than infinity."""
        query = (
            "WITH ids AS (SELECT value FROM json_each(?)) SELECT 1 FROM meetings WHERE board = ? AND "
            f"(first NOT IN ids OR second NOT IN ids OR max({_MEETING_SUMS}) >= 9e999 "
            "OR min(games - 1, distinct_games, first_score, second_score) < 0)"
        )
        if self._database.value(query, str([*self.version_ids.values()]), self._board):
            raise self._damaged("the cross table")

    def check_board(self) -> None:
        """Raises Damaged unless the plan and all that standings read are sound."""
        for column in ("games", "distinct_games", "changes", "scheduled", "series"):
            self._of_board(column, int)
        seats = sum(self.total(name).games for name in self.version_ids)
        if seats != self.count() * self.plan.seats and not (
            self.plan.schedule.self_play or self.plan.is_ladder
        ):
            raise self._damaged("the table")
        self.ranking()
        self._check_meetings()

    def meetings_of(self, name: str) -> dict[str, Meeting]:
        """Returns what an entry did against each rival that it has met, itself included."""
        own, names = self.version_ids[name], {version: each for each, version in self.version_ids.items()}
        rows = self._database.execute(
            "SELECT second, games, distinct_games, first_points, second_points FROM meetings "
            "WHERE board = :board AND first = :own UNION ALL "
            "SELECT first, games, distinct_games, second_points, first_points "
            "FROM json_each(:ids) CROSS JOIN meetings ON board = :board AND first = value AND second = :own",
            {"board": self._board, "own": own, "ids": str([each for each in names if each < own])},
        )
        return {names[rival]: Meeting(*totals) for rival, *totals in rows if rival in names}

    def first_duels(self, name: str, rivals: Iterable[str]) -> dict[str, int]:
        """Finds a game that counts from the first lap with each rival, in a schedule for two seats."""
        query = (
            "SELECT min(id) FROM games CROSS JOIN counted ON board = ? AND game = id "
            "WHERE series = ? AND number IN (0, 1) AND seating IN (?, ?)"
        )
        found, own = {}, self.version_ids[name]
        for rival in rivals:
            seatings = f"{own},{self.version_ids[rival]}", f"{self.version_ids[rival]},{own}"
            if game := self._database.value(query, self._board, self.series, *seatings):
                found[rival] = game
        return found

    def latest(self, name: str) -> Iterator[tuple[int, Summary]]:
        """Yields an entry's games that count and can be read, the last first, each with its id."""
        for game, summary in self._counted("summary", name, "DESC"):
            with suppress(Damaged):
                yield game, self._decode(summary, Summary, "")

    def played_by(
        self, name: str, digests: list[str] | None, rival: str | None, ids: range
    ) -> Iterator[tuple[int, Summary]]:
        """Yields an entry's games on the plan's terms, whether they count or not, the last first.

        `digests` picks some of its versions, `rival` the games with that entry, and `ids` a span of games.
        """
        games = "SELECT game FROM versions CROSS JOIN seats ON version = versions.id WHERE name = ?"
        chosen = None if digests is None else msgspec.json.encode(digests).decode()
        rows = self._database.execute(
            f"SELECT id, summary FROM games WHERE id IN ({games} AND game >= ? AND game < ? "
            "AND (? IS NULL OR digest IN (SELECT value FROM json_each(?)))) "
            f"AND +series IN (SELECT id FROM series WHERE terms = ?) AND (? IS NULL OR +id IN ({games})) "
            "ORDER BY id DESC",
            (name, ids.start, ids.stop, chosen, chosen, self.plan.terms, rival, rival),
        )
        for game, summary in rows:
            with suppress(Damaged):
                yield game, self._decode(summary, Summary, "")

    def digests_in(self, game: int, seats: int) -> list[str]:
        """Returns the digest of the version in each seat of a stored game."""
        query = "SELECT digest FROM versions WHERE id = ?"
        return [self._database.value(query, version) for version in self._versions_of(game, seats)]

    def as_played(self, game: int) -> "Results":
        """Returns a view that reads one game on the plan's terms, even if its versions were replaced."""
        names, view = self.summary(game).names, Results(self._database, self._name, self._board)
        query = "SELECT series, terms FROM games LEFT JOIN series ON series.id = series WHERE games.id = ?"
        view.series, terms = self._database.execute(query, (game,)).fetchone()
        if terms != self.plan.terms:
            raise Mistake(f"Game {game} was played under earlier settings, and cannot be shown.")
        view.version_ids = dict(zip(names, self._versions_of(game, len(names)), strict=True))
        known = {each.name: each for each in self.plan.versions}
        versions = tuple(known.get(name) or Version(name, "") for name in sorted(view.version_ids))
        view.plan = structs.replace(self.plan, versions=versions)
        return view

    def _versions_of(self, game: int, seats: int) -> list[int]:
        """Returns the id of the version in each seat of a stored game."""
        words = self._database.value("SELECT CAST(seating AS TEXT) FROM games WHERE id = ?", game).split(",")
        if len(words) != seats or not all(map(str.isdecimal, words)):
            raise self._damaged(f"the record of game {game}")
        return [int(word) for word in words]

    @cached_property
    def series(self) -> int:
        return self._of_board("series", int)

    def seatings(self, name: str | None = None) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Yields the id, number and seating of each game that counts, or of one entry's, by id.

        A damaged seating gives the names that can be read. `game` then says that it is damaged.
        """
        names = {str(version): each for each, version in self.version_ids.items()}
        for game, number, seating in self._counted("CAST(number AS INTEGER), CAST(seating AS TEXT)", name):
            yield game, number, tuple(names[version] for version in seating.split(",") if version in names)

    def summaries(self, name: str | None = None) -> Iterator[tuple[int, Summary | Damaged]]:
        """Yields the id and summary of each game that counts, or of one entry's, in order of id."""
        for game, summary in self._counted("summary", name):
            try:
                yield game, self._decode(summary, Summary, f"the record of game {game}")
            except Damaged as damage:
                yield game, damage

    def _counted(self, columns: str, name: str | None, order: str = "ASC") -> sqlite3.Cursor:
        if name is None:
            query = f"SELECT id, {columns} FROM counted JOIN games ON id = game WHERE board = ? ORDER BY game"
            return self._database.execute(query, (self._board,))
        return self._database.execute(
            f"SELECT id, {columns} FROM seats CROSS JOIN counted USING (game) CROSS JOIN games ON id = game "
            f"WHERE version = ? AND board = ? GROUP BY seats.game ORDER BY seats.game {order}",
            (self.version_ids[name], self._board),
        )

    def counts(self, game: int) -> bool:
        query = "SELECT 1 FROM counted WHERE board = ? AND game = ?"
        return 0 < game < 2**63 and bool(self._database.value(query, self._board, game))

    def summary(self, game: int) -> Summary:
        text = (
            self._database.value("SELECT summary FROM games WHERE id = ?", game) if 0 < game < 2**63 else None
        )
        if text is None:
            raise Mistake(f"{self._name}: there is no game {game}.")
        return self._decode(text, Summary, f"the record of game {game}")

    def game(self, game: int) -> tuple[Summary, Record]:
        """Reads a game that the plan's entries played on its terms."""
        summary = self.summary(game)
        query = "SELECT series, seating, json FROM games LEFT JOIN records ON game = id WHERE id = ?"
        series, seating, packed = self._database.execute(query, (game,)).fetchone()
        current = ",".join(str(self.version_ids.get(name)) for name in summary.names)
        if (series, seating) != (self.series, current):
            if self.counts(game):
                raise self._damaged(f"the record of game {game}")
            raise Mistake(
                f"{self._name}: game {game} is from older entries or settings, and no longer counts."
            )
        try:
            text = zlib.decompress(packed)
        except (zlib.error, TypeError):
            text = b""
        return summary, self._decode(text, Record, f"the record of game {game}")

    def entry(self, name: str) -> Entry | None:
        """Returns the plan's version of an entry with its files, or None if they are not stored."""
        files = self._database.value("SELECT files FROM versions WHERE id = ?", self.version_ids[name])
        return unpack_entry(self.blob(files)) if files else None

    def stored_files(self) -> dict[str, list[str]]:
        """Returns by name the blobs of all the versions that have played, the earliest first."""
        query = "SELECT name, files FROM versions WHERE files NOT NULL GROUP BY name, files ORDER BY min(id)"
        found: dict[str, list[str]] = {}
        for name, files in self._database.execute(query):
            found.setdefault(str(name), []).append(str(files))
        return found

    def blob(self, key: str) -> bytes:
        return blobs.get(self._database, key)

    def has_blob(self, key: str) -> bool:
        return blobs.has(self._database, key)

    def saved_data(self, name: str) -> bytes | None:
        """Returns what an entry has saved after its last game that counts."""
        total = self.total(name)
        return self.blob(total.data) if total.data and total.games and self.has_blob(total.data) else None

    def _decode(self, text: Any, kind: type[T], what: str) -> T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (ValueError, TypeError):
            raise self._damaged(what) from None

    def _damaged(self, what: str) -> Damaged:
        return Damaged(f"{self._name}: {what} is damaged.")


def _migrated(database: Database, path: Path, stack: ExitStack) -> Database:
    """Migrates the file, or where this process may not write it, a temporary copy."""
    if is_writable(path):
        with suppress(Mistake), sole_use(path.parent), connect(path) as writer, write_ahead(writer):
            migration.migrate(writer, path)
    if stored_format(database, path) == FORMAT:
        return database
    folder = _migrated_copy(path.resolve(), path.stat().st_mtime_ns, Results(database, "").last_game())
    return stack.enter_context(connect(Path(folder.name, FILE)))


@lru_cache(maxsize=1)
def _migrated_copy(path: Path, *state: object) -> TemporaryDirectory[str]:
    """The copy is kept until the file's `state` changes, since each page reads the results again."""
    folder = TemporaryDirectory(prefix="matchyard-results-")
    with connect(path) as database, connect(Path(folder.name, FILE)) as copy:
        database.backup(copy)
        migration.migrate(copy, path)
    return folder
