"""The standings and the history of ratings, as the games leave them in the registry for the pages."""

import math
import time
from typing import Literal

import msgspec
from msgspec import Struct, structs

from matchyard.hosting.registry import Registry
from matchyard.hosting.submissions import Enrolled
from matchyard.report.standings import Standings

Stage = Literal["ladder", "hill", "final"]
GROWTH = 1.25  # a version's chart gets another point whenever its games have grown by this factor
MAX_POINTS = 400


class Published(Struct, frozen=True):
    stage: Stage
    is_resting: bool
    """Whether it has no game left to play."""
    standings: Standings
    """With no seed and no cross table."""
    versions: dict[str, int | None]
    """The number of the version that each row is about."""
    challenger: str | None = None

    @property
    def is_over(self) -> bool:
        """Whether it is a final with all its games played."""
        return self.stage == "final" and self.is_resting and self.standings.games >= self.standings.scheduled


class Point(Struct, frozen=True):
    version: int
    time: float
    rating: float
    low: float
    high: float


def read(registry: Registry) -> Published | None:
    return decode(written(registry))


def written(registry: Registry) -> bytes | None:
    text: bytes | None = registry.value("SELECT json FROM published")
    return text


def decode(text: bytes | None) -> Published | None:
    return msgspec.json.decode(text, type=Published) if text else None


def write(registry: Registry, published: Published, field: list[Enrolled]) -> None:
    published = structs.replace(published, standings=structs.replace(published.standings, seed=0))
    ids, now = {each.name: each.playing for each in field}, time.time()
    last = max((each or 0 for each in ids.values()), default=0)

    def step(games: int) -> str:
        return f"{published.stage} {int(math.log(games, GROWTH)) if published.stage == 'ladder' else last}"

    points = [
        (ids[row.name], step(row.games), now, row.rating, row.low, row.high)
        for row in published.standings.standings
        if row.games and (published.stage == "ladder" or published.is_resting)
    ]
    with registry.changing():
        registry.execute("INSERT OR REPLACE INTO published VALUES (0, ?)", (msgspec.json.encode(published),))
        for point in points:
            registry.execute("INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?)", point)


def history(registry: Registry, entry: int) -> list[Point]:
    """An entry's latest ratings, the oldest first."""
    query = (
        "SELECT version, ratings.time, rating, low, high FROM submissions JOIN ratings ON submission = id "
        "WHERE entry = ? ORDER BY ratings.time DESC LIMIT ?"
    )
    return registry.rows(Point, query, entry, MAX_POINTS)[::-1]
