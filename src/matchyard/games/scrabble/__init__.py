from matchyard.core.definition import Definition
from matchyard.games.scrabble.rules import Scrabble
from matchyard.games.scrabble.scene import scene
from matchyard.games.scrabble.view import board
from matchyard.search.levels import small_game_levels

definition = Definition(
    name="scrabble",
    title="Number scrabble",
    rules=Scrabble,
    seat_names=("X", "O"),
    board=board,
    scene=scene,
    bots=small_game_levels,
)
