"""Reads the TOML files that people write, contest.toml and bot.toml, and the commands in them."""

import io
import re
import shlex
import tomllib
import unicodedata
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Generic, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct, structs

from matchyard.contest.entries.entry import Command
from matchyard.core.errors import Attempt, Mistake, gathering, unknown
from matchyard.core.options import options

MAX_TEXT = 2**20
Memory = Literal["keep", "fresh"]
T = TypeVar("T", bound=Struct)

_TOO_LONG = f"it is over {MAX_TEXT >> 20} MB, which is too long for this file."
_SHELL_SYNTAX = re.compile(r"&&|[|;<>`]|\$[({A-Za-z_]|&(\s|$)")
_QUOTED = re.compile(r"""'[^']*'|"(\\.|[^"\\])*"|\\.""")


class BotSettings(Struct, frozen=True):
    run: str | None = None
    build: str | None = None
    protocol: str | None = None
    memory: Memory | None = None


def checked_file(path: Path) -> Path:
    """Returns the path of a text file, once it is known to exist and to be of a sensible size."""
    if not path.is_file():
        raise Mistake(f"{path}: there is no such file.")
    if path.stat().st_size > MAX_TEXT:
        raise Mistake(f"{path}: {_TOO_LONG}")
    return path


def read_text(path: Path, content: bytes | None = None) -> str:
    """`content` stands in for the file's, where the path leads into a zip."""
    if content is not None and len(content) > MAX_TEXT:
        raise Mistake(f"{path}: {_TOO_LONG}")
    try:
        raw = io.BytesIO(checked_file(path).read_bytes() if content is None else content)
        return io.TextIOWrapper(raw, "utf-8-sig").read().replace("\N{NO-BREAK SPACE}", " ")  # from a web page
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Mistake(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None


class SettingsFile(Generic[T]):
    """Keys, and the words that they choose from, are read in any case of letters."""

    def __init__(
        self, path: Path | None, defaults: T, attempt: Attempt | None = None, content: bytes | None = None
    ) -> None:
        """With `attempt`, a bad key is noted there and keeps its default."""
        self.path, self._defaults = path, defaults
        self._text = read_text(path, content) if path else ""
        try:
            table = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:  # a huge number is no TOMLDecodeError
            line = re.search(r"at line (\d+)", str(error))
            where = f"{path}:{line[1]}" if line else path
            raise Mistake(f"{where}: not valid TOML: {error}. {_advice(self._text, line)}") from None
        with nullcontext(attempt) if attempt else gathering() as attempt:
            given = self._table(table, defaults, attempt)
        self.given = given.keys()
        self.values = structs.replace(defaults, **given)

    def where(self, key: str) -> str:
        """Returns the file's path, with the line that sets `key`."""
        found = re.search(
            rf"""^[ \t\["']*{re.escape(key)}(?![\w-])""", self._text, re.MULTILINE | re.IGNORECASE
        )
        return f"{self.path}:{self._text.count(chr(10), 0, found.start()) + 1}" if found else str(self.path)

    def command(self, key: str) -> Command | None:
        text = getattr(self.values, key)
        return read_command(text, self.where(key)) if text else None

    def _table(self, table: dict[str, object], defaults: Struct, attempt: Attempt) -> dict[str, object]:
        given: dict[str, object] = {}
        for key, value in table.items():
            with attempt():
                if key.lower() in given:
                    raise Mistake(f'{self.where(key)}: "{key.lower()}" is set twice.')
                given[key.lower()] = self._checked(key.lower(), value, defaults, attempt)
        return given

    def _checked(self, key: str, value: object, defaults: Struct, attempt: Attempt) -> object:
        annotations = {field.name: field.type for field in structs.fields(defaults)}
        if key not in annotations:
            if defaults is not self._defaults and key in self._defaults.__struct_fields__:
                raise Mistake(f'{self.where(key)}: "{key}" belongs above the first line in [brackets].')
            raise Mistake(f"{self.where(key)}: {unknown('key', key, annotations)}")
        if isinstance(inner := getattr(defaults, key), Struct):
            if not isinstance(value, dict):
                raise Mistake(f"{self.where(key)}: {key} is a table. Write [{key}], and its keys below that.")
            return structs.replace(inner, **self._table(value, inner, attempt))
        option = next((option for option in options(defaults) if option.name == key), None)
        if option and option.choices and isinstance(value, str):
            value = value.lower()
        try:
            return msgspec.convert(value, annotations[key])
        except msgspec.ValidationError:
            allowed = option.allowed() if option else _described(annotations[key])
            shown = value if isinstance(value, date) else repr(value)
            raise Mistake(f"{self.where(key)}: {key} must be {allowed}, not {shown}.") from None


def _described(annotation: object) -> str:
    """Returns what a key may be, if it is no flag, number or word."""
    metas = [meta for kind in get_args(annotation) for meta in getattr(kind, "__metadata__", ())]
    return next(filter(None, (meta.description for meta in metas)), 'a list such as ["one", "two"]')


def _advice(text: str, line: re.Match[str] | None) -> str:
    """Returns how to mend the line that TOML refuses. With no line, the error is at the end of the text."""
    value = text.split("\n")[int(line[1]) - 1 if line else -1].partition("=")[2].strip()
    if re.match(r"[-+]?\d*,\d", value):
        return "A number takes a decimal point and no comma, as in 0.5 or 1000."
    if re.match(r"[-+]?\.?\d", value):
        return "A number is written as in 0.5 or 1000, with no unit. Text needs straight quotes."
    return 'Text needs straight quotes, as in key = "text".'


def read_command(text: str, origin: str) -> Command:
    """Splits words as a shell does. No shell runs them, so what only a shell understands is refused."""
    try:
        words = shlex.split(unicodedata.normalize("NFC", text))
    except ValueError as error:
        raise Mistake(f"{origin}: cannot split the command: {str(error).lower()}.") from None
    if not words or not words[0] or "\0" in text:
        raise Mistake(f"{origin}: the command is empty or not text.")
    if syntax := _SHELL_SYNTAX.search(_QUOTED.sub("", text)):
        raise Mistake(
            f'{origin}: no shell runs commands, so "{syntax[0].strip()}" cannot work. Put the steps in a '
            'script and run "sh script.sh", or compile with build = "..." in the entry\'s bot.toml.'
        )
    return Command(tuple(words), origin)
