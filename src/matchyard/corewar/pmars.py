"""The text that pMARS prints, which other people's scripts read."""

from collections import Counter
from collections.abc import Sequence

from matchyard.core.errors import Mistake
from matchyard.corewar.expression import BadExpression, evaluate
from matchyard.corewar.mars import Results
from matchyard.corewar.redcode import Settings, Warrior

FORMULA = "(W*W-1)/S"
_MARGIN = " " * 7


def listing(warrior: Warrior, settings: Settings) -> str:
    lines = [f'Program "{warrior.name}" (length {len(warrior.code)}) by "{warrior.author}"', ""]
    if settings.dialect != "88" and warrior.start < len(warrior.code):
        lines.append(f"{_MARGIN}ORG      START")
    return "\n".join([*lines, *_code(warrior, settings, "START"), "", ""])


def load_file(warrior: Warrior, settings: Settings) -> str:
    """The code without labels or macros, as `-A` prints it."""
    pin = [] if warrior.pin is None else [f"{_MARGIN}PIN     {warrior.pin:6}"]
    return "\n".join(
        [f"{_MARGIN}ORG     {warrior.start:6}", *_code(warrior, settings, ""), *pin, f"{_MARGIN}END\n"]
    )


def _code(warrior: Warrior, settings: Settings, start_label: str) -> list[str]:
    lines = []
    for at, cell in enumerate(each.signed(settings.size) for each in warrior.code):
        label = start_label if at == warrior.start else ""
        operation = cell.opcode if settings.dialect == "88" else f"{cell.opcode}.{cell.modifier}"
        mark = "T" if at in warrior.traced else ""
        lines.append(f"{label:7}{operation:7}{cell.a_mode}{cell.a:6}, {cell.b_mode}{cell.b:6}{mark:>5}")
    if settings.dialect == "88" and warrior.start < len(warrior.code):
        lines.append(f"{_MARGIN}END      START")
    return lines


def worth(formula: str, warriors: int, registers: dict[str, int]) -> list[int]:
    """What a round is worth to one of 1, 2, ... `warriors` survivors."""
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
    """The closing lines: with `koth` as under `-k`, and with `sort` as under `-o`."""
    endings = Counter(results.survivors)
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
