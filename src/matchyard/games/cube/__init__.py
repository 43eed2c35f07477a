from matchyard.core.definition import Definition
from matchyard.games.cube.bots import bots
from matchyard.games.cube.rules import Cube
from matchyard.games.cube.scene import scene
from matchyard.games.cube.view import board

definition = Definition(
    name="cube",
    title="3D tic-tac-toe",
    rules=Cube,
    seat_names=("X", "O"),
    board=board,
    scene=scene,
    bots=bots,
    shows_search=True,
)
