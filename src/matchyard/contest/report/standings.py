"""A contest's standings, from its running totals. The field names are the keys of `--json`."""

import math
from itertools import chain, islice
from statistics import fmean
from typing import Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import astuple, replace

from matchyard.contest.arena.plan import Plan, Version
from matchyard.contest.arena.schedulers.sampled import is_sampled
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.totals import Total
from matchyard.contest.report.luck import has_no_luck
from matchyard.stats.means import mean_score
from matchyard.stats.ratings import Rating, rate

_USUAL_FAULTS = {"illegal": 0, "timeout": 0, "crash": 0}
_BATCH = 50_000  # meetings read at once


class Standing(Struct, frozen=True, kw_only=True):
    name: str
    side: str = ""
    points: float
    games: int
    mean: float | None
    """Points a game."""
    mean_low: float | None = None
    mean_high: float | None = None
    """The mean's 95% interval, in a game that is played for points. With no luck, both ends are the mean."""
    score: float | None = None
    """In the game's own ranking, if it has one."""
    wins: int
    """First place alone. In battles, these three count rounds."""
    draws: int
    losses: int
    rating: float
    low: float
    high: float
    faults: dict[str, int]
    """Always has illegal, timeout and crash, and the other kinds where they happened."""
    median_seconds: float | None
    worst_seconds: float | None
    title: str
    author: str
    averages: dict[str, float] = field(default_factory=dict)
    """Of what an outside referee or the bot reported, each over the games that reported it."""


class Standings(Struct, frozen=True, kw_only=True):
    game: str
    seats: int
    seed: int
    games: int
    """Those that count, of the `scheduled`."""
    scheduled: int
    played: int
    """By the call that made this."""
    distinct_games: int
    unit: str = "game"
    """The word for one of them, such as "battle"."""
    rounds: int | None
    """For each battle."""
    standings: list[Standing]
    """Side by side, and the best of each first."""
    sides: list[str] = field(default_factory=list)
    """Each has its own table. A game in which any entry may take any seat has none."""
    ranked_by: Literal["points", "rating", "mean", "score"] = "points"
    """The field that decides the order. It is the rating where entries play unequal numbers of games."""
    cross: dict[str, dict[str, float]]
    """`cross[a][b]` is a's points in the games that it had with b."""
    cross_means: dict[str, dict[str, float]] | None = None
    """The same for one game, if it is played for points."""
    sidelined: dict[str, str] = field(default_factory=dict)
    """By name, why an entry could not play."""
    repeats: int = 0
    """The pairings whose games only repeated each other, and so count once as evidence."""

    def by_side(self) -> dict[str, "Standings"]:
        """Returns each side's own standings. A game with no sides has one, named ""."""
        return {
            side: replace(self, standings=[row for row in self.standings if row.side == side], sides=[])
            for side in self.sides
        } or {"": self}


def standings(results: Results, played: int = 0, crossed: int | None = None) -> Standings:
    """With `crossed`, the cross table has only so many of the best entries, shared among the sides."""
    plan, meetings = results.plan, _Meetings(results)
    ratings = _within_sides(rate(meetings.scores, meetings.evidence), plan)
    totals, scores = [results.total(each.name) for each in plan.versions], results.ranking()
    rows = [_standing(*each) for each in zip(plan.versions, totals, ratings, strict=True)]
    ranked_by: Literal["points", "rating", "mean", "score"] = "points"
    if plan.for_points and has_no_luck(results):
        ranked_by, rows = "mean", [replace(row, mean_low=row.mean, mean_high=row.mean) for row in rows]
    elif plan.for_points:
        ranked_by, rows = "mean", _with_intervals(rows, totals, meetings.between_rivals(plan))
    elif plan.is_ladder and plan.rounds:  # a battle is scored by its points, which a rating does not see
        ranked_by = "mean"
    elif plan.gauntlet or plan.is_ladder:
        ranked_by = "rating"
    elif plan.sides and is_sampled(plan):  # entries of one side may differ by a game or two
        ranked_by = "mean"
    if scores:
        ranked_by, rows = "score", [replace(row, score=float(f"{scores[row.name]:.9g}")) for row in rows]
    sides = list(plan.seats_by_side)
    rows.sort(key=lambda row: (sides.index(row.side), merit(row, ranked_by), row.name))
    share = crossed and crossed // len(sides)
    best = [name for side in sides for name in [row.name for row in rows if row.side == side][:share]]
    return Standings(
        game=plan.game,
        seats=plan.seats,
        seed=plan.seed,
        games=results.count(),
        scheduled=results.scheduled(),
        played=played,
        distinct_games=results.count(distinct=True),
        unit=plan.unit,
        rounds=plan.rounds,
        standings=rows,
        sides=sides if plan.sides else [],
        ranked_by=ranked_by,
        cross=meetings.cross(best),
        cross_means=meetings.cross(best, means=True) if plan.for_points else None,
        sidelined=plan.sidelined,
        repeats=meetings.repeats,
    )


def merit(row: Standing, ranked_by: str) -> tuple[float, float]:
    """Sorts the best first. The rating breaks ties, unless the aim is not to win."""
    value = getattr(row, ranked_by)
    return math.inf if value is None else -value, -row.rating if ranked_by == "points" else 0


