from matchyard.boards.marks import MARKS
from matchyard.core.board import Board, Cell
from matchyard.games.scrabble.rules import NUMBERS, Hands, Scrabble, fifteen


def board(game: Scrabble, hands: Hands) -> Board:
    cells = {number: Cell(moves=(str(number),), name=str(number)) for number in NUMBERS}
    holdings = []
    for seat, hand in enumerate(hands.held):
        for number in hand:
            cells[number] = Cell(MARKS[seat], seat, name=str(number), lit=number in fifteen(hand))
        holdings.append(f"{MARKS[seat]} holds {' '.join(map(str, hand)) or 'nothing'}.")
    return Board([list(cells.values())], " ".join(holdings))
