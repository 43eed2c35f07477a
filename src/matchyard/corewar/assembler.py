"""Redcode to a warrior. Where the standards are silent, it does as pMARS 0.9.4 does."""

from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from matchyard.corewar.macros import Expander, Statement
from matchyard.corewar.redcode import (
    ANONYMOUS,
    MODES,
    MODIFIERS,
    NAMELESS,
    OPCODES,
    Instruction,
    Origin,
    RedcodeError,
    Settings,
    Warrior,
)
from matchyard.corewar.source import read
from matchyard.corewar.symbols import Symbols

# The modes that ICWS'88 allows on each operand.
MODES_88 = {
    "DAT": ("#<", "#<"),
    "SLT": ("#$@<", "#$@<"),
    **dict.fromkeys(("MOV", "ADD", "SUB", "CMP"), ("#$@<", "$@<")),
    **dict.fromkeys(("JMP", "JMZ", "JMN", "DJN", "SPL"), ("$@<", "#$@<")),
}


Registers = Mapping[str, int] | tuple[tuple[str, int], ...]


class Assembly(Struct, frozen=True):
    """A warrior with its source, and where each of its instructions was written."""

    warrior: Warrior
    origins: list[Origin]
    source: str | bytes
    file: str


def assemble(
    source: str | bytes,
    settings: Settings | None = None,
    *,
    file: str = "warrior",
    warriors: int = 2,
    rounds: int = 1,
    registers: Registers | None = None,
) -> Warrior:
    """Raises RedcodeError, which names `file`. The source can read `warriors` and `rounds` as constants."""
    settings = settings or Settings()
    return assembly_of(source, settings, predefined(file, settings, warriors, rounds, registers)).warrior


def assembly_of(source: str | bytes, settings: Settings, symbols: Symbols) -> Assembly:
    expander, byline = _expand(source, settings, symbols)
    code: list[Instruction] = []
    given: dict[str, int] = {}
    empty = all(statement.keyword not in OPCODES for statement in expander.statements)
    for statement in () if empty else expander.statements:  # without code, END's label may be missing too
        symbols.line = statement.line
        _check_dialect(statement, settings, symbols)
        tokens = symbols.expand(statement.tokens, None)
        if statement.keyword in OPCODES:
            code.append(_instruction(statement.keyword, tokens, len(code), settings, symbols))
        else:
            given[statement.keyword] = symbols.value(tokens, 0) if tokens else 0
    start = given.get("ORG", 0) % settings.size or given.get("END", 0) % settings.size
    if start >= len(code):
        symbols.warn("the warrior starts outside its code." if code else "there are no instructions.")
    warrior = Warrior(
        tuple(code),
        start,
        byline.get("name") or NAMELESS,
        byline.get("author") or ANONYMOUS,
        pin=given.get("PIN"),
        traced=tuple(expander.traced),
        static=expander.static,
        warnings=tuple(symbols.warnings),
    )
    labels: dict[int, tuple[str, ...]] = {}
    for label, at in symbols.labels.items():
        labels[at] = (*labels.get(at, ()), label)
    lines = [statement.line for statement in expander.statements if statement.keyword in OPCODES]
    origins = [Origin(line, labels.get(at, ())) for at, line in enumerate(lines)]
    return Assembly(warrior, origins, source, symbols.file)


def equates(source: bytes, settings: Settings, symbols: Symbols) -> dict[str, tuple[int, int]]:
    """Returns the line and the value of each EQU that stands for a number."""
    expander, _ = _expand(source, settings, symbols)
    found = {}
    for name, line in expander.equates.items():
        with suppress(RedcodeError):
            found[name] = line, symbols.value(symbols.expand([name], 0), 0)
    return found


def _expand(source: str | bytes, settings: Settings, symbols: Symbols) -> tuple[Expander, dict[str, str]]:
    """Runs the first pass."""
    first, byline = read(source, symbols.file)
    expander = Expander(symbols, settings.length)
    expander.run(first)
    symbols.counters.clear()
    return expander, byline


