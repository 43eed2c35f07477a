"""Picks a hand by trusting whichever forecasts have been winning.

Each forecast gives strategies, in the manner of Dan Egnor's Iocaine Powder: answer it, or second-guess that
answer once or twice. Panels, some with long memories and some with short, vote among the strategies, and a
last vote among the panels picks the hand. If no panel is ahead by more than luck, the hand is random.
"""

from random import Random

import numpy as np

from matchyard.games.rps.patterns import Floats, Patterns
from matchyard.games.rps.rules import margin

_PAYOFFS = np.array([[margin(mine, theirs) for mine in range(3)] for theirs in range(3)], dtype=float)
_GUESSES = np.array([[0, 1, 2], [2, 0, 1], [1, 2, 0]])  # a strategy, the one that beats it, and the next
_MEMORIES = np.array([[1], [0.99], [0.96], [0.9], [0.7]])  # what a panel keeps of a score after each throw
_LAST_MEMORY = 0.995
_LUCK = 0.5  # in units of the square root of the throws that a score remembers
_TIE = 1e-9  # so that the order in which a machine adds does not decide a tie


class Ensemble:
    def __init__(self) -> None:
        self._patterns = Patterns()
        self._strategies = self._all_strategies()
        self._scores = np.zeros((len(_MEMORIES), len(self._strategies)))
        self._panels = self._all_panels()
        self._panel_scores = np.zeros(len(self._panels))
        self._remembered = 0.0

    def add(self, mine: int, theirs: int) -> None:
        self._scores = self._scores * _MEMORIES + self._strategies @ _PAYOFFS[theirs]
        self._panel_scores = self._panel_scores * _LAST_MEMORY + self._panels @ _PAYOFFS[theirs]
        self._remembered = self._remembered * _LAST_MEMORY**2 + 1
        self._patterns.add(mine, theirs)
        self._strategies = self._all_strategies()
        self._panels = self._all_panels()

    def pick(self, rng: Random) -> tuple[int, str]:
        """Returns a hand, and the reason for it."""
        if self._panel_scores.max() <= _LUCK * self._remembered**0.5 + _TIE:
            return rng.randrange(3), "No habit that I know is winning, so I throw at random."
        votes = _best(_trust(self._panel_scores) @ self._panels)
        hand = rng.choice([hand for hand in range(3) if votes[hand] >= votes.max()])
        return hand, self._reason(hand)

    def _all_strategies(self) -> Floats:
        """Returns two answers to each forecast: the best on average, and the best to its likeliest hand."""
        forecasts = self._patterns.forecasts()
        answers = np.stack([forecasts @ _PAYOFFS, forecasts[:, _GUESSES[1]]], axis=1)
        return _best(answers)[..., _GUESSES].reshape(-1, 3)

    def _all_panels(self) -> Floats:
        """Returns two panels for each memory: one follows its leaders, and one hears all who are ahead."""
        leaders = self._scores >= self._scores.max(axis=1, keepdims=True) - _TIE
        return _best(np.concatenate([leaders, _trust(self._scores)]) @ self._strategies)

    def _reason(self, hand: int) -> str:
        """Returns the most successful strategy of those that favour the hand."""
        backing = self._strategies[:, hand] > _TIE
        if not backing.any():
            return "This situation is new to me, so I throw at random."
        strategy = int(np.where(backing, self._scores[1].round(6), -np.inf).argmax())
        row, guesses = divmod(strategy, 2 * len(_GUESSES))
        if row % 2:
            twist = ". You may have noticed, so I allow for that"
        else:
            twist = ". I second-guess that habit" if guesses % len(_GUESSES) else ""
        return f"{self._patterns.describe(row)}{twist}."


def _best(values: Floats) -> Floats:
    """Returns each hand's chance if one of the best is thrown, less a third: all 0 for no preference."""
    best = values >= values.max(axis=-1, keepdims=True) - _TIE
    chances: Floats = best / best.sum(axis=-1, keepdims=True)
    return chances - 1 / 3


def _trust(scores: Floats) -> Floats:
    """Returns a voter's weight, which falls off steeply behind the leader."""
    ahead = np.maximum(scores, 0)
    squared: Floats = np.square(ahead / (ahead.max(axis=-1, keepdims=True) + _TIE))
    return squared * squared
