"""What a worker does, on this machine or another: it plays one fixture, and packs the game for the store."""

from collections.abc import Mapping

from msgspec import Struct

from matchyard.arena.schedulers.base import Slot
from matchyard.arena.store.rows import Finished
from matchyard.entries.entry import Entry
from matchyard.formats.base import Format, Seat, Seeds, Terms


class Fixture(Struct, frozen=True):
    """One game to play."""

    position: int
    """In the schedule."""
    slot: Slot
    seeds: Seeds
    data: dict[str, bytes]
    """What each entry that keeps data starts from."""


def play_fixture(format: Format, terms: Terms, entries: Mapping[str, Entry], fixture: Fixture) -> Finished:
    seats = [Seat(entries[name], fixture.data.get(name)) for name in fixture.slot.names]
    played = format.play(seats, fixture.seeds, terms)
    saved = {
        name: data for name, data in zip(fixture.slot.names, played.saved, strict=False) if data is not None
    }
    return Finished.pack(fixture.slot, fixture.seeds.game, played.record, fixture.data, saved)
