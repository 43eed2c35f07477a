"""Follows a schedule from its start, keeping track of the data that each entry has saved by then.

A stored game fills a slot only if its entries began it with the data that they have at that point.
So whatever was added, edited or removed on the way, a run ends as a fresh folder would.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.schedulers.base import Slot
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.store.reader import Damaged
from matchyard.contest.arena.store.rows import Finished
from matchyard.contest.arena.worker import Fixture
from matchyard.contest.formats.base import Seeds
from matchyard.core.seeds import derive


class Walk:
    def __init__(self, store: Store, first_data: Mapping[str, str], digests: Mapping[str, str]) -> None:
        """`first_data` has the hash of each entry's data before game 1, and `digests` that of its files."""
        self._store, self._first_data, self._digests = store, first_data, digests
        self._has_games = store.has_games()
        self.data = dict(first_data)

    def savers(self, slot: Slot) -> set[str]:
        """Returns the entries of a slot that save data. Each plays one game at a time, in schedule order."""
        return self.data.keys() & slot.names

    def take_stored(self, slot: Slot, going_on: Collection[str] | None = None) -> int | None:
        """Returns the id of the stored game that fills a slot, if there is one. The data moves on past it.

        The store drops old data. Entries that are `going_on` take no game whose outcome for their data is
        gone. By default that holds for all, except in a game that counts already.
        """
        savers, store = self.savers(slot), self._store
        for game in store.candidates(slot) if self._has_games else ():
            is_counted = store.counts(game)
            if is_counted and not savers:
                return game
            try:
                summary = store.summary(game)
            except Damaged:  # so it is played again
                continue
            before = {name: self._first_data[name] for name in savers} | summary.data_before
            after = summary.data_after
            needed = (() if is_counted else savers) if going_on is None else going_on
            if all(before[name] == self.data[name] for name in savers) and all(
                store.has_blob(after[name]) for name in after if name in needed
            ):
                self.data |= after
                return game
        return None

    def holding(self, slots: Iterable[Slot], going_on: Collection[str]) -> Iterator[int]:
        """Yields stored games that fill slots. Past its first missing game, an entry's data is unknown."""
        unknown: set[str] = set()
        for slot in slots if self._has_games else ():
            if unknown.isdisjoint(slot.names) and (game := self.take_stored(slot, going_on)):
                yield game
            else:
                unknown |= self.savers(slot)

    def fixture(self, position: int, slot: Slot) -> Fixture:
        seeds = seeds_of(self._store.plan, slot, self._digests, self.data)
        return Fixture(
            position, slot, seeds, {name: self._store.blob(self.data[name]) for name in self.savers(slot)}
        )

    def add(self, games: Iterable[Finished]) -> list[int]:
        """Stores games that were played together, all or none, and returns their ids."""
        ids = []
        with self._store.changing():
            for finished in games:
                ids.append(self._store.add(finished))
                self.data |= finished.summary.data_after
        return ids


def seeds_of(plan: Plan, slot: Slot, files: Mapping[str, str], data: Mapping[str, str]) -> Seeds:
    """The entries' files and data go into the seed, so no change of them meets dice that were seen."""
    names, lap = sorted(slot.names), slot.number // plan.games_a_lap
    with_files = [name for name in names if name in files]
    players = (*names, *[files[name] for name in with_files])
    game = derive(
        plan.seed, "game", slot.number, *players, *[data[name] for name in with_files if name in data]
    )
    return Seeds(game, derive(plan.seed, "opening", lap, *players), lap)
