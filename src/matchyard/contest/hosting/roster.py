"""Reads entrants' names from a list, or from a table as a spreadsheet or a course's site saves it."""

import csv
import re
from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from msgspec import Struct

from matchyard.contest.entries.reading import folded
from matchyard.contest.entries.settings import checked_file, read_text
from matchyard.contest.hosting.entrants import Person, checked_name
from matchyard.core.errors import Mistake, located, unknown

# Each pattern is for a whole cell, in lower case and with only its letters and digits.
_WHO = "(?:student|pupil|learner|entrant|player|participant|member)s?"
_FULL = (
    f"({_WHO})?(full|display)names?|{_WHO}names?|names?of(the)?{_WHO}|"
    "firstname(last|sur)name|(last|sur)namefirstname|lastfirst|firstlast"
)
_NAME, _PEOPLE = "names?|nom", f"{_WHO}|people"
_FIRST = f"({_WHO})?((first|given|fore)names?|first)|vorname|prénom|nombre"
_MIDDLE = "middle(names?)?"
_LAST = f"({_WHO})?((last|family|sur)names?|last)|nachname|nomdefamille|apellidos?"
_IDENTITIES = {"email": f"({_WHO})?email(address)?", "number": "sisuserid|idnumber|student(id|number)"}
_NOBODY = (
    r"pointspossible|points|date|manualposting|muted|studenttest|teststudent|"
    r"(class|overall|group)?average|(grand)?totals?\d*"
)
_TITLE = re.compile(r"\b(class|course|period|section|roster|list)\b|:$|[^\W\d] \d", re.IGNORECASE)
_WITH_ADDRESS = re.compile(r"(.*?[^\W\d].*?)[\s<(:-]*[\s<(]([^\s<>()@]+@[^\s<>()@]+\.\w+)[>)]?")
_RULE = re.compile(r"[-=_*`~ ]{3,}")
_NUMBERING = re.compile(r"(\d+[.)]|[-*•])\s+")
HEADER_WITHIN = 20  # rows, since a title may stand above it

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


class Roster(Struct, frozen=True):
    people: list[Person]
    left_out: list[str]
    """The labels of the rows that are no person, such as "Points Possible"."""


class _Table(Struct, frozen=True):
    rows: list[Row]
    columns: list[int]
    """The places of a name's parts, in order."""
    header: list[str] = []


def read_roster(path: Path, columns: Sequence[str] = ()) -> Roster:
    """`columns` are the headings or numbers of a name's parts. By default the headings tell."""
    table, left_out = _table(path, columns), []
    people: dict[str, tuple[int, Person, list[str]]] = {}
    for line, cells in table.rows:
        with located(f"{path}:{line}"):
            name = " ".join(cells[place] for place in table.columns if place < len(cells)).strip()
            labels = [name] if name else cells
            if label := next((each for each in labels if _is(_NOBODY, each) or _RULE.fullmatch(each)), None):
                left_out.append(label)
                continue
            if table.header and any(cells[len(table.header) :]):
                raise Mistake("this row has more cells than the header. Put a name with a comma in quotes.")
            identities = _identities(table.header, cells)
            if both := _WITH_ADDRESS.fullmatch(name[:500]):  # names are public
                name, identities = both[1], [f"email:{folded(both[2])}", *identities]
            person = Person(_whole_name(name), next(iter(identities), ""))
            first, _, earlier = people.setdefault(folded(person.name), (line, person, identities))
            if first != line and not (identities and identities == earlier):
                raise Mistake(
                    f'"{name}" is on line {first} too. Tell them apart, or choose another --column.'
                )
    if not people:
        raise Mistake(f"{path}: it has no names.")
    return Roster([person for _, person, _ in people.values()], left_out)


def _whole_name(text: str) -> str:
    if not text:
        raise Mistake("this row has no name. Give it one, or delete it.")
    if "\n" in text:
        raise Mistake("a name runs over several lines, and ends here. Is a quote left open?")
    return checked_name(text[number.end() :] if (number := _NUMBERING.match(text)) else text)


