"""The prompt of `matchyard debug`."""

import sys
from collections.abc import Callable
from contextlib import suppress

import click

from matchyard.core.errors import Mistake, unknown
from matchyard.core.text import printable
from matchyard.corewar.debugger import Debugger

HELP = """\
step [N]      Run one instruction, or N. Enter repeats a move.
back [N]      Undo one instruction, or N.
continue      Run to a breakpoint, a write to a watched cell, or the end.
reverse       The same, backwards.
goto WHEN     Go to a cycle, or to start, death or end.
break PLACE   Stop before this instruction, or a copy of it, runs.
watch PLACE   Stop before an instruction writes to this cell.
delete        Remove all breakpoints and watches.
list [PLACE]  Show the cells around a place.
who [PLACE]   Say who wrote a cell, and when.
processes     Show each warrior's processes, the next to run first.
why           Explain the death again.
quit          Leave.
A PLACE is an address, a label such as bomb or bomb+2, or line 7. Put 2: first for the first rival's.
The start of a command will do: s is step, b is back, and br is break."""


class Prompt:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._moves: dict[str, Callable[[str], str | None]] = {
            "step": lambda count: debugger.go_to(debugger.at + _number(count or "1")),
            "back": lambda count: debugger.go_to(debugger.at - _number(count or "1")),
            "continue": lambda _: debugger.run(1),
            "reverse": lambda _: debugger.run(-1),
            "goto": self._go_to,
        }
        self._others: dict[str, Callable[[str], list[str] | None]] = {
            "break": debugger.add_breakpoint,
            "watch": debugger.watch,
            "delete": lambda _: debugger.clear(),
            "list": debugger.listing,
            "who": debugger.who,
            "processes": lambda _: debugger.queues(),
            "why": lambda _: debugger.report(),
            "help": lambda _: [HELP],
        }
        self._last_move = ""

    def run(self) -> None:
        """Reads commands until `quit` or the end of the input, which may be a script."""
        typed = sys.stdin.isatty()
        if typed:
            with suppress(ImportError):
                import readline  # noqa: F401 (importing it gives `input` its history)
            click.echo(f"\n{self._debugger.status()}\nType help for the commands.")
        with suppress(EOFError):
            while True:
                line = input("(debug) " if typed else "").strip() or (self._last_move if typed else "")
                if line and not typed:
                    click.echo(f"(debug) {printable(line)}")
                try:
                    if line and not self._obey(line):
                        return
                except Mistake as mistake:
                    click.echo(printable(str(mistake)), err=True)

    def _obey(self, line: str) -> bool:
        """Carries out a command. Returns False for `quit`."""
        word, argument = [*line.split(maxsplit=1), ""][:2]
        names = [*self._moves, *self._others, "quit"]
        name = next((name for name in names if name.startswith(word.lower())), None)
        if name is None:
            raise Mistake(unknown("command", word, names))
        if name in self._moves:
            self._last_move = line
            click.echo("\n".join(filter(None, [self._moves[name](argument), self._debugger.status()])))
        elif name in self._others and (answer := self._others[name](argument)):
            click.echo("\n".join(answer))
        return name != "quit"

    def _go_to(self, when: str) -> None:
        debugger = self._debugger
        end = len(debugger.history)
        steps = {"start": 0, "end": end, "death": debugger.death.step if debugger.death else end}
        if when.lower() in steps:
            debugger.go_to(steps[when.lower()])
        else:
            debugger.go_to_cycle(_number(when))


def _number(text: str) -> int:
    try:
        return int(text.replace(",", ""))
    except ValueError:
        raise Mistake(f'Give a whole number, not "{text}".') from None
