"""What is kept of a game."""

import zlib

from msgspec import Struct, field

from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.outcome import FaultKind, Outcome

MAX_FILE = 256 * 2**20


class Fault(Struct, frozen=True, omit_defaults=True):
    """A missed move, with the evidence."""

    kind: FaultKind
    seat: int
    step: int
    """How many steps had been played."""
    detail: str
    request: str = ""
    reply: str = ""
    stderr: str = ""
    seconds: float = 0.0

    def summary(self) -> str:
        """Says what went wrong, with the last line of the bot's stderr."""
        last_words = self.stderr.strip().splitlines()[-1:]
        return f"{self.kind}: {self.detail}" + "".join(f" ({line.strip()})" for line in last_words)


class Note(Struct, frozen=True, array_like=True):
    """What a bot said, or wrote on stderr, while it chose its move in a step."""

    step: int
    seat: int
    text: str


class Rounds(Struct, frozen=True, array_like=True):
    """How many rounds of a battle ended with these places."""

    places: tuple[int, ...]
    count: int


class Record(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome
    moves: list[Move] = field(default_factory=list)
    opening: int = 0
    """How many of the first steps were given, not chosen."""
    times: list[list[float]] = field(default_factory=list)
    """For each seat, the CPU seconds of each move that it was asked for, in order."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    rounds: list[Rounds] = field(default_factory=list)
    """Empty for a game, which counts as one round."""
    unsaved: dict[int, str] = field(default_factory=dict)
    """By seat, why what an entry wrote in its data.txt was not kept."""
    numbers: list[dict[str, float]] = field(default_factory=list)
    """For each seat, what an outside referee or the bot reported, such as its score."""
    transcript: str = ""
    """Where no moves are recorded, a hash of what the players read and printed, if that tells games apart."""
    files: dict[str, bytes] = field(default_factory=dict)
    """An outside referee's "log" and "replay", compressed. They may hold the seed."""

    def identity(self, seed: int) -> object:
        """Returns what tells this game from others: its moves, or else a transcript or the seed."""
        return self.moves if self.times and not self.files else self.transcript or seed

    def file(self, name: str) -> bytes:
        """Returns one of the `files`, or nothing. Results may be a stranger's, so its size is bounded."""
        try:
            return zlib.decompressobj().decompress(self.files.get(name, b""), MAX_FILE)
        except zlib.error:
            raise Mistake(f"the results' copy of this game's {name} is damaged.") from None
