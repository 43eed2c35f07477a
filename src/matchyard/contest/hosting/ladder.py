"""Plays the games that the matchmaker asks for, while versions come and go."""

import math
import secrets
import time
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, count

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Dispatcher, Workers
from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.pool import SLOW
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.arena.schedulers.base import Slot
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.store.rows import Finished
from matchyard.contest.arena.turns import RETRY_AFTER
from matchyard.contest.arena.walk import Walk
from matchyard.contest.arena.worker import Fixture, play_fixtures
from matchyard.contest.hosting.matchmaking import UNKNOWN, Matchmaker, Runner
from matchyard.contest.report.standings import Standings, standings
from matchyard.core.errors import in_words, is_machine_trouble
from matchyard.stats.ratings import Rating

MAX_ROTATED = 4  # a group with a longer lap plays one game, in seats drawn by lot
MAX_BROKEN = 5  # games of an entry in a row, before it sits out
BENCH_SECONDS = 60
MUCH_SHORTER = 4  # times
TIMED_GROUPS = 1_000
GAMES_FOR_POINTS = 200  # for each entry at least, in a game that is played for points


class Ladder:
    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._matchmaker = store, Matchmaker(store.meetings_of)
        self._dispatcher = Dispatcher(self, play_fixtures, list[Finished], workers)
        self._queue: list[Slot] = []
        self._playing: dict[Slot, float] = {}  # since when
        self._digests: dict[str, str] = {}
        self._positions, self._bench, self._pace = count(), _Bench(), _Pace()

    def enter(self, contest: Contest, sharers: dict[str, int | str]) -> None:
        """Makes these the entries. The games of those that stay go on, and those of the others end."""
        store, plan = self._store, structs.replace(plan_of(contest, 0), is_ladder=True)
        digests = {each.name: f"{each.digest} {plan.terms}" for each in plan.versions}
        staying = {name for name, digest in digests.items() if self._digests.get(name) == digest}
        self._keep_only(staying)
        with store.changing():
            store.begin_ladder(plan)
            data = {}
            for entry in contest.entries:
                if entry.name not in staying:
                    store.keep_files(entry)
                if entry.remembers:
                    saved = store.tally.total(store.version_ids[entry.name]).data
                    data[entry.name] = (
                        saved if saved and store.has_blob(saved) else store.keep_first_data(entry)
                    )
        store.commit()
        self._digests, self._sharers, self._walk = digests, sharers, Walk(store, data, digests)
        if staying:
            self._set_field({name: self._matchmaker.rating(name) for name in staying})
        else:  # as after a restart, when the stored games may have settled everything
            self.rated(standings(store, crossed=0))
        self._dispatcher.move_to(contest)

    def rated(self, result: Standings) -> None:
        self._set_field({row.name: Rating(row.rating, row.low, row.high) for row in result.standings})

    def step(self, *, starting: bool = True) -> bool:
        """Starts games, and waits a moment for some to end. Returns False if none was under way."""
        is_busy = self._dispatcher.step(starting=starting)
        self._store.commit()
        return is_busy

    @property
    def trouble(self) -> str:
        return "\n".join(filter(None, [self._bench.machine_trouble, *self._bench.now().values()][:10]))

    def close(self) -> None:
        self._dispatcher.close()

    def next_task(self) -> list[Fixture] | None:
        """An entry that slows a game gets another worker only if nobody else wants it.

        A spare worker is for entries whose games are much shorter than those that hold the others.
        """
        ages = {slot.names: time.monotonic() - began for slot, began in self._playing.items()}
        late = [names for names, age in ages.items() if age > SLOW]
        for names in late:
            self._pace.note(names, ages[names])
        if self._dispatcher.is_full:
            slot = self._next_slot(self._pace.blamed(max(SLOW, min(ages.values()) / MUCH_SHORTER)))
        else:
            slot = (late and self._next_slot(self._pace.blamed(SLOW, late))) or self._next_slot(set())
        if slot is None:
            return None
        self._queue.remove(slot)
        self._playing[slot] = time.monotonic()
        return [self._walk.fixture(next(self._positions), slot)]

    def ended(self, task: list[Fixture], result: list[Finished] | Exception) -> None:
        names, seconds = task[0].slot.names, time.monotonic() - self._playing.pop(task[0].slot)
        self._pace.note(names, seconds)
        self._bench.note(names, result if isinstance(result, Exception) else None)
        if isinstance(result, Exception):  # no place depends on one game of a ladder, so it is only lost
            self._matchmaker.ended(names, None)
            return
        self._walk.add(result)
        summary = result[0].summary
        costs = [sum(time * moves for time, moves in seat.items()) / 1e6 for seat in summary.times]
        costs, rest = costs or [0] * len(names), max(0, seconds - sum(costs))
        payers = self._pace.blamed(SLOW, [names]) if rest > SLOW else names  # sleep takes no CPU time
        costs = [own + rest / len(payers) * (name in payers) for name, own in zip(names, costs, strict=True)]
        self._matchmaker.ended(names, summary.outcome, costs)

    def _keep_only(self, staying: set[str]) -> None:
        self._dispatcher.cancel(lambda task: not staying.issuperset(task[0].slot.names))
        for slot in [*self._queue, *self._playing]:
            if not staying.issuperset(slot.names):
                self._matchmaker.ended(slot.names, None)
                self._playing.pop(slot, None)
        self._queue = [slot for slot in self._queue if staying.issuperset(slot.names)]
        self._bench.keep_only(staying)
        self._pace.keep_only(staying)

    def _set_field(self, ratings: dict[str, Rating]) -> None:
        plan, field = self._store.plan, {}
        for each in plan.versions:
            games, rating = self._store.total(each.name).games, ratings.get(each.name, UNKNOWN)
            field[each.name] = Runner(self._sharers[each.name], games, rating, each.side)
        self._matchmaker.enter(field, plan, _quota(plan))

    def _next_slot(self, barred: set[str]) -> Slot | None:
        barred = barred.union(*map(self._walk.savers, self._playing))
        if not any(barred.isdisjoint(slot.names) for slot in self._queue):
            self._queue += self._lap(barred.union(self._bench.now(), *map(self._walk.savers, self._queue)))
        return next((slot for slot in self._queue if barred.isdisjoint(slot.names)), None)

    def _lap(self, barred: set[str]) -> list[Slot]:
        """Returns a group's game in each rotation. Numbers are random, so no restored backup repeats dice."""
        plan = self._store.plan
        games = plan.games_a_lap if plan.games_a_lap <= MAX_ROTATED else 1
        group, first = self._matchmaker.pick(games, barred), secrets.randbits(48) * plan.games_a_lap
        return [Slot(plan.rotated(group, turn), first + turn) for turn in range(games)] if group else []


