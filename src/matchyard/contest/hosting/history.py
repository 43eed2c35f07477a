"""Ties the games in the results to the versions in the registry, so that an entry keeps its games."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.rows import Summary
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled
from matchyard.contest.report.listing import Filter

PAGE, SEARCHED = 40, 5_000  # games
RECENT = 20  # games that tell whether a version keeps failing


class Game(Struct, frozen=True):
    id: int
    summary: Summary
    versions: list[int | None]
    """By seat, as `versions_in` gives them."""


class Wanted(Struct, frozen=True):
    """Which of an entry's games to list."""

    version: int | None = None
    rival: str | None = None
    lost: bool = False
    faults: bool = False
    before: int | None = None
    """A game's id."""


class Failing(Struct, frozen=True):
    count: int
    games: int
    kinds: list[str]


def note(registry: Registry, plan: Plan, field: Iterable[Enrolled]) -> None:
    """Stores which submission each of a plan's versions is. Call it before the plan's games are stored."""
    ids = {each.name: each.playing for each in field}
    known = "SELECT 1 FROM digests WHERE digest = ?"
    new = [each for each in plan.versions if each.name in ids and not registry.value(known, each.digest)]
    if new:
        with registry.changing():
            for each in new:
                registry.execute("INSERT OR IGNORE INTO digests VALUES (?, ?)", (each.digest, ids[each.name]))


def versions_in(registry: Registry, results: Results, game: int, names: tuple[str, ...]) -> list[int | None]:
    """Returns the number of each seat's version.

    It is None for a built-in that is no entry, and for one that had left before the registry's format 2.
    """
    query = "SELECT version FROM digests JOIN submissions ON id = submission WHERE digest = ?"
    return [registry.value(query, digest) for digest in results.digests_in(game, len(names))]


def games_of(registry: Registry, results: Results, entry: Enrolled, wanted: Wanted) -> list[Game]:
    """Returns a page of an entry's rated games, the last first, with none against a removed entry."""
    query = "SELECT digest FROM submissions JOIN digests ON submission = id WHERE entry = ? AND version = ?"
    digests = None if wanted.version is None else registry.column(query, entry.id, wanted.version)
    removed = set(registry.column("SELECT name FROM entries WHERE is_removed AND id != ?", entry.id))
    query = (
        "SELECT value FROM unrated, json_each(games) "
        "WHERE ? IN (SELECT entry FROM submissions WHERE id IN (own, rival))"
    )
    unrated = set(registry.column(query, entry.id))
    chosen = Filter(entry.name, None, wanted.lost, wanted.faults)
    ids = range(registry.state().first_game or 2**62, wanted.before or 2**62)
    searched = islice(results.played_by(entry.name, digests, wanted.rival, ids), SEARCHED)
    found = (
        Game(id, summary, versions_in(registry, results, id, summary.names))
        for id, summary in searched
        if chosen.admits(summary) and id not in unrated and removed.isdisjoint(summary.names)
    )
    return list(islice(found, PAGE))


def game(registry: Registry, results: Results, id: int) -> Game:
    summary = results.summary(id)
    return Game(id, summary, versions_in(registry, results, id, summary.names))


def failing(registry: Registry, results: Results, entry: Enrolled) -> Failing | None:
    """Tells of a playing version that has faults in several, and at least a quarter, of its last games."""
    if entry.name not in results.version_ids:
        return None
    query = "SELECT submission FROM digests WHERE digest = ?"
    if registry.value(query, results.plan.version(entry.name).digest) != entry.playing:
        return None
    faults = [
        {kind for seat, kind in summary.faults if summary.names[seat] == entry.name}
        for _, summary in islice(results.latest(entry.name), RECENT)
    ]
    count = sum(map(bool, faults))
    kinds: list[str] = sorted({kind for each in faults for kind in each})
    return Failing(count, len(faults), kinds) if count >= max(2, len(faults) / 4) else None
