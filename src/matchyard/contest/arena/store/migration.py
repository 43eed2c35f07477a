"""Brings the results of earlier releases up to date, in one transaction. Nothing else knows their formats.

Games keep their ids, and count as they did. Format 1 keyed a game by a digest of its terms, seed and entries,
so those are found by trying each plan. The first files of format 2 lack the table `saves`.
"""

import zlib
from contextlib import suppress
from functools import cached_property
from math import comb
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from matchyard.contest.arena.plan import MAX_GAMES, Plan, Schedule, Version
from matchyard.contest.arena.schedulers.base import Scheduler
from matchyard.contest.arena.schedulers.round_robin import RoundRobin, in_order
from matchyard.contest.arena.store import blobs, inserts, saves
from matchyard.contest.arena.store.database import FORMAT, SCHEMA, Database, stored_format
from matchyard.contest.arena.store.rows import Secret, Summary
from matchyard.contest.arena.store.totals import Tally
from matchyard.contest.entries.entry import WarriorEntry, digest_of
from matchyard.contest.entries.packing import pack_entry
from matchyard.contest.entries.reading import normal_name
from matchyard.contest.formats.battle import SUFFIXES, battle_key
from matchyard.core.errors import Mistake

_LEAST_RANDOM = 2**40  # one random seed in eight million is smaller, so a person chose such a one
_LIST_SAVES = """
INSERT OR REPLACE INTO saves SELECT version, coalesce(series, 0), hash, length(bytes)
FROM games, json_each(CASE WHEN json_valid(summary) THEN summary ELSE '{}' END, ?) AS data
CROSS JOIN versions ON name = data.key CROSS JOIN seats ON version = versions.id AND game = games.id
CROSS JOIN blobs ON hash = data.value ORDER BY games.id
"""


def migrate(database: Database, path: Path) -> None:
    """Does nothing to results that are up to date."""
    with database.transaction():
        if stored_format(database, path) < FORMAT:
            _from_format_1(database, path)
        if not _has_table(database, "saves"):
            database.execute(saves.TABLE)
            for states in ("$.data_before", "$.data_after"):
                database.execute(_LIST_SAVES, (states,))
            _simplify_secret(database)


def _has_table(database: Database, name: str) -> bool:
    return bool(database.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))


class _OldSecret(Secret, frozen=True):
    replaces: int | None = None
    """The seed of format 1, under which the games of both seeds are stored."""
    seated_by_name: tuple[str, ...] = ()


def _simplify_secret(database: Database) -> None:
    with suppress(ValueError, TypeError):  # it is missing or damaged, which the writer will find
        old = msgspec.json.decode(database.value("SELECT json FROM secret"), type=_OldSecret)
        secret = Secret(old.seed, old.is_known or old.seed < _LEAST_RANDOM)
        if old.replaces is not None:
            in_use = "SELECT 1 FROM boards WHERE json_valid(plan) AND json_extract(plan, '$.seed') = ?"
            if database.value(in_use, old.seed):
                inserts.move_series(database, old.replaces, old.seed)
            else:
                secret = Secret(old.replaces, is_known=True)
        inserts.set_secret(database, secret)
        _mark_seated_by_name(database, old.seated_by_name)


def _mark_seated_by_name(database: Database, marks: tuple[str, ...]) -> None:
    """Each mark is a digest of the terms, the games for each group, and a version."""
    if marks:
        database.execute("CREATE TABLE seated_by_name (mark TEXT NOT NULL)")
        database.executemany("INSERT INTO seated_by_name VALUES (?)", zip(marks, strict=True))


def kept_schedule(database: Database, plan: Plan) -> Scheduler | None:
    """Returns the schedule in which the games of format 1 count, if the plan still has any of them."""
    if plan.schedule.games_each or plan.compared or not _has_table(database, "seated_by_name"):
        return None
    marks = set(database.column("SELECT mark FROM seated_by_name"))
    names = {
        each.name for each in plan.versions if digest_of(plan.terms, plan.games_a_group, each.digest) in marks
    }
    scheduler = _SeatedByName(plan, names)
    return scheduler if names and scheduler.total <= MAX_GAMES else None


class _SeatedByName(RoundRobin):
    """Format 1 played every group, and drew no lots for seats. Its own entries go on so among themselves."""

    def __init__(self, plan: Plan, names: set[str]) -> None:
        super().__init__(plan)
        self._old = names

    def _seated(self, group: tuple[str, ...], lap: int) -> tuple[str, ...]:
        return in_order(group, lap) if self._old.issuperset(group) else super()._seated(group, lap)

    def _lot(self, group: tuple[str, ...], lap: int) -> int:
        return 0 if self._old.issuperset(group) else super()._lot(group, lap)


class _OldPlan(Struct, frozen=True, dict=True):
    game: str
    game_digest: str
    terms: str
    seed: int
    seats: int
    games: int
    rounds: int | None
    move_time: float | None
    gauntlet: str | None
    entrants: tuple[Version, ...]

    @cached_property
    def digests(self) -> dict[str, str]:
        return {each.name: each.digest for each in self.entrants}

    def has(self, pairing: str, names: tuple[str, ...]) -> bool:
        return pairing == digest_of(self.terms, self.seed, [self.digests.get(name) for name in sorted(names)])

    @property
    def new_terms(self) -> str:
        return battle_key(self.game, 1, self.rounds) if self.rounds else self.terms


