"""Plays what is missing of a contest, and stores each game as it ends."""

import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice

from msgspec import Struct

from matchyard.contest.arena.batches import Batch, batches
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Dispatcher, Workers
from matchyard.contest.arena.plan import Plan, Version
from matchyard.contest.arena.pool import Lost
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.store.rows import Finished, content_hash
from matchyard.contest.arena.walk import Walk
from matchyard.contest.arena.worker import Fixture, play_fixtures
from matchyard.contest.entries.entry import Entry, Program, digest_of
from matchyard.contest.formats.base import Format
from matchyard.core.errors import HostError, in_words, is_machine_trouble
from matchyard.core.text import printable

LOOK_AHEAD = 64  # games that wait for their entries, while later ones are played
BUNDLE_SECONDS, MAX_BUNDLE = 0.05, 64  # quick games go to a worker together, which saves most of their cost
STORED_AT_ONCE = 256  # stored games that are counted in one step


class Counted(Struct, frozen=True):
    """A game that counts in a run."""

    position: int
    """In the schedule."""
    game: int
    """Its id in the store."""
    was_played: bool = False
    """Whether this run played it."""
    was_counted: bool = False
    """Whether it counted before this run came to it."""


Broken = dict[int, tuple[tuple[str, ...], str]]
"""The games that could not be played, by seed. Each has its entries' names, and what went wrong."""


class Run:
    """One run of a contest. It counts the stored games that still apply, and `games` plays the others."""

    def __init__(
        self, contest: Contest, store: Store, *, one_off: bool = False, broken: Broken | None = None
    ) -> None:
        """`contest` is admitted. A `one_off` has its own standings, and leaves the published ones alone.

        With `broken`, a game that breaks does not stop the run. It is noted there, and not tried again.
        """
        self._contest, self._store, self._broken, self._one_off = contest, store, broken, one_off
        with store.changing():
            secret = store.secret(contest.seed)
            self._begin(secret.seed)
            if contest.seed is None and secret.is_known and store.count() < self.total:
                self._begin(store.renew_secret().seed)
        store.commit()

    def _begin(self, seed: int) -> None:
        contest, store = self._contest, self._store
        self._scheduler = store.scheduler(plan := plan_of(contest, seed))
        self.total = self._scheduler.total
        is_changed = store.begin(plan, self.total, one_off=self._one_off)
        for entry in contest.entries:
            store.keep_files(entry)
        first_data = {each.name: store.keep_first_data(each) for each in contest.entries if each.remembers}
        self._new_walk = partial(Walk, store, first_data, contest.file_digests)
        self._is_recounted = False
        if is_changed or store.count() < self.total:
            self._recount(is_changed=is_changed)

    def _recount(self, *, is_changed: bool = False) -> None:
        """Counts just the stored games that fill slots, or a damaged one would count beside its replay.

        Where those leave an entry with data that has been dropped, it goes back to the last that is kept.
        """
        store, going_on, self._is_recounted = self._store, set[str](), True
        while True:
            walk = self._new_walk()
            holding = walk.holding(self._scheduler.slots(), going_on)
            # With the same plan, the walk can stop at the last game that counted.
            store.count_only(holding if is_changed else islice(holding, store.count()))
            store.set_data(walk.data)
            if not (lacking := {name for name, data in walk.data.items() if not store.has_blob(data)}):
                return
            going_on |= lacking

    def games(self, jobs: int | None = None) -> Generator[Counted, None, None]:
        """Yields every game of the schedule, stored or new. Close the iterator to stop early."""
        with closing(self._steps(Workers(jobs))) as steps:
            for counted in steps:
                yield from counted

    def missing(self, jobs: int | None = None) -> Generator[Counted, None, None]:
        """Like `games`, but it yields only those that did not count yet, and stops after the last of them."""
        with closing(self.steps(Workers(jobs))) as steps:
            for counted in steps:
                yield from counted

    def steps(self, workers: Workers) -> Generator[list[Counted], None, None]:
        """Like `missing`, but it yields every moment, with the games that have come to count since."""
        left = self.total - self._store.count()
        with closing(self._steps(workers)) as steps:
            while left > 0 and (counted := next(steps, None)) is not None:
                yield (new := [each for each in counted if not each.was_counted])
                left -= len(new)
        store_ranking(self._contest.format, self._store)

    def _steps(self, workers: Workers) -> Generator[list[Counted], None, None]:
        store = self._store
        if not self._is_recounted:  # a finished board, which `missing` never walks
            with store.changing():
                self._recount()
        games_each = self._contest.terms.games_per_process
        cut = batches(store.plan, self._scheduler.slots(), games_each)
        queue = _Queue(store, self._new_walk(), cut, self._broken)
        may_bundle = games_each == 1 and not any(each.remembers for each in store.plan.versions)
        with closing(Dispatcher(queue, play_fixtures, list[Finished], workers)) as dispatcher:
            dispatcher.move_to(self._contest)
            try:
                while dispatcher.step() or queue.counted:
                    store.commit(now=False)
                    if may_bundle:
                        quick = int(BUNDLE_SECONDS * queue.pace / dispatcher.width)
                        queue.bundle = max(1, min(quick, MAX_BUNDLE))
                    counted, queue.counted = queue.counted, []
                    yield counted
            finally:
                store.commit()


