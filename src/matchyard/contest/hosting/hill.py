"""A hill as koth.org keeps one: a challenger fights all, the last is pushed off, and the survivors age."""

import json
from collections import defaultdict

import msgspec
from msgspec import Struct, structs

from matchyard.contest.arena.store import Results
from matchyard.contest.hosting.lineup import hill_key, lineup
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled, entry_as_of
from matchyard.contest.report.standings import Standing, Standings, merit
from matchyard.core.record import Rounds


class Score(Struct, frozen=True):
    """Percentages of the rounds, and the points for each 100 of them."""

    won: float
    lost: float
    tied: float
    score: float

    @classmethod
    def of(cls, wins: int, losses: int, ties: int, points: float) -> "Score":
        scale = 100 / ((wins + losses + ties) or 1)
        return cls(wins * scale, losses * scale, ties * scale, points * scale)

    @classmethod
    def of_standing(cls, row: Standing) -> "Score":
        return cls.of(row.wins, row.losses, row.draws, row.points)


class Line(Struct, frozen=True):
    name: str
    title: str
    score: Score
    age: int
    challengers_score: Score | None
    """What the challenger made of its games with this entry."""


class Challenge(Struct, frozen=True):
    """The report that a challenger gets."""

    challenger: str
    lines: list[Line]
    """The hill with the challenger on it, best first."""
    pushed_off: list[str]

    @property
    def place(self) -> int:
        return 1 + [line.name for line in self.lines].index(self.challenger)


class Fall(Struct, frozen=True):
    """How an entry left the hill."""

    by: str
    """The challenger who pushed it off. If it was the challenger itself, the last of those who stayed."""
    has_failed: bool
    """Whether its own challenge failed."""
    margin: float
    """How far its score was below that of the last who stayed."""


def contestants(registry: Registry) -> tuple[list[Enrolled], Enrolled | None]:
    """Returns the hill's members and its next challenger.

    While challenges are fought again, these may be earlier versions.
    """
    now = lineup(registry)
    members = [structs.replace(entry_as_of(registry, each.id), age=age) for each, age in now.ages.items()]
    return members, entry_as_of(registry, now.challenger.id) if now.challenger else None


def report(registry: Registry, submission: int) -> Challenge | None:
    """Returns the report of a version's challenge: the one that counts, or else its last."""
    last = registry.value("SELECT max(id) FROM challenges WHERE challenger = ?", submission)
    return _report(registry, lineup(registry).challenges.get(submission, last))


def fall(registry: Registry, enrolled: Enrolled) -> Fall | None:
    """Returns None unless the entry was pushed off in a challenge that it played in."""
    if enrolled.absence != "pushed off":
        return None
    now = lineup(registry)
    query = (  # for a hill from format 1
        "SELECT max(challenges.id) FROM challenges, json_each(report, '$.pushed_off') "
        "WHERE hill IS NULL AND value = ?"
    )
    id = now.pushed_off_in.get(now.latest[enrolled.id].id) or registry.value(query, enrolled.name)
    if not (found := _report(registry, id)):
        return None
    scores = {line.name: line.score.score for line in found.lines}
    staying = [name for name in scores if name not in found.pushed_off]
    if enrolled.name not in scores or not staying:
        return None
    has_failed = found.challenger == enrolled.name
    margin = max(0, scores[staying[-1]] - scores[enrolled.name])
    return Fall(staying[-1] if has_failed else found.challenger, has_failed, margin)


def _report(registry: Registry, challenge: int | None) -> Challenge | None:
    text = registry.value("SELECT report FROM challenges WHERE id = ?", challenge)
    return msgspec.json.decode(text, type=Challenge) if text else None


def judge(
    registry: Registry,
    results: Results,
    standings: Standings,
    field: list[Enrolled],
    challenger: Enrolled,
    *,
    has_broken: bool,
) -> None:
    """Ends a challenge whose games are all played.

    If games broke or entries were sidelined, the outcome holds only until the game or its terms are edited.
    """
    state, has_played = registry.state(), challenger.name not in standings.sidelined
    size = state.rules.size or 0
    against = _against_each(results, challenger.name) if has_played else {}
    told = _outcome(standings, field, challenger.name, size, against)
    hill = hill_key(size, [each.playing or 0 for each in field if each.id != challenger.id])
    terms = state.terms_digest if has_broken or standings.sidelined else None
    staying = json.dumps([each.playing for each in field if each.name not in told.pushed_off])
    text = msgspec.json.encode(told).decode() if has_played else None
    with registry.changing(field=True):
        now = lineup(registry)
        due = now.challenger and (now.challenger.id, hill_key(size, [each.id for each in now.ages]))
        if due == (challenger.playing, hill):  # or else the field has changed meanwhile
            query = "INSERT INTO challenges (challenger, hill, terms, staying, report) VALUES (?, ?, ?, ?, ?)"
            registry.execute(query, (challenger.playing, hill, terms, staying, text))


def _outcome(
    standings: Standings, field: list[Enrolled], challenger: str, size: int, against: dict[str, Score]
) -> Challenge:
    """Decides who stays. Age is the successful challenges that an entry has survived."""
    # A challenger must do better than the one that it ousts. An entry whose games all broke is last.
    rows = sorted(
        standings.standings,
        key=lambda row: (not row.games, merit(row, standings.ranked_by), row.name == challenger),
    )
    staying = {row.name for row in rows[: size or None]}
    ages = {each.name: each.age + ({challenger, each.name} <= staying) for each in field}
    lines = [
        Line(row.name, row.title, Score.of_standing(row), ages[row.name], against.get(row.name))
        for row in rows
    ]
    return Challenge(challenger, lines, [each.name for each in field if each.name not in staying])


def _against_each(results: Results, name: str) -> dict[str, Score]:
    tallies: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0, 0])  # wins, losses, ties and points
    for _, summary in results.latest(name):
        own = summary.names.index(name)
        for seat, rival in enumerate(summary.names):
            if rival != name:
                tallies[rival][3] += summary.outcome.points[own]
                for each in summary.rounds or [Rounds(summary.outcome.places, 1)]:
                    place, theirs = each.places[own], each.places[seat]
                    tallies[rival][0 if place < theirs else 1 if place > theirs else 2] += each.count
    return {
        rival: Score.of(int(w), int(lost), int(t), points) for rival, (w, lost, t, points) in tallies.items()
    }
