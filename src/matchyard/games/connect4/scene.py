from msgspec.structs import replace

from matchyard.boards.marks import MARKS
from matchyard.boards.scene import mark
from matchyard.core.scene import Colour, Scene, Shape, Target, at, disc, rect
from matchyard.games.connect4.bitboard import COLUMNS, MOVES, ROWS, bit, fours
from matchyard.games.connect4.rules import ConnectFour, Rack

_PAINTS: tuple[Colour, ...] = ("red", "yellow")
_WIDTH, _HEIGHT = 100 * COLUMNS + 30, 100 * ROWS + 30
_TOP = 96  # room above the rack, where discs come from and scores are written
_HOLES = {
    (column, row): (65 + 100 * column, _TOP + _HEIGHT - 65 - 100 * row)
    for column in range(COLUMNS)
    for row in range(ROWS)
}
_RACK = at(_WIDTH / 2, _TOP + _HEIGHT / 2, rect(_WIDTH, _HEIGHT, 34)) + "".join(
    at(x, y, disc(40)) for x, y in _HOLES.values()
)


def scene(game: ConnectFour, rack: Rack) -> Scene:
    """Discs fall behind the rack, and show through its holes. Each is stamped with its seat's mark."""
    won = fours(rack.other)
    discs, rings = [], []
    for (column, row), (x, y) in _HOLES.items():
        if (seat := rack.owner(column, row)) is not None:
            label, above = f"{MARKS[seat]} in column {column + 1}, row {row + 1}", [(x, _TOP - 52)]
            discs.append(Shape(x, y, disc(44), _PAINTS[seat], label=label, key=label, route=above))
            stamp = mark(x, y, MARKS[seat], "black", f"{x} {y}", 64)
            discs.append(replace(stamp, opacity=0.16, label="", route=above))
        if won & bit(column, row):
            rings.append(Shape(x, y, disc(42), stroke="white", width=9, key=f"won {x} {y}"))
    heads = {move: (_HOLES[column, 0][0], 44) for column, move in enumerate(MOVES)}
    numbers = [Shape(*head, text=move, size=22, ink="soft") for move, head in heads.items()]
    column_outline = at(0, _HEIGHT / 2 + 4, rect(100, _HEIGHT + _TOP))
    targets = [
        Target(*head, disc(42), [move], f"Column {move}", reach=column_outline)
        for move, head in heads.items()
    ]
    shapes = [*numbers, *discs, Shape(0, 0, _RACK, "navy"), *rings]
    return Scene(_WIDTH, _TOP + _HEIGHT, shapes, targets, colours=_PAINTS)