def store_ranking(format: Format, store: Store) -> None:
    """Stores the game's own ranking, if it has one, so that reading the results runs none of its code."""
    if format.has_ranking:
        store.commit()
        means = {
            name: {rival: each.points / each.games for rival, each in sorted(store.meetings_of(name).items())}
            for name in store.version_ids
        }
        with store.changing():
            store.set_ranking(format.ranking(means))
        store.commit()


def plan_of(contest: Contest, seed: int) -> Plan:
    """Returns the contest as the store knows it. `seed` is used if the contest sets none."""
    format, terms = contest.format, contest.terms
    entries = sorted(contest.entries, key=lambda entry: entry.name)
    versions = tuple(_version(entry, contest) for entry in entries)
    return Plan(
        game=format.text,
        game_digest=format.source.digest if format.source else "",
        game_files=dict(format.files),
        terms=format.key(terms),
        seed=seed if contest.seed is None else contest.seed,
        seats=format.seats,
        sides=format.sides,
        unit=format.unit,
        rounds=terms.rounds,
        move_time=None if terms.rounds else terms.limits.move_time,
        schedule=contest.schedule,
        for_points=format.for_points,
        compared=contest.compared,
        versions=versions,
        sidelined={
            name: printable(why.removeprefix(f"{contest.folder}/")) for name, why in contest.sidelined.items()
        },
    )


def _version(entry: Entry, contest: Contest) -> Version:
    digest, access = contest.digests[entry.name], contest.terms.access
    if isinstance(entry, Program):  # what it can reach is part of how it plays
        digest = digest_of(digest, access.confined and sorted(access.as_written))
    return Version(
        entry.name,
        digest,
        entry.remembers,
        entry.title,
        entry.author,
        is_built_in=entry.builtin is not None,
        first_data=content_hash(entry.first_data) if entry.remembers else "",
        side=entry.side if contest.format.sides else "",
        protocol=entry.protocol if isinstance(entry, Program) else "",
        links_rounds=contest.format.links_rounds(entry, contest.terms),
    )


class _Queue:
    """Goes along a schedule. It counts the games that are stored, and hands out the others."""

    def __init__(self, store: Store, walk: Walk, cut: Iterator[Batch], broken: Broken | None) -> None:
        self._store, self._walk, self._batches, self._broken = store, walk, cut, broken
        self._waiting: deque[Batch] = deque()
        self._engaged: set[str] = set()  # the entries with saved data that are playing
        self._began, self._played = time.monotonic(), 0
        self.counted: list[Counted] = []
        self.bundle = 1
        """How many of the batches make one task. Only single games with no saved data may be joined."""

    @property
    def pace(self) -> float:
        """The games that it has had played, for each second."""
        return self._played / (time.monotonic() - self._began)

    def next_task(self) -> list[Fixture] | None:
        engaged, passed = set(self._engaged), list[Batch]()
        try:
            while len(passed) < LOOK_AHEAD and len(self.counted) < STORED_AT_ONCE:
                joined = chain.from_iterable(islice(self._batches, self.bundle))
                if not (batch := self._waiting.popleft() if self._waiting else list(joined)):
                    break
                savers = self._walk.savers(batch[0][1])  # a longer batch has none
                if savers & engaged:
                    passed.append(batch)
                    engaged |= savers
                elif fixtures := self._unplayed(batch):
                    self._engaged |= savers
                    return fixtures
            return None
        finally:
            self._waiting.extendleft(reversed(passed))

    def ended(self, task: list[Fixture], result: list[Finished] | Exception) -> None:
        self._engaged -= self._walk.savers(slot := task[0].slot)
        if not isinstance(result, Exception):
            self._played += len(task)
            games = zip(task, self._walk.add(result), strict=True)
            self.counted += [Counted(each.position, game, was_played=True) for each, game in games]
        elif isinstance(result, Lost):
            game = " against ".join(slot.names)
            raise HostError(f"The game {game} could not be played. {result}\nThe finished games are stored.")
        elif self._broken is None or is_machine_trouble(result):
            raise result
        elif len(task) > 1:  # alone, the games that did not break will count
            self._waiting += ([(each.position, each.slot)] for each in task)
        else:
            self._broken[task[0].seeds.game] = slot.names, in_words(result)

    def _unplayed(self, batch: Batch) -> list[Fixture]:
        """Counts a batch's stored games, and returns the others."""
        fixtures = []
        for position, slot in batch:
            if game := self._walk.take_stored(slot):
                if not (was_counted := self._store.counts(game)):
                    with self._store.changing():
                        self._store.count_stored(game)
                self.counted.append(Counted(position, game, was_counted=was_counted))
            elif (fixture := self._walk.fixture(position, slot)).seeds.game not in (self._broken or ()):
                fixtures.append(fixture)
        return fixtures
