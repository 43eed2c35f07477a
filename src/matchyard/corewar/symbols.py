"""What the names in a warrior stand for. As in pMARS, they are replaced as text before any arithmetic."""

from difflib import get_close_matches
from itertools import chain, islice

from matchyard.corewar.expression import BadExpression, evaluate
from matchyard.corewar.redcode import RedcodeError

DEEPEST_MACRO = 200
# In tokens handled. It takes a fraction of a second, and is far more than published warriors need.
_MAX_WORK = 600_000


def is_name(token: str) -> bool:
    return token.isascii() and token[0].isidentifier()


class Symbols:
    """Also keeps the line that is being worked on, for messages."""

    def __init__(self, file: str, constants: dict[str, int], registers: dict[str, int]) -> None:
        self.file = file
        self.line = 1
        self.constants = constants
        self.defaults: dict[str, int] = {}  # constants that older warriors may define for themselves
        self.registers = registers
        self.macros = {name: [[str(value)]] for name, value in constants.items()}
        self.labels: dict[str, int] = {}
        self.counters: dict[str, int] = {}
        self.warnings: dict[str, None] = {}
        self._work = 0

    def error(self, message: str) -> RedcodeError:
        return RedcodeError(self.file, self.line, message)

    def warn(self, message: str) -> None:
        self.warnings[f"{self.file}:{self.line}: warning: {message}"] = None

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise self.error("the macros expand too far. Check the FOR counts and the EQUs that lead here.")

    def join(self, token: str) -> str:
        """Puts counters into a name: `x&i` is `x01` the first time round the loop that counts `i`."""
        if "&" not in token[1:]:
            return token
        stem, *counters = token.split("&")
        for counter in counters:
            if counter not in self.counters:
                raise self.error(f'in "{token}", "{counter}" must be the counter of a FOR around this line.')
        return stem + "".join(f"{self.counters[counter]:02}" for counter in counters)

    def expand(self, tokens: list[str], here: int | None, within: tuple[str, ...] = ()) -> list[str]:
        """Replaces the EQUs and counters that are known so far, and CURLINE if it is given as `here`."""
        self.spend(len(tokens) + len(within))
        expanded: list[str] = []
        previous = ""
        for token in tokens:
            name = self.join(token)
            if previous == ".":  # a modifier, even if something has the same name
                pieces = [name]
            elif name in self.counters:
                pieces = [f"{self.counters[name]:02}"]
            elif name in self.macros:
                pieces = self.expand(self._inline(name, within), here, (*within, name))
            else:
                pieces = [str(here) if name == "CURLINE" and here is not None else name]
            if previous.isdigit() and pieces and pieces[0].isdigit() and here is not None:
                self.warn("two numbers with no comma between them are read as one.")
                pieces[0] = expanded.pop() + pieces[0]
                self.spend(len(pieces[0]))
            expanded += pieces
            previous = token
        return expanded

    def _inline(self, name: str, within: tuple[str, ...]) -> list[str]:
        if name in within:
            raise self.error(f'"{name}" is defined in terms of itself: {" > ".join((*within, name))}.')
        if len(within) >= DEEPEST_MACRO:
            raise self.error(f'"{within[0]}" is more than {DEEPEST_MACRO} EQUs deep.')
        if len(self.macros[name]) > 1:
            raise self.error(f'"{name}" is an EQU of several lines, so it cannot be part of an operand.')
        return self.macros[name][0]

    def value(self, tokens: list[str], here: int) -> int:
        """Evaluates expanded tokens, in which a label is its distance from `here`."""
        self.spend(len(tokens) + 4)
        words = []
        for token in tokens:
            if token in self.labels:
                words.append(f" {self.labels[token] - here} ")
            elif token in self.defaults:
                words.append(f" {self.defaults[token]} ")
            elif len(token) > 1 and is_name(token):
                raise self.error(self._undefined(token))
            else:  # two marks make one operator even with a space between them
                words.append(f" {token} " if token.isalnum() else token)
        try:
            return evaluate("".join(words), self.registers)
        except BadExpression as problem:
            raise self.error(str(problem)) from None

    def _undefined(self, name: str) -> str:
        """Labels differ by case, but a name that does so is the likeliest to have been meant."""
        names = {other.lower(): other for other in islice(chain(self.labels, self.macros), 500)}
        self.spend(200 * len(names))  # an ;assert in a loop can come here again and again
        for near in get_close_matches(name.lower(), names, n=1):
            return f'"{name}" is not defined. Did you mean "{names[near]}"?'
        return f'"{name}" is not defined. Make it a label or an EQU, or put ";" before a comment.'
