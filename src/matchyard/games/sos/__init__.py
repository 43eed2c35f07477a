from matchyard.core.definition import Definition
from matchyard.games.sos.bots import bots
from matchyard.games.sos.rules import Sos
from matchyard.games.sos.scene import scene
from matchyard.games.sos.view import board

definition = Definition(name="sos", title="SOS", rules=Sos, board=board, scene=scene, bots=bots)
