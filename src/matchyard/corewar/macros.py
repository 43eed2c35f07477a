"""The assembler's first pass: labels, EQU, FOR and `;assert`. What is left is a list of statements."""

import re
from difflib import get_close_matches
from itertools import pairwise, takewhile

from msgspec import Struct, structs

from matchyard.corewar.redcode import OPCODES, RedcodeError
from matchyard.corewar.source import TokenLine
from matchyard.corewar.symbols import DEEPEST_MACRO, Symbols, is_name

KEYWORDS = frozenset((*OPCODES, "ORG", "END", "PIN", "EQU", "FOR", "ROF"))
_LINE_WORK = 4
_MAX_LABELS = 7  # pMARS's limit, which also catches most prose
# pMARS drops the first digit after a single "=", so such an ;assert fails, or with one digit is not read.
_ONE_EQUALS = re.compile(r"\b([A-Z]+) = ([0-9]{2,})")
_SEAM = " "  # stands between a macro's last token and the rest of the line that used it


class Statement(Struct, frozen=True):
    """An instruction, ORG, END or PIN. Its tokens may still hold labels, and EQUs from further down."""

    line: int
    keyword: str
    tokens: list[str]


class _Loop(Struct):
    line: TokenLine
    counter: str
    times: int
    done: int = 0


