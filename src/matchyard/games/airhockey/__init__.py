from matchyard.core.definition import Definition
from matchyard.games.airhockey.bots import bots
from matchyard.games.airhockey.rules import TICKS, AirHockey
from matchyard.games.airhockey.scene import scene

definition = Definition(
    name="airhockey",
    title="Air hockey",
    rules=AirHockey,
    seat_names=("Bottom", "Top"),
    scene=scene,
    bots=bots,
    ticks=TICKS,
)
