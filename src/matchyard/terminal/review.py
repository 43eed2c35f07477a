"""Prints one game's review, and a bot's rerun."""

from collections.abc import Sequence

import msgspec
from rich.text import Text

from matchyard.contest.experiments.rerun import Rerun
from matchyard.contest.report.tables import duration, number
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Move, choices
from matchyard.core.moves import position
from matchyard.core.record import Fault, Record
from matchyard.core.text import printable
from matchyard.terminal.board import draw_board
from matchyard.terminal.console import console

SHOWN_FAULTS = 3
SHOWN_STEPS = 200


def say(text: str = "", style: str = "") -> None:
    console().print(Text(printable(text), style), soft_wrap=True)


def print_heading(title: str, names: Sequence[str], record: Record, loaded: LoadedGame | None) -> None:
    seats = [f"{name} ({loaded.seat_name(seat)})" if loaded else name for seat, name in enumerate(names)]
    say(f"{title}: {' v '.join(seats)}", "bold")
    say(f"{record.outcome.summary(names)}.")
    if record.moves:
        print_moves(
            f"Moves (the first {record.opening} were given)" if record.opening else "Moves", record.moves
        )


def print_moves(title: str, steps: Sequence[Move]) -> None:
    separator = ", " if any(" " in step for step in steps) else " "
    more = f" ... ({len(steps):,} in all)" if len(steps) > SHOWN_STEPS else ""
    say(f"{title}: {separator.join(steps[:SHOWN_STEPS])}{more}")


def print_position(loaded: LoadedGame, record: Record, step: int, better: Move | None = None) -> None:
    """Prints the board before a step, with the move that was played and a better one marked."""
    game, view = loaded.game, loaded.definition.board
    state = position(game, record.moves[:step])
    asked = () if game.outcome(state) else choices(game.turn(state))
    marks = {}
    if len(asked) == 1 and step < len(record.moves) and better:
        marks = {record.moves[step]: Text("?", "bold yellow"), better: Text("!", "bold green")}
    key = " (? was played, ! is better)" if marks and view else ""
    say(f"\nBefore move {step + 1}{key}:" if asked else "\nAt the end:")
    if view:
        console().print(draw_board(view(game, state), asked[0].moves if len(asked) == 1 else (), marks))
    else:
        say(msgspec.json.encode(game.show(state)).decode())


def print_notes(names: Sequence[str], record: Record, step: int) -> None:
    for note in record.notes:
        if note.step == step:
            say(f"\nWhat {names[note.seat]} logged:\n{_indented(note.text)}")


def print_reports(names: Sequence[str], record: Record, step: int | None) -> None:
    """Prints the numbers of a game that an outside referee played, and the bots' logs of a move."""
    for name, numbers in zip(names, record.numbers, strict=False):
        if numbers:
            say(f"{name}: {', '.join(f'{key} {number(value)}' for key, value in numbers.items())}")
    if step is not None and not any(fault.step == step for fault in record.faults):
        print_notes(names, record, step)
    options = " and ".join(f"--{name} FILE" for name in record.files)
    say(f"\nTo write out the referee's {' and '.join(record.files)}, add {options}.")


def print_faults(names: Sequence[str], faults: Sequence[Fault]) -> None:
    for fault in faults[:SHOWN_FAULTS]:
        say(f"\nMove {fault.step + 1}, {names[fault.seat]}, {fault.kind}: {fault.detail}", "bold")
        print_exchange(fault.request, fault.reply, fault.stderr, fault.seconds)
    if rest := faults[SHOWN_FAULTS:]:
        say(f"\n--move N shows the other faults, at moves {' '.join(str(fault.step + 1) for fault in rest)}.")


def print_rerun(again: Rerun) -> None:
    result = f"faults, {again.fault}" if again.fault else f"plays {again.move}"
    say(f"\nWith no clock, {again.name} {result}.", "bold")
    print_exchange(again.request, again.reply, again.stderr, again.seconds)
    if again.strayed is not None:
        say(
            f"At move {again.strayed + 1} it chose otherwise than in the game, which went on as recorded. "
            "If it keeps a board of its own, that now differs."
        )


def print_exchange(request: str, reply: str, stderr: str, seconds: float | None = None) -> None:
    for title, text in (("Input", request), ("Reply", reply), ("Stderr", stderr)):
        if text.strip():
            say(f"{title}:\n{_indented(text)}")
        elif title != "Input":  # a bot that plays inside the runner is sent no text
            say(f"{title}: nothing")
    if seconds is not None:
        say(f"CPU time: {duration(seconds)}")


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.rstrip("\n").split("\n"))
