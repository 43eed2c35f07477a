"""Makes a contest of the versions that play."""

import time

from msgspec import structs

from matchyard.contest.arena.contest import Contest, sort_out
from matchyard.contest.arena.turns import RETRY_AFTER
from matchyard.contest.entries.entry import Entry, Program, WarriorEntry, digest_of
from matchyard.contest.entries.failures import is_not_installed
from matchyard.contest.entries.packing import unpack_entry
from matchyard.contest.formats.base import Format
from matchyard.contest.formats.battle import BattleFormat
from matchyard.contest.hosting import submissions
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled
from matchyard.core.errors import HostError, Mistake, in_words, is_machine_trouble
from matchyard.core.seeds import derive


class Field:
    """Reads and builds each version once. One that cannot play is tried again in the next stage."""

    def __init__(self, registry: Registry, contest: Contest, *, building: bool = True) -> None:
        """`contest` gives the format and terms. Without `building`, the workers build the entries."""
        self._registry, self._contest, self._building = registry, contest, building
        self._loaded: dict[int | None, Entry] = {}
        self._unbuildable: dict[tuple[int | None, str], Mistake] = {}  # by version and stage
        self._troubles: list[str] = []
        self._retry_at = 0.0

    def contest(self, playing: list[Enrolled], stage: str, format: Format | None = None) -> Contest:
        """Returns a stage's contest. Each stage has its own dice, as has a final after each new submission.

        A ladder goes on without an entry that the machine's trouble keeps from being built. Any other stage
        needs them all, and raises HostError.
        """
        last = self._registry.value("SELECT max(id) FROM submissions") if stage == "final" else 0
        ids, began, self._troubles = {each.playing for each in playing}, time.monotonic(), []
        self._loaded = {id: entry for id, entry in self._loaded.items() if id in ids}
        seated = format or self._contest.format.for_entries(max(2, len(playing)))
        entries, sidelined = sort_out((each.name, self._entry(each, seated, stage)) for each in playing)
        self._retry_at = time.monotonic() + max(RETRY_AFTER, time.monotonic() - began)
        harnesses = digest_of(self._contest.terms.harnesses)  # an entry that is not built yet lacks its own
        edition = "SELECT edition FROM submissions WHERE id = ?"
        return structs.replace(
            self._contest,
            format=format or self._contest.format.for_entries(max(2, len(entries))),
            entries=entries,
            sidelined=sidelined,
            seed=derive(self._registry.state().seed, stage, last or 0),
            editions={each.name: self._registry.value(edition, each.playing) + harnesses for each in playing},
        ).seated()

    @property
    def trouble(self) -> str:
        """Names the entries that the last contest lacks for the machine's sake."""
        return "\n".join(self._troubles[:10])

    @property
    def is_retry_due(self) -> bool:
        return bool(self._troubles) and time.monotonic() > self._retry_at

    def _entry(self, enrolled: Enrolled, format: Format, stage: str) -> Entry | Mistake:
        id, entry = enrolled.playing, None
        if known := self._loaded.get(id) or self._unbuildable.get((id, stage)):
            return known
        try:
            entry = self._read(enrolled, format)
            self._loaded[id] = format.admit(entry, self._contest.terms) if self._building else entry
            return self._loaded[id]
        except (Mistake, OSError, MemoryError) as error:
            # Its check found every program that it needs, so one that is missing now has left the machine.
            if not (is_machine_trouble(error) or is_not_installed(error)):
                if isinstance(entry, Program):  # a build takes long. A warrior may suit other seats
                    self._unbuildable[id, stage] = Mistake(in_words(error))
                return Mistake(in_words(error))
            self._troubles.append(trouble := f"{enrolled.name} cannot be built for now: {in_words(error)}")
            if stage != "ladder":
                raise HostError(trouble) from None
            return Mistake("It waits until trouble with the host's machine has passed.")

    def _read(self, enrolled: Enrolled, format: Format) -> Entry:
        """Raises Mistake for a version that was accepted for a game of another kind."""
        (version,) = submissions.submissions(self._registry, "id = ?", enrolled.playing)
        if version.packed is None:
            entry = format.read_builtin(enrolled.name)
        else:
            entry = unpack_entry(submissions.content(self._registry, version.packed))
        if isinstance(entry, WarriorEntry) != isinstance(format, BattleFormat):
            raise Mistake(f"It was entered for another game, and cannot play {format.name}.")
        if isinstance(entry, WarriorEntry) and isinstance(format, BattleFormat):
            format.hill.admit(entry.name, entry.source, self._contest.terms.rounds or 1)
        return structs.replace(entry, side=version.side or entry.side)
