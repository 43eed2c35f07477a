"""Instructions, warriors, and the settings that they are assembled and fought under."""

from typing import Literal, Self, get_args

from msgspec import Struct, structs

from matchyard.core.errors import Mistake

# The kernel numbers all three in this order, and pMARS's checksum the first two.
OPCODES: tuple[str, ...] = ("MOV", "ADD", "SUB", "MUL", "DIV", "MOD", "JMZ", "JMN", "DJN", "CMP")
OPCODES += ("SLT", "SPL", "DAT", "JMP", "SEQ", "SNE", "NOP", "LDP", "STP")
MODIFIERS = ("A", "B", "AB", "BA", "F", "X", "I")
MODES = ("#", "$", "@", "<", ">", "*", "{", "}")

Dialect = Literal["94", "94nop", "88"]

NAMELESS, ANONYMOUS = "Unknown", "Anonymous"
MAX_WARRIORS = 36
MAX_ROUNDS = 1_000_000
_RANGES = {
    "size": ("core size", 2, 2_000_000),
    "cycles": ("number of cycles", 1, 2**31 - 1),
    "processes": ("number of processes", 1, 2**31 - 1),
    "length": ("longest warrior", 1, 1000),
}


class RedcodeError(Mistake):
    """A source that does not assemble."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(file, line, message)
        self.file, self.line, self.message = file, line, message

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Settings(Struct, frozen=True, kw_only=True):
    """The defaults are pMARS's."""

    size: int = 8000
    cycles: int = 80_000
    processes: int = 8000
    length: int = 100
    distance: int | None = None
    """The least gap between two warriors' first cells. Without it, `length`."""
    pspace: int | None = None
    """Cells of P-space. Without it, `size` over its largest divisor up to 16."""
    dialect: Dialect = "94"
    """`94nop` is ICWS'94 without P-space."""
    read_limit: int | None = None
    """An instruction reads and jumps only within this many cells around it. Without it, `size`."""
    write_limit: int | None = None
    """An instruction writes only within this many cells around it. Without it, `size`."""

    def __post_init__(self) -> None:
        for field, (words, lowest, highest) in _RANGES.items():
            if not lowest <= getattr(self, field) <= highest:
                raise Mistake(
                    f"The {words} must be from {lowest} to {highest:,}, not {getattr(self, field)}."
                )
        if self.dialect not in get_args(Dialect):
            raise Mistake(f"The dialect must be one of {get_args(Dialect)}, not {self.dialect!r}.")
        if self.min_distance < self.length:
            raise Mistake(f"The distance, {self.distance}, is less than the longest warrior, {self.length}.")
        if not 1 <= self.pspace_size <= self.size:
            raise Mistake(f"P-space must have from 1 to {self.size:,} cells, not {self.pspace}.")
        for kind, limit in ("read", self.read_limit), ("write", self.write_limit):
            if limit is not None and (limit < 1 or self.size % limit):
                raise Mistake(f"The {kind} limit must divide the core size, {self.size:,}. {limit} does not.")

    @property
    def min_distance(self) -> int:
        return self.length if self.distance is None else self.distance

    @property
    def pspace_size(self) -> int:
        if self.pspace is not None:
            return self.pspace
        return self.size // next(part for part in range(16, 0, -1) if self.size % part == 0)

    @property
    def reach(self) -> tuple[int, int]:
        """The read limit and the write limit."""
        return self.read_limit or self.size, self.write_limit or self.size

    def check(self, warriors: int, rounds: int) -> None:
        """Raises Mistake unless there can be such a battle."""
        if not 1 <= warriors <= MAX_WARRIORS:
            raise Mistake(f"A battle takes from 1 to {MAX_WARRIORS} warriors, not {warriors}.")
        if not 0 <= rounds <= MAX_ROUNDS:
            raise Mistake(f"A battle takes up to {MAX_ROUNDS:,} rounds, not {rounds:,}.")
        if warriors * self.min_distance > self.size:
            raise Mistake(
                f"A core of {self.size} is too small for {warriors} warriors {self.min_distance} apart. "
                "Enlarge the core, or lower the length and the distance."
            )


class Instruction(Struct, frozen=True):
    """One cell. The fields are in the order of `MOV.I $0, $1`, and the numbers count modulo the core size."""

    opcode: str = "DAT"
    modifier: str = "F"
    a_mode: str = "$"
    a: int = 0
    b_mode: str = "$"
    b: int = 0

    def __str__(self) -> str:
        return f"{self.opcode}.{self.modifier} {self.a_mode}{self.a}, {self.b_mode}{self.b}"

    def signed(self, size: int) -> Self:
        """Returns a copy with each number as near to zero as it can be, as listings show it."""
        below = (size - 1) // 2
        return structs.replace(self, a=(self.a + below) % size - below, b=(self.b + below) % size - below)


class Origin(Struct, frozen=True):
    """Where an instruction was written: its line of the source, and its labels."""

    line: int
    labels: tuple[str, ...]


class Warrior(Struct, frozen=True):
    code: tuple[Instruction, ...]
    start: int = 0
    name: str = NAMELESS
    """Here and in `author`, a byte that is not UTF-8 is kept as a surrogate, as in Python's file names."""
    author: str = ANONYMOUS
    pin: int | None = None
    """Warriors with the same PIN share their P-space."""
    traced: tuple[int, ...] = ()
    """The instructions under a `;trace` or `;break`. They change what pMARS prints, but no result."""
    static: bool = False
    """Under `;debug static`, MOV.I leaves those marks where they are."""
    warnings: tuple[str, ...] = ()

    @property
    def remembers(self) -> bool:
        """Whether it reads P-space, so that a round may depend on those before it."""
        return any(cell.opcode == "LDP" for cell in self.code)

    def __str__(self) -> str:
        """Writes its source in ICWS'94, without labels or macros."""
        head = [";redcode", f";name {self.name}", f";author {self.author}", f"ORG {self.start}"]
        pin = [] if self.pin is None else [f"PIN {self.pin}"]
        return "\n".join([*head, *pin, *map(str, self.code), "END", ""])
