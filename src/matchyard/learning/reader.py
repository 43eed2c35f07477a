# cython: language_level=3
"""Reads a state as codes, by a layout. A value that does not fit its part is read as a missing one."""

from collections.abc import Mapping, Sequence, Set
from numbers import Integral, Real
from sys import intern
from typing import Any, Final

import cython
from cython import Py_ssize_t, cast, p_uchar, uchar, ulonglong
from cython.cimports.cpython.long import PyLong_AsUnsignedLongLongMask as low_word
from cython.cimports.libc.string import memset

from matchyard.compiled.decorators import inlined, kernel
from matchyard.learning.layout import (
    Bits,
    Members,
    Number,
    Part,
    Record,
    Row,
    Symbol,
    counts,
    fields,
    label,
    plain,
)

REMEMBERED: Final[cython.int] = 4096  # values whose labels need not be written again


@cython.cclass
class Reader:
    size: Py_ssize_t

    def codes(self, value: Any) -> bytes:
        found = bytearray(self.size)
        self.read(value, cast(p_uchar, cast(cython.p_char, found)))
        return bytes(found)

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        """Writes `size` codes, each below its count."""
        raise NotImplementedError


@cython.final
@cython.cclass
class Places:
    """Finds a value's place among some labels, or -1."""

    by_label: dict[str, int]
    by_value: dict[Any, int]

    def __init__(self, labels: Sequence[str]) -> None:
        self.by_label, self.by_value = {text: place for place, text in enumerate(labels)}, {}

    @inlined(gil=True)
    def find(self, value: Any) -> Py_ssize_t:
        try:
            place = self.by_value.get(value)
        except TypeError:  # it has no hash
            return -1
        if place is None:
            place = self.by_label.get(label(value), -1)
            if len(self.by_value) < REMEMBERED:
                self.by_value[value] = place
        return place


@cython.final
@cython.cclass
class SymbolReader(Reader):
    places: Places

    def __init__(self, part: Any) -> None:
        self.places = Places(part.values)

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        out[0] = max(self.places.find(value), 0)


@cython.final
@cython.cclass
class NumberReader(Reader):
    low: cython.double
    step: cython.double
    highest: cython.int

    def __init__(self, part: Any) -> None:
        self.low, self.step, self.highest = part.low, part.step, part.count - 1

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        steps: cython.double = 0
        if isinstance(value, (int, float)) or (value is not None and isinstance(value, Real)):
            steps = (cast(cython.double, value) - self.low) / self.step + 0.5
        out[0] = self.highest if steps >= self.highest else cast(uchar, steps) if steps > 0 else 0


@cython.final
@cython.cclass
class BitsReader(Reader):
    length: Py_ssize_t
    quantity: NumberReader

    def __init__(self, part: Any) -> None:
        self.length = part.length
        if part.size:
            self.quantity = NumberReader(part.size)

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        if self.quantity is not None:
            self.quantity.read(value, out)
            out += 1
        if not isinstance(value, int):
            value = int(value) if isinstance(value, Integral) else 0
        word: ulonglong
        start: Py_ssize_t = 0
        bit: Py_ssize_t
        while start < self.length:
            word = low_word(value >> start if start else value)
            for bit in range(min(64, self.length - start)):
                out[start + bit] = word >> bit & 1
            start += 64


@cython.final
@cython.cclass
class MembersReader(Reader):
    places: Places

    def __init__(self, part: Any) -> None:
        self.places = Places(part.values)

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        memset(out, 0, self.size)
        if isinstance(value, frozenset) or isinstance(value, Set):  # noqa: SIM101 (the first is quicker)
            for member in value:
                place: Py_ssize_t = self.places.find(member)
                if place >= 0:
                    out[place] = 1


@cython.final
@cython.cclass
class RowReader(Reader):
    length: Py_ssize_t
    item: Reader
    letters: uchar[256]
    """The code of each of the first characters, where an item has one code."""

    def __init__(self, part: Any) -> None:
        self.length, self.item = part.length, reader_for(part.item)
        if isinstance(part.item, Symbol):
            for letter in range(256):
                self.item.read(chr(letter), cython.address(self.letters[letter]))

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        place: Py_ssize_t = 0
        if type(value) is str and self.item.size == 1 and len(value) == self.length:
            letter: cython.Py_UCS4
            for letter in cast(str, value):
                if ord(letter) < 256:
                    out[place] = self.letters[ord(letter)]
                else:
                    self.item.read(letter, out + place)
                place += 1
            return
        items = items_of(value)
        for place in range(self.length):
            self.item.read(items[place] if place < len(items) else None, out + place * self.item.size)


@cython.final
@cython.cclass
class RecordReader(Reader):
    parts: tuple[Reader, ...]
    names: tuple[str, ...]
    plain_class: Any
    """The last class that proved to be no mapping."""

    def __init__(self, part: Any) -> None:
        self.parts, self.names = tuple(map(reader_for, part.parts)), tuple(map(intern, part.names))

    @kernel(gil=True)
    def read(self, value: Any, out: p_uchar) -> cython.void:
        items: tuple[Any, ...] | None = None
        if not self.names:
            items = items_of(value)
        elif type(value) is not self.plain_class:
            if isinstance(value, Mapping):
                items = tuple(map(fields(value).get, self.names))
            else:
                self.plain_class = type(value)
        place: Py_ssize_t
        for place in range(len(self.parts)):
            part = cast(Reader, self.parts[place])
            if items is None:
                part.read(getattr(value, self.names[place], None), out)
            else:
                part.read(items[place] if place < len(items) else None, out)
            out += part.size


@inlined(gil=True)
def items_of(value: Any) -> tuple[Any, ...]:
    if type(value) is tuple:
        return value
    if type(value) is not list:
        value = plain(value)
    return tuple(value) if type(value) is list or isinstance(value, Sequence) else ()


_READERS = {
    Symbol: SymbolReader,
    Number: NumberReader,
    Bits: BitsReader,
    Members: MembersReader,
    Row: RowReader,
    Record: RecordReader,
}


def reader_for(part: Part) -> Reader:
    size = len(counts(part))
    reader: Reader = _READERS[type(part)](part)
    reader.size = size
    return reader