class _Pace:
    """Works out who makes games slow, from how long the latest groups' games took."""

    def __init__(self) -> None:
        self._seconds: dict[frozenset[str], float] = {}

    def note(self, names: Collection[str], seconds: float) -> None:
        self._seconds.pop(group := frozenset(names), None)
        self._seconds[group] = seconds
        if len(self._seconds) > TIMED_GROUPS:
            del self._seconds[next(iter(self._seconds))]

    def blamed(self, limit: float, groups: Iterable[Collection[str]] = ()) -> set[str]:
        """Returns one entry of each group, by default of all that took over `limit` seconds.

        It is the one that is most often in such groups, and least often in quicker ones.
        """
        slow = [group for group, seconds in self._seconds.items() if seconds > limit]
        in_slow, in_any = Counter(chain(*slow)), Counter(chain(*self._seconds))
        odds = {name: in_slow[name] / (1 + in_any[name] - in_slow[name]) for name in in_slow}
        return {max(group, key=lambda name: (odds.get(name, 0), name)) for group in groups or slow}

    def keep_only(self, staying: set[str]) -> None:
        self._seconds = {group: seconds for group, seconds in self._seconds.items() if group <= staying}


class _Bench:
    """Has an entry sit out for a while if its games keep breaking off."""

    def __init__(self) -> None:
        self._losses: dict[str, list[frozenset[str]]] = {}  # the groups of each entry's last games, if lost
        self._benched: dict[str, tuple[float, str]] = {}  # until when, and why
        self.machine_trouble = ""
        """What the last game that ended met, if it met any."""

    def now(self) -> dict[str, str]:
        """Returns why each entry that sits out does so."""
        return {name: why for name, (until, why) in self._benched.items() if until > time.monotonic()}

    def note(self, names: Collection[str], error: Exception | None) -> None:
        """While all of an entry's lost games were with one group, another of it may be to blame."""
        self.machine_trouble = f"Games wait: {in_words(error)}" if error and is_machine_trouble(error) else ""
        if error is None:
            for name in names:
                self._losses.pop(name, None)
            return
        for name in (group := frozenset(names)):
            (lost := self._losses.setdefault(name, [])).append(group)
            if len(lost) >= MAX_BROKEN * (1 if len(set(lost)) > 1 else 4):
                self._sit_out(name, len(lost), error)
                return

    def _sit_out(self, name: str, games: int, error: Exception) -> None:
        why = f"{name} sits out for a while, as its last {games} games broke off: {in_words(error)}"
        seconds = RETRY_AFTER if is_machine_trouble(error) else BENCH_SECONDS
        self._benched[name] = time.monotonic() + seconds, why
        for each in self._losses.values():
            each[:] = [other for other in each if name not in other]

    def keep_only(self, staying: set[str]) -> None:
        self._benched = {name: each for name, each in self._benched.items() if name in staying}
        self.machine_trouble = ""


def _quota(plan: Plan) -> int | None:
    """Returns how often each two entries must meet, where a mean score needs the whole field."""
    if plan.rounds:
        return plan.games_a_group
    if plan.for_points:
        shares = (plan.seats - 1) / max(1, len(plan.versions) - 1) or 1
        return max(plan.games_a_group, math.ceil(GAMES_FOR_POINTS * shares))
    return None
