from collections.abc import Callable, Sequence

class Search:
    """Keeps its table from call to call, so only one thread may use it at a time. Cell n is bit n."""

    cutoffs: int
    table_hits: int

    def __init__(
        self, lines: Sequence[int], megabytes: int, pruning: bool, longest: bool, win: float
    ) -> None: ...
    def move_value(
        self, own: int, other: int, cell: int, depth: int, alpha: float, spend: Callable[[int], object]
    ) -> tuple[float, bool]:
        """As `Tree.search_move`. `spend` is told of the nodes as they pass, and may raise to stop it."""
