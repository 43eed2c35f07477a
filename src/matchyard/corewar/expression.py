"""Redcode's arithmetic: C's operators on 64-bit integers, and the registers a to z."""

import operator
import re
from collections.abc import Callable

_TOKEN = re.compile(r"\w+|[=!<>]=|&&|\|\||\S", re.ASCII)
_DEEPEST = 200
_MAX_DIGITS = 18


class BadExpression(ValueError):
    """The message is a sentence that says what is wrong, but not where."""


def _divide(x: int, y: int) -> int:
    if y == 0:
        raise BadExpression("this divides by zero. Check what follows / or %.")
    return abs(x) // abs(y) if (x < 0) == (y < 0) else -(abs(x) // abs(y))


_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "!": operator.not_}
# With how tightly each binds. Unlike C, pMARS puts all the comparisons on one level.
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda x, y: bool(x or y)),
    "&&": (2, lambda x, y: bool(x and y)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (3, operator.lt),
    ">": (3, operator.gt),
    "<=": (3, operator.le),
    ">=": (3, operator.ge),
    "+": (4, operator.add),
    "-": (4, operator.sub),
    "*": (5, operator.mul),
    "/": (5, _divide),
    "%": (5, lambda x, y: x - y * _divide(x, y)),
}
_TIGHTEST = 6


def evaluate(text: str, registers: dict[str, int]) -> int:
    """Works out `text`, in which `x=...` sets a register. Registers are lower case, and start at 0."""
    tokens = ["", *reversed(_TOKEN.findall(text))]  # the next one is last, and "" is the end
    value = _expression(tokens, registers, 0, 0)
    if tokens[-1] == ")":
        raise BadExpression('a ")" has no "(".')
    if tokens[-1]:
        raise BadExpression(f'expected an operator or a comma before "{tokens[-1]}".')
    return value


def _expression(tokens: list[str], registers: dict[str, int], above: int, depth: int) -> int:
    """Consumes operands for as long as the operators between them bind more tightly than `above`."""
    if depth > _DEEPEST:
        raise BadExpression(f"the expression is nested more than {_DEEPEST} deep.")
    value = _operand(tokens, registers, depth + 1)
    while (binary := _BINARY.get(tokens[-1])) and binary[0] > above:
        tokens.pop()
        value = binary[1](value, _expression(tokens, registers, binary[0], depth + 1))
        value = (value + 2**63) % 2**64 - 2**63
    return value


def _operand(tokens: list[str], registers: dict[str, int], depth: int) -> int:
    token = tokens.pop()
    if token.isascii() and token.isdigit():
        if len(token) > _MAX_DIGITS:
            raise BadExpression(f"a number has more than {_MAX_DIGITS} digits.")
        return int(token)
    if token in _UNARY:
        return int(_UNARY[token](_expression(tokens, registers, _TIGHTEST, depth)))
    if token == "(":
        value = _expression(tokens, registers, 0, depth)
        if (closing := tokens.pop()) != ")":
            raise BadExpression(f'expected ")" before "{closing}".' if closing else 'a "(" has no ")".')
        return value
    if not (token.isascii() and token.isidentifier()):
        raise BadExpression(
            f'expected a number or a label, not "{token}".' if token else "a number is missing."
        )
    if len(token) > 1:
        raise BadExpression(f'"{token}" is not defined.')
    if tokens[-1] == "=":
        tokens.pop()
        registers[token.lower()] = _expression(tokens, registers, 0, depth)
    return registers.get(token.lower(), 0)
