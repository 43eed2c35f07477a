"""The format of Core War, in which nobody decides anything once the warriors are loaded."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.options import join_options, split_options, with_options
from matchyard.entries.entry import Entry, WarriorEntry, digest_of
from matchyard.entries.reading import children, normal_name
from matchyard.entries.settings import Memory, checked_file
from matchyard.formats.base import Format, Played, Replay, Seat, Seeds, StoredGame, Terms

if TYPE_CHECKING:
    from matchyard.corewar.hills import CoreWar

NAME = "corewar"
SUFFIX = ".red"


def claim(text: str, folder: Path | None) -> Format | None:
    if text.partition(":")[0].strip().lower() != NAME:
        return None
    from matchyard.corewar.hills import CoreWar  # no other format needs the MARS loaded

    return BattleFormat(with_options(NAME, CoreWar(), split_options(text)[1]))


def battle_key(text: str, version: int, rounds: int | None) -> str:
    return digest_of(text, version, rounds)


class _PartOfTheHill(Mistake):
    """A file such as the Flag, which hosts keep among the entries."""


class BattleFormat(Format):
    keys = frozenset({"rounds"})
    suffix = SUFFIX
    replays_from_files = takes_benchmark = True

    def __init__(self, hill: "CoreWar") -> None:
        self.name, self.rules, self.hill = NAME, hill, hill
        self.text, self.seats = join_options(NAME, hill, type(hill)()), hill.seats

    def complete(self, terms: Terms) -> Terms:
        if terms.opening:
            raise Mistake("a battle has no moves, so it takes no opening.")
        return structs.replace(terms, rounds=self._rounds(terms))

    def key(self, terms: Terms) -> str:
        return battle_key(self.text, self.hill.version, terms.rounds)

    def read_folder(self, folder: Path, terms: Terms, memory: Memory | None) -> dict[str, Entry | Mistake]:
        paths = [path for path in children(folder) if path.suffix.lower() == SUFFIX and not path.is_dir()]
        found = {path: or_mistake(self.read_entry, str(path), terms) for path in paths}
        named: dict[str, Entry | Mistake] = {}
        for path, entry in found.items():
            if normal_name(path.stem) in named:
                raise Mistake(f"{path}: another entry has this name. Give each a name of its own.")
            if not isinstance(entry, _PartOfTheHill):
                named[normal_name(path.stem)] = entry
        return named

    def read_entry(self, text: str, terms: Terms) -> Entry:
        source, rounds = checked_file(Path(text)).read_bytes(), self._rounds(terms)
        byline = self.hill.admit(text, source, rounds)
        if not self.hill.is_entry(source, rounds):
            raise _PartOfTheHill(f"{text}: this is part of {self.text}, which loads it itself. Leave it out.")
        return WarriorEntry(normal_name(Path(text).stem), source, byline.title, byline.author)

    def play(self, seats: Sequence[Seat], seeds: Seeds, terms: Terms) -> Played:
        sources = [seat.entry.source for seat in seats if isinstance(seat.entry, WarriorEntry)]
        return Played(self.hill.fight(sources, self._rounds(terms), seeds.game))

    def replay(self, stored: StoredGame) -> Replay:
        from matchyard.corewar.viewer import trace

        try:
            sources = _sources(stored)
        except Mistake as mistake:
            return Replay("battle.html", {"problem": str(mistake)})
        assert stored.rounds
        stepper = self.hill.replay(sources, stored.rounds, stored.seed, 0)
        return Replay("battle.html", {}, trace(stepper, len(self.hill.residents)))

    def _rounds(self, terms: Terms) -> int:
        return terms.rounds or self.hill.default_rounds


def hill_of(format: Format) -> "CoreWar":
    """For tools that only Core War has."""
    if not isinstance(format, BattleFormat):
        raise Mistake(f"this is for corewar, not for {format.text}.")
    return format.hill


def stored_battle(format: Format, stored: StoredGame) -> tuple["CoreWar", list[bytes], int, int]:
    """What it takes to fight a stored battle again: the hill, the sources, the rounds and the seed."""
    return hill_of(format), _sources(stored), stored.rounds or 1, stored.seed


def _sources(stored: StoredGame) -> list[bytes]:
    """The Redcode of a battle's warriors, by seat."""
    sources = []
    for name in stored.names:
        if not isinstance(entry := stored.entries.get(name), WarriorEntry):
            raise Mistake(f"The results do not hold {name}'s code. Run the contest again with its file.")
        sources.append(entry.source)
    return sources
