"""Works out from examples how to read a game's states as rows of small numbers, which are called codes.

A layout is a tree of parts, with the shape of the state. It is plain data, so a brain can hold it.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum
from functools import cache
from numbers import Real
from typing import Annotated, Any

from msgspec import Meta, Struct

MAX_CODES = 20_000
"""The most codes that a state may give."""
MAX_VALUES = 255
"""The most values that one code tells apart."""
MAX_MEMBERS = 1024
MAX_DEPTH = 12
FEW = 12
"""A number with more values than this is a quantity, and may grow past the examples."""

Names = Annotated[tuple[str, ...], Meta(max_length=MAX_MEMBERS)]


class Unreadable(Exception):
    """The states hold something that no part can read."""


class Symbol(Struct, frozen=True, tag=True):
    """One code: a value's place among these labels, or 0 for any other."""

    values: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MAX_VALUES)]


class Number(Struct, frozen=True, tag=True):
    """One code: how many steps a number lies above `low`, from 0 to `count - 1`."""

    low: float
    step: Annotated[float, Meta(gt=0)]
    count: Annotated[int, Meta(ge=1, le=MAX_VALUES)]


class Bits(Struct, frozen=True, tag=True):
    """A code for each bit of a whole number. If it may be a quantity too, its `size` is read first."""

    length: Annotated[int, Meta(ge=1, le=MAX_CODES)]
    size: Number | None = None


class Members(Struct, frozen=True, tag=True):
    """A code for each of these labels, which is 1 if a set holds that value."""

    values: Names


class Row(Struct, frozen=True, tag=True):
    """The first items of a sequence or a text, which are all read alike."""

    length: Annotated[int, Meta(ge=0, le=MAX_CODES)]
    item: "Part"


class Record(Struct, frozen=True, tag=True):
    """An object's fields or a mapping's values, by name, or with no names a sequence's items."""

    parts: "tuple[Part, ...]"
    names: Names = ()

    def __post_init__(self) -> None:
        if len(self.names) not in (0, len(self.parts)) or any(name.startswith("__") for name in self.names):
            raise ValueError("a record's names do not fit its parts")


Part = Symbol | Number | Bits | Members | Row | Record


def counts(part: Part) -> list[int]:
    """Returns how many values each code can have. Raises Unreadable if there are too many codes."""
    found: list[int] = []
    match part:
        case Symbol():
            found = [len(part.values)]
        case Number():
            found = [part.count]
        case Bits():
            found = ([part.size.count] if part.size else []) + [2] * part.length
        case Members():
            found = [2] * len(part.values)
        case Row():
            item = counts(part.item)
            _limit(max(len(item), 1) * part.length if item or part.length < 2 else math.inf)
            found = item * part.length
        case Record():
            for each in part.parts:
                found += counts(each)
                _limit(len(found))
    return found


def _limit(codes: float) -> None:
    if codes > MAX_CODES:
        raise Unreadable(f"it has more than {MAX_CODES:,} parts")


def layout_of(examples: Sequence[Any], depth: int = 0) -> Part:
    """Returns a part that tells these values apart. None stands for a value that is missing."""
    present = [plain(each) for each in examples if each is not None]
    kinds = {_kind(each) for each in set(map(type, present))}
    if depth > MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
    if kinds == {"number"}:
        return _number(set(present), missing=len(present) < len(examples))
    if kinds == {"text"} and _is_spelt_out(set(present)):
        return _sequence(list(set(present)), depth)
    if kinds == {"sequence"}:
        return _sequence(present, depth, missing=len(present) < len(examples))
    if kinds == {"set"}:
        common = [member for member, _ in _by_frequency([each for held in present for each in held])]
        with suppress(TypeError):  # numbers and coordinates then lie in the order of their grid
            common = sorted(common[:MAX_MEMBERS])
        return Members(tuple(map(label, common[:MAX_MEMBERS])))
    if kinds == {"record"}:
        records = [fields(each) for each in present]
        names = tuple(dict.fromkeys(name for record in records for name in record))[:MAX_MEMBERS]
        if not names and not isinstance(present[0], Mapping | Struct):
            raise Unreadable(f"it holds a {type(present[0]).__name__}, which shows no fields")
        return Record(
            tuple(layout_of([each.get(name) for each in records], depth + 1) for name in names), names
        )
    return _symbol([*present, *[None] * (len(present) < len(examples))])


