from matchyard.core.definition import Definition
from matchyard.games.scrabble.rules import Scrabble
from matchyard.games.scrabble.view import board

definition = Definition(
    name="scrabble", title="Number scrabble", rules=Scrabble, seat_names=("X", "O"), board=board
)
