"""Core War as a contest: the hills, a round's own rules, and what a round is worth."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from matchyard.core.errors import Mistake
from matchyard.core.options import join_options, split_options, with_options
from matchyard.core.outcome import Outcome
from matchyard.core.record import Record, Rounds
from matchyard.core.text import counted
from matchyard.corewar.assembler import Assembly, assembly_of, predefined
from matchyard.corewar.expression import BadExpression, evaluate
from matchyard.corewar.mars import battle, first_state
from matchyard.corewar.placement import Placement, placement_count, shuffled
from matchyard.corewar.pmars import FORMULA
from matchyard.corewar.redcode import (
    ANONYMOUS,
    MAX_ROUNDS,
    MAX_WARRIORS,
    NAMELESS,
    RedcodeError,
    Settings,
    Warrior,
)
from matchyard.corewar.source import legible, read_file

NAME = "corewar"
SUFFIXES = (".red", ".rc")

Hill = Literal[
    "94", "94nop", "88", "94x", "tiny", "nano", "lp", "mp", "tinylp", "94t", "icws", "94m", "94xm", "ctf88"
]

HILLS: dict[Hill, Settings] = {
    "94": Settings(),
    "94nop": Settings(dialect="94nop"),
    "88": Settings(dialect="88"),
    "94x": Settings(size=55440, cycles=500_000, processes=10_000, length=200),
    "tiny": Settings(size=800, cycles=8000, processes=800, length=20),
    "nano": Settings(size=80, cycles=800, processes=80, length=5),
    "lp": Settings(processes=8, length=200),
    "mp": Settings(processes=64, dialect="94nop"),
    "tinylp": Settings(size=800, cycles=8000, processes=8, length=50),
    "94t": Settings(size=8192, cycles=100_000, length=300),
    "icws": Settings(size=8192, cycles=100_000, length=300, dialect="88"),
    "94m": Settings(),
    "94xm": Settings(size=55440, cycles=500_000, processes=10_000, length=200),
    "ctf88": Settings(dialect="88"),
}


class _Rules(Struct, frozen=True):
    """What a hill gives the options of the same names, unless the host does."""

    players: int = 2
    fixed: str = ""
    score: str = FORMULA
    rounds: int = 100


_RULES: dict[Hill, _Rules] = {
    "94m": _Rules(players=10, score="S==1"),
    "94xm": _Rules(players=10),
    "ctf88": _Rules(fixed="flag", score="F*(1+2*(S==2))", rounds=1000),
}
_BUILT_IN = {"flag": b";name The Flag '88\n;author Lukasz Adamowski\nflag djn flag, #0\n"}
_FIXED_REGISTERS = "abcde"
_MAX_BYLINE = 200  # characters of a name or an author, which everyone's standings show
_MAX_POINTS = 1_000_000


class Byline(Struct, frozen=True):
    """What a warrior calls itself, and who wrote it."""

    title: str = ""
    author: str = ""


class CoreWar(Struct, frozen=True, dict=True):
    """Redcode warriors share a core, and each tries to make the others execute a DAT.

    Between two, a round scores 3 for a win and 1 for a tie. On `ctf88` the Flag is in the core too, and
    nobody scores in a round that it does not survive. An option that is not given has the hill's value.
    """

    version: ClassVar[int] = 1
    """Raise it when the rules change, so that stored results are played again."""

    hill: Hill = "94"
    strict: bool = True
    """Without it, entries are assembled by the full ICWS'94 rules on any hill."""
    size: int | None = None
    cycles: int | None = None
    processes: int | None = None
    length: int | None = None
    distance: int | None = None
    pspace: int | None = None
    read_limit: int | None = None
    write_limit: int | None = None
    players: Annotated[int, Meta(ge=2, le=MAX_WARRIORS)] | None = None
    """How many entries share a core."""
    fixed: str | None = None
    """Warriors that are in every core, joined by `+`. Each is a file, or `flag`."""
    score: str | None = None
    """A survivor's points, from the warriors W, the survivors S and the fixed survivors F.

    A to E are each 1 if that one of the fixed warriors survived.
    """
    dead_score: str | None = None
    """The same for an entry that died. Without it, 0."""
    exact: bool = False
    """A battle uses no placement twice before it has used them all, and by default it uses each once."""
    files: tuple[tuple[str, bytes], ...] = ()
    """The name and content of each file that `fixed` names."""

    def __post_init__(self) -> None:
        if len(self.fixed_names) > len(_FIXED_REGISTERS):
            raise Mistake(f"fixed takes up to {len(_FIXED_REGISTERS)} warriors, joined by +.")
        self.settings.check(len(self.fixed_names) + 2, 1)
        _ = self._worth  # A formula that fails is refused now, and not in a battle.

    @classmethod
    def parse(cls, text: str, folder: Path | None = Path()) -> Self:
        """Reads `nano`, `nano,cycles=400`, `size=800,length=20` or `corewar:hill=nano`.

        Files count from `folder`. With None they are not read, and `with_files` must supply them.
        """
        name, _, rest = text.strip().partition(":")
        given = rest if name.strip().lower() == NAME else text
        if given.strip() and "=" not in given.partition(",")[0]:
            given = f"hill={given}"
        values = {key: value.strip("\"'") for key, value in split_options(f"{NAME}:{given}")[1].items()}
        hill = with_options(NAME, cls(), values)
        if folder is None:
            return hill
        names = [name for name in hill.fixed_names if name not in _BUILT_IN]
        hill = hill.with_files({name: read_file(folder / name) for name in names})
        _ = hill.residents  # A fixed warrior that does not assemble is the host's mistake, not an entry's.
        return hill

    def with_files(self, files: Mapping[str, bytes]) -> Self:
        return structs.replace(self, files=tuple(files.items()))

    @property
    def text(self) -> str:
        """The GAME that names it."""
        return join_options(NAME, self.with_files({}), type(self)())

    @property
    def title(self) -> str:
        """Its name for a sentence, such as "the nano hill"."""
        return f"the {self.hill} hill" if self == CoreWar(self.hill, self.strict) else self.text

    @cached_property
    def settings(self) -> Settings:
        given = {name: getattr(self, name, None) for name in Settings.__struct_fields__}
        given["dialect"] = None if self.strict else "94"
        changes = {name: value for name, value in given.items() if value is not None}
        return Settings(**structs.asdict(HILLS[self.hill]) | changes)

    @property
    def seats(self) -> int:
        return self.players or self._rules.players

    @property
    def warriors(self) -> int:
        """How many share the core, the fixed ones included."""
        return len(self.fixed_names) + self.seats

    @cached_property
    def placements(self) -> int:
        """How many different rounds a battle can begin with."""
        return placement_count(self.settings, self.warriors)

    @property
    def exact_rounds(self) -> int:
        """The rounds that use every placement once. Raises Mistake if a battle cannot have so many."""
        if self.placements > MAX_ROUNDS:
            raise Mistake(f"{self.title} has over {MAX_ROUNDS:,} placements, too many to play each.")
        return self.placements

    @property
    def default_rounds(self) -> int:
        return self.exact_rounds if self.exact else self._rules.rounds

    @cached_property
    def fixed_code(self) -> list[Assembly]:
        """The fixed warriors, which the host may write in ICWS'94 on any hill."""
        known, settings = _BUILT_IN | dict(self.files), structs.replace(self.settings, dialect="94")
        if missing := [name for name in self.fixed_names if name not in known]:
            raise Mistake(f'the fixed warrior "{missing[0]}" is a file, and no file can be read here.')
        return [self._assemble(known[name], settings, 1, name) for name in self.fixed_names]

    @property
    def residents(self) -> tuple[Warrior, ...]:
        """The fixed warriors. They are loaded before the entries, and so come first in a stepper."""
        return tuple(each.warrior for each in self.fixed_code)

    def assemble(self, source: str | bytes, rounds: int, file: str = "warrior") -> Warrior:
        """Raises RedcodeError for a warrior that this hill does not take."""
        return self.assembly(source, rounds, file).warrior

    def assembly(self, source: str | bytes, rounds: int, file: str) -> Assembly:
        self.settings.check(self.warriors, rounds)
        return self._assemble(source, self.settings, rounds, file)

    def admit(self, path: str, source: bytes, rounds: int) -> Warrior:
        """Assembles an entry. If only the hill's dialect refuses it, the error says so."""
        try:
            return self.assemble(source, rounds, path)
        except RedcodeError as error:
            if not self.strict:
                raise
            structs.replace(self, strict=False).admit(path, source, rounds)
            raise RedcodeError(path, error.line, f"{error.message} Or set strict=false.") from None

    def is_entry(self, warrior: Warrior) -> bool:
        """Says no for a copy of a fixed warrior, such as the Flag, which hosts keep among the entries."""
        return all(warrior.code != resident.code for resident in self.residents)

    def points(self, survivors: Sequence[int]) -> tuple[int, ...]:
        """Returns each entry's points for a round. In `survivors`, the residents are numbered too."""
        first = len(self.fixed_names)
        fixed = tuple(each in survivors for each in range(first))
        entries = len(survivors) - sum(fixed)
        return tuple(
            self._worth.get((fixed, entries, each in survivors), 0) for each in range(first, self.warriors)
        )

    @cached_property
    def point_range(self) -> tuple[int, int]:
        """The least and the most that an entry can score in a round."""
        return min(self._worth.values()), max(self._worth.values())

    def play(
        self, entries: Sequence[Warrior], rounds: int, seed: int, jobs: int = 1
    ) -> list[tuple[int, ...]]:
        """Plays a battle, and returns each entry's points in each round."""
        warriors = [*self.residents, *entries]
        results = battle(warriors, self.settings, rounds=rounds, seed=self.series(seed), jobs=jobs)
        points = {alive: self.points(alive) for alive in set(results.survivors)}
        return [points[alive] for alive in results.survivors]

    def fight(self, sources: Sequence[bytes], rounds: int, seed: int) -> Record:
        """Plays a battle. Its outcome has each entry's total points, and `rounds` has their places."""
        played = self.play([self.assemble(source, rounds) for source in sources], rounds, seed)
        places: Counter[tuple[int, ...]] = Counter()
        for points, count in Counter(played).items():
            places[Outcome.by_points(points, "").places] += count
        totals = [sum(points[seat] for points in played) for seat in range(self.seats)]
        outcome = Outcome.by_points(totals, f"on points over {counted(rounds, 'round')}")
        return Record(outcome, rounds=[Rounds(*counted) for counted in sorted(places.items())])

    def series(self, seed: int) -> int | Iterable[Placement]:
        """Returns the seed for `battle`. Stored battles are replayed from this, so it must not change."""
        return shuffled(self.settings, self.warriors, first_state(seed)) if self.exact else seed

    @property
    def _rules(self) -> _Rules:
        return _RULES.get(self.hill, _Rules())

    @cached_property
    def fixed_names(self) -> list[str]:
        fixed = self._rules.fixed if self.fixed is None else self.fixed
        return [name.strip() for name in fixed.split("+") if name.strip()]

    @cached_property
    def _worth(self) -> dict[tuple[tuple[bool, ...], int, bool], int]:
        """An entry's points, by which fixed warriors survive, how many entries do, and whether it does."""
        formulas = {True: self.score or self._rules.score, False: self.dead_score or "0"}
        worth = {}
        for fixed in product((False, True), repeat=len(self.fixed_names)):
            for alive, others in product((False, True), range(self.seats)):
                if survivors := sum(fixed) + others + alive:
                    registers = {"w": self.warriors, "s": survivors, "f": sum(fixed)}
                    registers |= dict(zip(_FIXED_REGISTERS, map(int, fixed), strict=False))
                    worth[fixed, others + alive, alive] = _formula_value(formulas[alive], registers)
        return worth

    def _assemble(self, source: str | bytes, settings: Settings, rounds: int, file: str) -> Assembly:
        found = assembly_of(source, settings, predefined(file, settings, self.warriors, rounds))
        if not found.warrior.code:
            raise RedcodeError(file, 1, "there are no instructions before END or the end of the file.")
        return found


def _formula_value(formula: str, registers: dict[str, int]) -> int:
    known = ", ".join(registers).upper()
    for letter in formula.lower():
        if letter.isalpha() and letter not in registers:  # Redcode would take it for a register that is 0.
            raise Mistake(f'The score formula "{formula}" has "{letter.upper()}". It may use {known}.')
    try:
        points = evaluate(formula, dict(registers))
    except BadExpression as problem:
        raise Mistake(f'The score formula "{formula}" fails with S={registers["s"]}: {problem}') from None
    if abs(points) > _MAX_POINTS:
        raise Mistake(f'The score formula "{formula}" gives {points:,}. Keep it within {_MAX_POINTS:,}.')
    return points


def byline(warrior: Warrior) -> Byline:
    """Returns the `;name` and `;author`, fit for JSON or a page. Each is empty if it was not given."""
    title, author = (
        "" if text == absent else legible(text).strip()[:_MAX_BYLINE]
        for text, absent in ((warrior.name, NAMELESS), (warrior.author, ANONYMOUS))
    )
    return Byline(title, author)