def _from_format_1(database: Database, path: Path) -> None:
    try:
        rows = database.execute("SELECT json FROM plans ORDER BY id")
        plans = [msgspec.json.decode(text, type=_OldPlan) for (text,) in rows]
    except (ValueError, TypeError):
        raise Mistake(f"{path}: its list of entries is damaged. Restore a copy.") from None
    database.execute("CREATE TEMP TABLE old_games AS SELECT * FROM games")
    database.execute("DROP TABLE games")
    database.run_script(SCHEMA)  # it leaves `records`, which has not changed
    if plans:
        _Migration(database, path, plans).run()
    for table in ("old_games", "plans", "memories", "contents"):
        database.execute(f"DROP TABLE {table}")


class _Migration:
    def __init__(self, database: Database, path: Path, plans: list[_OldPlan]) -> None:
        self._database, self._folder, self._tally = database, path.parent, Tally(database, 0)
        self._first, self._last, self._plans = plans[0], plans[-1], plans[::-1]
        self._data: dict[str, str] = {}  # each memory's latest blob, by its old key

    def run(self) -> None:
        database, last = self._database, self._last
        inserts.set_secret(database, Secret(self._first.seed, is_known=True))  # its pages showed the seed
        affected = last.entrants if last.games % last.seats or last.seats > 2 else ()
        _mark_seated_by_name(
            database, tuple(digest_of(last.new_terms, last.games, each.digest) for each in affected)
        )
        plan = Plan(
            game=last.game,
            game_digest=last.game_digest,
            terms=last.new_terms,
            seed=last.seed,
            seats=last.seats,
            unit="battle" if last.rounds else "game",
            rounds=last.rounds,
            move_time=last.move_time,
            schedule=Schedule(last.games, last.gauntlet),
            versions=last.entrants,  # with no `first_data`, so the next run checks which games count
        )
        ids = inserts.version_ids(database, plan)
        fixed = last.gauntlet is not None
        scheduled = last.games * comb(len(ids) - fixed, last.seats - fixed)
        database.execute(
            "INSERT INTO boards (id, scheduled, series, plan) VALUES (0, ?, ?, ?)",
            (
                scheduled,
                inserts.series_id(database, plan.terms, plan.seed),
                msgspec.json.encode(plan).decode(),
            ),
        )
        self._copy_games()
        for name, data in self._latest_data(last, tuple(ids)).items():
            self._tally.total(ids[name]).data = data
        self._keep_warriors()
        self._tally.flush()

    def _copy_games(self) -> None:
        database, last = self._database, self._last
        for game, pairing, number, moves_hash, text in database.execute(
            "SELECT * FROM old_games ORDER BY id"
        ):
            try:
                summary = msgspec.json.decode(text, type=Summary)
                plan = next(plan for plan in self._plans if plan.has(pairing, summary.names))
            except (ValueError, TypeError, StopIteration):  # it is damaged, so it is kept but fills no slot
                row = (game, number, moves_hash, text)
                database.execute("INSERT INTO games VALUES (?, NULL, ?, '', ?, ?)", row)
                continue
            before = self._latest_data(plan, summary.names)
            self._copy_memories(game, plan, summary.names)
            summary = structs.replace(
                summary, data_before=before, data_after=self._latest_data(plan, summary.names)
            )
            versions = [inserts.version_id(database, name, plan.digests[name]) for name in summary.names]
            series = inserts.series_id(database, plan.new_terms, plan.seed)
            inserts.insert_game(database, game, series, number, versions, moves_hash, summary)
            if plan is last and number < last.games and last.gauntlet in (None, *summary.names):
                self._tally.count(game, versions, moves_hash, summary)

    def _latest_data(self, plan: _OldPlan, names: tuple[str, ...]) -> dict[str, str]:
        keys = {name: _memory_key(plan, name) for name in names} if self._data else {}
        return {name: self._data[key] for name, key in keys.items() if key in self._data}

    def _copy_memories(self, game: int, plan: _OldPlan, names: tuple[str, ...]) -> None:
        query = "SELECT bytes FROM memories JOIN contents ON hash = content WHERE entry = ? AND game = ?"
        for key in (_memory_key(plan, name) for name in names):
            for packed in self._database.column(query, key, game):
                with suppress(zlib.error, TypeError):  # a damaged one is made again, by playing its game
                    self._data[key] = blobs.put(self._database, zlib.decompress(packed), self._data.get(key))

    def _keep_warriors(self) -> None:
        """Stores the warriors' files, which format 1 read from the contest's folder for each replay."""
        for path in self._folder.iterdir() if self._last.rounds else ():
            with suppress(OSError):
                if path.suffix.lower() in SUFFIXES and (
                    digest := self._last.digests.get(normal_name(path.stem))
                ):
                    warrior = WarriorEntry(normal_name(path.stem), path.read_bytes())
                    if warrior.digest() == digest and (packed := pack_entry(warrior)):
                        row = blobs.put(self._database, packed), digest
                        self._database.execute("UPDATE versions SET files = ? WHERE digest = ?", row)


def _memory_key(plan: _OldPlan, name: str) -> str:
    return digest_of(plan.terms, plan.seed, plan.digests[name])
