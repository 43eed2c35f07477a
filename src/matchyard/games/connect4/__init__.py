from matchyard.core.definition import Definition
from matchyard.games.connect4.bots import bots
from matchyard.games.connect4.kaggle import Kaggle
from matchyard.games.connect4.rules import ConnectFour
from matchyard.games.connect4.scene import scene
from matchyard.games.connect4.view import board

definition = Definition(
    name="connect4",
    title="Connect Four",
    rules=ConnectFour,
    seat_names=("X", "O"),
    board=board,
    scene=scene,
    bots=bots,
    encodings={"kaggle": Kaggle()},
)
