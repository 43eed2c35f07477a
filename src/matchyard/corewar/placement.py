"""Where the warriors are loaded in each round, and who moves first: pMARS's series, number for number."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from matchyard.corewar.redcode import MODES, MODIFIERS, OPCODES, Settings, Warrior

PERIOD = 2**31 - 1
_CHECKSUM_MODES = dict(zip(MODES, (0, 1, 2, 3, 4, 130, 131, 132), strict=True))
_TRIES, _BACKTRACKS = 20, 4

Placement = tuple[Sequence[int], int]
"""Each warrior's address, and the warrior that opens the round."""


def _next(state: int) -> int:
    return state * 16807 % PERIOD


def _series(state: int) -> Iterator[int]:
    while True:
        yield state
        state = _next(state)


def checksum_state(warriors: Sequence[Warrior], size: int) -> int:
    """Returns the first number of the series under `pmars -f`, which depends only on the warriors' code."""
    numbers = (
        number
        for warrior in warriors
        for cell in warrior.code
        for number in (
            OPCODES.index(cell.opcode) * 8 + MODIFIERS.index(cell.modifier),
            _CHECKSUM_MODES[cell.a_mode],
            _CHECKSUM_MODES[cell.b_mode],
            cell.a % size,
            cell.b % size,
        )
    )
    return _next(sum(number ^ index for index, number in enumerate(numbers)))


def span(settings: Settings) -> int:
    """Counts the addresses that the second of two warriors can have."""
    return settings.size - 2 * settings.min_distance + 1


def placements(settings: Settings, warriors: int, state: int) -> Iterator[Placement]:
    """Yields each round's placement, from the series of random numbers that begins with `state`."""
    numbers = _series(state if warriors == 2 else _next(state))
    distance, choices = settings.min_distance, span(settings)
    for number in count():
        if warriors == 2:
            yield (0, distance + next(numbers) % choices), number % 2
        else:
            yield _scatter(settings, warriors, numbers), number % warriors


def permutations(settings: Settings, state: int) -> Iterator[Placement]:
    """Yields every address of a second warrior with each opener once, shuffled, and then all again."""
    choices = span(settings)
    left: list[int] = []
    for number in _series(state):
        left = left or list(range(2 * choices))
        index = number % len(left)
        left[index], left[-1] = left[-1], left[index]
        offset, opener = divmod(left.pop(), 2)
        yield (0, settings.min_distance + offset), opener


def placement_count(settings: Settings, warriors: int) -> int:
    """Counts the placements, with each opener."""
    spare = settings.size - warriors * settings.min_distance
    return warriors * math.perm(max(0, spare + warriors - 1), warriors - 1)


def shuffled(settings: Settings, warriors: int, state: int) -> Iterator[Placement]:
    """Yields every placement once, in a random order, and then all again. This is not pMARS's series."""
    total, numbers = placement_count(settings, warriors), _series(_next(state))
    draws = total.bit_length() // 16 + 1  # Several numbers make one, so that its remainder is evenly spread.
    while True:
        moved: dict[int, int] = {}  # Fisher and Yates's shuffle, of a list that is never written out
        for left in range(total, 0, -1):
            number = 0
            for _ in range(draws):
                number = number * PERIOD + next(numbers)
            index = number % left
            yield _numbered(settings, warriors, moved.get(index, index))
            moved[index] = moved.pop(left - 1, left - 1)


def _numbered(settings: Settings, warriors: int, number: int) -> Placement:
    """Returns the placement with this number.

    Shrink each warrior, with the gap that it needs, to one slot. The spare cells are slots too. Each warrior
    after the first takes one of the slots that are still free.
    """
    number, opener = divmod(number, warriors)
    distance, taken = settings.min_distance, list[int]()
    for free in range(settings.size - warriors * (distance - 1) - 1, 0, -1)[: warriors - 1]:
        number, slot = divmod(number, free)
        for earlier in sorted(taken):
            slot += earlier <= slot
        taken.append(slot)
    rank = {slot: at for at, slot in enumerate(sorted(taken))}
    return (0, *(distance + slot + rank[slot] * (distance - 1) for slot in taken)), opener


def _scatter(settings: Settings, warriors: int, numbers: Iterator[int]) -> list[int]:
    """Draws addresses until none is too near another."""
    distance = settings.min_distance
    placed = [0]
    tries, backtracks = _TRIES, _BACKTRACKS
    while len(placed) < warriors:
        address = distance + next(numbers) % span(settings)
        clash = next((at for at in range(1, len(placed)) if abs(placed[at] - address) < distance), None)
        if clash is None:
            placed.append(address)
        elif not backtracks:
            return _spread(settings, warriors, numbers)
        elif not tries:
            del placed[clash:]
            tries, backtracks = _TRIES, backtracks - 1
        else:
            tries -= 1
    return placed


def _spread(settings: Settings, warriors: int, numbers: Iterator[int]) -> list[int]:
    """Shares out the spare cells of a crowded core, and shuffles the warriors."""
    spare = settings.size - warriors * settings.min_distance
    offsets = sorted(next(numbers) % (spare + 1) for _ in range(warriors - 1))
    placed = [0] + [offset + at * settings.min_distance for at, offset in enumerate(offsets, 1)]
    for at in range(1, warriors):
        other = at + next(numbers) % (warriors - at)
        placed[at], placed[other] = placed[other], placed[at]
    return placed
