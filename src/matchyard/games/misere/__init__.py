from matchyard.boards.three import board
from matchyard.core.definition import Definition
from matchyard.games.misere.rules import Misere
from matchyard.search.levels import small_game_levels

definition = Definition(
    name="misere",
    title="Misère tic-tac-toe",
    rules=Misere,
    seat_names=("X", "O"),
    board=board,
    bots=small_game_levels,
)
