from matchyard.boards.three import ThreeInARow


class TicTacToe(ThreeInARow, frozen=True):
    """Take turns to mark a cell. Three in a row, column or diagonal wins."""