class Expander:
    def __init__(self, symbols: Symbols, longest: int) -> None:
        self.statements: list[Statement] = []
        self.traced: list[int] = []
        self.static = False
        self.equates: dict[str, int] = {}  # the line of each EQU
        self._symbols = symbols
        self._longest = longest
        self._here = 0
        self._waiting: dict[str, None] = {}  # labels that have nothing to stand for yet
        self._loops: list[_Loop] = []
        self._open_macro: list[list[str]] | None = None  # the EQU that another EQU line would continue
        self._debugging = True
        self._tracing = ""

    def run(self, line: TokenLine | None) -> None:
        while line:
            self._symbols.line = line.number
            self._symbols.spend(len(line.tokens) + _LINE_WORK)
            if line.directive:
                self._directive(line)
                line = line.next
            else:
                line = self._code(line)
        if self._loops and not (self.statements and self.statements[-1].keyword == "END"):
            self._symbols.line = self._loops[-1].line.number
            self._symbols.warn("this FOR has no ROF, so its lines are not repeated.")

    def _code(self, line: TokenLine) -> TokenLine | None:
        """Handles a line, and gives the next."""
        symbols, tokens = self._symbols, line.tokens
        macro, self._open_macro = self._open_macro, None
        for at, token in enumerate(tokens):
            if token.upper() in KEYWORDS and token.isascii():
                if token.upper() == "EQU":
                    self._equate(macro, _seamless(tokens[at + 1 :]))
                    return line.next
                return self._keyword(line, token.upper(), tokens[at + 1 :])
            if token == _SEAM or (token == ":" and at and is_name(tokens[at - 1])):
                continue
            if not is_name(token):
                raise symbols.error(_not_an_instruction(tokens[:at], token))
            name = symbols.join(token)
            if name in symbols.constants or name == "CURLINE":
                raise symbols.error(f"{name} is predefined. Give this label another name.")
            if name in symbols.macros:
                return self._splice(line, name, tokens[at + 1 :])
            if name in symbols.labels or name in symbols.counters:
                if slip := _misspelling(tokens):
                    symbols.warn(f"this line is left out, since {slip}")
                else:
                    symbols.warn(f'"{name}" is already defined, so this line is left out.')
                if _SEAM in tokens[at:]:  # only the macro's part of it
                    return structs.replace(line, tokens=tokens[tokens.index(_SEAM, at) + 1 :])
                break
            if len(self._waiting) == _MAX_LABELS:
                raise symbols.error(f'more than {_MAX_LABELS} labels in a row. A comment starts with ";".')
            self._waiting[name] = None
        else:
            if len(tokens) > 1 and all(map(is_name, tokens)) and (slip := _misspelling(tokens)):
                symbols.warn(f"this line is taken for labels, since {slip}")
        return line.next

    def _equate(self, macro: list[list[str]] | None, tokens: list[str]) -> None:
        if self._waiting:
            macro = []
            self._symbols.macros.update(dict.fromkeys(self._waiting, macro))
            self.equates |= dict.fromkeys(self._waiting, self._symbols.line)
            self._waiting.clear()
        if macro is None:
            self._symbols.warn("this EQU has no label and continues no other, so it is left out.")
        else:
            macro.append(tokens)
        self._open_macro = macro

    def _splice(self, line: TokenLine, name: str, rest: list[str]) -> TokenLine:
        """Puts a macro's lines in place of its name."""
        *lines, last = self._symbols.macros[name]
        first = (lines[0] if lines else last)[:1]
        if first and not is_name(first[0]):
            taken = f'"{name}" is already defined by an EQU. Give this label another name.'
            raise self._symbols.error(_misspelling(line.tokens) or taken)
        if line.depth >= DEEPEST_MACRO:
            raise self._symbols.error(f'"{name}" expands without end. An EQU cannot use itself.')
        self._symbols.spend(len(lines))
        last = [*last, _SEAM, *rest] if rest else last
        spliced = TokenLine(line.number, last, line.next, depth=line.depth + 1)
        for tokens in reversed(lines):
            spliced = TokenLine(line.number, tokens, spliced, depth=line.depth + 1)
        return spliced

    def _keyword(self, line: TokenLine, keyword: str, tokens: list[str]) -> TokenLine | None:
        symbols = self._symbols
        if keyword == "ROF":
            return self._repeat(line)
        counter = self._waiting.popitem()[0] if keyword == "FOR" and self._waiting else ""
        symbols.labels.update(dict.fromkeys(self._waiting, self._here))
        self._waiting.clear()
        seam = tokens.index(_SEAM) if _SEAM in tokens and keyword in OPCODES else len(tokens)
        tokens = symbols.expand(_seamless(tokens[:seam]), self._here) + self._after_seam(tokens[seam:])
        if keyword == "FOR":
            times = symbols.value(tokens, self._here)
            if times <= 0:
                return self._skip(line)
            self._loops.append(_Loop(line, counter, times))
            return self._repeat(line)
        self.statements.append(Statement(line.number, keyword, tokens))
        if keyword in OPCODES:
            self._count()
        return None if keyword == "END" else line.next

    def _after_seam(self, tokens: list[str]) -> list[str]:
        """Where a macro gives the opcode, pMARS has counted the instruction before it reads the rest.

        So there CURLINE is one too many, and labels that are already defined are one too few.
        """
        symbols, here = self._symbols, self._here + 1
        tokens = symbols.expand(_seamless(tokens), here)
        for at, token in enumerate(tokens):
            if token in symbols.labels and tokens[at - 1 : at] != ["."]:
                symbols.warn(f'as in pMARS, "{token}" is one cell short, as an EQU gives the opcode.')
                tokens[at] = str(symbols.labels[token] - here)
        return tokens

    def _count(self) -> None:
        if self._here == self._longest:
            raise self._symbols.error(f"the warrior is too long. Cut it to {self._longest} instructions.")
        if self._tracing:
            self.traced.append(self._here)
        if self._tracing == "break":
            self._tracing = ""
        self._here += 1

    def _repeat(self, line: TokenLine) -> TokenLine | None:
        if not self._loops:
            raise self._symbols.error("this ROF has no FOR. Remove it, or add the FOR.")
        loop = self._loops[-1]
        if loop.done == loop.times:
            self._symbols.counters.pop(self._loops.pop().counter, None)
            return line.next
        loop.done += 1
        if loop.counter:
            self._symbols.counters[loop.counter] = loop.done
        return loop.line.next

    def _skip(self, opening: TokenLine) -> TokenLine | None:
        """Returns the line after the matching ROF. Prose may lie between, so only leading words count."""
        depth, line = 1, opening.next
        while line and depth:
            self._symbols.spend(len(line.tokens) + 1)
            for token in () if line.directive else line.tokens:
                if token.upper() in KEYWORDS or not is_name(token) or "&" in token:
                    depth += {"FOR": 1, "ROF": -1}.get(token.upper(), 0)
                    break
            line = line.next
        if depth:
            self._symbols.warn("this FOR has no ROF, so the rest of the file is left out.")
        return line

    def _directive(self, line: TokenLine) -> None:
        option = "".join(line.tokens[:1]).lower()
        if line.directive == "assert":
            self._assert(line.tokens)
        elif line.directive == "debug":
            self._debugging = option != "off"
            self.static = option == "static" or (self.static and option == "off")
        elif self._debugging:
            self._tracing = "" if (line.directive, option) == ("trace", "off") else line.directive

    def _assert(self, tokens: list[str]) -> None:
        symbols = self._symbols
        slip = _ONE_EQUALS.search(" ".join(tokens))
        if slip and slip[1] in symbols.constants and not self._open_macro:
            raise symbols.error(f'"=" does not compare. Write "{slip[1]}=={slip[2]}".')
        registers = dict(symbols.registers) if self._open_macro else symbols.registers
        try:
            holds = symbols.value(symbols.expand(tokens, self._here), self._here)
        except RedcodeError as error:
            symbols.warn(f"this ;assert is not checked: {error.message}")
            holds = True
        symbols.registers = registers  # pMARS never reads an ;assert that directly follows an EQU
        if not holds and self._open_macro:
            symbols.warn("this ;assert fails, but one that directly follows an EQU does not count.")
        elif not holds:
            used = [f"{name} is {value}" for name, value in symbols.constants.items() if name in tokens]
            here = f" Here {' and '.join(used)}." if used else ""
            raise symbols.error(f"this ;assert fails, so the warrior is not meant for these settings.{here}")


def _seamless(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token != _SEAM]


def _not_an_instruction(labels: list[str], token: str) -> str:
    if labels and token[1:] == ":":
        return f'a colon must directly follow its label. Write "{labels[-1]}:".'
    return (
        _misspelling([*labels, token]) or f'expected an opcode before "{token}". A comment starts with ";".'
    )


def _misspelling(tokens: list[str]) -> str:
    """Points out a word that is like an opcode and has operands after it, in a line that has no opcode."""
    if any(token.upper() in KEYWORDS for token in tokens):
        return ""
    followed = pairwise(token for token in tokens if token != ":")
    leading = takewhile(lambda pair: is_name(pair[0]), followed)
    words = [word for word, after in leading if after != ","][:-4:-1]
    pairs = [(word, near) for word in words for near in OPCODES if sorted(near) == sorted(word.upper())]
    pairs += [(word, near) for word in words for near in get_close_matches(word.upper()[:80], OPCODES, n=1)]
    return next((f'"{word}" is not an opcode. Did you mean {near}?' for word, near in pairs), "")
