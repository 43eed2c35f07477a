from matchyard.core.definition import Definition
from matchyard.games.airhockey.bots import bots
from matchyard.games.airhockey.rules import TICKS, AirHockey

definition = Definition(
    name="airhockey",
    title="Air hockey",
    rules=AirHockey,
    seat_names=("Bottom", "Top"),
    bots=bots,
    ticks=TICKS,
)
