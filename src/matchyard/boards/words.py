"""The state of a game that has no view, as an outline in which tables of values keep their columns."""

from collections.abc import Iterator
from itertools import islice
from textwrap import wrap

import msgspec

WIDTH = 48
MAX_LINES, MAX_COLUMNS = 120, 100


def state_text(value: object) -> str:
    lines = list(islice(_lines("", msgspec.to_builtins(value, str_keys=True, enc_hook=repr)), MAX_LINES + 1))
    return "\n".join(lines[:MAX_LINES] + ["…"] * (len(lines) > MAX_LINES))


def _lines(label: str, value: object) -> Iterator[str]:
    """Yields a value after its label where one line holds both, and otherwise indented below it."""
    is_flat = not isinstance(value, dict) and not _is_table(value)
    if is_flat and len(line := _word(value)) <= WIDTH and "\n" not in line:
        yield f"{label} {line}".strip()
    elif label:
        yield label
        yield from (f"  {line}" for line in _block(value))
    else:
        yield from _block(value)


def _block(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _lines(f"{key}:", each)
    elif not isinstance(value, list | tuple):
        for line in _word(value)[: WIDTH * MAX_LINES].split("\n"):
            yield from wrap(line, MAX_COLUMNS, drop_whitespace=False) or [""]
    elif _is_table(value):
        rows = [[_word(cell) for cell in row[:MAX_COLUMNS]] for row in value[:MAX_LINES]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        gap, more = " " * (not isinstance(value[0], str)), " …" * (len(value[0]) > MAX_COLUMNS)
        yield from (gap.join(map(str.rjust, row, widths)) + more for row in rows)
    elif any(map(_is_nested, value)):
        for place, each in enumerate(value):
            yield from _lines(f"{place}:", each)
    else:
        yield from wrap(", ".join(map(_word, value[: WIDTH * MAX_LINES])), WIDTH)


def _is_table(value: object) -> bool:
    """Says whether a value is rows of one length: lists of plain values, or strings of one-letter cells."""
    if not isinstance(value, list | tuple) or len(value) < 2:
        return False
    if all(isinstance(row, str) for row in value):
        return len(value[0]) > 2 and len(value) > 2 and len({*map(len, value)}) == 1
    is_row = (isinstance(row, list | tuple) and row and not any(map(_is_nested, row)) for row in value)
    return all(is_row) and len({*map(len, value)}) == 1


def _is_nested(value: object) -> bool:
    return isinstance(value, (list, tuple, dict))


def _word(value: object) -> str:
    if type(value) in (str, int):
        return str(value)
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
