from matchyard.core.definition import Definition
from matchyard.games.ultimate.bots import bots
from matchyard.games.ultimate.encodings import Argv, CodinGame
from matchyard.games.ultimate.rules import Ultimate
from matchyard.games.ultimate.scene import scene
from matchyard.games.ultimate.view import board

definition = Definition(
    name="ultimate",
    title="Ultimate tic-tac-toe",
    rules=Ultimate,
    seat_names=("X", "O"),
    board=board,
    scene=scene,
    bots=bots,
    encodings={"argv": Argv(), "codingame": CodinGame()},
)
