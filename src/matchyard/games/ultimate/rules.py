from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from matchyard.boards.cells import EMPTY, place
from matchyard.boards.lines import lines
from matchyard.boards.marks import MARKS
from matchyard.core.game import Choice, Game, Move
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.games.ultimate import bitboard

LINES = lines((3, 3), 3)
MOVES = tuple(tuple(f"{board}{tile}" for tile in range(9)) for board in range(9))
_PLACES = {move: divmod(int(move), 10) for moves in MOVES for move in moves}
DRAWN = bitboard.DRAWN
status = bitboard.status

# The classic contest's rules.
PASS = "pass"
WIN_POINTS = 100
MAX_TURNS = 250
STALL_PENALTY = 10
MAX_CRASHES = 3


class Position(Struct, frozen=True):
    boards: tuple[str, ...]
    """Nine boards of nine tiles."""
    master: str
    """For each board its winner's mark, DRAWN if it is full with no line, or EMPTY while it is open."""
    seat: int
    last: Move | None = None
    """None at the start and after a pass."""
    turns: int = 0
    passes: tuple[int, int] = (0, 0)

    @property
    def target(self) -> int | None:
        """The board that must be played in, or None if any open one will do."""
        return bitboard.target(self)

    @property
    def owners(self) -> str:
        """The master board as plain tic-tac-toe, in which a drawn board is nobody's."""
        return self.master.replace(DRAWN, EMPTY)


class Ultimate(Game[Position], frozen=True):
    """Nine tic-tac-toe boards, where your move picks the board for the reply.

    The tile that you mark sends your opponent to the board in the same place. A board that is won or full
    is closed: sent to one, you move in any open board. Three won boards in a line win.

    With no line the game is drawn, but under `codingame` rules more boards win. Under `classic` rules the
    winner scores 100 plus the empty tiles, and a missed move costs a point and the turn.

    Notation: a board and then a tile, as in `38`.
    """

    rules: Literal["standard", "classic", "codingame"] = "standard"

    @property
    def count_boards(self) -> bool:
        """Whether more boards win a game that ends with no line."""
        return self.rules == "codingame"

    def start(self) -> Position:
        return Position((EMPTY * 9,) * 9, EMPTY * 9, seat=0)

    def turn(self, position: Position) -> Choice:
        return Choice(position.seat, bitboard.legal_moves(position))

    def play(self, position: Position, move: Move) -> Position:
        seat, master, turns = position.seat, position.master, position.turns + 1
        if move == PASS:
            return Position(position.boards, master, 1 - seat, None, turns, _with_pass(position, seat))
        board, tile = _PLACES[move]
        boards = list(position.boards)
        boards[board] = place(boards[board], tile, MARKS[seat])
        if (closed := status(boards[board])) != EMPTY:
            master = place(master, board, closed)
        return Position(tuple(boards), master, 1 - seat, move, turns, position.passes)

    def outcome(self, position: Position) -> Outcome | None:
        early = position.master.count(EMPTY) > 6  # no game ends before three boards have closed
        result = None if early else bitboard.result(position, self.count_boards)
        if result is None:
            if position.turns < MAX_TURNS:
                return None
            return _classic_draw(position, -STALL_PENALTY, f"no result after {MAX_TURNS} turns")
        if result == 0:
            reason = "no line of boards"
            return _classic_draw(position, 0, reason) if self.rules == "classic" else Outcome.draw(reason)
        if status(position.owners) in MARKS:
            reason = "three boards in a line"
        else:
            fewer, more = sorted(map(position.master.count, MARKS))
            reason = f"more boards, {more} to {fewer}"
        return self._win(position, int(result < 0), reason, position.passes)

    def show(self, position: Position) -> object:
        return {
            "mark": MARKS[position.seat],
            "boards": position.boards,
            "master": position.master,
            "target": position.target,
        }

    def missed(self, position: Position, seat: int, faults: Sequence[FaultKind]) -> Move | Outcome | None:
        if self.rules != "classic":
            return super().missed(position, seat, faults)
        if len(faults) - faults.count("illegal") < MAX_CRASHES:
            return PASS
        return self._win(position, 1 - seat, f"forfeit ({faults[-1]})", _with_pass(position, seat))

    def _win(self, position: Position, winner: int, reason: str, passes: tuple[int, int]) -> Outcome:
        if self.rules != "classic":
            return Outcome.win(winner, reason)
        points = [-lost for lost in passes]
        points[winner] += WIN_POINTS + "".join(position.boards).count(EMPTY)
        return Outcome((1 + winner, 2 - winner), tuple(points), reason)


def _with_pass(position: Position, seat: int) -> tuple[int, int]:
    return position.passes[0] + (seat == 0), position.passes[1] + (seat == 1)


def _classic_draw(position: Position, points: int, reason: str) -> Outcome:
    return Outcome((1, 1), tuple(points - lost for lost in position.passes), reason)


def move_at(row: int, column: int) -> Move:
    """Returns the move at a place on the 9 by 9 grid."""
    return MOVES[row // 3 * 3 + column // 3][row % 3 * 3 + column % 3]


def row_and_column(move: Move) -> tuple[int, int]:
    """Returns a move's place on the 9 by 9 grid."""
    board, tile = divmod(int(move), 10)
    return board // 3 * 3 + tile // 3, board % 3 * 3 + tile % 3
