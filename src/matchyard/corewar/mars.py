"""Battles on the compiled simulator: whole, or one instruction at a time."""

import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import Any

from msgspec import Struct

from matchyard.core.errors import Mistake
from matchyard.corewar.kernel.batch import Batch, LastRound
from matchyard.corewar.placement import PERIOD, Placement, placements
from matchyard.corewar.redcode import MODES, MODIFIERS, OPCODES, Instruction, Settings, Warrior

_MAX_CELLS = 4_000_000  # among all threads, each of which has a core of its own
_CYCLES_A_THREAD = 100_000  # Less work than this does not pay for starting one.
_PIECES = 64  # for each thread, so that they finish together
# kernel/cells.py shows how a cell is laid out.
_OPERATIONS = {
    (opcode, modifier): high << 9 | low << 6
    for (high, opcode), (low, modifier) in product(enumerate(OPCODES), enumerate(MODIFIERS))
}
_MODE_PAIRS = {pair: bits for bits, pair in enumerate(product(MODES, MODES))}


class Results(Struct, frozen=True):
    """Warriors are numbered from 0, in the order in which they were given."""

    survivors: list[tuple[int, ...]]
    """For each round, the warriors that were alive at its end."""
    instructions: int
    """The length of all the rounds together, with the end of a certain tie, which is not played."""
    skipped: int = 0
    """How many of those were not run, as their round was sure to be a tie."""

    def wins(self, warrior: int) -> int:
        return self.survivors.count((warrior,))

    def ties(self, warrior: int) -> int:
        return sum(warrior in alive and len(alive) > 1 for alive in self.survivors)

    def losses(self, warrior: int) -> int:
        return sum(warrior not in alive for alive in self.survivors)


def battle(
    warriors: Sequence[Warrior],
    settings: Settings | None = None,
    *,
    rounds: int = 1,
    seed: int | Iterable[Placement] = 0,
    jobs: int = 1,
) -> Results:
    """Plays the rounds on up to `jobs` threads, whose number does not change the results.

    `seed` decides where the warriors are loaded. It may also be the placements themselves.
    """
    settings = settings or Settings()
    batch, _ = _one_battle(warriors, settings, rounds, seed)
    play(batch, settings, jobs)
    masks = memoryview(batch.survivors).cast("Q").tolist()
    alive = {mask: members(mask) for mask in set(masks)}
    return Results([alive[mask] for mask in masks], batch.instructions, batch.skipped)


class Step(Struct, frozen=True):
    """One instruction that ran."""

    warrior: int
    address: int
    reads: list[int]
    """The pointers that it followed and the cells whose contents it used."""
    writes: list[int]
    """Increments and decrements count."""
    processes: int
    """How many the warrior has afterwards. With none, it is dead."""


class Stepper:
    """One round, counted from 0, of the battle that `battle` plays with the same arguments.

    Iterating runs it to its end. If a warrior reads P-space, the earlier rounds are played first.
    """

    def __init__(
        self,
        warriors: Sequence[Warrior],
        settings: Settings | None = None,
        *,
        round: int = 0,
        seed: int | Iterable[Placement] = 0,
    ) -> None:
        self.warriors = tuple(warriors)
        self.settings = settings or Settings()
        if round < 0:
            raise Mistake(f"Rounds count from 0, so there is no round {round}.")
        batch, rows = _one_battle(warriors, self.settings, round + 1, seed)
        self._round = LastRound(batch)
        self.bits: Callable[[int], int] = self._round.cell
        """The cell at an address as the kernel has it, which is far faster than `cell`."""
        self.positions = tuple(rows[-len(warriors) - 1 : -1])
        """Where each warrior's first instruction was loaded."""

    def __iter__(self) -> Iterator[Step]:
        return iter(self.step, None)

    def step(self) -> Step | None:
        """Runs the next instruction, or gives None if the round is over."""
        done = self._round.step()
        return None if done is None else Step(*done)

    def skip(self, steps: int) -> int:
        """Runs that many instructions, or those that are left, far faster than `step`. Says how many ran."""
        return self._round.skip(steps)

    @property
    def over(self) -> bool:
        return self.upcoming is None

    @property
    def upcoming(self) -> tuple[int, int] | None:
        """The warrior and the address of the next instruction, unless the round is over."""
        return self._round.upcoming()

    @property
    def survivors(self) -> tuple[int, ...]:
        """The warriors that are alive now."""
        return members(self._round.survivors())

    def processes(self, warrior: int) -> list[int]:
        """Returns the addresses of a warrior's processes, the next to run first."""
        return self._round.processes(warrior)

    def cell(self, address: int) -> Instruction:
        """Returns what is at an address now. `str` disassembles it."""
        size = self.settings.size
        return decode(self.bits(address % size), size)


