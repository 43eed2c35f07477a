"""The interface of a contest format: admit an entry, play seats and a seed into a record, and replay it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from matchyard.contest.entries.entry import Entry, Limits
from matchyard.contest.entries.finding import read_programs, strays
from matchyard.contest.entries.reading import KINDS, home_of, read_entry_path, with_options
from matchyard.contest.entries.settings import Memory
from matchyard.contest.sandbox.sandbox import Access
from matchyard.contest.sandbox.snapshot import Size
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.record import Record
from matchyard.core.source import Source


class Terms(Struct, frozen=True, kw_only=True):
    """What the host has set for every game. Each format uses the parts that apply to it."""

    limits: Limits = Limits()
    access: Access = Access()
    opening: int = 0
    """Random moves that start each game, the same ones for one game in each seating."""
    openings: tuple[tuple[Move, ...], ...] = ()
    """In place of random moves, the steps that start each lap in turn."""
    rounds: int | None = None
    """For each battle."""
    harnesses: dict[str, str] = {}
    """The source that function entries are called through, by language."""
    games_per_process: int = 1
    """How many games one process of a function entry may play. No entry has more in one batch."""
    show_names: bool = False
    """Whether each request names the entries, by seat."""
    protocol: str = ""
    """What one-file programs speak, in place of the usual protocol for their language."""


class Seat(Struct, frozen=True):
    entry: Entry
    data: bytes | None = None
    """What the entry has saved in its earlier games, if it keeps anything."""


class Seeds(Struct, frozen=True):
    game: int
    """This game's alone."""
    pair: int
    """Shared by the games that rotate one group through the seats."""
    lap: int = 0
    """Which of the group's rotations this is."""


def for_secrets(seeds: Seeds, seats: Sequence[Seat]) -> int:
    """Returns the seed for what players cannot see: the pair's, unless an entry could save it."""
    return seeds.pair if all(seat.data is None for seat in seats) else seeds.game


class Played(Struct, frozen=True):
    record: Record
    saved: Sequence[bytes | None] = ()
    """Each seat's new data. With None it keeps what it had."""
    remarks: Sequence[str] = ()
    """What `check` should tell the entries' authors."""


class StoredGame(Struct, frozen=True):
    """All that the results hold of one game."""

    names: tuple[str, ...]
    """By seat."""
    seed: int
    record: Record
    rounds: int | None
    entries: Mapping[str, Entry]
    """The versions that played, by name, if the format asks for them and the results have them."""


class Replay(Struct, frozen=True):
    template: str
    values: dict[str, Any]
    """For the template."""
    film: object = None
    """For the page's script."""


