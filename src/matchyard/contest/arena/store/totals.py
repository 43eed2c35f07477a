"""Running totals of the games that count, so that standings never read the games."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from matchyard.contest.arena.store.database import Database
from matchyard.contest.arena.store.rows import Summary
from matchyard.core.record import Rounds

Key = TypeVar("Key")

MAX_PENDING = 20_000  # meetings whose changes are held in memory
MAX_KEYS = 200  # of the numbers that are reported of one entry
_ADD_MEETING = """
INSERT INTO meetings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (board, first, second) DO UPDATE SET
    games = games + excluded.games, distinct_games = distinct_games + excluded.distinct_games,
    first_points = first_points + excluded.first_points,
    second_points = second_points + excluded.second_points,
    first_score = first_score + excluded.first_score, second_score = second_score + excluded.second_score
"""


class Total(Struct, omit_defaults=True):
    """One version's totals."""

    games: int = 0
    points: float = 0.0
    squares: float = 0.0
    """The sum of the squares of each game's points."""
    wins: int = 0
    draws: int = 0
    losses: int = 0
    faults: dict[str, int] = field(default_factory=dict)
    times: dict[int, int] = field(default_factory=dict)
    """How many moves took each number of microseconds."""
    data: str | None = None
    """The hash of what it has saved after the last game of the schedule that counts."""
    numbers: dict[str, tuple[int, float]] = field(default_factory=dict)
    """For each key that was reported of it, the count and the sum."""


class Meeting(Struct, frozen=True):
    """The totals of the games that an entry shared with one rival."""

    games: int = 0
    distinct_games: int = 0
    points: float = 0.0
    rival_points: float = 0.0


class Tally:
    """Changes one board's totals. It gathers the changes in memory until `flush`."""

    def __init__(self, database: Database, board: int) -> None:
        self._database, self._board = database, board
        self.discard()

    def discard(self) -> None:
        self._totals: dict[int, Total] = {}
        self._meetings: dict[tuple[int, int], list[float]] = defaultdict(lambda: [0] * 6)
        self._games = self._distinct = 0

    def total(self, version: int) -> Total:
        if version not in self._totals:
            query = "SELECT json FROM totals WHERE board = ? AND version = ?"
            row = self._database.execute(query, (self._board, version)).fetchone()
            self._totals[version] = msgspec.json.decode(row[0], type=Total) if row else Total()
        return self._totals[version]

    def count(self, game: int, versions: Sequence[int], moves_hash: bytes, summary: Summary) -> None:
        is_distinct = not self._is_counted(moves_hash)
        self._database.execute("INSERT INTO counted VALUES (?, ?, ?)", (self._board, game, moves_hash))
        self._add(versions, summary, 1, is_distinct)

    def discount(self, game: int, versions: Sequence[int], moves_hash: bytes, summary: Summary) -> None:
        self._database.execute("DELETE FROM counted WHERE board = ? AND game = ?", (self._board, game))
        self._add(versions, summary, -1, not self._is_counted(moves_hash))

    def _is_counted(self, moves_hash: bytes) -> bool:
        query = "SELECT 1 FROM counted INDEXED BY counted_by_moves WHERE board = ? AND moves_hash = ? LIMIT 1"
        return bool(self._database.execute(query, (self._board, moves_hash)).fetchone())

    def _add(self, versions: Sequence[int], summary: Summary, sign: int, is_distinct: bool) -> None:
        self._games += sign
        self._distinct += sign * is_distinct
        totals = counted = [self.total(version) for version in versions]
        points, rounds = summary.outcome.points, summary.rounds or (Rounds(summary.outcome.places, 1),)
        pairs: list[tuple[int, int]] = []
        if len(versions) > len(set(versions)):
            versions, points, rounds, pairs = _merged(versions, points, rounds)
            counted = [self.total(version) for version in versions]
        pairs += combinations(sorted(range(len(versions)), key=versions.__getitem__), 2)
        for seat, total in enumerate(counted):
            total.games += sign
            total.points += sign * points[seat]
            total.squares += sign * points[seat] ** 2
            for each in rounds:
                if each.places[seat] > 1:
                    total.losses += sign * each.count
                elif each.places.count(1) == 1:
                    total.wins += sign * each.count
                else:
                    total.draws += sign * each.count
        for seat, kind in summary.faults:
            _add_counts(totals[seat].faults, {str(kind): 1}, sign)
        for total, times in zip(totals, summary.times, strict=False):
            _add_counts(total.times, times, sign)
        for total, numbers in zip(totals, summary.numbers, strict=False):
            _add_numbers(total.numbers, numbers, sign)
        for first, second in pairs:
            meeting = self._meetings[versions[first], versions[second]]
            meeting[0] += sign
            meeting[1] += sign * is_distinct
            meeting[2] += sign * points[first]
            meeting[3] += sign * points[second]
            for each in rounds:
                own, theirs = each.places[first], each.places[second]
                share = (own < theirs) + (own == theirs) / 2
                meeting[4] += sign * each.count * share
                meeting[5] += sign * each.count * (1 - share)
        if len(self._meetings) > MAX_PENDING:
            self.flush()

    def flush(self) -> None:
        """Writes the changes, in the caller's transaction."""
        board, database = self._board, self._database
        totals = [(board, each, msgspec.json.encode(total).decode()) for each, total in self._totals.items()]
        database.executemany("INSERT OR REPLACE INTO totals VALUES (?, ?, ?)", totals)
        database.executemany(_ADD_MEETING, [(board, *pair, *each) for pair, each in self._meetings.items()])
        database.executemany(
            "DELETE FROM meetings WHERE board = ? AND first = ? AND second = ? AND games = 0",
            [(board, *pair) for pair, each in self._meetings.items() if each[0] <= 0],
        )
        if totals:
            sums = "games = games + ?, distinct_games = distinct_games + ?, changes = changes + 1"
            query = f"UPDATE boards SET {sums}, ranking = NULL WHERE id = ?"
            database.execute(query, (self._games, self._distinct, board))
        self.discard()


def _merged(
    versions: Sequence[int], points: Sequence[float], rounds: Sequence[Rounds]
) -> tuple[list[int], tuple[float, ...], tuple[Rounds, ...], list[tuple[int, int]]]:
    """Makes one seat of each version's seats, with their mean points and best place. Alone, it draws.

    The last list pairs with itself each one that had several seats.
    """
    seats: dict[int, list[int]] = defaultdict(list)
    for seat, version in enumerate(versions):
        seats[version].append(seat)
    means = tuple(sum(points[seat] for seat in own) / len(own) for own in seats.values())
    places = [tuple(min(each.places[seat] for seat in own) for own in seats.values()) for each in rounds]
    merged = tuple(
        Rounds(own if len(own) > 1 else (1, 1), each.count) for own, each in zip(places, rounds, strict=True)
    )
    return list(seats), means, merged, [(at, at) for at, own in enumerate(seats.values()) if len(own) > 1]


def _add_numbers(total: dict[str, tuple[int, float]], numbers: Mapping[str, float], sign: int) -> None:
    for key, value in numbers.items():
        count, whole = total.pop(key, (0, 0.0))
        if count + sign > 0 and len(total) < MAX_KEYS:
            total[key] = count + sign, whole + sign * value


def _add_counts(total: dict[Key, int], counts: Mapping[Key, int], sign: int) -> None:
    for key, count in counts.items():
        total[key] = total.get(key, 0) + sign * count
        if not total[key]:
            del total[key]
