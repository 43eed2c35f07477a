"""The one writer of a contest's results."""

import secrets
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import structs

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.schedulers import scheduler_for
from matchyard.contest.arena.schedulers.base import Scheduler, Slot
from matchyard.contest.arena.store import blobs, inserts, migration
from matchyard.contest.arena.store.database import (
    FILE,
    SCHEMA,
    Database,
    connect,
    make_private,
    sole_use,
    stored_format,
    write_ahead,
)
from matchyard.contest.arena.store.reader import ONE_OFF, PUBLISHED, Damaged, Results
from matchyard.contest.arena.store.rows import Finished, Secret, Summary
from matchyard.contest.arena.store.saves import FIRST, Saves
from matchyard.contest.arena.store.totals import Tally
from matchyard.contest.entries.entry import Entry
from matchyard.contest.entries.packing import pack_entry
from matchyard.core.errors import Mistake

COMMIT_EVERY = 0.05  # seconds. Games that end closer together share a transaction


class Store(Results):
    """Call `begin` first. Every change goes inside `with store.changing():`, and lasts after `commit`."""

    def __init__(self, database: Database, name: str) -> None:
        super().__init__(database, name)
        self.tally = Tally(database, PUBLISHED)
        self._saves, self._committed = Saves(database), 0.0

    @classmethod
    @contextmanager
    def open(cls, folder: Path | None) -> Iterator["Store"]:
        """With no folder, the results last until the block ends."""
        with ExitStack() as stack:
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(sole_use(folder))
                make_private(folder / FILE)  # it holds the seed, and everyone's code
            path = folder and folder / FILE
            database = stack.enter_context(connect(path))
            format = stored_format(database, path)
            stack.enter_context(write_ahead(database))
            if not format:
                with database.transaction():
                    database.run_script(SCHEMA)
            migration.migrate(database, path or Path(FILE))
            yield Store(database, str(path or "results"))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """If the block is cut short, all since the last commit is undone, so the totals never miss a game."""
        try:
            if not self._database.in_transaction:
                self._database.execute("BEGIN IMMEDIATE")
            yield
        except BaseException:
            self.tally.discard()
            self._database.rollback()
            raise

    def commit(self, *, now: bool = True) -> None:
        """Without `now`, it waits for more games if the last commit was a moment ago."""
        if self._database.in_transaction and (now or time.monotonic() > self._committed + COMMIT_EVERY):
            with self.changing():
                self.tally.flush()
                self._database.commit()
            self._committed = time.monotonic()

    def secret(self, seed: int | None) -> Secret:
        """Returns the seed of runs that set none. That is the first run's: `seed`, or else a random one."""
        if row := self._database.execute("SELECT json FROM secret").fetchone():
            return self._decode(row[0], Secret, "the seed")
        secret = Secret(secrets.randbits(63)) if seed is None else Secret(seed, is_known=True)
        inserts.set_secret(self._database, secret)
        return secret

    def renew_secret(self) -> Secret:
        """Replaces the secret with a random one. The games that were played from the old one still count."""
        secret = Secret(secrets.randbits(63))
        inserts.move_series(self._database, self.secret(None).seed, secret.seed)
        inserts.set_secret(self._database, secret)
        return secret

    def scheduler(self, plan: Plan) -> Scheduler:
        """Returns the plan's scheduler, which for migrated results keeps their games in their seats."""
        return migration.kept_schedule(self._database, plan) or scheduler_for(plan)

    def published_plan(self) -> Plan | None:
        return self._stored_plan(PUBLISHED)

    def _stored_plan(self, board: int) -> Plan | None:
        """Returns None if the board is missing or damaged. `begin` then makes it again."""
        if self._database.value("SELECT 1 FROM boards WHERE id = ?", board):
            with suppress(Damaged):
                stored = Results(self._database, self._name, board)
                stored.check_board()
                return stored.plan
        return None

    def begin(self, plan: Plan, scheduled: int, *, one_off: bool = False) -> bool:
        """Puts the plan on the published board, or on the one-off one.

        Returns True if other games may count now. The caller must then call `count_only`.
        """
        execute = self._database.execute
        self.tally.flush()
        self._board, self.plan = ONE_OFF if one_off else PUBLISHED, plan
        self.tally, before = Tally(self._database, self._board), self._stored_plan(self._board)
        self.version_ids = inserts.version_ids(self._database, plan)
        self.series = inserts.series_id(self._database, plan.terms, plan.seed)
        is_same_series = before is not None and self._of_board("series", int) == self.series
        if before is None:
            self._clear(self._board)
        if not one_off:
            self._clear(ONE_OFF)
            execute("DELETE FROM boards WHERE id = ?", (ONE_OFF,))
        if plan != before or not is_same_series:
            execute(
                "INSERT INTO boards (id, scheduled, series, plan) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO "
                "UPDATE SET changes = changes + 1, scheduled = excluded.scheduled, "
                "series = excluded.series, plan = excluded.plan, ranking = NULL",
                (self._board, scheduled, self.series, msgspec.json.encode(plan).decode()),
            )
        return not before or not is_same_series or plan != structs.replace(before, sidelined=plan.sidelined)

    def begin_ladder(self, plan: Plan) -> None:
        """Publishes a plan in which every game between its versions counts.

        It reads only the games of the versions that come or go, unless the terms have changed.
        """
        before = self.published_plan()
        self.begin(plan, 0)
        goes_on = before and (before.terms, before.seed) == (plan.terms, plan.seed)
        old = set(inserts.version_ids(self._database, before).values() if before and goes_on else ())
        if not goes_on:
            self._clear(PUBLISHED)
        new = set(self.version_ids.values())
        if not self._discount(game for game in self._games_of(old - new) if self.counts(game)):
            old, goes_on = set(), False
        for game in self._games_of(new - old):
            with suppress(Damaged):
                versions, moves_hash, summary = self._for_tally(game)
                if new.issuperset(versions):
                    self.tally.count(game, versions, moves_hash, summary)
                    self.set_data({} if goes_on else summary.data_after)

    def _discount(self, games: Iterable[int]) -> bool:
        """Takes games off the board. If one is damaged, it clears the whole board and returns False."""
        query = "SELECT 1 FROM seats WHERE version = ? AND game = ? AND seat = ?"
        try:
            for game in games:
                versions, moves_hash, summary = self._for_tally(game)
                if not all(
                    self._database.value(query, version, game, seat) for seat, version in enumerate(versions)
                ):
                    raise Damaged
                self.tally.discount(game, versions, moves_hash, summary)
        except Mistake:
            self._clear(self._board)
            return False
        return True

    def _games_of(self, versions: Iterable[int]) -> list[int]:
        query = "SELECT game FROM seats CROSS JOIN games ON id = game WHERE version = ? AND series = ?"
        return sorted({game for each in versions for game in self._database.column(query, each, self.series)})

    def _clear(self, board: int) -> None:
        if board == self._board:
            self.tally.discard()
        for table in ("counted", "totals", "meetings"):
            self._database.execute(f"DELETE FROM {table} WHERE board = ?", (board,))
        self._database.execute("UPDATE boards SET games = 0, distinct_games = 0 WHERE id = ?", (board,))

    def keep_files(self, entry: Entry, version: int | None = None) -> None:
        """Stores the files of a version, by default the plan's, unless they are there."""
        query = "SELECT id, files FROM versions WHERE name = ? AND files NOT NULL ORDER BY id"
        kept = dict(self._database.execute(query, (entry.name,)))
        version = version or self.version_ids[entry.name]
        if version not in kept and (packed := pack_entry(entry)):
            files = blobs.put(self._database, packed, next(reversed(kept.values()), None))
            self._database.execute("UPDATE versions SET files = ? WHERE id = ?", (files, version))

    def keep_first_data(self, entry: Entry) -> str:
        """Stores the data that the plan's version of an entry starts from, and returns its hash."""
        return self._saves.keep(entry.name, self.version_ids[entry.name], FIRST, entry.first_data)

    def drop_unused_data(self, others: Collection[str]) -> None:
        """Drops the saved data of all but the plan's versions, and the `others` that are not in the plan."""
        self.tally.flush()
        self._saves.drop_others(set(self.version_ids.values()), set(others) - self.version_ids.keys())

    def has_games(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM games WHERE series = ?", self.series))

    def candidates(self, slot: Slot) -> list[int]:
        """Returns a slot's games, the latest first. An entry may have played it from several states."""
        seating = ",".join([str(self.version_ids[name]) for name in slot.names])
        query = "SELECT id FROM games WHERE series = ? AND number = ? AND seating = ? ORDER BY id DESC"
        return self._database.column(query, self.series, slot.number, seating)

    def holds(self, plan: Plan, slot: Slot) -> bool:
        """Tells whether a slot of a plan that is on no board has a game."""
        query = "SELECT id FROM versions WHERE digest = ?"
        seating = ",".join(
            [str(self._database.value(query, plan.version(name).digest)) for name in slot.names]
        )
        query = (
            "SELECT 1 FROM series JOIN games ON series = series.id "
            "WHERE terms = ? AND seed = ? AND number = ? AND seating = ?"
        )
        return bool(self._database.value(query, plan.terms, str(plan.seed), slot.number, seating))

    def add(self, finished: Finished) -> int:
        """Stores a game with the data that came of it, counts it, and returns its id."""
        summary, versions = finished.summary, [self.version_ids[name] for name in finished.slot.names]
        game = self._insert(finished, self.series, versions)
        for name, data in finished.saved.items():
            self._save(name, data, summary.data_before[name])
        self.tally.count(game, versions, finished.moves_hash, summary)
        self.set_data(summary.data_after)
        return game

    def add_uncounted(self, finished: Finished, plan: Plan, entries: Iterable[Entry]) -> int:
        """Stores a game of a plan that is on no board, without the data that came of it. Returns its id."""
        ids = inserts.version_ids(self._database, plan)
        for entry in entries:
            self.keep_files(entry, ids[entry.name])
        series = inserts.series_id(self._database, plan.terms, plan.seed)
        return self._insert(finished, series, [ids[name] for name in finished.slot.names])

    def _insert(self, finished: Finished, series: int, versions: list[int]) -> int:
        row = series, finished.slot.number, versions, finished.moves_hash, finished.summary
        game = inserts.insert_game(self._database, None, *row)
        self._database.execute("INSERT INTO records VALUES (?, ?)", (game, finished.record))
        return game

    def _save(self, name: str, data: bytes, earlier: str) -> None:
        """A state that would pass the entry's share is stored whole, and takes the earlier ones' place."""
        version, has_room = self.version_ids[name], self._saves.has_room(name, len(data))
        key = self._saves.keep(name, version, self.series, data, earlier if has_room else None)
        if not has_room:
            self.set_data({name: key})
            self.tally.flush()
            self._saves.drop_earlier(name, version)

    def count_stored(self, game: int) -> None:
        """Counts a stored game, which is the latest in the schedule of each of its entries."""
        versions, moves_hash, summary = self._for_tally(game)
        self.tally.count(game, versions, moves_hash, summary)
        self.set_data(summary.data_after)

    def set_data(self, hashes: Mapping[str, str]) -> None:
        for name, data in hashes.items():
            self.tally.total(self.version_ids[name]).data = data

    def set_ranking(self, scores: Mapping[str, float]) -> None:
        """Keeps the game's own ranking until the board next changes."""
        query = (
            "UPDATE boards SET ranking = :new, changes = changes + 1 WHERE id = :id AND ranking IS NOT :new"
        )
        self._database.execute(query, {"new": msgspec.json.encode(scores).decode(), "id": self._board})

    def count_only(self, games: Iterable[int]) -> None:
        """Makes these the games that count. It reads only those that come to count or cease to."""
        size = 1 + self.last_game()
        before, after = bytearray(size), bytearray(size)
        query = "SELECT game FROM counted WHERE board = ? AND game BETWEEN 1 AND ?"
        for (game,) in self._database.execute(query, (self._board, size - 1)):
            before[game] = 1
        for game in games:
            after[game] = 1
        leaving = (game for game in _marked(before) if not after[game])
        if 1 not in after or before.count(1) != self.count() or not self._discount(leaving):
            self._clear(self._board)
            before = bytearray(size)
        for game in _marked(after):
            if not before[game]:
                with suppress(Damaged):  # it is played again
                    self.tally.count(game, *self._for_tally(game))

    def _for_tally(self, game: int) -> tuple[list[int], bytes, Summary]:
        summary = self.summary(game)
        moves_hash = self._database.value("SELECT moves_hash FROM games WHERE id = ?", game)
        return self._versions_of(game, len(summary.names)), moves_hash, summary


def _marked(flags: bytearray) -> Iterator[int]:
    at = -1
    while (at := flags.find(1, at + 1)) >= 0:
        yield at
