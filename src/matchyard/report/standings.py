"""A contest's standings and cross table. The field names are the keys of `--json`."""

from collections import Counter
from itertools import permutations

from msgspec import Struct

from matchyard.arena.schedule import Entrant
from matchyard.arena.store import Results, Summary
from matchyard.core.record import Rounds
from matchyard.stats.ratings import Rating, rate


class Standing(Struct, frozen=True, kw_only=True):
    name: str
    points: float
    wins: int
    """First place alone. On a battleground, these three count rounds."""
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
    rounds: int | None
    """For each battle, on a battleground."""
    standings: list[Standing]
    """Best first: by points, or in a gauntlet, where entries play unequal numbers of games, by rating."""
    cross: dict[str, dict[str, float]]
    """`cross[a][b]` is a's points in the games that it had with b."""


class _Tally:
    """One entry's totals."""

    def __init__(self) -> None:
        self.points = 0.0
        self.results: Counter[str] = Counter()
        self.faults = Counter({"illegal": 0, "timeout": 0, "crash": 0})
        self.times: Counter[int] = Counter()
        self.against: dict[str, float] = {}

    def standing(self, entrant: Entrant, rating: Rating) -> Standing:
        return Standing(
            name=entrant.name,
            points=_tidy(self.points),
            wins=self.results["wins"],
            draws=self.results["draws"],
            losses=self.results["losses"],
            rating=round(rating.rating, 1) + 0.0,
            low=round(rating.low, 1),
            high=round(rating.high, 1),
            faults=dict(self.faults),
            median_seconds=self._median(),
            worst_seconds=max(self.times) / 1e6 if self.times else None,
            title=entrant.title,
            author=entrant.author,
        )

    def _median(self) -> float | None:
        left = self.times.total() / 2
        for microseconds in sorted(self.times):
            if (left := left - self.times[microseconds]) <= 0:
                return microseconds / 1e6
        return None


def standings(results: Results, played: int = 0) -> Standings:
    plan = results.plan
    index = {entrant.name: place for place, entrant in enumerate(plan.entrants)}
    tallies = {name: _Tally() for name in index}
    scores, evidence = ([[0.0] * len(index) for _ in index] for _ in range(2))
    games = distinct = 0
    for pairing in plan.pairings:
        finishes: Counter[tuple[tuple[str, ...], tuple[int, ...]]] = Counter()
        count = 0
        for _, summary in results.summaries(pairing):
            count += 1
            _add(summary, tallies)
            for rounds in summary.rounds or [Rounds(summary.outcome.places, 1)]:
                finishes[summary.names, rounds.places] += rounds.count
        different = results.count(pairing, distinct=True)
        games, distinct = games + count, distinct + different
        # Repeats are no evidence. Nor are the comparisons within one game independent: between equals,
        # a seat's tally of them varies (seats + 1) / 3 times as much as it would then.
        weight = different / max(count, 1) * 3 / (plan.seats + 1)
        for (names, places), times in finishes.items():
            for name, place in zip(names, places, strict=True):
                tallies[name].results[
                    "losses" if place > 1 else "wins" if places.count(1) == 1 else "draws"
                ] += times
            for (name, place), (rival, theirs) in permutations(zip(names, places, strict=True), 2):
                score = times * ((place < theirs) + (place == theirs) / 2)
                scores[index[name]][index[rival]] += score
                evidence[index[name]][index[rival]] += score * weight
    rows = [
        tallies[each.name].standing(each, rating)
        for each, rating in zip(plan.entrants, rate(scores, evidence), strict=True)
    ]
    rows.sort(key=lambda row: (0 if plan.gauntlet else -row.points, -row.rating, row.name))
    cross = {
        row.name: {rival.name: _tidy(against[rival.name]) for rival in rows if rival.name in against}
        for row in rows
        for against in [tallies[row.name].against]
    }
    return Standings(
        game=plan.game,
        seats=plan.seats,
        seed=plan.seed,
        games=games,
        scheduled=plan.total,
        played=played,
        distinct_games=distinct,
        rounds=plan.rounds,
        standings=rows,
        cross=cross,
    )


def _add(summary: Summary, tallies: dict[str, _Tally]) -> None:
    for name, points in zip(summary.names, summary.outcome.points, strict=True):
        tally = tallies[name]
        tally.points += points
        for rival in summary.names:
            if rival != name:
                tally.against[rival] = tally.against.get(rival, 0) + points
    for seat, kind in summary.faults:
        tallies[summary.names[seat]].faults[kind] += 1
    for name, times in zip(summary.names, summary.times, strict=False):
        total = tallies[name].times
        for microseconds, moves in times.items():
            total[microseconds] += moves


def _tidy(points: float) -> float:
    """Whole points are written without a fraction."""
    return int(points) if points == int(points) else round(points, 6)
