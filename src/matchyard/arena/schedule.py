"""Which games a contest consists of, and in what order."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice, permutations
from math import comb, factorial

from msgspec import Struct

from matchyard.core.seeds import derive
from matchyard.entries.entry import digest_of


class Entrant(Struct, frozen=True, omit_defaults=True):
    name: str
    digest: str
    remembers: bool = False
    title: str = ""
    author: str = ""


class Fixture(Struct, frozen=True):
    """One game to play. `pairing` and `number` are its key."""

    pairing: str
    number: int
    names: tuple[str, ...]
    """By seat."""
    seed: int
    opening_seed: int
    """The same for one game in each seating."""


class Plan(Struct, frozen=True, dict=True, kw_only=True):
    """A contest as its results know it. It is data alone, so reading it runs nobody's code."""

    game: str
    """The name and options of the game or battleground."""
    game_digest: str = ""
    """Of the game's file, if it came from one."""
    terms: str
    """A digest of all that decides a game, but for the entries and the seed."""
    seed: int
    seats: int
    games: int
    """For each pairing."""
    rounds: int | None = None
    """For each battle, on a battleground."""
    move_time: float | None = None
    gauntlet: str | None = None
    entrants: tuple[Entrant, ...]
    """In order of name."""

    @property
    def total(self) -> int:
        fixed = self.gauntlet is not None
        return self.games * comb(len(self.entrants) - fixed, self.seats - fixed)

    @cached_property
    def pairings(self) -> dict[str, tuple[Entrant, ...]]:
        """The groups that meet, by key. Neighbours share few entries, so that they can play at once."""
        count = len(self.entrants)
        groups = sorted(combinations(range(count), self.seats), key=lambda group: sum(group) % count)
        met = [tuple(self.entrants[index] for index in group) for group in groups]
        return {
            digest_of(self.terms, self.seed, [entrant.digest for entrant in group]): group
            for group in met
            if self.gauntlet is None or any(entrant.name == self.gauntlet for entrant in group)
        }

    def memory_key(self, entrant: Entrant) -> str:
        return digest_of(self.terms, self.seed, entrant.digest)

    def slots(self) -> Iterator[tuple[str, int]]:
        """The keys of all games, in schedule order: every pairing's first game, then every second one."""
        for number in range(self.games):
            for pairing in self.pairings:
                yield pairing, number

    def fixture(self, pairing: str, number: int) -> Fixture:
        """Seats rotate with the number, and after each full turn the entries follow in another order."""
        first, *others = names = [entrant.name for entrant in self.pairings[pairing]]
        lap, shift = divmod(number, self.seats)
        order = (first, *next(islice(permutations(others), lap % factorial(len(others)), None)))
        seed, opening_seed = (
            derive(self.seed, "game", number, *names),
            derive(self.seed, "opening", lap, *names),
        )
        return Fixture(pairing, number, order[shift:] + order[:shift], seed, opening_seed)
