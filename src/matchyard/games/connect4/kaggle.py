"""Kaggle's ConnectX."""

import re

import msgspec

from matchyard.core.bot import Ask
from matchyard.core.encoding import Encoding
from matchyard.core.game import Move
from matchyard.games.connect4.bitboard import COLUMNS, ROWS
from matchyard.games.connect4.rules import Rack

KAGGLE_SECONDS = 2


class Kaggle(Encoding[Rack]):
    differences = "Kaggle allows 2 s a move and 60 s of overage time; here a move has only --move-time."

    def request(self, ask: Ask[Rack]) -> list[str]:
        observation = {
            "board": [0 if seat is None else seat + 1 for row in ask.state.owners() for seat in row],
            "mark": ask.seat + 1,
            "step": ask.state.discs,
            "remainingOverageTime": 0,  # each move has its own limit, with no reserve to draw on
        }
        seconds = ask.limit or KAGGLE_SECONDS
        configuration = {
            "rows": ROWS,
            "columns": COLUMNS,
            "inarow": 4,
            "episodeSteps": 1000,
            "actTimeout": seconds,
            "timeout": seconds,
        }
        return [msgspec.json.encode({"observation": observation, "configuration": configuration}).decode()]

    def move(self, reply: str) -> Move | None:
        """Kaggle counts columns from 0."""
        return str(int(reply) + 1) if re.fullmatch(r"-?[0-9]{1,9}", reply.strip()) else None
