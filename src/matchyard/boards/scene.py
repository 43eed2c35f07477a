"""The scenes that a game gets without drawing one, and the pieces that grid games share."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import ceil, dist, sqrt
from textwrap import wrap

from matchyard.boards.colours import seat_colour
from matchyard.boards.words import state_text
from matchyard.core.board import Board, Cell
from matchyard.core.game import Choice, Move, Unlisted
from matchyard.core.scene import Colour, Point, Scene, Shape, Target, disc, line, rect

CELL = 100
TILE = rect(92, 92, 12)
_LINE = 7  # characters across a tile
_GAP = 16  # between the blocks of a board
_MAX_TILES = 30  # for the moves of a game with no board. The page lists more than that as buttons


def mark(x: float, y: float, text: str, colour: Colour, name: str, size: float = CELL) -> Shape:
    """Draws an X or an O as a pen would, or any other mark in type, to fit the cell called `name`."""
    reach, label = size * 0.21, f"{text} on {name}"
    cross = line((-reach, -reach), (reach, reach)) + line((reach, -reach), (-reach, reach))
    if outline := {"X": cross, "O": disc(reach * 1.12)}.get(text):
        return Shape(x, y, outline, stroke=colour, width=size * 0.085, label=label, key=label)
    return Shape(x, y, text=text, size=_fitting(text, size), ink=colour, label=label, key=label)


def strike(first: Point, last: Point, colour: Colour = "ink", width: float = 5, past: float = 34) -> Shape:
    """Draws the stroke through a winning line, which runs a little `past` both ends."""
    dx, dy = ((end - start) * past / dist(first, last) for start, end in zip(first, last, strict=True))
    outline = line((first[0] - dx, first[1] - dy), (last[0] + dx, last[1] + dy))
    return Shape(0, 0, outline, stroke=colour, width=width, opacity=0.8, key=outline)


def board_scene(board: Board) -> Scene:
    """Draws tiles with marks. Where a move is a letter and a cell, the letters are picked below the board."""
    cells = {
        _centre(board, row, column): cell
        for row, across in enumerate(board.rows)
        for column, cell in enumerate(across)
        if cell
    }
    width, height = (max((point[axis] for point in cells), default=0) + CELL / 2 for axis in (0, 1))
    shapes: list[Shape] = []
    targets = []
    pens: dict[str, list[Move]] = defaultdict(list)
    for (x, y), cell in cells.items():
        name = cell.name or f"row {y // CELL + 1:g}, column {x // CELL + 1:g}"
        shapes += _tile(x, y, cell, name, max(width, height))
        if cell.moves:
            targets.append(Target(x, y, TILE, cell.moves, name))
        if len(cell.moves) > 1:
            for move in cell.moves:
                pens[move.removesuffix(cell.name)].append(move)
    lit = [point for point, cell in cells.items() if cell.lit]
    if len(lit) > 2 and len({(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(lit)}) == 1:
        shapes.append(strike(lit[0], lit[-1]))
    if 1 < len(pens) <= 4 and all(len(pen) == 1 for pen in pens):
        size = max(width, height) / 7
        for place, (pen, moves) in enumerate(pens.items()):
            x, y = width / 2 + (place - (len(pens) - 1) / 2) * size * 1.2, height + size * 0.7
            shapes += [Shape(x, y, disc(size / 2), "tile"), mark(x, y, pen, "ink", "a pen", size * 0.8)]
            targets.append(Target(x, y, disc(size / 2), moves, f"Write {pen}", pen=True))
        height += size * 1.3
    return Scene(width, height, shapes, targets, board.caption, board.scores)


def scene_in_words(value: object, asked: Sequence[Choice]) -> Scene:
    """Draws a game that has no board: a value as text, above a tile for each move if there are few."""
    listed = [move for choice in asked if not isinstance(choice.moves, Unlisted) for move in choice.moves]
    moves = list(dict.fromkeys(listed))
    moves = moves if len(moves) <= _MAX_TILES else []
    columns, shapes, targets = max(5, ceil(sqrt(len(moves)))), [], []
    for place, move in enumerate(moves):
        row, column = divmod(place, columns)
        indent = (columns - min(columns, len(moves) - row * columns)) / 2
        x, y = (indent + column + 0.5) * CELL, (row + 0.5) * CELL
        shapes += [Shape(x, y, TILE, "tile"), *_wrapped(x, y, move, "ink")]
        targets.append(Target(x, y, TILE, [move], move))
    height = max(CELL * ceil(len(moves) / columns), 1)
    return Scene(columns * CELL, height, shapes, targets, text=state_text(value))


def _centre(board: Board, row: int, column: int) -> Point:
    down, across = (row // board.block[0], column // board.block[1]) if board.block else (0, 0)
    return (column + 0.5) * CELL + across * _GAP, (row + 0.5) * CELL + down * _GAP


def _tile(x: float, y: float, cell: Cell, name: str, extent: float) -> Sequence[Shape]:
    """Draws one cell. `extent` is the board's size: the bigger it is, the more of a tile a label needs."""
    shapes = [Shape(x, y, TILE, "tile")]
    if cell.lit or (cell.seat is not None and not cell.mark):
        shapes.append(Shape(x, y, TILE, "yellow" if cell.lit else seat_colour(cell.seat), opacity=0.2))
    if cell.mark and cell.moves:  # a full cell would not look as if it could be played
        shapes.append(Shape(x, y, TILE, "paper", "soft", 3))
        shapes.append(
            Shape(x - 24, y - 26, text=cell.moves[0][:3] * (len(cell.moves) == 1), size=26, ink="soft")
        )
    is_word = len(cell.name) > (2 if cell.name.isalpha() else 3)
    if len(cell.mark) > 3:
        shapes += _wrapped(x, y, cell.mark, seat_colour(cell.seat), f"{cell.mark} on {name}")
    elif cell.mark:
        shapes.append(mark(x, y, cell.mark, seat_colour(cell.seat), name))
    elif is_word or extent > 5 * CELL:  # a corner has room for neither a word nor a big board's coordinate
        shapes += _wrapped(x, y, cell.name, "soft", largest=max(extent / 30, 26 * is_word))
    elif cell.name:
        shapes.append(Shape(x - 28, y - 31, text=cell.name, size=extent / 27, ink="soft", opacity=0.7))
    return shapes


def _wrapped(x: float, y: float, text: str, ink: Colour, label: str = "", largest: float = 54) -> list[Shape]:
    """Writes text on a tile in up to three lines. It is cut short rather than made too small to read."""
    lines = wrap(text, _LINE, max_lines=3, placeholder="…")
    size = min(largest, 220 / (3 + max(map(len, [*lines, "ab"]))), 86 / max(len(lines), 1))
    heights = [y + size * (row - (len(lines) - 1) / 2) for row in range(len(lines))]
    return [
        Shape(x, heights[row], text=words, size=size, ink=ink, label="" if row else label)
        for row, words in enumerate(lines)
    ]


def _fitting(text: str, room: float) -> float:
    return room * min(0.68, 1.3 / max(len(text), 1))
