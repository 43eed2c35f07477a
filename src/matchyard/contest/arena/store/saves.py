"""Keeps entries' saved data within a share of the disk.

Earlier states serve only to replay a schedule from its middle, and to rerun a game. So they are dropped once
an entry's fill its share, and a run that needs a dropped one plays the games that led to it again.
"""

from collections.abc import Collection

from matchyard.contest.arena.store import blobs
from matchyard.contest.arena.store.database import Database

SHARE = 64 * 2**20  # bytes for each entry, after compression
FIRST = 0
"""Stands for the series of the data that a version was submitted with."""
_ROW = 200  # bytes that a state takes beside its content

TABLE = """
CREATE TABLE saves (  -- the states of saved data that are kept, the latest last
    version INTEGER NOT NULL REFERENCES versions,
    series INTEGER NOT NULL,
    hash TEXT NOT NULL REFERENCES blobs,
    size INTEGER NOT NULL,
    UNIQUE (version, series, hash)
)
"""
_OF_NAME = "version IN (SELECT id FROM versions WHERE name = ?)"
_SWEEP = """
WITH RECURSIVE used (hash) AS (
    SELECT hash FROM saves
    UNION SELECT files FROM versions
    UNION SELECT json_extract(json, '$.data') FROM totals
        WHERE CASE WHEN json_valid(json) THEN json_extract(json, '$.games') END
    UNION SELECT base FROM blobs JOIN used USING (hash)
)
DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM used WHERE hash NOT NULL)
"""


class Saves:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._used: dict[str, float] = {}

    def keep(self, name: str, version: int, series: int, content: bytes, earlier: str | None = None) -> str:
        """Stores a state, and returns its hash. `earlier` is the hash of the state before it."""
        key = blobs.put(self._database, content, earlier)
        size = _ROW + self._database.value("SELECT length(bytes) FROM blobs WHERE hash = ?", key)
        self._used[name] = self._used_by(name) + size
        self._database.execute(
            "INSERT OR REPLACE INTO saves VALUES (?, ?, ?, ?)", (version, series, key, size)
        )
        return key

    def has_room(self, name: str, size: int) -> bool:
        return self._used_by(name) + size <= SHARE

    def _used_by(self, name: str) -> float:
        if name not in self._used:
            query = f"SELECT total(size) FROM saves WHERE {_OF_NAME}"
            self._used[name] = self._database.value(query, name)
        return self._used[name]

    def drop_earlier(self, name: str, version: int) -> None:
        """Keeps of an entry only this version's first data, and its latest in each series."""
        latest = "SELECT max(rowid) FROM saves WHERE version = ? GROUP BY series"
        self._drop(f"{_OF_NAME} AND rowid NOT IN ({latest})", name, version)

    def drop_others(self, versions: Collection[int], names: Collection[str]) -> None:
        """Keeps only the data of these versions, and of every version of the entries with these names."""
        query = "SELECT id, name FROM versions WHERE EXISTS (SELECT 1 FROM saves WHERE version = id)"
        rows = self._database.execute(query)
        gone = [version for version, name in rows if version not in versions and name not in names]
        self._drop("version IN (SELECT value FROM json_each(?))", str(gone))

    def _drop(self, where: str, *values: object) -> None:
        """Deletes states. A board's latest data for an entry always stays, so flush its totals first."""
        if self._database.execute(f"DELETE FROM saves WHERE {where}", values).rowcount:
            self._database.execute(_SWEEP)
        self._used.clear()
