"""A round of Core War as the browser's viewer plays it, which needs no simulator of its own."""

import sys
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from matchyard.corewar.assembler import Assembly
from matchyard.corewar.hills import CoreWar
from matchyard.corewar.history import NOTHING, History, SourceLine
from matchyard.corewar.mars import Stepper, decode, encode, split
from matchyard.corewar.redcode import Instruction, Warrior

MAX_STEPS = 250_000
"""A whole round between two warriors, on every hill but 94x."""
_MAX_UNSEEN = 20_000_000  # instructions after those, to learn the result


class Explained(Struct, frozen=True):
    """Why a warrior died."""

    step: int
    address: int
    sentences: list[str]


class Trace(Struct, frozen=True):
    size: int
    names: list[str]
    residents: int
    """How many of the first warriors belong to the hill."""
    forms: list[str]
    """Such as `MOV.I $%, @%`. A cell is its address, its place in here, its two numbers, and its line."""
    lines: list[SourceLine]
    """A cell has its place in here, or -1."""
    blank: tuple[int, ...]
    loaded: list[list[tuple[int, ...]]]
    """For each warrior, its cells."""
    steps: list[int]
    """For each instruction: the warrior, address, processes left, the reads and the written cells, each
    list behind its length."""
    queues: list[list[int]]
    """Each warrior's processes after the last step. Earlier ones are the next addresses that it runs."""
    over: bool
    deaths: list[Explained]
    points: tuple[int, ...]
    """Each entry's, by the hill's rules. This and `result` are empty if the round is too long to finish."""
    result: str


def trace(hill: CoreWar, listings: Sequence[Assembly], seed: int, round: int) -> Trace:
    """Records one round, counted from 0, of a battle on the hill. The fixed warriors are listed first."""
    stepper = Stepper([each.warrior for each in listings], hill.settings, round=round, seed=hill.series(seed))
    history, size = History(stepper, listings), hill.settings.size
    forms: dict[int, int] = {}

    def coded(address: int, bits: int) -> tuple[int, ...]:
        form, a, b = split(bits, size)
        return address, forms.setdefault(form, len(forms)), a, b, history.current.get(address, NOTHING)

    empty = int.from_bytes(encode(Warrior((Instruction(),)), hill.settings)[0], sys.byteorder)
    blank, loaded = coded(NOTHING, empty), [list[tuple[int, ...]]() for _ in listings]
    for line, address in enumerate(history.addresses):
        loaded[history.lines[line].warrior].append(coded(address, stepper.bits(address)))
    steps: list[int] = []
    for step in islice(history.record(), MAX_STEPS):
        steps += (step.warrior, step.address, step.processes, len(step.reads), *step.reads, len(step.writes))
        for address in step.writes:
            steps += coded(address, stepper.bits(address))
    queues, over = [stepper.processes(warrior) for warrior in range(len(listings))], stepper.over
    stepper.skip(_MAX_UNSEEN)
    return Trace(
        size=size,
        names=history.names,
        residents=len(hill.residents),
        forms=[str(decode(form, size)).replace("0", "%") for form in forms],
        lines=history.lines,
        blank=blank,
        loaded=loaded,
        steps=steps,
        queues=queues,
        over=over,
        deaths=[
            Explained(each.step, history.address[each.step], history.explain(each)) for each in history.deaths
        ],
        points=hill.points(stepper.survivors) if stepper.over else (),
        result=_result(hill, history.names, stepper.survivors) if stepper.over else "",
    )


def _result(hill: CoreWar, names: Sequence[str], survivors: Sequence[int]) -> str:
    """Points decide a round, and with a round's own rules they need not go to its survivors."""
    points, first = hill.points(survivors), len(hill.residents)
    best, *others = sorted(points, reverse=True)
    leaders = [names[first + seat] for seat, each in enumerate(points) if each == best]
    if len(leaders) == 1:
        result = f"{leaders[0]} wins, {best} to {others[0]}"
    elif len(points) == 2:
        result = f"A draw, {best} to {best}"
    else:
        result = f"A draw among {len(leaders)}, with {best} each"
    fallen = [names[each] for each in range(first) if each not in survivors]
    return f"{result}: {' and '.join(fallen)} died" if fallen else result