def split(bits: int, size: int) -> tuple[int, int, int]:
    """Returns a cell's form and its two numbers, each as near to zero as it can be."""
    a, b = bits >> 16 & 0xFFFFFF, bits >> 40
    return bits & 0xFFFF, a - size if 2 * a > size else a, b - size if 2 * b > size else b


def operation(bits: int) -> tuple[str, str]:
    """Returns the opcode and the modifier of a cell or a form."""
    return OPCODES[bits >> 9 & 127], MODIFIERS[bits >> 6 & 7]


def decode(bits: int, size: int) -> Instruction:
    form, a, b = split(bits, size)
    return Instruction(*operation(form), MODES[form >> 3 & 7], a, MODES[form & 7], b)


def members(mask: int) -> tuple[int, ...]:
    """Returns the warriors whose bits are set."""
    return tuple(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def encode(warrior: Warrior, settings: Settings) -> tuple[bytes, int, int]:
    """Returns a warrior as the kernel takes it."""
    if len(warrior.code) > settings.length:
        raise Mistake(f"{warrior.name} has {len(warrior.code)} instructions; the limit is {settings.length}.")
    size = settings.size
    try:
        cells = [
            _OPERATIONS[cell.opcode, cell.modifier]
            | _MODE_PAIRS[cell.a_mode, cell.b_mode]
            | cell.a % size << 16
            | cell.b % size << 40
            for cell in warrior.code
        ]
    except KeyError as error:
        raise Mistake(f"{warrior.name}: no instruction has {error}. Write names in capitals.") from None
    pin = 0 if warrior.pin is None else warrior.pin % (2**64 - 1) + 1
    return array("Q", cells).tobytes(), warrior.start % size, pin


def limits(settings: Settings) -> Any:
    """Returns the settings as the kernel takes them. Cython reads a struct from a dictionary."""
    return {
        "size": settings.size,
        "cycles": settings.cycles,
        "processes": settings.processes,
        "pspace_size": settings.pspace_size,
        "read_limit": settings.reach[0],
        "write_limit": settings.reach[1],
    }


def placement_rows(placed: Iterable[Placement]) -> "array[int]":
    """Returns placements as the kernel takes them."""
    rows = array("I")
    for addresses, opener in placed:
        rows.extend(addresses)
        rows.append(opener)
    return rows


def play(batch: Batch, settings: Settings, jobs: int) -> None:
    """Plays a whole batch on up to `jobs` threads, of which this is one."""
    rounds = len(batch.survivors) // 8
    threads = max(
        1, min(jobs, rounds, rounds * settings.cycles // _CYCLES_A_THREAD, _MAX_CELLS // settings.size)
    )
    piece = 1 + rounds // (threads * _PIECES)
    errors: list[BaseException] = []

    def help_out() -> None:
        try:
            batch.play(piece)
        except MemoryError as error:
            batch.abandoned = True
            errors.append(error)

    helpers = [threading.Thread(target=help_out) for _ in range(threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        batch.play(piece)
        for helper in helpers:
            helper.join()
    finally:
        batch.abandoned = True  # After Ctrl-C, this stops the helpers.
    if errors:
        raise errors[0]


def _one_battle(
    warriors: Sequence[Warrior], settings: Settings, rounds: int, seed: int | Iterable[Placement]
) -> tuple[Batch, Sequence[int]]:
    """Returns the battle as a batch, and its placements."""
    count = len(warriors)
    settings.check(count, rounds)
    if isinstance(seed, int):
        seed = placements(settings, count, first_state(seed))
    rows = placement_rows(islice(seed, rounds))
    programs = [encode(warrior, settings) for warrior in warriors]
    seats = array("I", [*range(count), 0]).tobytes()
    return Batch(limits(settings), count, programs, rows.tobytes(), seats, len(rows) // (count + 1)), rows


def first_state(seed: int) -> int:
    """Scrambles a seed, since the series from 2 is just twice that from 1, and the one from 0 stays at 0."""
    from matchyard.core.seeds import derive  # slow to import, and `matchyard mars` has no use for it

    return 1 + derive(seed, "placement") % (PERIOD - 1)
