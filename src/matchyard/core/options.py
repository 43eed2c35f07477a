"""The text `name:option=value,...`, which names a game or a bot. The options are a struct's fields."""

import math
from typing import TypeVar

import msgspec
from msgspec import Struct, inspect, structs

from matchyard.core.errors import Mistake, unknown

T = TypeVar("T", bound=Struct)
Value = bool | int | float | str | None

_SCALARS = (inspect.BoolType, inspect.IntType, inspect.FloatType, inspect.StrType, inspect.LiteralType)


class Option(Struct, frozen=True, omit_defaults=True):
    """One option's present value, and what else it may be."""

    name: str
    value: Value
    kind: str
    choices: tuple[Value, ...] = ()
    lowest: float | None = None
    highest: float | None = None

    def written(self) -> str:
        return _write(self.value)

    def allowed(self) -> str:
        """Returns what a user may write, in words."""
        if self.choices:
            return " or ".join(map(_write, self.choices))
        lowest = "" if self.lowest is None else f" from {self.lowest:,}"
        highest = "" if self.highest is None else f" up to {self.highest:,}"
        return "text in quotes" if self.kind == "text" else f"a {self.kind}{lowest}{highest}"


def options(subject: Struct) -> list[Option]:
    """Returns the fields that a user can set: those that hold a flag, a number or a word."""
    found = []
    for field in structs.fields(subject):
        value = getattr(subject, field.name)
        if not isinstance(value, Value):
            continue
        info = inspect.type_info(field.type)
        info = info.type if isinstance(info, inspect.Metadata) else info
        for kind in info.types if isinstance(info, inspect.UnionType) else [info]:
            kind = kind.type if isinstance(kind, inspect.Metadata) else kind
            if isinstance(kind, _SCALARS):
                found.append(_describe(field.name, value, kind))
                break
    return found


def _describe(name: str, value: Value, kind: inspect.Type) -> Option:
    match kind:
        case inspect.BoolType():
            return Option(name, value, "flag", (True, False))
        case inspect.LiteralType():
            return Option(name, value, "choice", tuple(kind.values))
        case inspect.IntType() | inspect.FloatType():
            word = "whole number" if isinstance(kind, inspect.IntType) else "number"
            lowest = kind.gt if kind.ge is None else kind.ge
            return Option(name, value, word, (), lowest, kind.lt if kind.le is None else kind.le)
    return Option(name, value, "text")


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Returns the name, and the options as they were written."""
    name, _, rest = text.partition(":")
    given: dict[str, str] = {}
    for part in filter(str.strip, rest.split(",")):
        key, equals, value = part.partition("=")
        key = key.strip().lower()
        if not equals:
            raise Mistake(f'{text}: "{part.strip()}" has no value. Write options as name:option=value,...')
        if key in given:
            raise Mistake(f'{text}: the option "{key}" is given twice.')
        given[key] = value.strip()
    return name.strip(), given


def with_options(name: str, subject: T, given: dict[str, str]) -> T:
    """Returns a fresh copy of `subject` with some options changed. `name` is for messages."""
    values = structs.asdict(subject)
    known = {option.name.lower(): option for option in options(subject)} if given else {}
    for key, text in given.items():
        if key not in known:
            raise Mistake(f"{name}: {unknown('option', key, known)}")
        own = known[key].name
        annotation = next(field.type for field in structs.fields(subject) if field.name == own)
        try:
            values[own] = _read(text, known[key], annotation)
        except ValueError:
            raise Mistake(f'{name}: {key} must be {known[key].allowed()}, not "{text}".') from None
    try:
        return type(subject)(**values)
    except ValueError as error:  # a __post_init__ that refuses the combination
        raise Mistake(f"{name}: {error}") from None


def _read(text: str, option: Option, annotation: object) -> object:
    for choice in option.choices:
        if _write(choice).lower() == text.lower():
            return choice
    try:
        value = msgspec.convert(text, annotation, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(text) from error
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(text)
    return value


def join_options(name: str, subject: T, defaults: T) -> str:
    """Writes `subject` as text: its name, and its options but for those that `defaults` shares."""
    shown = [
        f"{field}={_write(getattr(subject, field))}"
        for field in subject.__struct_fields__
        if getattr(subject, field) != getattr(defaults, field)
    ]
    return f"{name}:{','.join(shown)}" if shown else name


def written_options(subject: Struct) -> str:
    """Writes every option that has a value, as in `size=3,misere=false`."""
    return ",".join(f"{each.name}={each.written()}" for each in options(subject) if each.value is not None)


def _write(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
