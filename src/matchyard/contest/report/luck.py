"""Tells whether luck had any part in a contest's scores."""

from itertools import islice

from matchyard.contest.arena.schedulers.sampled import is_sampled
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.rows import Summary
from matchyard.core.errors import Mistake, or_mistake

MAX_CHECKED = 20_000  # games
MIN_REPEATS = 5  # fewer equal results could well be a coincidence


def has_no_luck(results: Results) -> bool:
    """Says whether the whole schedule was played, and the same entries scored the same at every meeting.

    Either they also scored the same in other seats, with no dice, or every seating gave just one game.
    """
    plan, games = results.plan, results.count()
    if plan.is_ladder or is_sampled(plan) or not 0 < results.scheduled() <= games:
        return False
    by_group: dict[tuple[str, ...], list[tuple[str, float]]] = {}
    by_seating: dict[tuple[str, ...], tuple[float, ...]] = {}
    seats_matter, checked = False, 0
    for game, summary in islice(results.summaries(), MAX_CHECKED):
        if not isinstance(summary, Summary):
            return False
        names, points = summary.names, summary.outcome.points
        scored = sorted(zip(names, points, strict=True))
        if by_seating.setdefault(names, points) != points:
            return False
        seats_matter |= by_group.setdefault(tuple(sorted(names)), scored) != scored
        checked, last = checked + 1, game
    if games - len(by_seating) >= MIN_REPEATS and results.count(distinct=True) == len(by_seating):
        return checked >= 2 * len(by_seating)
    repeats = checked - len(by_group)
    return not seats_matter and repeats >= max(MIN_REPEATS, len(by_group)) and _has_no_dice(results, last)


def _has_no_dice(results: Results, game: int) -> bool:
    """Says whether the entries chose every move of a game, with no roll and no random opening."""
    found = or_mistake(results.game, game)
    if isinstance(found, Mistake):
        return False
    moves = sum(len(step.split()) for step in found[1].moves)
    return 0 < moves == sum(map(len, found[1].times))
