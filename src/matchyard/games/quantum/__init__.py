from matchyard.core.definition import Definition
from matchyard.games.quantum.bots import bots
from matchyard.games.quantum.rules import Quantum
from matchyard.games.quantum.scene import scene
from matchyard.games.quantum.view import board

definition = Definition(
    name="quantum",
    title="Quantum tic-tac-toe",
    rules=Quantum,
    seat_names=("X", "O"),
    board=board,
    scene=scene,
    bots=bots,
)
