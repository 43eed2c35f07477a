from matchyard.core.definition import Definition
from matchyard.games.rps.bots import bots
from matchyard.games.rps.kaggle import Kaggle
from matchyard.games.rps.rules import RockPaperScissors
from matchyard.games.rps.scene import scene
from matchyard.games.rps.view import board

definition = Definition(
    name="rps",
    title="Rock paper scissors",
    rules=RockPaperScissors,
    board=board,
    scene=scene,
    bots=bots,
    encodings={"kaggle": Kaggle()},
    casual="throws=20",
)
