"""A position as a flat list of shapes, for the browser. One renderer draws every game, and holds no rules.

The origin is at the top left, and y runs downward. An outline is SVG path data around its shape's own x, y.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from matchyard.core.game import Move

Point = tuple[float, float]
Colour = Literal[
    "ink", "soft", "rule", "tile", "paper",  # from the strongest to the page's own; a dark theme inverts them
    "blue", "orange", "purple", "green", "red", "yellow", "navy", "white", "black",
]  # fmt: skip

SEAT_COLOURS: tuple[Colour, ...] = ("blue", "orange", "purple", "green", "yellow", "red")


class Shape(Struct, frozen=True, omit_defaults=True):
    """An outline, a text, or a text on an outline. Later shapes cover earlier ones."""

    x: float
    y: float
    outline: str = ""
    fill: Colour | None = None
    stroke: Colour | None = None
    width: float = 4
    """Of the stroke."""
    opacity: float = 1
    raised: bool = False
    """Casts a shadow, as a piece does."""
    text: str = ""
    size: float = 32
    ink: Colour = "ink"
    """The text's height and colour."""
    label: str = ""
    """What a screen reader says."""
    key: str = ""
    """Makes it the same thing from one position to the next, so that it is seen to arrive and to move."""
    route: Sequence[Point] = ()
    """The way by which it came. A new shape falls from the first point; an old one joins where it stood."""


class Target(Struct, frozen=True, omit_defaults=True):
    """A place to click. A move is played once it is the only legal one that all clicked targets share."""

    x: float
    y: float
    outline: str
    moves: Sequence[Move]
    label: str
    pen: bool = False
    """Stays picked from move to move, as the choice between S and O does."""
    reach: str = ""
    """A wider outline in which a click counts too."""


class Scene(Struct, frozen=True, omit_defaults=True):
    width: float
    height: float
    shapes: Sequence[Shape]
    targets: Sequence[Target] = ()
    caption: str = ""
    scores: Sequence[float] = ()
    colours: Sequence[Colour] = ()
    """By seat, like the scores, where they are not SEAT_COLOURS."""
    handles: Sequence[Point] = ()
    """Where moves are the points of an Area, which are the scene's own: the point that each seat is at."""
    text: str = ""
    """Lines to show above the shapes, in a font of fixed width."""


def rect(width: float, height: float, corner: float = 0) -> str:
    across, down, arc = width - 2 * corner, height - 2 * corner, f"a{corner:g} {corner:g} 0 0 1"
    return (
        f"m{-across / 2:g} {-height / 2:g}h{across:g}{arc} {corner:g} {corner:g}v{down:g}"
        f"{arc} {-corner:g} {corner:g}h{-across:g}{arc} {-corner:g} {-corner:g}v{-down:g}"
        f"{arc} {corner:g} {-corner:g}z"
    )


def disc(radius: float) -> str:
    arc = f"a{radius:g} {radius:g} 0 0 1"
    return f"m0 {-radius:g}{arc} 0 {2 * radius:g}{arc} 0 {-2 * radius:g}z"


def line(*points: Point) -> str:
    """Returns a path through the points. Add a `z` to close it."""
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in points)


def at(x: float, y: float, outline: str) -> str:
    """Returns a `rect` or a `disc` moved off centre, so that several can be joined into one outline."""
    return f"M{x:g} {y:g}{outline}"
