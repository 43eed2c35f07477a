from matchyard.boards.marks import MARKS
from matchyard.core.board import Board, Cell
from matchyard.games.quantum.rules import Quantum, Tangle, full_lines, seat_of


def board(game: Quantum, tangle: Tangle) -> Board:
    """Classical marks are in capitals. Spooky ones follow their cell's number, which a player still needs."""
    legal = () if game.outcome(tangle) else game.turn(tangle).moves
    lit = {cell for _, line in full_lines(tangle.classical) for cell in line}
    cells = []
    for cell, number in enumerate(tangle.classical):
        name = str(cell)
        if number:
            cells.append(Cell(_label(number), seat_of(number), name=name, lit=cell in lit))
            continue
        spooky = " ".join(_label(each).lower() for each, *ends in tangle.spooky if cell in ends)
        moves = tuple(move for move in legal if name in move)
        cells.append(Cell(spooky and f"{name}: {spooky}", moves=moves, name=name))
    caption = ""
    if tangle.cycle:
        newest, a, b = tangle.spooky[-1]
        caption = f"A cycle: {_label(newest).lower()} must settle in cell {a} or cell {b}."
    return Board([cells[:3], cells[3:6], cells[6:]], caption)


def _label(number: int) -> str:
    return f"{MARKS[seat_of(number)]}{number}"
