"""Rock paper scissors as Kaggle's agents see it."""

import msgspec

from matchyard.core.bot import Ask
from matchyard.core.encoding import Encoding
from matchyard.core.game import Move
from matchyard.games.rps.rules import HANDS, RockPaperScissors, Tally

_SIGNS = {str(sign): hand for sign, hand in enumerate(HANDS)}


class Kaggle(Encoding[Tally]):
    gives_position = False
    differences = (
        "Kaggle allows 1 s a move and 60 s of overage time; here a move has only --move-time. "
        "Kaggle plays 999 throws and calls a lead under 20 a draw; here any lead wins."
    )

    def request(self, ask: Ask[Tally]) -> list[str]:
        assert isinstance(ask.game, RockPaperScissors)
        tally, rival = ask.state, 1 - ask.seat
        observation = {
            "step": tally.thrown,
            "reward": tally.score[ask.seat] - tally.score[rival],
            "remainingOverageTime": 0,
        }
        if tally.last:
            observation["lastOpponentAction"] = HANDS.index(tally.last[rival])
        configuration = {
            "signs": len(HANDS),
            "episodeSteps": ask.game.throws + 1,  # Kaggle counts the start as a step
            "actTimeout": ask.limit or 1,
            "tieRewardThreshold": 1,
        }
        return [msgspec.json.encode({"observation": observation, "configuration": configuration}).decode()]

    def move(self, reply: str) -> Move | None:
        return _SIGNS.get(reply.strip())
