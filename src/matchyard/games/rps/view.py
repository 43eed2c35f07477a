from matchyard.core.board import Board, Cell
from matchyard.core.text import counted
from matchyard.games.rps.rules import HANDS, RockPaperScissors, Tally


def board(game: RockPaperScissors, tally: Tally) -> Board:
    """Returns the three hands to pick from. The caption has the latest throw and the score."""
    hands = [Cell(name=hand, moves=(hand,)) for hand in HANDS]
    latest = f"{' against '.join(tally.last).capitalize()}. " if tally.last else ""
    score = f"Player 1 has {tally.score[0]} and Player 2 has {tally.score[1]}"
    return Board([hands], f"{latest}{score}, after {tally.thrown} of {counted(game.throws, 'throw')}.")