class Format:
    """A kind of contest. An instance has its options set, and is pickled for workers on other machines.

    By default its entries are programs: folders, zips or source files.
    """

    unit: ClassVar[str] = "game"
    """The word for one of its games."""
    keys: ClassVar[frozenset[str]] = frozenset()
    """The keys of contest.toml that it takes, besides those that every contest has."""
    suffixes: ClassVar[tuple[str, ...]] = ()
    """The endings of a file that is one of its entries, if such a file is for this format alone."""
    scripts: ClassVar[str | None] = "function"
    """The protocol of an entry that is one .py or .js file. With None, that reads and writes for itself."""
    replays_from_files: ClassVar[bool] = False
    """Whether `replay` needs the entries' files as well as the record."""
    takes_benchmark: ClassVar[bool] = False
    """Whether two entries are compared by their scores against others, not by playing each other."""
    game: LoadedGame | None = None
    """The rules, where entries make moves that matchyard referees."""
    source: Source | None = None
    """The host's file that it came from, if any. Results name it only by its digest."""
    for_points: bool = False
    """Whether entries are ranked by their mean score."""
    has_ranking: bool = False
    """Whether `ranking` decides the final order."""
    sides: tuple[str, ...] = ()
    """Each seat's side, or nothing if any entry may take any seat. An entry sits only on its `side`."""
    files: Mapping[str, bytes] = {}
    """The host's files that its options name, which are data and not programs. Results keep them."""
    name: str
    rules: Struct
    """Its fields are the options, and its docstring explains the game."""
    text: str
    """Its name, with the options that are not at their defaults."""
    seats: int

    def check_seats(self, entry: Entry, terms: Terms) -> Entry:
        """Raises Mistake if the entry cannot play with as many seats as `for_entries` has given."""
        return entry

    def for_entries(self, count: int) -> "Format":
        """Returns the format with a number of seats that suits so many entries, if it has that choice."""
        return self

    def as_stored(self, text: str) -> "Format":
        """Returns the format from the same file, with the options of a stored `text`."""
        return self

    def with_files(self, files: Mapping[str, bytes]) -> "Format":
        """Returns the format with the `files` that results have kept."""
        return self

    def complete(self, terms: Terms) -> Terms:
        """Fills in its defaults. Raises Mistake for terms that it cannot be played on."""
        if terms.rounds:
            raise Mistake(f"--rounds is for Core War. For {self.name}, use --games.")
        return terms

    def key(self, terms: Terms) -> str:
        """Returns a digest of all that decides a game, but for the entries and the seed."""
        raise NotImplementedError

    def read_folder(self, folder: Path, terms: Terms, memory: Memory | None) -> dict[str, Entry | Mistake]:
        """Returns by name the entries in a contest's folder, or the problem of one that cannot be read."""
        return dict(read_programs(folder, partial(read_entry_path, memory=memory, scripts=self.scripts)))

    def read_entry(self, text: str, terms: Terms) -> Entry:
        """Returns the entry for a BOT on the command line."""
        if not (home := home_of(text)):
            raise Mistake(f"{text}: there is no such entry. For {self.name}, a BOT is {KINDS}.")
        return with_options(read_entry_path(Path(home), scripts=self.scripts), text[len(home) :])

    def read_upload(self, path: Path, terms: Terms, memory: Memory | None, size: Size) -> Entry:
        """Reads a file that an entrant sent. `memory` is the host's. A zip may unpack to `size`."""
        return read_entry_path(path, memory, size=size, scripts=terms.protocol or self.scripts)

    def read_builtin(self, text: str) -> Entry:
        """Returns the entry for a name under `builtins`, which is never a path."""
        raise Mistake(f"{self.text} has no built-in bots.")

    def strays(self, folder: Path, names: Sequence[str]) -> str:
        """Returns a remark on files in the folder that look like entries, but are not among `names`."""
        return strays(folder, names)

    def remarks(self) -> list[str]:
        """Returns what its host should know of it, once it is `complete`."""
        return []

    def admit(self, entry: Entry, terms: Terms) -> Entry:
        """Checks and builds the entry. A Mistake sidelines it. Several threads may call this at once."""
        return entry

    def play(self, seats: Sequence[Seat], seeds: Seeds, terms: Terms) -> Played:
        """Plays one game between admitted entries."""
        raise NotImplementedError

    def shares_processes(self, entry: Entry) -> bool:
        """Says whether `games_per_process` would let one process of the entry play several games."""
        return False

    def links_rounds(self, entry: Entry, terms: Terms) -> bool:
        """Says whether a round of the entry's battles may depend on those before it."""
        return False

    def play_batch(self, games: Sequence[tuple[Sequence[Seat], Seeds]], terms: Terms) -> list[Played]:
        """Plays several games, none of which needs what an entry saves in another, and keeps their order."""
        return [self.play(seats, seeds, terms) for seats, seeds in games]

    def ranking(self, means: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
        """Returns each entry's final score, from its mean points in the games with each rival."""
        raise NotImplementedError

    def replay(self, stored: StoredGame) -> Replay:
        """Returns the page that shows a game, by default only its result. It runs no entry's program."""
        return Replay("result.html", {"record": stored.record})

    def replay_file(self, stored: StoredGame, suffix: str) -> bytes:
        """Returns the referee's own replay of a game, for a file with this ending."""
        if not (replay := stored.record.file("replay")):
            raise Mistake("no outside referee wrote a replay of this game. `matchyard report` draws ours.")
        return replay
