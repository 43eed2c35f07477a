from matchyard.boards.three import board
from matchyard.core.definition import Definition
from matchyard.games.tictactoe.rules import TicTacToe
from matchyard.search.levels import small_game_levels

definition = Definition(
    name="tictactoe",
    title="Tic-tac-toe",
    rules=TicTacToe,
    seat_names=("X", "O"),
    board=board,
    bots=small_game_levels,
)
