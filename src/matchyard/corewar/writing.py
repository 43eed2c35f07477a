"""Writes a warrior that has no source as Redcode for people to read."""

from collections.abc import Sequence

from matchyard.corewar.redcode import Settings, Warrior


def readable(warrior: Warrior, settings: Settings, strategy: Sequence[str] = ()) -> str:
    """Writes the code in columns, with a label on each line that another points at."""
    code, strict = [cell.signed(settings.size) for cell in warrior.code], settings.dialect == "88"
    operands = [((cell.a_mode, cell.a), (cell.b_mode, cell.b)) for cell in code]
    targets = {at + number for at, pair in enumerate(operands) for mode, number in pair if mode != "#"}
    labels = {at: f"line{at + 1}" for at in range(len(code)) if at in targets} | {warrior.start: "start"}

    lines = [";redcode", f";name {warrior.name}", f";author {warrior.author}"]
    lines += [*(f";strategy {line}" for line in strategy), f";assert CORESIZE == {settings.size}", ""]
    lines += [] if warrior.pin is None else [f"{'':8}pin     {warrior.pin}"]
    for at, cell in enumerate(code):
        a, b = (
            f"{mode}{number if mode == '#' else labels.get(at + number, number)}".removeprefix("$")
            for mode, number in operands[at]
        )
        operation = cell.opcode if strict else f"{cell.opcode}.{cell.modifier}"
        lines.append(f"{labels.get(at, ''):7} {operation.lower():7} {a + ',':9} {b}")
    return "\n".join([*lines, f"{'':8}end     start", ""])
