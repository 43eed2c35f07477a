"""A contest as its results know it. This is data alone, so reading it runs nobody's code."""

from collections.abc import Iterable
from functools import cached_property
from math import lcm, perm
from typing import Annotated

from msgspec import Meta, Struct, field

MAX_GAMES = 10_000_000


class Schedule(Struct, frozen=True, omit_defaults=True):
    """The keys of contest.toml from which a scheduler makes the list of games."""

    games: Annotated[int, Meta(ge=1, le=MAX_GAMES)] | None = None
    """For each group that meets. By default, one in each rotation of the seats."""
    gauntlet: str | None = None
    """The entry that plays all the others, which do not play each other."""
    games_each: Annotated[int, Meta(ge=1, le=MAX_GAMES)] | None = None
    """Asks for sampled tables, in place of every group, until each entry has played about so many games."""
    self_play: bool = False
    """Whether each entry also plays with itself in every seat."""


class Version(Struct, frozen=True, omit_defaults=True):
    """An entry as it stands between two edits."""

    name: str
    digest: str
    remembers: bool = False
    title: str = ""
    author: str = ""
    is_built_in: bool = False
    first_data: str = ""
    """The hash of the data that it starts from, if it `remembers`."""
    side: str = ""
    protocol: str = ""
    """The protocol that it speaks, if it is a program."""
    links_rounds: bool = False
    """Whether a round of its battles may depend on those before it, as with P-space."""


class Plan(Struct, frozen=True, kw_only=True, dict=True):
    game: str
    """The format's name and options."""
    game_digest: str = ""
    """Of the game's file, if it came from one."""
    game_files: dict[str, bytes] = field(default_factory=dict)
    """The data files that the format's options name."""
    terms: str
    """A digest of all that decides a game, but for the entries and the seed."""
    seed: int
    seats: int
    sides: tuple[str, ...] = ()
    """Each seat's side, or nothing if any entry may take any seat."""
    unit: str = "game"
    """The format's word for one of its games."""
    rounds: int | None = None
    """For each battle."""
    move_time: float | None = None
    schedule: Schedule = Schedule()
    versions: tuple[Version, ...]
    """In order of name."""
    sidelined: dict[str, str] = field(default_factory=dict)
    is_ladder: bool = False
    """Whether its games are chosen as it goes, so that entries meet unequal rivals unequally often."""
    for_points: bool = False
    """Whether entries are ranked by their mean score."""
    compared: tuple[str, ...] = ()
    """Two entries, if only their games are to be played."""

    @cached_property
    def seats_by_side(self) -> dict[str, list[int]]:
        """A game with no sides has one, named ""."""
        found: dict[str, list[int]] = {}
        for seat, side in enumerate(self.sides or [""] * self.seats):
            found.setdefault(side, []).append(seat)
        return found

    @cached_property
    def names_by_side(self) -> dict[str, list[str]]:
        return {
            side: [each.name for each in self.versions if each.side == side] for side in self.seats_by_side
        }

    @cached_property
    def games_a_lap(self) -> int:
        """The fewest games in which each entry of a group takes each seat of its side equally often."""
        return lcm(*map(len, self.seats_by_side.values()))

    @property
    def games_a_group(self) -> int:
        return self.schedule.games or self.games_a_lap

    def seated(self, teams: Iterable[Iterable[str]]) -> tuple[str, ...]:
        """Returns by seat the entries that each side sends."""
        left = dict(zip(self.seats_by_side, map(iter, teams), strict=True))
        return tuple([next(left[side]) for side in self.sides or [""] * self.seats])

    def rotated(self, names: tuple[str, ...], turns: int) -> tuple[str, ...]:
        """Returns a seating in which each entry has moved up so many of its side's seats."""
        if not self.sides:
            return names[turns:] + names[:turns]
        moved = list(names)
        for seats in self.seats_by_side.values():
            for at, seat in enumerate(seats):
                moved[seat] = names[seats[(at + turns) % len(seats)]]
        return tuple(moved)

    def seatings(self, side: str = "", other: str = "") -> int:
        """Counts the seatings in which two entries of these sides can meet.

        Without luck each seating gives one game, so more distinct games than this show luck.
        """
        if side == other and len(self.seats_by_side[side]) == 1:
            return 0
        ways = 1
        for each, seats in self.seats_by_side.items():
            taken, entries = (side, other).count(each), len(self.names_by_side[each])
            teams = perm(len(seats), taken) * perm(max(entries, len(seats)) - taken, len(seats) - taken)
            has_teams_of_one = self.sides and self.schedule.self_play and len(seats) > 1
            ways *= teams + ((entries, 1, 0)[taken] if has_teams_of_one else 0)
        return ways

    @property
    def fills_its_seats(self) -> bool:
        """Tells whether there are entries enough for one game."""
        is_one_enough = self.sides and self.schedule.self_play
        return all(
            len(self.names_by_side[side]) >= (1 if is_one_enough else len(seats))
            for side, seats in self.seats_by_side.items()
        )

    @property
    def gauntlet(self) -> str | None:
        """The entry that is in every game. Mean scores compare only if the others play each other too."""
        return None if self.for_points else self.schedule.gauntlet

    def version(self, name: str) -> Version:
        return next(each for each in self.versions if each.name == name)
