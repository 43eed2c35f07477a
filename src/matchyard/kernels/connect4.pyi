from collections.abc import Callable

class Solver:
    """Keeps its table from call to call, so only one thread may use it at a time."""

    def __init__(self, megabytes: int, book: bytes) -> None:
        """`book` is the 12-ply book with distances from bitbully-databases, or empty."""

    def score(self, own: int, other: int, low: int, high: int, spend: Callable[[int], object]) -> int:
        """The score for the side to move, whose discs are `own`, clamped to the range from `low` to `high`.

        0 is a draw; any other score is 22 less the winner's discs at the end, negative for a loss.
        `spend` is told of the nodes as they are searched, and may raise to stop the search.
        """
