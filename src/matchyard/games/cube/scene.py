from msgspec.structs import replace

from matchyard.boards.cells import EMPTY
from matchyard.boards.colours import seat_colour
from matchyard.boards.marks import MARKS, Grid
from matchyard.boards.scene import mark, strike
from matchyard.core.scene import Point, Scene, Shape, Target, line
from matchyard.games.cube.rules import Cube

# Where one step along a row, and one towards the viewer, lead on the page.
_ACROSS, _LEAN, _DEEP = 124, -42, 76
_BETWEEN = 44


def scene(game: Cube, grid: Grid) -> Scene:
    """Draws the layers above each other, in a parallel projection, so that every winning line is straight."""
    size = game.size

    def centre(cell: int) -> Point:
        layer, row, column = _indexes(cell, size)
        x = 16 + _ACROSS * (column + 0.5) + _LEAN * (row + 0.5 - size)
        return x, 12 + _DEEP * (row + 0.5) + layer * (size * _DEEP + _BETWEEN)

    def middle(layer: int) -> Point:
        (left, top), (right, bottom) = centre(layer * size**2), centre((layer + 1) * size**2 - 1)
        return (left + right) / 2, (top + bottom) / 2

    tile, (x, top), (_, bottom) = _slab(0.8), middle(0), middle(size - 1)
    posts = "".join(line((x + dx, top + dy), (x + dx, bottom + dy)) for dx, dy in _corners(size))
    shapes = [Shape(0, 0, posts, stroke="rule", width=3)]
    shapes += [Shape(*middle(layer), _slab(size), "paper", "rule", 3, raised=True) for layer in range(size)]
    won, marks, targets = game.winning_line(grid), [], []
    for cell, content in enumerate(grid.cells):
        shapes.append(Shape(*centre(cell), tile, "tile", "tile", 8))
        if content == EMPTY:
            name = "Layer {}, row {}, column {}".format(*(each + 1 for each in _indexes(cell, size)))
            targets.append(Target(*centre(cell), _slab(0.92), [str(cell)], name))
            left, high = centre(cell)[0] - 24, centre(cell)[1] - 20
            shapes.append(Shape(left, high, text=str(cell), size=14, ink="soft", opacity=0.7))
        else:
            marks.append(mark(*centre(cell), content, seat_colour(MARKS.index(content)), str(cell), 88))
        if cell in won:
            shapes.append(replace(shapes[-1], fill="yellow", stroke=None, outline=_slab(0.92), opacity=0.45))
    if won:
        marks.append(strike(centre(won[0]), centre(won[-1]), width=6))
    return Scene(2 * x, top + bottom, shapes + marks, targets)


def _indexes(cell: int, size: int) -> tuple[int, int, int]:
    return cell // size**2, cell // size % size, cell % size


def _corners(cells: float) -> list[Point]:
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [(cells * (a * _ACROSS + b * _LEAN) / 2, cells * b * _DEEP / 2) for a, b in signs]


def _slab(cells: float) -> str:
    return line(*_corners(cells)) + "z"
