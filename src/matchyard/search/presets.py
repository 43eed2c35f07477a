"""The bots that a game gets without writing any."""

from typing import Any

from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Game, Move


class RandomBot(Builtin[Any]):
    def choose(self, ask: Ask[Any]) -> Move:
        return ask.rng.choice(ask.legal)


def generic_bots(game: Game[Any]) -> dict[str, Preset]:
    return {"random": Preset(RandomBot(), "Plays any legal move.")}
