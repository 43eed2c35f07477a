from matchyard.boards.cells import EMPTY, full_line
from matchyard.boards.marks import MARKS, empty_cells
from matchyard.core.board import Board, Cell
from matchyard.core.text import counted
from matchyard.games.ultimate.rules import LINES, Position, Ultimate, move_at


def board(game: Ultimate, position: Position) -> Board:
    playable: list[int] = []
    if game.outcome(position) is None:
        playable = empty_cells(position.master) if position.target is None else [position.target]
    line = full_line(position.owners, LINES)

    def cell(move: str) -> Cell:
        number, tile = map(int, move)
        tiles = position.boards[number]
        if tiles[tile] != EMPTY:
            lit = tile in full_line(tiles, LINES) and (not line or number in line)
            return Cell(tiles[tile], MARKS.index(tiles[tile]), name=move, lit=lit)
        return Cell(moves=(move,), name=move) if number in playable else Cell()

    rows = [[cell(move_at(row, column)) for column in range(9)] for row in range(9)]
    return Board(rows, _caption(position, playable), block=(3, 3))


def _caption(position: Position, playable: list[int]) -> str:
    parts = []
    for mark, passes in zip(MARKS, position.passes, strict=True):
        if won := [str(number) for number, owner in enumerate(position.master) if owner == mark]:
            parts.append(f"{mark} has board{'s' * (len(won) > 1)} {', '.join(won)}.")
        if passes:
            parts.append(f"{mark} has lost {counted(passes, 'turn')}.")
    if playable:
        where = f"board {playable[0]}" if len(playable) == 1 else "any open board"
        parts.append(f"{MARKS[position.seat]} moves in {where}.")
    return " ".join(parts)
