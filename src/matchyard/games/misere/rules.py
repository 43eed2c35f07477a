from matchyard.boards.three import ThreeInARow


class Misere(ThreeInARow, frozen=True):
    """Tic-tac-toe in reverse: whoever gets three in a line loses.

    Take turns to mark a cell, and avoid filling a row, column or diagonal.
    """

    @property
    def line_loses(self) -> bool:
        return True
