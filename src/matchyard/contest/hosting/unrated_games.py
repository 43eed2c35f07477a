"""Plays the unrated games that entrants ask for."""

import secrets

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Workers
from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.pool import PATIENCE
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.arena.schedulers.base import Slot
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.walk import seeds_of
from matchyard.contest.arena.worker import Fixture
from matchyard.contest.hosting import history, unrated
from matchyard.contest.hosting.field import Field
from matchyard.contest.hosting.ladder import MAX_ROTATED
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled
from matchyard.contest.hosting.uncounted import Order, UncountedGames
from matchyard.core.errors import Mistake
from matchyard.core.text import published_reason


class UnratedGames(UncountedGames):
    """An order is a request."""

    def __init__(self, registry: Registry, store: Store, workers: Workers) -> None:
        super().__init__(store, workers)
        self._registry, self._revision, self._terms = registry, "", ""
        self._requests: dict[int, unrated.Request] = {}

    def use(self, contest: Contest) -> None:
        """Takes the contest whose format and terms hold. If they have changed, requests start again."""
        terms = self._registry.state().terms_digest + contest.format.key(contest.terms)
        if terms != self._terms:
            self._keep_only(set())
        self._contest, self._terms = contest, terms

    def step(self, *, starting: bool, patience: float = PATIENCE) -> bool:
        if (revision := self._registry.revision()) != self._revision:
            self._revision = revision
            self._requests = {each.id: each for each in unrated.waiting(self._registry)}
            self._expect({id: each.entrant for id, each in self._requests.items()})
        is_busy = super().step(starting=starting, patience=patience)
        self._registry.set_trouble("unrated", self._turns.trouble)
        return is_busy

    def order(self, id: int) -> Order:
        format, own, rival = self._contest.format, self._requests[id].own, self._requests[id].rival
        field = [own, rival] if isinstance(rival, Enrolled) else [own]
        contest = Field(self._registry, self._contest, building=False).contest(field, "unrated", format)
        for name, why in contest.sidelined.items():
            raise Mistake(f"{name} cannot play. {published_reason(why) if name == own.name else ''}".strip())
        if isinstance(rival, str):
            contest = structs.replace(contest, entries=(*contest.entries, format.read_builtin(rival)))
        history.note(self._registry, plan := plan_of(contest, 0), field)
        first = secrets.randbits(48) * plan.games_a_lap
        slots = [Slot(names, first + at) for at, names in enumerate(_seatings(plan, own, rival))]
        data = {each.name: each.first_data for each in contest.entries if each.remembers}
        return Order(
            contest, plan, ([Fixture(id, slot, seeds_of(plan, slot, {}, {}), data)] for slot in slots)
        )

    def settled(self, id: int, games: list[int], problem: str) -> None:
        unrated.settle(self._registry, id, games, problem)


def _seatings(plan: Plan, own: Enrolled, rival: Enrolled | str) -> list[tuple[str, ...]]:
    """The asker takes one seat after another, or with sides all those of its side. The rival has the rest."""
    other = rival if isinstance(rival, str) else rival.name
    if not plan.sides:
        seats = range(plan.seats)
        return [tuple(own.name if seat == at else other for seat in seats) for at in seats[:MAX_ROTATED]]
    if isinstance(rival, Enrolled) and set(plan.sides) != {own.side, rival.side}:
        raise Mistake("Two entries cannot fill this game's sides. Choose a built-in as the rival.")
    return [tuple(own.name if side == own.side else other for side in plan.sides)]
