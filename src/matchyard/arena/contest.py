"""A contest: what is played, by whom, and on what terms."""

from collections import Counter

from msgspec import Struct

from matchyard.arena.schedule import Entrant, Plan
from matchyard.core.battle import Battleground
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, unknown
from matchyard.core.options import join_options
from matchyard.entries.entry import Entry, Limits, Program, digest_of
from matchyard.sandbox.sandbox import Access

MAX_ENTRIES = 1_000
MAX_PAIRINGS = 500_000
MAX_GAMES = 10_000_000


class Contest(Struct, frozen=True, kw_only=True):
    game: LoadedGame | Battleground
    entries: tuple[Entry, ...]
    games: int | None = None
    """For each pairing. By default, one in each rotation of the seats."""
    rounds: int | None = None
    """For each battle, on a battleground."""
    opening: int = 0
    """Random moves that start each game, the same ones for one game in each seating."""
    gauntlet: str | None = None
    """The entry that plays all the others, which do not play each other."""
    seed: int | None = None
    """By default the one in the stored results, or else a random one."""
    limits: Limits = Limits()
    access: Access = Access()

    def __post_init__(self) -> None:
        names = [entry.name for entry in self.entries]
        for name, count in Counter(name.casefold() for name in names).items():
            if count > 1:
                raise Mistake(f'{count} entries are named "{name}". Give each a name of its own.')
        if not self.seats <= len(names) <= MAX_ENTRIES:
            raise Mistake(f"{self.text} needs {self.seats} to {MAX_ENTRIES:,} entries, and has {len(names)}.")
        if self.gauntlet is not None and self.gauntlet not in names:
            raise Mistake(f"gauntlet: {unknown('entry', self.gauntlet, names)}")
        for program in self.programs:
            if self.opening and isinstance(self.game, LoadedGame) and not program.takes_openings(self.game):
                raise Mistake(f"{program.name}'s protocol cannot tell it an opening. Leave the opening at 0.")

    @property
    def seats(self) -> int:
        return self.game.game.seats if isinstance(self.game, LoadedGame) else self.game.seats

    @property
    def text(self) -> str:
        game = self.game
        return game.text if isinstance(game, LoadedGame) else join_options(game.name, game, type(game)())

    @property
    def programs(self) -> list[Program]:
        return [entry for entry in self.entries if isinstance(entry, Program)]

    def plan(self, seed: int) -> Plan:
        game, code, rounds = self.game, "", None
        if isinstance(game, LoadedGame):
            code = game.source.digest if game.source else ""
            terms = digest_of(
                game.definition.name, game.game, game.game.version, code, self.limits, self.opening
            )
        else:
            rounds = self.rounds or game.default_rounds
            terms = digest_of(game, game.version, rounds)
        plan = Plan(
            game=self.text,
            game_digest=code,
            terms=terms,
            seed=seed,
            seats=self.seats,
            games=self.games or self.seats,
            rounds=rounds,
            move_time=None if rounds else self.limits.move_time,
            gauntlet=self.gauntlet,
            entrants=tuple(sorted(map(self._entrant, self.entries), key=lambda entrant: entrant.name)),
        )
        if plan.total > MAX_GAMES or plan.total // plan.games > MAX_PAIRINGS:
            raise Mistake(
                f"That makes {plan.total:,} games in {plan.total // plan.games:,} pairings. "
                f"A contest may have {MAX_GAMES:,} in {MAX_PAIRINGS:,}."
            )
        return plan

    def _entrant(self, entry: Entry) -> Entrant:
        digest = entry.digest()
        if isinstance(entry, Program):  # what it can reach is part of how it plays
            digest = digest_of(digest, self.access.confined and sorted(self.access.as_written))
        return Entrant(entry.name, digest, entry.remembers, entry.title, entry.author)
