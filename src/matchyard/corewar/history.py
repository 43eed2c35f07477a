"""Records a round, so as to say afterwards where any cell came from and why a warrior died."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from matchyard.core.text import printable
from matchyard.corewar.assembler import Assembly
from matchyard.corewar.hills import CoreWar, byline
from matchyard.corewar.mars import Step, Stepper, decode, operation
from matchyard.corewar.redcode import Instruction
from matchyard.corewar.source import legible, lines_of

NOTHING = -1
"""In place of a line or a step."""
_LONGEST_TEXT = 120


class SourceLine(Struct, frozen=True):
    """Where one instruction was written."""

    warrior: int
    number: int
    label: str
    """Its own, or the last one above with the distance from there, as in `loop+1`."""
    text: str
    """Without its comment."""


class Death(Struct, frozen=True):
    warrior: int
    step: int
    cell: Instruction


class History:
    """Steps count the instructions of all warriors from 0. Cycles count each warrior's turns from 1.

    A line is an index into `lines`, which has every warrior's. It follows its instruction through MOV.I.
    """

    def __init__(self, stepper: Stepper, listings: Sequence[Assembly]) -> None:
        self.stepper, self.names = stepper, _names(listings)
        self.lines = [line for number, each in enumerate(listings) for line in _source_lines(number, each)]
        self.addresses = [
            (position + at) % stepper.settings.size
            for position, each in zip(stepper.positions, listings, strict=True)
            for at in range(len(each.warrior.code))
        ]
        """Where each line was loaded."""
        self._loaded = {address: line for line, address in enumerate(self.addresses)}
        self.current = dict(self._loaded)
        """The line that is at each address after the last recorded step."""
        self.deaths: list[Death] = []
        # For each step:
        self.warrior, self.address, self.line, self.cycle = array("B"), array("i"), array("i"), array("i")
        self._earlier = array("i")  # the step that its process took before
        self._copied = array("i")  # the line that it copied
        # For each address, the steps that wrote to it, and those that replaced its whole instruction.
        self.writes: dict[int, array[int]] = defaultdict(partial(array, "i"))
        self._replacements: dict[int, array[int]] = defaultdict(partial(array, "i"))
        self._endings: list[list[int]] = [[] for _ in listings]  # the steps at which its processes ended

    def __len__(self) -> int:
        return len(self.address)

    def record(self) -> Iterator[Step]:
        """Runs the round, which must not have begun, and gives each step once it is recorded."""
        stepper, current, writes = self.stepper, self.current, self.writes
        queues, cycles = [deque([NOTHING]) for _ in self.names], [0] * len(self.names)
        for number, (warrior, address) in enumerate(iter(lambda: stepper.upcoming, None)):
            bits, step, queue, copied = stepper.bits(address), stepper.step(), queues[warrior], NOTHING
            assert step
            cycles[warrior] += 1
            self.warrior.append(warrior)
            self.address.append(address)
            self.line.append(current.get(address, NOTHING))
            self.cycle.append(cycles[warrior])
            self._earlier.append(queue.popleft())
            for written in step.writes:
                writes[written].append(number)
            if step.reads and step.writes and operation(bits) == ("MOV", "I"):
                copied = current[step.writes[-1]] = current.get(step.reads[-1], NOTHING)
                self._replacements[step.writes[-1]].append(number)
            self._copied.append(copied)
            if step.processes == len(queue):
                self._endings[warrior].append(number)
                self.deaths += [] if queue else [Death(warrior, number, decode(bits, stepper.settings.size))]
            while len(queue) < step.processes:
                queue.append(number)
            yield step

    def line_at(self, address: int, step: int) -> int:
        """Returns the line that was at an address just before a step."""
        replaced = _last(self._replacements, address, step)
        return self._loaded.get(address, NOTHING) if replaced == NOTHING else self._copied[replaced]

    def name(self, line: int) -> str:
        """Names a line, as in "Stone's line 4 (loop+1)"."""
        if line == NOTHING:
            return "empty core"
        source = self.lines[line]
        label = f" ({source.label})" if source.label else ""
        return f"{self.names[source.warrior]}'s line {source.number}{label}"

    def quote(self, line: int) -> str:
        return self.name(line) + (f": {self.lines[line].text}" if line != NOTHING else ".")

    def provenance(self, address: int, step: int) -> list[str]:
        """Tells how a cell came to be as it was just before a step."""
        replaced, changed = _last(self._replacements, address, step), _last(self.writes, address, step)
        loaded = self._loaded.get(address, NOTHING)
        if replaced != NOTHING:
            over = "" if loaded == NOTHING else f", over {self.name(loaded)}"
            sentences = [
                self._by(replaced, f"wrote that cell in cycle {self.cycle[replaced]:,}{over}"),
                f"What it wrote is a copy of {self.quote(self._copied[replaced])}",
            ]
        elif loaded != NOTHING:
            sentences = [f"That cell was loaded as {self.quote(loaded)}"]
        else:
            sentences = ["That cell is empty core, where no instruction was ever put."]
        if changed != replaced:
            sentences.append(self._by(changed, f"changed its numbers in cycle {self.cycle[changed]:,}"))
        return sentences

    def explain(self, death: Death) -> list[str]:
        """Tells which instruction killed a warrior, who put it there, and what led up to it."""
        step, name, address = death.step, self.names[death.warrior], self.address[death.step]
        how = "" if death.cell.opcode == "DAT" else ", which divides by zero"
        sentences = [
            f"{name} died in cycle {self.cycle[step]:,}. "
            f"Its last process ran {death.cell} at {address}{how}.",
            *self.provenance(address, step),
        ]
        if (earlier := self._earlier[step]) != NOTHING:
            came_from = self.address[earlier]
            sentences.append(f"The process came from {came_from}, {self.quote(self.line[earlier])}")
            changed = _last(self.writes, came_from, earlier)
            if changed != NOTHING and _last(self._replacements, address, step) == NOTHING:
                sentences.append(self._by(changed, f"wrote to {came_from} in cycle {self.cycle[changed]:,}"))
        return sentences + self._first_hit(death) + self._lost_processes(death.warrior)

    def _by(self, step: int, deed: str) -> str:
        return f"{self.names[self.warrior[step]]} {deed}. It was running {self.quote(self.line[step])}"

    def _first_hit(self, death: Death) -> list[str]:
        """Tells when the warrior first ran a cell of its own code to which another had written."""
        for step in range(death.step):
            if self.warrior[step] == death.warrior:
                changed = _last(self.writes, self.address[step], step)
                if changed != NOTHING and self.warrior[changed] != death.warrior:
                    victim = self.line_at(self.address[step], changed)
                    if victim != NOTHING and self.lines[victim].warrior == death.warrior:
                        when = f"in cycle {self.cycle[changed]:,}, at {self.address[step]}"
                        return [self._by(changed, f"first damaged running code {when}: {self.name(victim)}")]
        return []

    def _lost_processes(self, warrior: int) -> list[str]:
        endings = self._endings[warrior]
        if len(endings) < 2:
            return []
        causes = Counter(self.line[step] for step in endings).most_common(3)
        told = ", ".join(f"{count:,} on {self.name(line)}" for line, count in causes)
        return [f"In all, {len(endings):,} of its processes ended: {told}."]


def _last(steps: "dict[int, array[int]]", address: int, before: int) -> int:
    """Returns the last of an address's steps before the given one."""
    at = bisect_left(steps.get(address, ()), before)
    return steps[address][at - 1] if at else NOTHING


def _names(listings: Sequence[Assembly]) -> list[str]:
    """Returns each `;name`, or else the file's. Namesakes are told apart by file, or else by order."""
    names = [printable(byline(each.warrior).title or each.file) for each in listings]
    files = [printable(each.file) for each in listings]
    return [
        f"{name} ({files[at] if files.count(files[at]) == 1 else at + 1})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _source_lines(warrior: int, listing: Assembly) -> Iterator[SourceLine]:
    texts, label, labelled = lines_of(listing.source), "", 0
    for at, origin in enumerate(listing.origins):
        if origin.labels:
            label, labelled = origin.labels[0], at
        text = " ".join(texts[origin.line - 1].partition(";")[0].split())[:_LONGEST_TEXT]
        place = f"{label}+{at - labelled}" if label and at > labelled else label
        yield SourceLine(warrior, origin.line, place, printable(legible(text)))


def list_warriors(hill: CoreWar, sources: Sequence[tuple[str, str | bytes]], rounds: int) -> list[Assembly]:
    """Assembles the hill's fixed warriors, and then these entries, each given by its name and its source."""
    return [*hill.fixed_code, *(hill.assembly(source, rounds, name) for name, source in sources)]