def predefined(
    file: str, settings: Settings, warriors: int, rounds: int, registers: Registers | None = None
) -> Symbols:
    """Returns the names that a source starts with. They serve for one assembly, which adds its own."""
    constants = {
        "CORESIZE": settings.size,
        "MAXCYCLES": settings.cycles,
        "MAXPROCESSES": settings.processes,
        "MAXLENGTH": settings.length,
        "MINDISTANCE": settings.min_distance,
        "PSPACESIZE": settings.pspace_size,
        "WARRIORS": warriors,
        "ROUNDS": rounds,
        "VERSION": 94,
    }
    symbols = Symbols(file, constants, dict(registers or {}))
    symbols.defaults = {"READLIMIT": settings.reach[0], "WRITELIMIT": settings.reach[1]}
    return symbols


def _check_dialect(statement: Statement, settings: Settings, symbols: Symbols) -> None:
    keyword = statement.keyword
    if settings.dialect == "94nop" and keyword in ("LDP", "STP", "PIN"):
        raise symbols.error(f"this hill has no P-space, so it does not allow {keyword}.")
    if settings.dialect == "88" and keyword not in (*MODES_88, "END"):
        hint = {"ORG": " Give the start after END.", "SEQ": " Write CMP."}.get(keyword, "")
        raise symbols.error(f"ICWS'88 has no {keyword}.{hint}")


def _instruction(
    opcode: str, tokens: list[str], here: int, settings: Settings, symbols: Symbols
) -> Instruction:
    strict = settings.dialect == "88"
    modifier = ""
    if tokens[:1] == ["."]:
        modifier, tokens = "".join(tokens[1:2]).upper(), tokens[2:]
        if strict:
            raise symbols.error(f'ICWS\'88 has no modifiers. Leave out ".{modifier}".')
        if modifier not in MODIFIERS:
            raise symbols.error(f'".{modifier}" is not a modifier. Choose from: .{" .".join(MODIFIERS)}')
    if tokens.count(",") > 1:
        raise symbols.error(f"{opcode} has more than two operands. Keep one comma.")
    if "," in tokens:
        comma = tokens.index(",")
        bare = comma == 1 and tokens[0] in MODES  # as in `spl #, 1`
        a = (tokens[0], 0) if bare else _operand(tokens[:comma], here, symbols)
        b = _operand(tokens[comma + 1 :], here, symbols)
    elif opcode == "DAT":
        a, b = ("#", 0), _operand(tokens, here, symbols)
    elif opcode in ("JMP", "SPL", "NOP"):
        a, b = _operand(tokens, here, symbols), ("$", 0)
    else:
        raise symbols.error(f"{opcode} needs two operands, with a comma between them.")
    for field, (mode, number), modes in zip("AB", (a, b), MODES_88[opcode] if strict else (), strict=False):
        if mode not in modes:
            raise symbols.error(
                f"ICWS'88 allows only {' or '.join(modes)} on the {field} operand of {opcode}, "
                f'as in "{modes[0]}{number}".'
            )
    return Instruction(opcode, modifier or usual_modifier(opcode, a[0], b[0]), *a, *b).signed(settings.size)


def _operand(tokens: list[str], here: int, symbols: Symbols) -> tuple[str, int]:
    mode, number = (tokens[0], tokens[1:]) if tokens and tokens[0] in MODES else ("$", tokens)
    if not number:
        raise symbols.error(f'an operand is missing. Write a label or a number, as in "{mode}0".')
    return mode, symbols.value(number, here)


def usual_modifier(opcode: str, a_mode: str, b_mode: str) -> str:
    """Returns the modifier that makes an instruction do what it did in ICWS'88."""
    if opcode in ("DAT", "NOP"):
        return "F"
    if opcode in ("JMP", "JMZ", "JMN", "DJN", "SPL"):
        return "B"
    if a_mode == "#":
        return "AB"
    if b_mode == "#" or opcode in ("SLT", "LDP", "STP"):
        return "B"
    return "I" if opcode in ("MOV", "CMP", "SEQ", "SNE") else "F"
