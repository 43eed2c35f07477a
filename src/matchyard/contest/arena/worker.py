"""What a worker does, on this machine or another: it plays fixtures, and packs the games for the store."""

import pickle
from collections.abc import Callable

from msgspec import Struct, structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.schedulers.base import Slot
from matchyard.contest.arena.store.rows import Finished
from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.formats.base import Played, Seat, Seeds
from matchyard.core.errors import GameError, Mistake, or_mistake
from matchyard.core.source import Source, blaming


class Fixture(Struct, frozen=True):
    """One game to play."""

    position: int
    """In the schedule."""
    slot: Slot
    seeds: Seeds
    data: dict[str, bytes]
    """What each entry that keeps data starts from."""


class WorkerState:
    """A worker's copy of a contest. It builds an entry that came unbuilt when that first plays."""

    def __init__(self, contest: Contest) -> None:
        self.contest, self._entries = contest, {entry.name: entry for entry in contest.entries}
        self._admitted: dict[str, Entry] = {}

    def entry(self, name: str) -> Entry:
        if name not in self._admitted:
            built = or_mistake(self.contest.format.admit, self._entries[name], self.contest.terms)
            if isinstance(built, Mistake):
                raise GameError(f"A worker lacks what {name} needs, which this machine has: {built}")
            self._admitted[name] = built
        return self._admitted[name]

    def __reduce__(self) -> tuple[Callable[..., "WorkerState"], tuple[Source | None, bytes]]:
        """Packs the contest for another machine, without this one's builds."""
        import cloudpickle  # Dask brings it

        unbuilt = [
            structs.replace(each, built=None) if isinstance(each, Program) else each
            for each in self.contest.entries
        ]
        packed = cloudpickle.dumps(structs.replace(self.contest, entries=tuple(unbuilt)))
        return _unpacked, (self.contest.format.source, packed)


def _unpacked(source: Source | None, packed: bytes) -> WorkerState:
    if source and source.path.lower().endswith(".py"):  # the contest's classes are in its module
        source.module()
    return WorkerState(pickle.loads(packed))


def play_fixtures(worker: WorkerState, fixtures: list[Fixture]) -> list[Finished]:
    """Plays the games in turn, or where they may share their entries' processes, as one batch."""
    format, terms = worker.contest.format, worker.contest.terms
    with blaming():
        games = [
            ([Seat(worker.entry(name), each.data.get(name)) for name in each.slot.names], each.seeds)
            for each in fixtures
        ]
        played = format.play_batch(games, terms)
    return [_packed(*each) for each in zip(fixtures, played, strict=True)]


def _packed(fixture: Fixture, played: Played) -> Finished:
    names = fixture.slot.names
    saved = {name: data for name, data in zip(names, played.saved, strict=False) if data is not None}
    return Finished.pack(fixture.slot, fixture.seeds.game, played.record, fixture.data, saved)
