"""The text that pMARS prints, which other people's scripts read, and quirks that hills do without."""

from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from matchyard.core.errors import Mistake
from matchyard.corewar.expression import BadExpression, evaluate
from matchyard.corewar.mars import Results, Stepper
from matchyard.corewar.redcode import Instruction, RedcodeError, Settings, Warrior
from matchyard.corewar.source import lines_of

FORMULA = "(W*W-1)/S"
_MARGIN = " " * 7


def refusal(mistake: Mistake, file: str, source: bytes) -> str:
    """Says why a warrior was refused, between the lines by which scripts tell that pMARS has refused one."""
    if not isinstance(mistake, RedcodeError):
        return f"Error:\n{_MARGIN} {mistake}"
    quoted = "".join(lines_of(source)[mistake.line - 1 : mistake.line]).strip()[:255]
    where = f"Error in line {mistake.line}: '{quoted}'"
    return f"{where}\n{_MARGIN} {mistake}\n\nSource: filename '{file}'\nNumber of errors: 1"


def listing(warrior: Warrior, settings: Settings) -> str:
    lines = [f'Program "{warrior.name}" (length {len(warrior.code)}) by "{warrior.author}"', ""]
    if settings.dialect != "88" and warrior.start < len(warrior.code):
        lines.append(f"{_MARGIN}ORG      START")
    return "\n".join([*lines, *_code(warrior, settings, "START"), "", ""])


def load_file(warrior: Warrior, settings: Settings) -> str:
    """Writes the code without labels or macros, as `-A` prints it."""
    pin = [] if warrior.pin is None else [f"{_MARGIN}PIN     {warrior.pin:6}"]
    return "\n".join(
        [f"{_MARGIN}ORG     {warrior.start:6}", *_code(warrior, settings, ""), *pin, f"{_MARGIN}END\n"]
    )


def _code(warrior: Warrior, settings: Settings, start_label: str) -> list[str]:
    lines = []
    for at, cell in enumerate(warrior.code):
        lines.append(
            f"{start_label if at == warrior.start else '':7}{_cell(cell, settings, at in warrior.traced)}"
        )
    if settings.dialect == "88" and warrior.start < len(warrior.code):
        lines.append(f"{_MARGIN}END      START")
    return lines


def _cell(cell: Instruction, settings: Settings, traced: bool) -> str:
    cell = cell.signed(settings.size)
    operation = cell.opcode if settings.dialect == "88" else f"{cell.opcode}.{cell.modifier}"
    return f"{operation:7}{cell.a_mode}{cell.a:6}, {cell.b_mode}{cell.b:6}{'T' * traced:>5}"


def debugger_stop(first_round: Stepper) -> str:
    """Says where `;trace` or `;break` would stop pMARS, in its debugger's words when that has no input.

    It stops before the first marked instruction that runs, at the first death, or at the end of the round.
    """
    warriors, settings = first_round.warriors, first_round.settings
    loaded = zip(warriors, first_round.positions, strict=True)
    marks = {(position + at) % settings.size for warrior, position in loaded for at in warrior.traced}
    movable = not any(warrior.static for warrior in warriors)
    address, events = 0, list[str]()
    while not events and (upcoming := first_round.upcoming) and (address := upcoming[1]) not in marks:
        cell, step = first_round.cell(address), next(iter(first_round))
        if movable and (cell.opcode, cell.modifier) == ("MOV", "I"):
            (marks.add if step.reads[-1] in marks else marks.discard)(step.writes[-1])
        if not step.processes and len(warriors) > 1:
            events.append(f"Warrior {step.warrior}: {warriors[step.warrior].name} terminated")
        if first_round.over:
            events.append("End of round 1")
    cell = first_round.cell(address)
    shown = "" if cell == Instruction() and address not in marks else _cell(cell, settings, address in marks)
    lines = [" - ".join(events)] if events else []
    lines += [
        f"{address:05}   {shown}",
        "(cdb) EOF reading command input",
        "Exiting cdb to finish simulation",
    ]
    return "\n".join(lines) + "\n"


def share_pin_zero(warriors: Sequence[Warrior]) -> list[Warrior]:
    """In pMARS, `PIN 0` also reaches the P-space of every later warrior that has no PIN."""
    first = next((at for at, warrior in enumerate(warriors) if warrior.pin == 0), len(warriors))
    return [
        structs.replace(each, pin=each.pin or 0) if at > first else each for at, each in enumerate(warriors)
    ]


def worth(formula: str, warriors: int, registers: dict[str, int]) -> list[int]:
    """Returns what a round is worth to one of 1, 2, ... `warriors` survivors."""
    points = []
    for survivors in range(1, warriors + 1):
        registers.update(w=warriors, s=survivors)
        try:
            points.append(evaluate(formula, registers))
        except BadExpression as problem:
            raise Mistake(f'The score formula "{formula}" fails with S={survivors}: {problem}') from None
    return points


def scores(
    warriors: Sequence[Warrior],
    results: Results,
    formula: str = FORMULA,
    *,
    koth: bool = False,
    sort: bool = False,
) -> str:
    """Writes the closing lines: with `koth` as under `-k`, and with `sort` as under `-o`."""
    # pMARS counts a warrior that was loaded alone as a survivor, even if it died.
    endings = Counter(results.survivors) if len(warriors) > 1 else {(0,): len(results.survivors)}
    registers: dict[str, int] = {}
    rows = []
    for at, warrior in enumerate(warriors):
        tally = [0] * (len(warriors) + 1)  # as one of 1, 2, ... survivors, and then deaths
        for alive, rounds in endings.items():
            tally[len(alive) - 1 if at in alive else -1] += rounds
        points = worth(formula, len(warriors), registers)
        rows.append((warrior, sum(each * rounds for each, rounds in zip(points, tally, strict=False)), tally))
    if koth:
        return "".join(_numbers(tally[:2] if len(rows) == 2 else [score, *tally]) for _, score, tally in rows)
    if sort:
        rows.sort(key=lambda row: -row[1])
    text = ""
    for warrior, score, tally in rows:
        text += f"{warrior.name} by {warrior.author} scores {score}\n"
        if len(rows) > 2:
            text += f"  Results: {_numbers(tally)}"
    if len(rows) == 2:
        wins, ties, losses = rows[0][2]
        text += f"Results: {_numbers([wins, losses, ties])}"
    return text


def _numbers(numbers: list[int]) -> str:
    return " ".join(map(str, numbers)) + "\n"
