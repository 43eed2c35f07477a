"""Gives entries their sides, in a game whose seats are for entries of different kinds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import structs

from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.entries.finding import read_loose_entries
from matchyard.contest.entries.reading import ENTRIES_FOLDER, folded
from matchyard.core.errors import Mistake
from matchyard.core.text import counted


def read_sides(
    folder: Path, sides: Sequence[str], read: Callable[[Path], Program]
) -> dict[str, Program | Mistake]:
    """Returns what is in each entries/SIDE/, by name. A name that two sides have is followed by its side."""
    found = [
        (side, name, each)
        for side in dict.fromkeys(sides)
        for name, each in read_loose_entries(folder, read, side).items()
    ]
    uses = Counter(folded(name) for _, name, _ in found)
    named = [
        (side, _with_side(name, side) if uses[folded(name)] > 1 else name, it) for side, name, it in found
    ]
    return {
        name: each if isinstance(each, Mistake) else structs.replace(each, name=name, side=side)
        for side, name, each in named
    }


def side_named(word: str, sides: Sequence[str]) -> str:
    """Returns the side that a word names in any case of letters, or ""."""
    return next((side for side in sides if folded(side) == folded(word.strip())), "")


def builtin_entries(text: str, sides: Sequence[str], read: Callable[[str], Entry]) -> list[Entry]:
    """Returns a built-in's entry for each side, or for the one side in text such as `prey/random`."""
    if not sides:
        return [read(text)]
    first, _, rest = text.partition("/")
    only = side_named(first, sides)
    entry = read(rest if only else text)
    taken = [only] if only else dict.fromkeys(sides)
    return [structs.replace(entry, name=_with_side(entry.name, side), side=side) for side in taken]


def _with_side(name: str, side: str) -> str:
    return f"{name} #{side}"


def require_side(entry: Entry, sides: Sequence[str]) -> None:
    if sides and entry.side not in sides:
        homes = " or ".join(f"{ENTRIES_FOLDER}/{side}/" for side in dict.fromkeys(sides))
        raise Mistake(f"{entry.name} is on no side. Put it in {homes}.")


def shortages(entries: Iterable[Entry], sides: Sequence[str]) -> list[str]:
    """Returns a sentence for each side that has too few entries for its seats."""
    have = Counter(entry.side for entry in entries)
    return [
        f'The side "{side}" has {counted(seats, "seat")}, but {ENTRIES_FOLDER}/{side}/ and the built-ins '
        f"give it {have[side]} that can play."
        for side, seats in Counter(sides).items()
        if have[side] < seats
    ]
