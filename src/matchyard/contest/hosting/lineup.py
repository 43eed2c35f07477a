"""Derives who plays from the registry's facts and the current rules.

Nothing here is stored. So an edit of the rules or a removal takes effect at once, and taking it back restores
the same lineup.
"""

import json
from collections import Counter
from typing import Literal

from msgspec import Struct, field

from matchyard.contest.arena.contest import MAX_ENTRIES
from matchyard.contest.hosting.registry import HOST, Registry, State

Absence = Literal["", "withdrawn", "removed", "pushed off", "replaced"]
"""An entry is replaced where newer ones fill its entrant's places, or all of the contest's."""


class Accepted(Struct, frozen=True):
    """A version that has passed its check."""

    id: int
    entry: int
    version: int
    entrant: int
    side: str
    withdrawn_after: int | None

    @property
    def holder(self) -> object:
        """Tells whose `entries_each` it counts against. Each of the host's entries has its own."""
        return self.entry if self.entrant == HOST else (self.entrant, self.side)


class Lineup(Struct):
    latest: dict[int, Accepted]
    """By entry, its last accepted version, unless that is withdrawn or the entry is removed."""
    absences: dict[int, Absence] = field(default_factory=dict)
    """By submission, why one of those does not play."""
    ages: dict[Accepted, int] = field(default_factory=dict)
    """The members of the hill."""
    challenger: Accepted | None = None
    waiting: list[Accepted] = field(default_factory=list)
    """The challengers after that one."""
    challenges: dict[int, int] = field(default_factory=dict)
    """By submission, the id of its own challenge."""
    pushed_off_in: dict[int, int] = field(default_factory=dict)
    """By submission, the id of the challenge that pushed it off."""


_derived: dict[int, Lineup] = {}


def lineup(registry: Registry) -> Lineup:
    """Returns the current lineup. Callers share it until the field changes, so they must not alter it."""
    global _derived
    if (found := _derived.get(revision := registry.field_revision())) is None:
        _derived = {revision: (found := _derive(registry))}
    return found


def hill_key(size: int, members: list[int]) -> str:
    """Names the hill that a challenger meets."""
    return f"{size}: {' '.join(map(str, sorted(members)))}"


def _derive(registry: Registry) -> Lineup:
    query = (
        "SELECT submissions.id, entry, version, entrant, side, withdrawn_after FROM submissions "
        "JOIN entries ON entries.id = entry WHERE accepted AND NOT is_removed AND submissions.id IN ({}) "
        "ORDER BY submissions.id"
    )
    last = "SELECT max(id) FROM submissions WHERE accepted GROUP BY entry"
    versions, state = registry.rows(Accepted, query.format(last)), registry.state()
    found = Lineup({each.entry: each for each in versions if each.withdrawn_after is None})
    if not state.rules.size:
        _fill_ladder(found, state.rules.entries_each)
        return found
    fought = "SELECT challenger FROM challenges WHERE hill NOT NULL"
    first = state.first_hill if state.first_hill and state.first_hill.size == state.rules.size else None
    ages, pushed_off = (first.ages, first.pushed_off) if first else ({}, [])
    found.absences = dict.fromkeys(pushed_off, "pushed off")
    ids = json.dumps([*ages, *(each.id for each in found.latest.values())])
    history = registry.rows(Accepted, query.format(f"{fought} UNION SELECT value FROM json_each(?)"), ids)
    found.ages = {each: ages[each.id] for each in history if each.id in ages}
    settled = {*ages, *pushed_off}
    _climb(registry, state, found, [each for each in history if each.id not in settled])
    return found


def _fill_ladder(found: Lineup, entries_each: int) -> None:
    held, playing = Counter[object](), 0
    for each in reversed(found.latest.values()):
        if held[each.holder] < entries_each and playing < MAX_ENTRIES:
            held[each.holder], playing = held[each.holder] + 1, playing + 1
        else:
            found.absences[each.id] = "replaced"


def _climb(registry: Registry, state: State, found: Lineup, challengers: list[Accepted]) -> None:
    """Follows the challenges in the order of their submissions, up to the first that is not yet fought.

    An outcome holds only for the hill that it was fought on. After a removal or a change of size, later
    challengers meet other hills, and so they fight again.
    """
    query = "SELECT challenger, hill, id, staying FROM challenges WHERE coalesce(terms, :terms) = :terms"
    rows = registry.execute(query, {"terms": state.terms_digest})
    outcomes = {(challenger, hill): (id, staying) for challenger, hill, id, staying in rows}
    for place, challenger in enumerate(challengers):
        ages = {
            each: age
            for each, age in found.ages.items()
            if each.entry != challenger.entry
            and (each.withdrawn_after is None or each.withdrawn_after >= challenger.id)
        }
        own = [each for each in reversed(ages) if each.holder == challenger.holder]
        for each in own[state.rules.entries_each - 1 :]:
            found.absences[each.id] = "replaced"
            del ages[each]
        hill = hill_key(state.rules.size or 0, [each.id for each in ages])
        if not (outcome := outcomes.get((challenger.id, hill))):
            found.ages, found.challenger, found.waiting = ages, challenger, challengers[place + 1 :]
            return
        challenge, staying = outcome[0], set(json.loads(outcome[1]))
        ages[challenger], found.challenges[challenger.id] = 0, challenge
        found.ages = {
            each: age + (challenger.id in staying) for each, age in ages.items() if each.id in staying
        }
        for each in ages.keys() - found.ages.keys():
            found.absences[each.id], found.pushed_off_in[each.id] = "pushed off", challenge
    found.ages = {each: age for each, age in found.ages.items() if each.withdrawn_after is None}
