"""The format of Core War, in which nobody decides anything once the warriors are loaded."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from matchyard.contest.entries.entry import Entry, WarriorEntry, digest_of
from matchyard.contest.entries.reading import children, normal_name
from matchyard.contest.entries.settings import Memory, checked_file
from matchyard.contest.formats.base import Format, Played, Replay, Seat, Seeds, StoredGame, Terms
from matchyard.contest.sandbox.snapshot import Size
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.options import split_options

if TYPE_CHECKING:
    from matchyard.corewar.hills import CoreWar

NAME = "corewar"
SUFFIXES = (".red", ".rc")


def claim(text: str, folder: Path | None) -> Format | None:
    if text.partition(":")[0].strip().lower() != NAME:
        return None
    from matchyard.corewar.hills import CoreWar  # no other format needs the MARS loaded

    given = split_options(text)[1]
    if everyone := given.get("players", "").lower() == "all":
        del given["players"]
    hill = CoreWar.parse(",".join(f"{key}={value}" for key, value in given.items()), folder)
    return BattleFormat(hill, None if hill.players else math.inf if everyone else hill.seats)


def battle_key(text: str, version: int, rounds: int | None, *fixed: bytes) -> str:
    return digest_of(text, version, rounds, *fixed)


class _PartOfTheHill(Mistake):
    """A file such as the Flag, which hosts keep among the entries."""


class BattleFormat(Format):
    unit = "battle"
    keys = frozenset({"rounds"})
    suffixes = SUFFIXES
    replays_from_files = takes_benchmark = True

    def __init__(self, hill: "CoreWar", max_seats: float | None = None) -> None:
        """With `max_seats`, the number of entries decides how many share a core."""
        self.name, self.rules, self.hill, self._max_seats = NAME, hill, hill, max_seats
        self.text, self.seats, self.files = hill.text, hill.seats, dict(hill.files)

    def for_entries(self, count: int) -> "BattleFormat":
        if self._max_seats is None or count < 2 or (seats := min(count, self._max_seats)) == self.seats:
            return self
        return BattleFormat(structs.replace(self.hill, players=seats), self._max_seats)

    def with_files(self, files: Mapping[str, bytes]) -> Format:
        return BattleFormat(self.hill.with_files(files))

    def complete(self, terms: Terms) -> Terms:
        if terms.opening:
            raise Mistake("a battle has no moves, so it takes no opening.")
        self.hill.settings.check(self.hill.warriors, self._rounds(terms))
        return structs.replace(terms, rounds=self._rounds(terms))

    def key(self, terms: Terms) -> str:
        return battle_key(self.text, self.hill.version, terms.rounds, *self.files.values())

    def read_folder(self, folder: Path, terms: Terms, memory: Memory | None) -> dict[str, Entry | Mistake]:
        paths = [path for path in children(folder) if path.suffix.lower() in SUFFIXES and not path.is_dir()]
        # A warrior can read how many share the core, so it is read as it will be played.
        seated = self.for_entries(len([path for path in paths if path.name not in self.files]))
        seated.hill.settings.check(seated.hill.warriors, 1)  # A core that is too full is no entry's fault.
        found = {path: or_mistake(seated.read_entry, str(path), terms) for path in paths}
        named: dict[str, Entry | Mistake] = {}
        for path, entry in found.items():
            if normal_name(path.stem) in named:
                raise Mistake(f"{path}: another entry has this name. Give each a name of its own.")
            if not isinstance(entry, _PartOfTheHill):
                named[normal_name(path.stem)] = entry
        return named

    def read_entry(self, text: str, terms: Terms) -> Entry:
        from matchyard.corewar.hills import byline

        source, rounds = checked_file(Path(text)).read_bytes(), self._rounds(terms)
        warrior = self.hill.admit(text, source, rounds)
        if not self.hill.is_entry(warrior):
            raise _PartOfTheHill(f"{text}: this is part of {self.text}, which loads it itself. Leave it out.")
        by = byline(warrior)
        return WarriorEntry(normal_name(Path(text).stem), source, by.title, by.author, warrior.warnings)

    def read_upload(self, path: Path, terms: Terms, memory: Memory | None, size: Size) -> Entry:
        return self.read_entry(str(path), terms)

    def strays(self, folder: Path, names: Sequence[str]) -> str:
        return ""

    def admit(self, entry: Entry, terms: Terms) -> Entry:
        if not isinstance(entry, WarriorEntry):
            raise Mistake(f"{entry.name} is no warrior, so it cannot play {self.name}.")
        return entry

    def check_seats(self, entry: Entry, terms: Terms) -> Entry:
        if self._max_seats not in (None, 2) and isinstance(entry, WarriorEntry):  # It can read WARRIORS.
            self.hill.admit(entry.name, entry.source, self._rounds(terms))
        return entry

    def play(self, seats: Sequence[Seat], seeds: Seeds, terms: Terms) -> Played:
        sources = [seat.entry.source for seat in seats if isinstance(seat.entry, WarriorEntry)]
        return Played(self.hill.fight(sources, self._rounds(terms), seeds.game))

    def links_rounds(self, entry: Entry, terms: Terms) -> bool:
        warriors = list(self.hill.residents)
        if isinstance(entry, WarriorEntry) and b"ldp" in entry.source.lower():  # to assemble all takes long
            warriors.append(self.hill.assemble(entry.source, self._rounds(terms)))
        return any(each.remembers for each in warriors)

    def replay(self, stored: StoredGame) -> Replay:
        from matchyard.corewar.history import list_warriors
        from matchyard.corewar.viewer import trace

        try:
            sources = _sources(stored)
        except Mistake as mistake:
            return Replay("battle.html", {"problem": str(mistake)})
        assert stored.rounds
        listings = list_warriors(self.hill, list(zip(stored.names, sources, strict=True)), stored.rounds)
        return Replay("battle.html", {}, trace(self.hill, listings, stored.seed, 0))

    def _rounds(self, terms: Terms) -> int:
        return terms.rounds or self.hill.default_rounds


def hill_of(format: Format) -> "CoreWar":
    """Returns the format's hill, for tools that only Core War has."""
    if not isinstance(format, BattleFormat):
        raise Mistake(f"this is for corewar, not for {format.text}.")
    return format.hill


def stored_battle(format: Format, stored: StoredGame) -> tuple["CoreWar", list[bytes], int, int]:
    """Returns the hill, the sources, the rounds and the seed, with which a battle is fought again."""
    return hill_of(format), _sources(stored), stored.rounds or 1, stored.seed


def _sources(stored: StoredGame) -> list[bytes]:
    """Returns the Redcode of a battle's warriors, by seat."""
    sources = []
    for name in stored.names:
        if not isinstance(entry := stored.entries.get(name), WarriorEntry):
            raise Mistake(f"The results do not hold {name}'s code. Run the contest again with its file.")
        sources.append(entry.source)
    return sources
