"""Ultimate tic-tac-toe on bitboards. A result is 1 for a win, 0 for a draw and -1 for a loss."""

class Board:
    def __init__(self, tiles: str, seat: int, target: int | None, count_boards: bool) -> None:
        """`tiles` is the nine boards joined. With `count_boards`, more boards win where there is no line."""
    def moves(self) -> list[str]: ...
    def after(self, move: str) -> Board: ...
    def result(self) -> int | None:
        """For X, once the game is over."""
    def perft(self, depth: int) -> int: ...
    def terms(self) -> list[float]:
        """What the champion's estimate weighs."""

class MoveReport:
    @property
    def move(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def result(self) -> int | None:
        """For the side that plays the move, where it is proven."""

class Report:
    @property
    def best(self) -> str: ...
    @property
    def simulations(self) -> int: ...
    @property
    def moves(self) -> list[MoveReport]: ...

class Uct:
    def __init__(self, megabytes: int, exploration: float) -> None: ...
    def search(
        self, board: Board, seed: int, simulations: int | None = None, seconds: float | None = None
    ) -> Report:
        """Stops at the first limit. `seconds` are this thread's CPU time."""

class Champion:
    def __init__(self, megabytes: int, exploration: float, minimax: float, playouts: float) -> None: ...
    def search(
        self, board: Board, seed: int, simulations: int | None = None, seconds: float | None = None
    ) -> Report:
        """Also stops once the result is proven, and starts from what the last search found."""
