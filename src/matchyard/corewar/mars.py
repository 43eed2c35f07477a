"""Battles on the native simulator: whole, or one instruction at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from msgspec import Struct

from matchyard.core.errors import Mistake
from matchyard.corewar.placement import PERIOD, Placement, placements
from matchyard.corewar.redcode import MODES, MODIFIERS, OPCODES, Instruction, Settings, Warrior
from matchyard.kernels import mars as kernel

# Each thread has a core of its own, at up to 12 bytes a cell.
_MOST_CELLS = 2_000_000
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
    threads = max(1, min(jobs, _MOST_CELLS // settings.size))
    masks, instructions = _prepare(warriors, settings, rounds, seed)[0].fight(threads)
    alive = {mask: _members(mask) for mask in set(masks)}
    return Results([alive[mask] for mask in masks], instructions)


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
        prepared, positions = _prepare(warriors, self.settings, round + 1, seed)
        self._round = kernel.Stepper(prepared)
        self.positions = tuple(positions[-len(warriors) :])
        """Where each warrior's first instruction was loaded."""

    def __iter__(self) -> Iterator[Step]:
        return iter(self.step, None)

    def step(self) -> Step | None:
        """Runs the next instruction, or gives None if the round is over."""
        done = self._round.step()
        return None if done is None else Step(*done)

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
        return _members(self._round.survivors())

    def processes(self, warrior: int) -> list[int]:
        """The addresses of a warrior's processes, the next to run first."""
        return self._round.processes(warrior)

    def cell(self, address: int) -> Instruction:
        """What is at an address now. `str` disassembles it."""
        form, a, b = self._round.cell(address % self.settings.size)
        cell = Instruction(
            OPCODES[form >> 9], MODIFIERS[form >> 6 & 7], MODES[form >> 3 & 7], a, MODES[form & 7], b
        )
        return cell.signed(self.settings.size)


def _members(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def _prepare(
    warriors: Sequence[Warrior], settings: Settings, rounds: int, seed: int | Iterable[Placement]
) -> tuple[kernel.Battle, Sequence[int]]:
    """The battle in the kernel's terms, and the warriors' addresses, round after round."""
    settings.check(len(warriors), rounds)
    if isinstance(seed, int):
        seed = placements(settings, len(warriors), _first_state(seed))
    positions, openers = array("I"), array("I")
    for addresses, opener in islice(seed, rounds):
        positions.extend(addresses)
        openers.append(opener)
    pins = [warrior.pin for warrior in warriors]
    programs = [
        (
            _encode(each, settings),
            each.start % settings.size,
            at if each.pin is None else pins.index(each.pin),
        )
        for at, each in enumerate(warriors)
    ]
    limits = (settings.size, settings.cycles, settings.processes, settings.pspace_size)
    return kernel.Battle(*limits, programs, positions, openers), positions


def _first_state(seed: int) -> int:
    """Scrambled, because the series from 2 is just twice the series from 1. The series from 0 stays at 0."""
    from matchyard.core.seeds import derive  # slow to import, and `matchyard mars` has no use for it

    return 1 + derive(seed, "placement") % (PERIOD - 1)


def _encode(warrior: Warrior, settings: Settings) -> list[tuple[int, int, int]]:
    if len(warrior.code) > settings.length:
        raise Mistake(f"{warrior.name} has {len(warrior.code)} instructions; the limit is {settings.length}.")
    try:
        return [
            (
                _OPERATIONS[cell.opcode, cell.modifier] | _MODE_PAIRS[cell.a_mode, cell.b_mode],
                cell.a % settings.size,
                cell.b % settings.size,
            )
            for cell in warrior.code
        ]
    except KeyError as error:
        raise Mistake(f"{warrior.name}: no instruction has {error}. Write names in capitals.") from None
