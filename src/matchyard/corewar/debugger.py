"""Moves back and forth through a recorded round. It does no I/O: terminal/debug.py has the prompt."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import islice

from matchyard.core.errors import Mistake, unknown
from matchyard.corewar.assembler import Assembly
from matchyard.corewar.history import NOTHING, History
from matchyard.corewar.mars import Stepper, battle, first_state
from matchyard.corewar.placement import placement_count, shuffled
from matchyard.corewar.redcode import Settings

MAX_STEPS = 10_000_000
_AROUND, _SHOWN = 5, 20  # the cells on each side in a listing, and the processes of a queue
_PLACE = re.compile(
    r"(?:(?P<warrior>[0-9]{1,2}):)?(?:line\s*(?P<line>[0-9]{1,9})|(?P<label>[A-Za-z_]\w*)(?P<offset>[+-][0-9]{1,9})?)"
)


class Debugger:
    """One round of a battle, in which `own` is the warrior of interest. Rounds count from 0.

    Without `round`, it is the first of `rounds` in which that warrior dies, or else the very first.
    `at` is the step that is about to run. It begins at the one that kills the warrior, if there is one.
    """

    def __init__(
        self,
        listings: Sequence[Assembly],
        settings: Settings,
        own: int,
        *,
        seed: int,
        rounds: int,
        round: int | None,
    ) -> None:
        self._warriors, self._settings, self.own = [each.warrior for each in listings], settings, own
        self._origins, count = [each.origins for each in listings], len(listings)
        if not any(each.remembers for each in self._warriors):
            rounds = min(rounds, placement_count(settings, count))
        self.rounds = max(rounds, (round or 0) + 1)
        settings.check(count, self.rounds)
        self._placements = list(islice(shuffled(settings, count, first_state(seed)), self.rounds))
        survivors = battle(self._warriors, settings, rounds=self.rounds, seed=self._placements).survivors
        self.lost = [number for number, alive in enumerate(survivors) if own not in alive]
        self.round = next(iter(self.lost), 0) if round is None else round
        if self._start().skip(MAX_STEPS + 1) > MAX_STEPS:
            raise Mistake(
                f"The debugger follows up to {MAX_STEPS:,} instructions. Give the hill fewer cycles."
            )

        self.history = History(self._start(), listings)
        deque(self.history.record(), maxlen=0)
        self.death = next((each for each in self.history.deaths if each.warrior == own), None)
        self._stepper, self.at = self._start(), 0
        self._break_lines: set[int] = set()
        self._break_addresses: set[int] = set()
        self._watched: set[int] = set()
        self.go_to(self.death.step if self.death else 0)

    def report(self) -> list[str]:
        """Tells what happened to the warrior."""
        history, name = self.history, self.history.names[self.own]
        loaded = ", ".join(
            f"{each} at {at}" for each, at in zip(history.names, self._stepper.positions, strict=True)
        )
        lines = [f"{name} dies in {len(self.lost):,} of {self.rounds:,} rounds."] if self.rounds > 1 else []
        lines.append(f"Round {self.round + 1:,} loads {loaded}.")
        return lines + (history.explain(self.death) if self.death else [f"{name} survives this round."])

    def go_to(self, step: int) -> None:
        step = max(0, min(step, len(self.history)))
        if step < self.at:
            self._stepper, self.at = self._start(), 0
        self.at += self._stepper.skip(step - self.at)

    def go_to_cycle(self, cycle: int) -> None:
        self.go_to(bisect_left(self.history.cycle, cycle))

    def run(self, direction: int) -> str:
        """Goes on (1) or back (-1) to a breakpoint, or to a step that writes a watched cell. Says which."""
        history = self.history
        stop, reason = len(history) if direction > 0 else 0, ""
        for address in sorted(self._watched):
            steps = history.writes.get(address, ())
            at = bisect_right(steps, self.at) if direction > 0 else bisect_left(steps, self.at) - 1
            if 0 <= at < len(steps) and (stop - steps[at]) * direction >= 0:
                stop, reason = steps[at], f"This instruction writes to {address}."
        for step in range(self.at + direction, min(stop + direction, len(history)), direction):
            if history.line[step] in self._break_lines or history.address[step] in self._break_addresses:
                stop, reason = step, "This is a breakpoint."
                break
        self.go_to(stop)
        return reason

    def add_breakpoint(self, place: str) -> None:
        """Stops at a place. At a label or a line, it stops at copies of that instruction too."""
        if _PLACE.fullmatch(place):
            self._break_lines.update(self._lines(place))
        else:
            self._break_addresses.add(self.address(place))

    def watch(self, place: str) -> None:
        self._watched.add(self.address(place))

    def clear(self) -> None:
        for each in self._break_lines, self._break_addresses, self._watched:
            each.clear()

    def address(self, place: str) -> int:
        """Reads an address, a label such as `bomb+2`, or `line 7`. With no place, the next instruction's."""
        if not place:
            return self.history.address[min(self.at, len(self.history) - 1)]
        if re.fullmatch(r"-?[0-9]{1,9}", place):
            return int(place) % self._settings.size
        first, offset = self._find(place)
        return (self.history.addresses[first[0]] + offset) % self._settings.size

    def status(self) -> str:
        """Shows the instruction that is about to run, or how the round ended."""
        history = self.history
        if self.at == len(history):
            alive = ", ".join(history.names[each] for each in self._stepper.survivors)
            return f"The round is over. Alive: {alive or 'nobody'}."
        who = history.names[history.warrior[self.at]]
        return f"Cycle {history.cycle[self.at]:,}, {who}:\n{self._row(history.address[self.at])}"

    def listing(self, place: str) -> list[str]:
        middle, size = self.address(place), self._settings.size
        return [self._row((middle + offset) % size) for offset in range(-_AROUND, _AROUND + 1)[:size]]

    def who(self, place: str) -> list[str]:
        address = self.address(place)
        return [self._row(address), *self.history.provenance(address, self.at)]

    def queues(self) -> list[str]:
        rows = []
        for warrior, name in enumerate(self.history.names):
            queue = self._stepper.processes(warrior)
            more = f" and {len(queue) - _SHOWN:,} more" if len(queue) > _SHOWN else ""
            rows.append(f"{name}: {' '.join(map(str, queue[:_SHOWN])) or 'dead'}{more}")
        return rows

    def _start(self) -> Stepper:
        return Stepper(self._warriors, self._settings, round=self.round, seed=self._placements)

    def _row(self, address: int) -> str:
        line, upcoming = self.history.line_at(address, self.at), self._stepper.upcoming
        mark = ">" if upcoming and upcoming[1] == address else " "
        source = "" if line == NOTHING else self.history.quote(line)
        return f"{mark}{address:>6}  {self._stepper.cell(address)!s:24}{source}".rstrip()

    def _lines(self, place: str) -> list[int]:
        (lines, offset), known = self._find(place), self.history.lines
        owner = known[lines[0]].warrior
        if not 0 <= lines[0] + offset < len(known) or known[lines[0] + offset].warrior != owner:
            raise Mistake(f"{place} is outside the warrior's code. Give an address.")
        return [line + offset for line in lines]

    def _find(self, place: str) -> tuple[list[int], int]:
        """Returns the lines that a label or a line's number names, and the offset after it."""
        if not (found := _PLACE.fullmatch(place)):
            raise Mistake(f'"{place}" is no place. Write an address, a label, bomb+2, line 7 or 2:label.')
        warrior = self.own + int(found["warrior"] or 1) - 1
        if not self.own <= warrior < len(self.history.names):
            raise Mistake(f"There is no warrior {found['warrior']}. Yours is 1, and the rivals follow.")
        own = {at: line for at, line in enumerate(self.history.lines) if line.warrior == warrior}
        if found["line"]:
            if lines := [at for at, line in own.items() if line.number == int(found["line"])]:
                return lines, 0
            raise Mistake(f"Line {found['line']} of {self.history.names[warrior]} has no instruction.")
        first, origins = min(own), self._origins[warrior]
        labels = {label: first + at for at, origin in enumerate(origins) for label in origin.labels}
        if found["label"] not in labels:
            raise Mistake(unknown("label", found["label"], labels))
        return [labels[found["label"]]], int(found["offset"] or 0)
