"""Finds the warrior in a file's text, and cuts it into lines of tokens."""

import re
from os import PathLike

from msgspec import Struct

from matchyard.core.errors import Mistake
from matchyard.corewar.redcode import RedcodeError

LARGEST_SOURCE = 1_000_000

_END_OF_FILE = "\x1a"  # Ctrl-Z, with which DOS's editors ended a file. In a comment it is only text.
_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}
NEWLINE = re.compile(r"\r{0,2}\n|\r")  # two CRs are left by a file that was converted twice
_REDCODE = re.compile(r"\s*;redcode\b", re.IGNORECASE | re.ASCII)
_DIRECTIVE = re.compile(r"\s*(name|author|assert|debug|trace|break)\b\s*(.*)", re.IGNORECASE | re.ASCII)
# A token's length is bounded so that counting tokens bounds the work. pMARS's whole line is no longer.
_NAME = "[A-Za-z_][A-Za-z0-9_]{0,255}"
_TOKEN = re.compile(rf"{_NAME}(?:&{_NAME}){{0,16}}|[0-9]{{1,255}}|\s:|\S")


class TokenLine(Struct, frozen=True):
    """A link in a chain of lines, so that a macro can put its own in front and a loop can go back."""

    number: int
    tokens: list[str]
    next: "TokenLine | None"
    directive: str = ""
    """For a comment such as `;assert`, its word. The tokens are what follows it."""
    depth: int = 0
    """How many macros deep the line was written."""


def read_file(path: str | PathLike[str]) -> bytes:
    """Reads no more of the file than the assembler needs in order to take or refuse it."""
    try:
        with open(path, "rb") as file:
            return file.read(LARGEST_SOURCE + 1)
    except OSError as error:
        raise Mistake(f"{path}: cannot read the warrior: {error.strerror}.") from None


def legible(text: str) -> str:
    """Makes a source's text fit for people. Bytes that are not UTF-8 are Latin-1, as in most old warriors."""
    return text.translate(_LATIN_1)


def lines_of(source: str | bytes) -> list[str]:
    """Returns the lines as the assembler numbers them. A byte that is not UTF-8 is kept as a surrogate."""
    text = source if isinstance(source, str) else source.decode("utf-8-sig", "surrogateescape")
    return NEWLINE.split(text + "\n")


def read(source: str | bytes, file: str) -> tuple[TokenLine | None, dict[str, str]]:
    """Returns the first line of code, and the `name` and `author` where the file gives them.

    The code runs from the first `;redcode`, if there is one, to the second.
    """
    if len(source) > LARGEST_SOURCE:
        raise RedcodeError(file, 1, f"a warrior's file may have up to {LARGEST_SOURCE:,} bytes.")
    lines = lines_of(source)
    if "\0" in "\n".join(lines[:4])[:4]:
        raise RedcodeError(file, 1, "this is not plain text. If it is UTF-16, save it as UTF-8.")
    found: list[tuple[int, str, str]] = []
    byline: dict[str, str] = {}
    begun, carried = False, ""
    for number, line in enumerate(lines, 1):
        code, semicolon, comment = line.partition("\0")[0].partition(";")  # pMARS stops at a NUL
        code, ended, _ = code.partition(_END_OF_FILE)
        if ended:
            found += [(number, carried + code, "")] * bool((carried + code).strip())
            break
        if code.endswith("\\") and not semicolon:
            carried += code[:-1]
            continue
        code, carried = carried + code, ""
        if code.strip():
            found.append((number, code, ""))
        elif _REDCODE.match(line):
            if begun:
                break
            begun, found = True, []
        elif directive := _DIRECTIVE.match(comment):
            word = directive[1].lower()
            if word in ("name", "author"):
                byline[word] = directive[2]
            else:
                found.append((number, directive[2].partition(";")[0], word))
    first = None
    for number, code, word in reversed(found):
        first = TokenLine(number, _TOKEN.findall(code), first, word)
    return first, byline


def split_warriors(stream: bytes) -> list[bytes]:
    """Returns the sources in a stream of several, each of which begins with `;redcode`."""
    head, *rest = re.split(rb"(?im)^(?=[ \t]*;redcode\b)", stream)
    return [head + b"".join(rest[:1]), *rest[1:]]
