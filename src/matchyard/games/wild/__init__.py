from matchyard.core.definition import Definition
from matchyard.games.wild.rules import Wild
from matchyard.games.wild.view import board
from matchyard.search.levels import small_game_levels

definition = Definition(
    name="wild", title="Wild tic-tac-toe", rules=Wild, board=board, bots=small_game_levels
)
