from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Move
from matchyard.core.text import counted
from matchyard.games.rps.rules import HANDS, RockPaperScissors, Tally
from matchyard.search.levels import RandomBot

if TYPE_CHECKING:
    from matchyard.games.rps.ensemble import Ensemble


class Stubborn(Builtin[Tally]):
    """Has a habit to be read, so that there is a level that a player can beat by skill."""

    def choose(self, ask: Ask[Tally]) -> Move:
        if ask.state.last and ask.rng.random() < 0.7:
            ask.say("I like to throw the same hand again.")
            return ask.state.last[ask.seat]
        return ask.rng.choice(HANDS)


class Student(Builtin[Tally]):
    """A bot that studies each past throw once."""

    def __post_init__(self) -> None:
        self._studied = 0

    def catch_up(self, ask: Ask[Tally]) -> list[tuple[Move, Move]]:
        """Returns the throws since the last call, each as its own hand and the opponent's."""
        throws = [step.split() for step in ask.history[self._studied :]]
        self._studied += len(throws)
        return [(hands[ask.seat], hands[1 - ask.seat]) for hands in throws]


class Habits(Student):
    """Beats the hand that most often followed the opponent's last `memory` hands."""

    memory: Annotated[int, Meta(ge=0, le=10)] = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self._lately: tuple[Move, ...] = ()
        self._followed: dict[tuple[Move, ...], Counter[Move]] = defaultdict(Counter)

    def choose(self, ask: Ask[Tally]) -> Move:
        for _, theirs in self.catch_up(ask):
            self._followed[self._lately][theirs] += 1
            self._lately = (*self._lately, theirs)[-self.memory :] if self.memory else ()
        counts = self._followed[self._lately]
        if not counts:
            return ask.rng.choice(HANDS)
        most = max(counts.values())
        expected = ask.rng.choice([hand for hand in HANDS if counts[hand] == most])
        opening = f"After {', '.join(self._lately)} you" if self._lately else "You"
        ask.say(f"{opening} threw {expected} {counted(most, 'time')} in {counts.total()}.")
        return HANDS[(HANDS.index(expected) + 1) % 3]


class Expert(Student):
    """Trusts whichever of many predictors has been winning, and throws at random when none has."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._ensemble: Ensemble | None = None

    def choose(self, ask: Ask[Tally]) -> Move:
        from matchyard.games.rps.ensemble import Ensemble  # NumPy is slow to import

        self._ensemble = self._ensemble or Ensemble()
        for mine, theirs in self.catch_up(ask):
            self._ensemble.add(HANDS.index(mine), HANDS.index(theirs))
        hand, reason = self._ensemble.pick(ask.rng)
        ask.say(reason)
        return HANDS[hand]


def bots(game: RockPaperScissors) -> dict[str, Preset]:
    return {
        "beginner": Preset(Stubborn(), "Has a habit of its own, for you to read."),
        "easy": Preset(RandomBot(), "Throws at random, so it can neither read you nor be read."),
        "medium": Preset(Habits(memory=0), "Beats your most frequent hand."),
        "hard": Preset(Habits(), "Remembers what you threw after each pair of your throws, and beats that."),
        "expert": Preset(
            Expert(), "Tries many habits at once, second-guesses you, and hides if you read it."
        ),
    }
