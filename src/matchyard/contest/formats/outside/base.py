"""What the formats with an outside referee share: their entries, their retries and their records."""

import re
import zlib
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import count

from msgspec import Struct

from matchyard.contest.entries.builds import prepare
from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.entries.players import Saved
from matchyard.contest.formats.base import Format, Played, Replay, Seat, Seeds, StoredGame, Terms, for_secrets
from matchyard.contest.formats.outside.running import RefereeError
from matchyard.contest.formats.outside.seats import Seated, seating
from matchyard.contest.sandbox import host
from matchyard.core.errors import GameError, HostError, Mistake
from matchyard.core.outcome import Outcome
from matchyard.core.record import Record

SHOWN_LINES = 30
SEED_LINE = "The seed was "
TELLING_MOVES = 10  # a game with fewer may well be decided by dice that no player saw


class Ruling(Struct):
    """The referee's word on one game."""

    scores: Sequence[float]
    """By seat. More is better."""
    reason: str
    log: str
    replay: bytes = b""
    numbers: Sequence[Mapping[str, float]] = ()
    """By seat, what the referee says of it besides what its `Seated` has."""
    remarks: Sequence[str] = ()
    seed: int | None = None
    """If it is not the one that the referee was offered."""


class OutsideFormat(Format):
    def rule(self, seats: Sequence[Seat], seated: dict[int, Seated], seed: int) -> Ruling:
        """Has the referee play one game. It records the players' faults in their seats."""
        raise NotImplementedError

    def complete(self, terms: Terms) -> Terms:
        if terms.opening:
            raise Mistake(f"{self.name} takes no opening. The two games of a pair share its seed instead.")
        if terms.protocol:
            raise Mistake(f"{self.name} takes no --protocol: bots read and print what its referee says.")
        return super().complete(terms)

    def admit(self, entry: Entry, terms: Terms) -> Entry:
        if not isinstance(entry, Program):
            return entry
        return prepare(entry, None, terms.access, terms.limits.ram_mb)

    def play(self, seats: Sequence[Seat], seeds: Seeds, terms: Terms) -> Played:
        seed = for_secrets(seeds, seats) % 2**31  # referees read it as Java's int, or give it to numpy
        for attempt in count(1):
            seated: dict[int, Seated] = {}
            try:
                with host.explaining(), seating(seats, terms) as seated:
                    return _played(self.rule(seats, seated, seed), seated, seed)
            except RefereeError as error:
                if attempt >= error.attempts:
                    # No entry can be the cause of a failure that comes before any has started.
                    kind = GameError if any(each.has_started for each in seated.values()) else HostError
                    raise kind(_explained(error, seats, seated, attempt)) from None
        raise AssertionError

    def replay(self, stored: StoredGame) -> Replay:
        """The page has the log only if the record does, and never with the seed."""
        first, _, log = stored.record.file("log").decode(errors="replace").partition("\n")
        hidden = re.sub(rf"(?<!\d){re.escape(first.removeprefix(SEED_LINE)[:-1])}(?!\d)", "(the seed)", log)
        return Replay("result.html", {"record": stored.record, "log": hidden if log else ""})


def _played(ruling: Ruling, seated: Mapping[int, Seated], seed: int) -> Played:
    seats = range(len(ruling.scores))
    saved = [seated[seat].finish() if seat in seated else Saved() for seat in seats]
    placed = Outcome.by_points(ruling.scores, ruling.reason)
    numbers = [dict(seated[seat].numbers if seat in seated else {}) for seat in seats]
    for own, more in zip(numbers, ruling.numbers, strict=False):
        own.update(more)
    times = [seated[seat].times if seat in seated else [] for seat in seats]
    transcript = blake2b(repr(ruling.scores).encode(), digest_size=16)
    for each in seated.values():
        transcript.update(each.transcript)
    log = f"{SEED_LINE}{seed if ruling.seed is None else ruling.seed}.\n{ruling.log}"
    files = {"log": log.encode(errors="replace"), "replay": ruling.replay}
    record = Record(
        Outcome(placed.places, tuple(placed.share(seat) for seat in seats), ruling.reason),
        times=times,
        faults=[each.fault for each in seated.values() if each.fault],
        notes=[note for each in seated.values() for note in each.notes],
        unsaved={seat: each.problem for seat, each in enumerate(saved) if each.problem},
        numbers=numbers if any(numbers) else [],
        transcript=transcript.hexdigest() if sum(map(len, times)) >= TELLING_MOVES else "",
        files={name: zlib.compress(content, 1) for name, content in files.items() if content},
    )
    return Played(record, [each.data for each in saved], ruling.remarks)


def _explained(error: RefereeError, seats: Sequence[Seat], seated: Mapping[int, Seated], tries: int) -> str:
    names = " against ".join(seat.entry.name for seat in seats)
    lines = [f"The referee {error}. The game {names} failed {tries} times, and is not stored."]
    lines += [
        f"Before that, {each.program.name} {each.fault.detail}." for each in seated.values() if each.fault
    ]
    said = [f"    {line[:500]}" for line in error.log.strip().splitlines()[-SHOWN_LINES:]]
    return "\n".join([*lines, "Its stderr:" if said else "It wrote nothing on stderr.", *said])
