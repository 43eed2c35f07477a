"""What a search returns."""

from msgspec import Struct


class MoveReport(Struct, frozen=True):
    move: str
    score: float
    result: int | None
    """1, 0 or -1 for the side that plays the move, where that is proven."""


class Report(Struct, frozen=True):
    best: str
    simulations: int
    moves: list[MoveReport]
