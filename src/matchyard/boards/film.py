"""A whole stored game as its replay shows it. An arena is shown a round at a time, on a plain grid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil

from msgspec import Struct

from matchyard.boards.colours import seat_colour
from matchyard.boards.frames import Change, Frame, draw, frames
from matchyard.core.board import Board, Cell
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Move, choices
from matchyard.core.scene import Scene

BIG_GRID = 400  # cells; a Go board is still drawn with tiles
LONG_GAME = 3000  # steps
MAX_PICTURES, MAX_SHAPES, MAX_CELLS = 12_000, 600_000, 12_000_000
"""A replay with more than one of these in all is shown in strides."""


class Film(Struct, frozen=True):
    frames: list[Frame]
    """The start, and each step."""
    rounds: list[int] | None
    """How many steps had been played at the start and after each round, if it is shown by rounds."""
    move_names: dict[str, str]
    """The moves that people know by another name, each as its seat, a space and the move."""
    counts_cells: bool = False
    """Whether its scores are the cells that each seat holds, for want of any from the game."""


def film(loaded: LoadedGame, steps: Sequence[Move]) -> Film:
    game, definition = loaded.game, loaded.definition
    movers, end = [], game.start()
    for step in steps:
        movers.append([choice.seat for choice in choices(game.turn(end))])
        end = game.play(end, step)
    board = definition.board(game, end) if definition.board and not definition.scene else None
    cells = sum(map(len, board.rows)) if board else 0
    rounds = _rounds(movers) if len(steps) > LONG_GAME or (cells > BIG_GRID and game.seats > 2) else None
    made = {(seats[0], step) for seats, step in zip(movers, steps, strict=True) if len(seats) == 1}
    names = {
        f"{seat} {move}": name
        for seat, move in sorted(made)
        if (name := loaded.move_name(seat, move)) != move
    }
    stops = rounds or range(len(steps) + 1)
    if board and (cells > BIG_GRID or 2 * cells * len(stops) > MAX_SHAPES):
        drawn = _strides(stops, MAX_CELLS // cells)
        return Film(list(_grid_frames(loaded, steps, movers, drawn)), rounds, names, not board.scores)
    last = draw(loaded, end, playable=False)
    drawn = _strides(stops, MAX_SHAPES // (1 + len(last.shapes) + len(last.text) // 4))
    start = Frame("", [], draw(loaded, game.start(), playable=False))
    return Film([start, *frames(loaded, game.start(), steps, drawn, playable=False)], rounds, names)


def _rounds(movers: list[list[int]]) -> list[int]:
    """Returns the steps at which rounds end, which is where a seat is about to move a second time."""
    ends, moved = [0], set[int]()
    for step, seats in enumerate(movers):
        if not moved.isdisjoint(seats):
            ends.append(step)
            moved.clear()
        moved.update(seats)
    return [*ends, len(movers)]


def _strides(stops: Sequence[int], most: int) -> set[int]:
    return {*stops[:: ceil(len(stops) / min(max(most, 1), MAX_PICTURES))], stops[-1]}


def _grid_frames(
    loaded: LoadedGame, steps: Sequence[Move], movers: list[list[int]], drawn: set[int]
) -> Iterator[Frame]:
    """Yields frames whose scenes have no shapes, but which list the cells that have changed."""
    game, view = loaded.game, loaded.definition.board
    assert view
    grid, state = _Grid(), game.start()
    colours = [seat_colour(seat) for seat in range(game.seats)]
    for number, (step, seats) in enumerate(zip(["", *steps], [[], *movers], strict=True)):
        state = game.play(state, step) if number else state
        if number not in drawn:
            yield Frame(step, seats)
            continue
        board = view(game, state)
        changes = grid.follow(board)
        scores = board.scores or [grid.held[seat] for seat in range(game.seats)]
        size = max(map(len, board.rows), default=0), len(board.rows)
        scene = Scene(*size, (), caption=board.caption, scores=scores, colours=colours)
        yield Frame(step, seats, scene, changes=changes)


class _Grid:
    """The board as it was last drawn."""

    def __init__(self) -> None:
        self._rows: list[list[Cell | None]] = []
        self.held = Counter[int | None]()

    def follow(self, board: Board) -> list[Change]:
        changes: list[Change] = []
        before, self._rows = self._rows, [list(row) for row in board.rows]
        for y, (old_row, row) in enumerate(zip_longest(before, self._rows, fillvalue=list[Cell | None]())):
            for x, (old, new) in enumerate(zip_longest(old_row, row) if old_row != row else ()):
                if old != new:
                    self.held[old.seat if old else None] -= 1
                    self.held[new.seat if new else None] += 1
                    changes.append((x, y, new.seat, new.mark) if new else (x, y, None, None))
        return changes
