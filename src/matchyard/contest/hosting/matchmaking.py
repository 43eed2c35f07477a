"""Chooses who plays next in a ladder.

Entrants take turns by weighted fair queuing. Each has a clock, which runs by the time that their games take
divided by their weight, and the one whose clock is furthest behind is next. Weight comes from an uncertain
rating near the top. The rival is the one whose game will tell the most.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import permutations, product

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.store.totals import Meeting
from matchyard.core.outcome import Outcome
from matchyard.stats.ratings import ELO, Floats, Rating

NEW_GAMES = 12  # an entry with fewer is a newcomer
NEWCOMERS_TURNS = 3  # in a row, so that a stream of new versions cannot stop everyone else
SETTLED_MARGIN = 30.0  # Elo on either side, at 95%
MAX_GAMES_EACH = 1_000
REPEATS = 10  # two entries that have played each of their games so often, and no other, have no luck
TOP = 12  # an entry that has this many clearly ahead of it has a quarter of the weight
LEAST_WEIGHT = 1 / 50
UNKNOWN = Rating(0, -700, 700)


class Runner(Struct, frozen=True):
    """What is known of a version."""

    sharer: Hashable
    """Whose share of the machine its games come out of."""
    games: int = 0
    rating: Rating = UNKNOWN
    side: str = ""


class Matchmaker:
    def __init__(self, met: Callable[[str], Mapping[str, Meeting]], seed: int | None = None) -> None:
        """`met(name)` gives an entry's finished games with each rival."""
        self._met, self._rng = met, np.random.default_rng(seed)
        self._clocks: dict[Hashable, float] = {}
        self._under_way: Counter[tuple[str, str]] = Counter()
        self._turns = 0

    def enter(self, field: Mapping[str, Runner], plan: Plan, quota: int | None = None) -> None:
        """Sets the field. With `quota`, as where points count, each two entries meet so often and no more."""
        self._names, self._plan, self._seats, self._quota = list(field), plan, plan.seats, quota
        self._sides = [each.side for each in field.values()]
        self._on_side = {
            side: np.array([each == side for each in self._sides], bool) for side in plan.seats_by_side
        }
        self._seatings = {side: np.zeros(len(field)) for side in self._on_side}  # with each entry
        for side, other in product(self._on_side, repeat=2):
            seatings = min(plan.seatings(side, other), 2**53) if self._seats > 1 else 0
            self._seatings[side][self._on_side[other]] = seatings
        self._places = {name: place for place, name in enumerate(field)}
        self._sharers = [each.sharer for each in field.values()]
        self._games = np.array([each.games for each in field.values()], dtype=int)
        known = [each.rating if each.games else UNKNOWN for each in field.values()]
        self._ratings = np.array([each.rating for each in known], dtype=float)
        self._down = np.array([each.rating - each.low for each in known], dtype=float)
        self._up = np.array([each.high - each.rating for each in known], dtype=float)
        self._has_rivals = np.ones(len(field), dtype=bool)
        self._weights = np.ones(len(field))

    def rating(self, name: str) -> Rating:
        at = self._places[name]
        rating, down, up = float(self._ratings[at]), float(self._down[at]), float(self._up[at])
        return Rating(rating, rating - down, rating + up)

    def pick(self, games: int, engaged: Collection[str] = ()) -> tuple[str, ...] | None:
        """Seats the next group, for so many games. None if all is settled, or waits for `engaged`."""
        wanting, free = self._unsettled(), np.ones(len(self._names), dtype=bool)
        free[[self._places[name] for name in engaged if name in self._places]] = False
        seats = self._plan.seats_by_side
        if not wanting.any() or any((free & self._on_side[side]).sum() < len(seats[side]) for side in seats):
            return None
        self._weigh(wanting)
        for first in self._in_turn(np.flatnonzero(wanting), free):
            if (rivals := self._rivals(first, free)) is not None:
                teams: dict[str, list[str]] = {side: [] for side in seats}
                for place in self._rng.permutation([first, *rivals]):
                    teams[self._sides[place]].append(self._names[place])
                group = self._plan.seated(teams.values())
                self._turns += 1
                self._under_way.update(dict.fromkeys(self._pairs(group), games))
                return group
        return None

    def ended(self, names: Sequence[str], outcome: Outcome | None, seconds: Sequence[float] = ()) -> None:
        """Takes the result of a picked group's game, or None if it does not count, and each seat's cost."""
        self._under_way -= Counter(self._pairs(names))
        if outcome is None:
            return
        places = [self._places[name] for name in names]
        for place, cost in zip(places, seconds, strict=True):
            sharer = self._sharers[place]
            self._clocks[sharer] = self._clocks.get(sharer, 0) + cost / self._weights[place]
        self._games[places] += 1
        if len(places) > 1:
            self._update(places, np.array([outcome.share(seat) for seat in range(len(places))]))

    @staticmethod
    def _pairs(names: Sequence[str]) -> list[tuple[str, str]]:
        """Pairs each name with itself too, which counts all its games."""
        return [*permutations(names, 2), *zip(names, names, strict=True)]

    def _update(self, places: list[int], shares: Floats) -> None:
        """Moves the ratings as Glicko would, which serves until the next fit."""
        own = self._ratings[places]
        expected = _chance(own - (own.sum() - own) / (len(own) - 1))
        before = ((self._down[places] + self._up[places]) / 2 / 1.96 / ELO) ** 2
        after = 1 / (1 / before + expected * (1 - expected))
        self._ratings[places] += ELO * after * (shares - expected)
        self._down[places] *= np.sqrt(after / before)
        self._up[places] *= np.sqrt(after / before)

    def _unsettled(self) -> NDArray[np.bool_]:
        """An entry is settled once its interval is narrow, or is clear of every other of its side."""
        wanting = self._has_rivals & (self._games < MAX_GAMES_EACH)
        if self._quota is not None:
            return wanting
        low, high = self._ratings - self._down, self._ratings + self._up
        overlaps = self._count_below(low, high) - self._count_below(high, low)
        is_open = (overlaps > 1) & (high - low > 2 * SETTLED_MARGIN)
        return np.asarray(wanting & (is_open | (self._games < NEW_GAMES)))

    def _count_below(self, values: Floats, bars: Floats) -> NDArray[np.intp]:
        """For each entry, counts those of its side whose value is below its bar."""
        counts = np.zeros(len(values), dtype=np.intp)
        for side in self._on_side.values():
            counts[side] = np.searchsorted(np.sort(values[side]), bars[side])
        return counts

    def _weigh(self, wanting: NDArray[np.bool_]) -> None:
        need = 1 / (1 + self._games)
        if self._quota is None:
            ahead = self._count_below(-self._ratings, -self._ratings - self._up / 2)
            need = need / (1 + (ahead / TOP) ** 2) ** 2
        is_new = self._games < NEW_GAMES
        most = need[wanting & ~is_new].max(initial=0) or need.max()
        self._weights = np.where(is_new, 1, np.clip(wanting * need / most, LEAST_WEIGHT, 1))

    def _in_turn(self, wanting: NDArray[np.intp], free: NDArray[np.bool_]) -> list[int]:
        """Returns the entries that could be next, the most deserving first."""
        places: list[int] = wanting.tolist()
        sharers, clocks = self._sharers, self._clocks
        # Whoever was away rejoins at the present, and has no claim to the time that has passed.
        now = min((clocks[sharers[place]] for place in places if sharers[place] in clocks), default=0.0)
        self._clocks = clocks = {sharers[place]: clocks.get(sharers[place], now) for place in places}
        playing = Counter(
            sharers[self._places[name]] for name, rival in self._under_way if name == rival in self._places
        )
        is_newcomers_turn = self._turns % (NEWCOMERS_TURNS + 1) != NEWCOMERS_TURNS
        is_new, weights = (self._games < NEW_GAMES).tolist(), self._weights.tolist()
        return sorted(
            (place for place in places if free[place]),
            key=lambda place: (
                is_new[place] != is_newcomers_turn,
                playing.get(sharers[place], 0),
                clocks[sharers[place]],
                -weights[place],
                self._games[place],
            ),
        )

    def _rivals(self, first: int, free: NDArray[np.bool_]) -> list[int] | None:
        name = self._names[first]
        if self._seats == 1:
            self._has_rivals[first] = self._games[first] + self._under_way[name, name] < (self._quota or 100)
            return [] if self._has_rivals[first] else None
        games, distinct = np.zeros((2, len(free)))
        for rival, meeting in self._met(name).items():
            games[self._places[rival]], distinct[self._places[rival]] = meeting.games, meeting.distinct_games
        seatings = self._seatings[self._sides[first]]
        is_useful = (distinct > seatings) | (games < REPEATS * np.maximum(distinct, 1))
        for (own, rival), count in self._under_way.items():
            if own == name and rival in self._places:
                games[self._places[rival]] += count
        luck = self._rng.random(len(free))
        if self._quota is None:
            doubt = np.hypot(1, (self._up + self._down[first]) / 2 / ELO)
            chance = _chance((self._ratings - self._ratings[first]) / doubt)
            worth = chance * (1 - chance) * (0.2 + self._weights) * (0.5 + luck) / np.sqrt(4 + games)
        else:
            is_useful, worth = games < self._quota, 1 / (1 + games + luck / 2)
        is_useful &= seatings > 0
        is_useful[first], allowed = False, free.copy()
        self._has_rivals[first], allowed[first] = is_useful.any(), False
        if not (is_useful & allowed).any():
            return None
        best, rivals = np.lexsort((-worth, ~is_useful, ~allowed)), []
        for side, seats in self._plan.seats_by_side.items():
            rivals += best[self._on_side[side][best]][: len(seats) - (side == self._sides[first])].tolist()
        return rivals


def _chance(lead: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(lead / ELO / 2) / 2)
