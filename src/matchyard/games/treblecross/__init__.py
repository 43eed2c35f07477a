from matchyard.core.definition import Definition
from matchyard.games.treblecross.bots import bots
from matchyard.games.treblecross.rules import Treblecross
from matchyard.games.treblecross.scene import scene
from matchyard.games.treblecross.view import board

definition = Definition(name="treblecross", rules=Treblecross, board=board, scene=scene, bots=bots)