def plain(value: Any) -> Any:
    """Returns a numpy array or number as Python's own, and any other value as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def label(value: Any) -> str:
    """Returns a text that is the same for equal values in every process, which a set's repr is not."""
    own: type = type(value)
    kind = _kind(own)
    if kind == "set":
        return f"{{{', '.join(sorted(map(label, value)))}}}"
    if kind == "sequence":
        return f"({', '.join(map(label, value))})"
    if kind == "record" and (parts := fields(value)):
        return f"{own.__name__}({', '.join(map(label, parts.values()))})"
    return repr(plain(value))


def fields(value: Any) -> dict[str, Any]:
    """Returns a mapping's values by the labels of their keys, or an object's fields by name."""
    if isinstance(value, Mapping):
        return {label(key): each for key, each in value.items()}
    names = getattr(value, "__struct_fields__", None) or getattr(value, "__dataclass_fields__", None)
    names = names or getattr(value, "__slots__", None) or getattr(value, "__dict__", ())
    return {name: getattr(value, name, None) for name in names if not name.startswith("__")}


@cache
def _kind(kind: type) -> str:
    kinds = {"symbol": Enum, "number": Real, "text": str, "sequence": Sequence, "set": Set}
    return next((name for name, base in kinds.items() if issubclass(kind, base)), "record")


def _by_frequency(values: list[Any]) -> list[tuple[Any, int]]:
    return sorted(Counter(values).items(), key=lambda each: (-each[1], label(each[0])))


def _symbol(values: list[Any]) -> Symbol:
    try:
        common = [label(value) for value, _ in _by_frequency(values)]
    except TypeError:
        raise Unreadable("one of its parts changes its type") from None
    return Symbol(tuple(common[:MAX_VALUES]) or ("None",))


def _is_spelt_out(texts: set[str]) -> bool:
    """Says whether each letter has a meaning, as in a board, and not each word, as in a phase's name."""
    lengths = set(map(len, texts))
    return max(lengths) > 1 and len(texts) > 1 and (len(lengths) == 1 or len(texts) > 4 * FEW)


def _number(values: set[Any], missing: bool) -> Part:
    values = {each for each in values if abs(each) != math.inf and each == each} or {0}
    low, high = min(values), max(values)
    bits = int(high).bit_length() if low >= 0 and all(isinstance(each, int) for each in values) else 0
    if bits > 16:
        return Bits(64 * math.ceil(bits / 64))
    if all(each == int(each) for each in values) and high - low + missing < MAX_VALUES:
        count = int(high - low) + 1 + missing
        return Number(float(low - missing), 1.0, count if count <= FEW else min(count * 5 // 4, MAX_VALUES))
    size = Number(float(low), (high - low) / 48 or 1.0, 60)
    return Bits(16, size) if bits else size


def _sequence(rows: list[Any], depth: int, missing: bool = False) -> Part:
    length = max(map(len, rows))
    _limit(length)
    items = [item for row in rows for item in row]
    if len({_kind(kind) for kind in set(map(type, items)) - {type(None)}}) > 1 and length <= FEW:
        columns = [[row[place] if place < len(row) else None for row in rows] for place in range(length)]
        return Record(tuple(layout_of(column, depth + 1) for column in columns))
    short = missing or len(items) < length * len(rows)
    item = layout_of([*items, *[None] * short], depth + 1)
    return Row(length, item) if counts(item) else Record(())