def _within_sides(ratings: list[Rating], plan: Plan) -> list[Rating]:
    """Makes each rating relative to its own side, since one side may have the easier task."""
    by_name = {version.name: rating for version, rating in zip(plan.versions, ratings, strict=True)}
    middles = {
        side: fmean(by_name[name].rating for name in names) if plan.sides and names else 0
        for side, names in plan.names_by_side.items()
    }
    return [
        Rating(*(end - middles[each.side] for end in astuple(by_name[each.name]))) for each in plan.versions
    ]


def _with_intervals(
    rows: list[Standing], totals: list[Total], between: list[tuple[int, float]]
) -> list[Standing]:
    """Adds the means' intervals. The field's spread widens them, as an entry might yet score like any."""
    games = sum(total.games for total in totals) or 1
    middle = sum(total.points for total in totals) / games
    reach = round(2 * math.sqrt(max(sum(total.squares for total in totals) / games - middle**2, 0)), 4)
    found = []
    for row, total, (rivals, explained) in zip(rows, totals, between, strict=True):
        count, squares = total.games, total.squares
        if 0 < rivals < count:
            squares = (squares - explained) * (count - 1) / (count - rivals) + total.points**2 / count
        mean = mean_score(count, total.points, squares, (middle - reach, middle + reach))
        found.append(
            replace(row, mean_low=round(mean.low, 4), mean_high=round(mean.high, 4)) if count else row
        )
    return found


class _Meetings:
    """Square tables of what each entry did against each, in the plan's order of entries."""

    def __init__(self, results: Results) -> None:
        self._places = {each.name: place for place, each in enumerate(results.plan.versions)}
        count, ids = len(self._places), [results.version_ids[name] for name in self._places]
        place_of = np.zeros(max(ids, default=0) + 1, dtype=int)
        place_of[ids] = range(count)
        self.scores, self.evidence = np.zeros((count, count)), np.zeros((count, count))
        self._points, self._games = np.full((count, count), np.nan), np.ones((count, count), np.float32)
        plan, rows, self.repeats = results.plan, results.meetings(), 0
        kinds = list(plan.seats_by_side)
        side_of = np.array([kinds.index(each.side) for each in plan.versions], dtype=int)
        seatings = np.array(
            [[min(plan.seatings(one, other), 1e18) for other in kinds] for one in kinds], float
        )
        links = np.array([each.links_rounds for each in plan.versions], bool)
        links |= plan.seats > 2 and links.any()  # a third in the core may be the one
        while len(batch := np.fromiter(chain.from_iterable(islice(rows, _BATCH)), float)):
            first, second, games, distinct, *sides = batch.reshape(-1, 8).T
            pair = place_of[first.astype(int)], place_of[second.astype(int)]
            # Where a seating has given two different games, luck is at play, and a repeat is evidence too.
            counted = np.where(distinct > seatings[side_of[pair[0]], side_of[pair[1]]], games, distinct)
            self.repeats += int((counted < games).sum())
            # The comparisons within one game are not independent: between equals, a seat's tally of them
            # varies (seats + 1) / 3 times as much as it would then.
            weight = counted / games * 3 / (plan.seats + 1)
            weight /= np.where(links[pair[0]] | links[pair[1]], plan.rounds or 1, 1)  # a battle counts once
            for cells, points, score in ((pair, sides[0], sides[2]), (pair[::-1], sides[1], sides[3])):
                self._points[cells], self.scores[cells], self.evidence[cells] = points, score, score * weight
                self._games[cells] = games

    def between_rivals(self, plan: Plan) -> list[tuple[int, float]]:
        """Returns each entry's count of rivals, and how much of its squared points their differences explain.

        That part is no luck where every pairing is played alike. Elsewhere it is, and both are 0.
        """
        if plan.seats != 2 or plan.is_ladder or is_sampled(plan):
            return [(0, 0.0)] * len(self._places)
        explained = np.nansum(self._points**2 / self._games, axis=1)
        return list(zip(np.isfinite(self._points).sum(axis=1).tolist(), explained.tolist(), strict=True))

    def cross(self, names: list[str], *, means: bool = False) -> dict[str, dict[str, float]]:
        table = self._points / self._games if means else self._points
        places = [self._places[name] for name in names]
        return {
            name: {
                rival: _tidy(points)
                for rival, points in zip(names, table[place, places].tolist(), strict=True)
                if points == points  # NaN where they have not met
            }
            for name, place in zip(names, places, strict=True)
        }


def _standing(version: Version, total: Total, rating: Rating) -> Standing:
    return Standing(
        name=version.name,
        side=version.side,
        points=_tidy(total.points),
        games=total.games,
        mean=_tidy(_tidy(total.points) / total.games) if total.games else None,
        wins=total.wins,
        draws=total.draws,
        losses=total.losses,
        rating=round(rating.rating, 1) + 0.0,
        low=round(rating.low, 1),
        high=round(rating.high, 1),
        faults=_USUAL_FAULTS | dict(sorted(total.faults.items())),
        median_seconds=_median(total.times),
        worst_seconds=max(total.times) / 1e6 if total.times else None,
        title=version.title,
        author=version.author,
        averages={key: _tidy(whole / count) for key, (count, whole) in sorted(total.numbers.items())},
    )


def _median(times: dict[int, int]) -> float | None:
    left = sum(times.values()) / 2
    for microseconds in sorted(times):
        if (left := left - times[microseconds]) <= 0:
            return microseconds / 1e6
    return None


def _tidy(points: float) -> float:
    """Whole points are written without a fraction. Rounding hides the order in which games were added."""
    if points != int(points):
        points = round(points, 6)
    return int(points) if points == int(points) else points
