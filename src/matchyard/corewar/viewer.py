"""A round of Core War as the browser's viewer plays it, which needs no simulator of its own."""

from itertools import islice

from msgspec import Struct

from matchyard.core.text import printable
from matchyard.corewar import Instruction, Stepper
from matchyard.corewar.hills import byline

MOST_STEPS = 250_000
"""A whole round on every hill but 94x."""


class Trace(Struct, frozen=True):
    size: int
    names: list[str]
    residents: int
    """How many of the first warriors belong to the hill."""
    forms: list[str]
    """Such as `MOV.I $%, @%`. A cell is its address, its place in here, and its two numbers."""
    blank: list[int]
    loaded: list[list[list[int]]]
    """For each warrior, its cells."""
    steps: list[int]
    """For each instruction: the warrior, address, processes left, the reads and the written cells, each
    list behind its length."""
    queues: list[list[int]]
    """Each warrior's processes after the last step. Earlier ones are the next addresses that it runs."""
    over: bool


def trace(stepper: Stepper, residents: int) -> Trace:
    forms: dict[tuple[str, ...], int] = {}

    def coded(address: int, cell: Instruction) -> list[int]:
        form = forms.setdefault((cell.opcode, cell.modifier, cell.a_mode, cell.b_mode), len(forms))
        return [address, form, cell.a, cell.b]

    size, blank = stepper.settings.size, coded(0, Instruction())
    loaded = [
        [coded(address % size, stepper.cell(address)) for address in range(start, start + len(warrior.code))]
        for start, warrior in zip(stepper.positions, stepper.warriors, strict=True)
    ]
    steps: list[int] = []
    for step in islice(stepper, MOST_STEPS):
        steps += (step.warrior, step.address, step.processes, len(step.reads), *step.reads, len(step.writes))
        for address in step.writes:
            steps += coded(address, stepper.cell(address))
    names = [
        printable(byline(each).title) or f"Warrior {at + 1 - residents}"
        for at, each in enumerate(stepper.warriors)
    ]
    written = ["{}.{} {}%, {}%".format(*form) for form in forms]
    queues = [stepper.processes(warrior) for warrior in range(len(names))]
    return Trace(size, names, residents, written, blank, loaded, steps, queues, stepper.over)
