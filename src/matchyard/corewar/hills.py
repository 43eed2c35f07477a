"""Core War as a contest: the hills, Capture the Flag '88, and what a round is worth on each."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Literal

from msgspec import Struct, structs

from matchyard.core.outcome import Outcome
from matchyard.core.record import Record, Rounds
from matchyard.corewar.assembler import assemble
from matchyard.corewar.mars import Stepper, battle
from matchyard.corewar.redcode import ANONYMOUS, NAMELESS, Instruction, RedcodeError, Settings, Warrior

Hill = Literal["94", "94nop", "88", "94x", "tiny", "nano", "ctf88"]

HILLS: dict[Hill, Settings] = {
    "94": Settings(),
    "94nop": Settings(dialect="94nop"),
    "88": Settings(dialect="88"),
    "94x": Settings(size=55440, cycles=500_000, processes=10_000, length=200),
    "tiny": Settings(size=800, cycles=8000, processes=800, length=20),
    "nano": Settings(size=80, cycles=800, processes=80, length=5),
    "ctf88": Settings(dialect="88"),
}
FLAG = Warrior((Instruction("DJN", "B", "$", 0, "#", 0),), name="The Flag '88", author="Lukasz Adamowski")
WIN, TIE = 3, 1


class Byline(Struct, frozen=True):
    """What a warrior calls itself, and who wrote it."""

    title: str = ""
    author: str = ""


class CoreWar(Struct, frozen=True):
    """Two Redcode warriors share a core, and each tries to make the other execute a DAT.

    A round scores 3 for a win and 1 for a tie. On `ctf88` the Flag is in the core too, and nobody scores in
    a round that it does not survive.
    """

    version: ClassVar[int] = 1
    """Raise it when the rules change, so that stored results are played again."""
    seats: ClassVar[int] = 2
    suffix: ClassVar[str] = ".red"

    hill: Hill = "94"
    strict: bool = True
    """Without it, entries are assembled by the full ICWS'94 rules on any hill."""

    @property
    def settings(self) -> Settings:
        return HILLS[self.hill] if self.strict else structs.replace(HILLS[self.hill], dialect="94")

    @property
    def residents(self) -> tuple[Warrior, ...]:
        """The warriors that are loaded before the entries, and so come first in a stepper's numbering."""
        return (FLAG,) if self.hill == "ctf88" else ()

    @property
    def default_rounds(self) -> int:
        return 1000 if self.residents else 100

    def assemble(self, source: str | bytes, rounds: int, file: str = "warrior") -> Warrior:
        """Raises RedcodeError for a warrior that this hill does not take."""
        warriors = len(self.residents) + self.seats
        self.settings.check(warriors, rounds)
        warrior = assemble(source, self.settings, file=file, warriors=warriors, rounds=rounds)
        if not warrior.code:
            raise RedcodeError(file, 1, "there are no instructions before END or the end of the file.")
        return warrior

    def admit(self, path: str, source: bytes, rounds: int) -> Byline:
        try:
            return byline(self.assemble(source, rounds, path))
        except RedcodeError as error:
            if not self.strict:
                raise
            CoreWar(self.hill, strict=False).admit(path, source, rounds)
            raise RedcodeError(path, error.line, f"{error.message} Or set strict=false.") from None

    def is_entry(self, source: bytes, rounds: int) -> bool:
        """False for an admitted file that is the Flag itself, which hosts keep among the entries."""
        return all(self.assemble(source, rounds).code != resident.code for resident in self.residents)

    def play(
        self, entries: Sequence[Warrior], rounds: int, seed: int, jobs: int = 1
    ) -> list[tuple[int, ...]]:
        """For each round, each entry's points."""
        results = battle([*self.residents, *entries], self.settings, rounds=rounds, seed=seed, jobs=jobs)
        points = {alive: self.points(alive) for alive in set(results.survivors)}
        return [points[alive] for alive in results.survivors]

    def points(self, survivors: Sequence[int]) -> tuple[int, ...]:
        """Each entry's points for a round with these survivors, among whom the residents are numbered too."""
        first = len(self.residents)
        if any(resident not in survivors for resident in range(first)):
            return (0,) * self.seats
        worth = WIN if len(survivors) == first + 1 else TIE
        return tuple(worth if first + seat in survivors else 0 for seat in range(self.seats))

    def fight(self, sources: Sequence[bytes], rounds: int, seed: int) -> Record:
        played = self.play([self.assemble(source, rounds) for source in sources], rounds, seed)
        places: Counter[tuple[int, ...]] = Counter()
        for points, count in Counter(played).items():
            places[Outcome.by_points(points, "").places] += count
        totals = [sum(points[seat] for points in played) for seat in range(self.seats)]
        outcome = Outcome.by_points(totals, f"on points over {rounds:,} round{'s' * (rounds != 1)}")
        return Record(outcome, rounds=[Rounds(*counted) for counted in sorted(places.items())])

    def replay(self, sources: Sequence[bytes], rounds: int, seed: int, round: int) -> Stepper:
        """One round, counted from 0, of the battle that `fight` plays with the same arguments."""
        entries = [self.assemble(source, rounds) for source in sources]
        return Stepper([*self.residents, *entries], self.settings, round=round, seed=seed)


def byline(warrior: Warrior) -> Byline:
    """The `;name` and `;author`, fit for JSON or a page. Each is empty if it was not given."""
    title, author = (
        "" if text == absent else text.encode(errors="surrogateescape").decode(errors="replace").strip()
        for text, absent in ((warrior.name, NAMELESS), (warrior.author, ANONYMOUS))
    )
    return Byline(title, author)
