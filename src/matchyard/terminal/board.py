"""Any game's board, in text that is clear with or without colour."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from matchyard.boards.colours import seat_colour
from matchyard.core.board import Board, Cell
from matchyard.core.game import Move
from matchyard.core.text import printable

SEAT_STYLES = ("bold red", "bold blue", "bold green", "bold yellow", "bold magenta", "bold cyan")
MARK_WIDTH = 11
"""A longer mark is wrapped."""

Face = list[Text]
"""The lines that a cell shows."""


def draw_board(
    board: Board, legal: Container[Move] = (), overlay: Mapping[Move, Text] = {}
) -> RenderableType:
    """An empty cell shows its name, or a dot if none of its moves is legal. A lit mark is in brackets.

    `overlay` gives text to show in a move's cell. A board too wide for the terminal is cut into strips.
    """
    faces = [[_face(cell, legal, overlay) if cell else [] for cell in row] for row in board.rows]
    return _Drawing(board, faces)


def seat_style(seat: int | None) -> str:
    if seat is None:
        return "bold"
    return SEAT_STYLES[seat] if seat < len(SEAT_STYLES) else f"bold {seat_colour(seat)}"


def _face(cell: Cell, legal: Container[Move], overlay: Mapping[Move, Text]) -> Face:
    playable = any(move in legal for move in cell.moves)
    notes = [
        Text.assemble(f"{printable(move)} " if len(cell.moves) > 1 else "", overlay[move])
        for move in cell.moves
        if move in overlay
    ]
    if cell.mark:
        style = seat_style(cell.seat) + (" reverse" if cell.lit else "")
        mark = printable(f"[{cell.mark}]" if cell.lit else cell.mark)
        return [Text(line, style) for line in wrap(mark, MARK_WIDTH)] + notes
    name = cell.name if playable or not cell.moves else ""
    return notes or [Text(printable(name) or "·", "dim" if cell.seat is None else seat_style(cell.seat))]


class _Drawing:
    def __init__(self, board: Board, faces: list[list[Face]]) -> None:
        self.caption = board.caption
        self.faces = faces
        self.columns = max(map(len, faces), default=0)
        every = [face for row in faces for face in row]
        # One space on each side, which a lit mark's brackets take, so that a win does not move the cells.
        self.width = max((_width(line) for face in every for line in face), default=1)
        # Marks with spaces in them, and faces of several lines, run together without rules between.
        crowded = any(len(face) > 1 or " " in face[0].plain for face in every if face)
        self.block = board.block or ((1, 1) if crowded else (len(faces), self.columns))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for number, strip in enumerate(self._strips(options.max_width)):
            if number:
                yield Text()
            yield from self._lines(strip)
        if self.caption:
            yield Text(printable(self.caption))

    def _strips(self, room: int) -> Iterator[list[range]]:
        """Yields the runs of columns between rules, in groups that fit side by side."""
        across = self.block[1]
        fit = room // self.width
        if across > fit:
            across = fit // 5 * 5 or max(fit, 1)  # fives are easy to count along
        runs = [
            range(start, min(start + across, self.columns)) for start in range(0, self.columns, across or 1)
        ]
        together = max(1, (room + 1) // (across * self.width + 1))
        for start in range(0, len(runs), together):
            yield runs[start : start + together]

    def _lines(self, runs: list[range]) -> Iterator[Text]:
        for number, row in enumerate(self.faces):
            if number and number % self.block[0] == 0:
                yield Text("┼".join("─" * (len(run) * self.width) for run in runs), "dim")
            for lines in list(zip_longest(*row)) or [()]:
                joined = Text()
                for run in runs:
                    joined.append("" if run is runs[0] else "│", "dim")
                    for column in run:
                        joined.append(self._padded(lines, column))
                joined.rstrip()
                yield joined

    def _padded(self, lines: Sequence[Text | None], column: int) -> Text:
        line = (lines[column] if column < len(lines) else None) or Text()
        spare = self.width - line.cell_len
        return Text.assemble(" " * (spare - spare // 2), line, " " * (spare // 2))


def _width(line: Text) -> int:
    return line.cell_len + (0 if line.plain.startswith("[") and line.plain.endswith("]") else 2)
