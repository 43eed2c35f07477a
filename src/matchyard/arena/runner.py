"""Plays what is missing of a contest."""

import secrets
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice

from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.pool import LocalPool, Pool, cores
from matchyard.arena.schedule import Fixture
from matchyard.arena.store import Finished, Store
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, gathering
from matchyard.entries.builds import prepare
from matchyard.entries.entry import Program
from matchyard.sandbox.sandbox import close_idle_sandboxes

ATTEMPTS = 5
LOOK_AHEAD = 64  # fixtures, beyond those under way, among which to find one whose entries are free


def play_missing(
    contest: Contest, store: Store, *, jobs: int | None = None, scheduler: str | None = None
) -> Generator[Finished, None, None]:
    """Builds and checks the entries now, and returns an iterator that plays and stores the missing games.

    Close the iterator to stop early.
    """
    if scheduler is not None:
        from matchyard.arena.cluster import check_address

        check_address(scheduler)
    seed = next(each for each in (contest.seed, store.first_seed(), secrets.randbits(63)) if each is not None)
    plan = contest.plan(seed)
    due = {
        entrant.name
        for key, group in plan.pairings.items()
        if store.lacks(key, plan.games)
        for entrant in group
    }
    if isinstance(contest.game, LoadedGame):
        entries = list(contest.entries)
        with gathering() as attempt:
            for at, entry in enumerate(entries):
                if isinstance(entry, Program) and entry.name in due:
                    with attempt():
                        entries[at] = prepare(entry, contest.game, contest.access)
        contest = structs.replace(contest, entries=tuple(entries))
        close_idle_sandboxes()
    store.begin(plan)
    return _play(contest, store, jobs or cores(), scheduler)


def _play(
    contest: Contest, store: Store, jobs: int, scheduler: str | None
) -> Generator[Finished, None, None]:
    plan = store.plan
    missing = plan.total - store.count()
    if not missing:
        return
    pool: Pool
    if scheduler is None:
        pool = LocalPool(contest, min(jobs, missing))
    else:
        from matchyard.arena.cluster import ClusterPool

        pool = ClusterPool(contest, scheduler)
    with closing(pool):
        fixtures = (plan.fixture(*slot) for slot in plan.slots() if not store.find(*slot))
        yield from _Dispatcher(pool, store, fixtures).run()


class _Dispatcher:
    """Keeps the pool busy. An entry with a memory plays one game at a time, in schedule order."""

    def __init__(self, pool: Pool, store: Store, fixtures: Iterator[Fixture]) -> None:
        self._pool, self._store, self._fixtures = pool, store, fixtures
        self._remembering = {entrant.name: entrant for entrant in store.plan.entrants if entrant.remembers}
        self._waiting: list[Fixture] = []
        self._playing: dict[Fixture, int] = {}  # each with the attempts so far

    def run(self) -> Iterator[Finished]:
        while self._fill():
            for fixture, finished in self._pool.collect():
                if finished:
                    self._store.add(finished)
                    del self._playing[fixture]
                    yield finished
                elif self._playing[fixture] < ATTEMPTS:
                    self._submit(fixture)
                else:
                    raise Mistake(
                        f"{ATTEMPTS} workers died in the game {' against '.join(fixture.names)}. Is the "
                        "machine out of memory? The finished games are stored."
                    )

    def _fill(self) -> bool:
        """Starts what can start, with some to spare so that no worker waits. False when all is played."""
        room = 2 * self._pool.width() - len(self._playing)
        wanted = room + (LOOK_AHEAD if self._remembering else 0) - len(self._waiting)
        self._waiting += islice(self._fixtures, max(wanted, 0))
        engaged = {name for fixture in self._playing for name in fixture.names}
        held = []
        for fixture in self._waiting:
            if room > 0 and not any(name in engaged and name in self._remembering for name in fixture.names):
                self._submit(fixture)
                room -= 1
            else:
                held.append(fixture)
            engaged.update(fixture.names)
        self._waiting = held
        return bool(self._playing)

    def _submit(self, fixture: Fixture) -> None:
        entrants = [self._remembering[name] for name in fixture.names if name in self._remembering]
        self._playing[fixture] = self._playing.get(fixture, 0) + 1
        self._pool.submit(fixture, {entrant.name: self._store.memory(entrant) for entrant in entrants})
