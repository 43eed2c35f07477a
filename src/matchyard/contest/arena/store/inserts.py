"""The statements that both the writer and the migration need."""

import msgspec

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.store.database import Database
from matchyard.contest.arena.store.rows import Secret, Summary


def version_id(database: Database, name: str, digest: str) -> int:
    """Returns the id of a version, which is added if it is new."""
    database.execute("INSERT OR IGNORE INTO versions (digest, name) VALUES (?, ?)", (digest, name))
    return int(database.value("SELECT id FROM versions WHERE digest = ?", digest))


def version_ids(database: Database, plan: Plan) -> dict[str, int]:
    return {each.name: version_id(database, each.name, each.digest) for each in plan.versions}


def series_id(database: Database, terms: str, seed: int) -> int:
    """Returns the id of a series, which is added if it is new."""
    row = terms, str(seed)
    database.execute("INSERT OR IGNORE INTO series (terms, seed) VALUES (?, ?)", row)
    return int(database.value("SELECT id FROM series WHERE terms = ? AND seed = ?", *row))


def insert_game(
    database: Database,
    game: int | None,
    series: int,
    number: int,
    versions: list[int],
    moves_hash: bytes,
    summary: Summary,
) -> int:
    """Adds a game with its seats, and returns its id. That is the next one, unless `game` gives it."""
    seating, text = ",".join(map(str, versions)), msgspec.json.encode(summary).decode()
    row = (game, series, number, seating, moves_hash, text)
    game = database.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    seats = [(version, game, seat) for seat, version in enumerate(versions)]
    database.executemany("INSERT INTO seats VALUES (?, ?, ?)", seats)
    return game


def set_secret(database: Database, secret: Secret) -> None:
    database.execute("DELETE FROM secret")
    database.execute("INSERT INTO secret VALUES (?)", (msgspec.json.encode(secret).decode(),))


def move_series(database: Database, seed: int, new_seed: int) -> None:
    """Makes the games of one seed count as those of another."""
    database.execute("UPDATE OR IGNORE series SET seed = ? WHERE seed = ?", (str(new_seed), str(seed)))
