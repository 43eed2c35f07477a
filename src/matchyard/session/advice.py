"""Hints and analyses for a person."""

from random import Random
from typing import Any

from matchyard.core.bot import Analysis, Analyst, Ask, Builtin
from matchyard.core.game import Area, Move
from matchyard.search.judge import best_analyst, question
from matchyard.session.session import Session

HINT_SECONDS = 0.5


def hint(session: Session, seat: int) -> tuple[Move, list[str]]:
    """Returns a good move, and the reasons. The adviser knows only what the seat knows."""
    loaded = session.loaded
    ask: Ask[Any] = session.ask(seat, Random(session.progress.at))
    adviser: Builtin[Any] = loaded.bot(loaded.levels()[-1])
    if loaded.game.traits.duel and loaded.game.traits.declared and not isinstance(ask.legal, Area):
        adviser = best_analyst(loaded, HINT_SECONDS)
    return adviser.choose(ask), ask.said


def analyse(session: Session, bot: str) -> Analysis:
    """Scores every move in the position with a built-in, as `matchyard analyse` does."""
    analyst, referee = session.loaded.bot(bot), session.referee
    assert isinstance(analyst, Analyst)
    return analyst.analyse(question(referee.game, referee.state, referee.steps))
