"""Hints, analyses and reviews for a person."""

from collections.abc import Container, Sequence
from random import Random
from typing import Any

from matchyard.core.bot import Analysis, Analyst, Ask, Builtin
from matchyard.core.errors import Mistake
from matchyard.core.game import Move, Unlisted
from matchyard.core.record import Record
from matchyard.play import review as judge
from matchyard.play.session import Session
from matchyard.search.judge import ANALYSIS_SECONDS, best_analyst, question

HINT_SECONDS = 0.5


def hint(session: Session, seat: int) -> tuple[Move, list[str]]:
    """Returns a good move, and the reasons. The adviser knows only what the seat knows."""
    loaded = session.loaded
    ask: Ask[Any] = session.ask(seat, Random(session.progress.at))
    adviser: Builtin[Any] = loaded.bot(loaded.levels()[-1])
    traits = loaded.game.traits
    if traits.duel and traits.declared and not loaded.game.hides and not isinstance(ask.legal, Unlisted):
        adviser = best_analyst(loaded, HINT_SECONDS)
    return ask.put_to(adviser), list(map(str, ask.said))


def analyse(session: Session, seats: Container[int], bot: str) -> Analysis:
    """Scores every move of one of these seats, as `matchyard analyse` does with this built-in or none."""
    referee = session.referee
    if any(choice.seat not in seats for choice in referee.waiting):
        raise Mistake("It is not your turn.")
    analyst = session.loaded.bot(bot) if bot else best_analyst(session.loaded, ANALYSIS_SECONDS)
    assert isinstance(analyst, Analyst)
    return analyst.analyse(question(referee.game, referee.state, referee.steps))


def review(session: Session, names: Sequence[str]) -> judge.Review:
    """Judges the game, which must be over. `names` are what the page calls the seats."""
    if (outcome := session.final_outcome()) is None:
        raise Mistake("The game is not over.")
    loaded = session.loaded
    return judge.review(loaded, names, Record(outcome, session.progress.steps), loaded.move_name)