def _identities(header: list[str], cells: list[str]) -> list[str]:
    """Returns a row's address and number. A filler such as "n/a" or "-" is neither."""
    places = {kind: _find(pattern, header[: len(cells)]) for kind, pattern in _IDENTITIES.items()}
    found = {kind: folded(cells[place]) for kind, place in places.items() if place is not None}
    return [f"{kind}:{text}" for kind, text in found.items() if re.search("[@1-9]", text)]


def _table(path: Path, columns: Sequence[str]) -> _Table:
    if checked_file(path).read_bytes().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Mistake(f"{path}: this is a workbook. Save its sheet as CSV (UTF-8).")
    text = read_text(path)
    splits = [_rows(path, text, separator) for separator in ",;\t|"]
    splits.sort(key=lambda rows: -sum(len(cells) > 1 for _, cells in rows))
    headed = (_under_header(rows, columns) for rows in splits)
    return next(filter(None, headed), None) or _headless(path, splits[0], columns)


def _rows(path: Path, text: str, separator: str) -> list[Row]:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise Mistake(f"{path}:{reader.line_num}: {error}. Is a quote left open?") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].lower().startswith("sep=")]


def _key(cell: str) -> str:
    return re.sub(r"[\W_]", "", folded(cell))


def _is(pattern: str, cell: str) -> bool:
    return bool(re.fullmatch(pattern, _key(cell)))


def _find(pattern: str, header: list[str]) -> int | None:
    return next((place for place, cell in enumerate(header) if _is(pattern, cell)), None)


def _under_header(rows: list[Row], columns: Sequence[str]) -> _Table | None:
    """Finds the header that names the names' columns. A title above it may look like one, but is narrower."""
    tables = []
    for at, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        below = [row for row in rows[at + 1 :] if row[1] != cells]
        places = [_find(re.escape(_key(each)), cells) for each in columns] or _name_columns(cells, below)
        # In a table of one column, "Lovelace, Ada" has no separator.
        if None not in places and (len(cells) > 1 or not any(any(row[1:]) for _, row in below)):
            tables.append(_Table(below, [place for place in places if place is not None], cells))
    return max(tables, key=lambda table: sum(map(bool, table.header)), default=None)


def _name_columns(header: list[str], rows: list[Row]) -> list[int | None]:
    """Beside a first or a last name, a column headed "Name" is the other part, unless it holds both."""
    full, name, people, first, middle, last = (
        _find(pattern, header) for pattern in (_FULL, _NAME, _PEOPLE, _FIRST, _MIDDLE, _LAST)
    )
    part = last if first is None else first
    if first is None or last is None:
        if full is not None or name is None or part is None:
            return [next((each for each in (full, name, people) if each is not None), None)]
        filled = [cells for _, cells in rows if len(cells) > max(name, part)]
        if all(cells[part] in cells[name] for cells in filled):
            return [name]
    ends = [name if each is None else each for each in (first, last)]
    return ends if middle is None else [ends[0], middle, ends[1]]


def _headless(path: Path, rows: list[Row], columns: Sequence[str]) -> _Table:
    if columns and all(each.isdecimal() and int(each) for each in columns):
        return _Table(rows, [int(each) - 1 for each in columns])
    if columns and rows:
        widest = max((cells for _, cells in rows[:5]), key=len)
        missing = next((each for each in columns if _key(each) not in map(_key, widest)), columns[0])
        raise Mistake(f"{path}: {unknown('column', missing, widest)}")
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    if len(used) > 1:
        raise Mistake(
            f'{path}: it has {len(used)} columns, and no heading "Name", or "First name" and "Last name". '
            "Give the heading or number of each part of the names with --column."
        )
    texts = [cells[used[0]] for _, cells in rows]
    if texts and _is("|".join([_FIRST, _LAST, "(user|nick)names?", *_IDENTITIES.values()]), texts[0]):
        return _Table(rows[1:], used)
    if texts and _TITLE.search(texts[0]) and not all(map(_TITLE.search, texts)):
        raise Mistake(
            f'{path}:{rows[0][0]}: "{texts[0]}" may be a title. Put the heading "Name" above the first name.'
        )
    return _Table(rows, used)
