"""What a contest can be played at. A format is one module here, with a subclass of `Format` and a `claim`.

`claim(text, folder)` returns the format if the GAME text names it, and otherwise None. Text that no
module claims names a game with moves. A subclass needs `name`, `text`, `seats`, `rules`, `key` and `play`.
"""

from pathlib import Path

from matchyard import catalog
from matchyard.contest.formats.base import Format
from matchyard.contest.formats.game import GameFormat
from matchyard.core.plugins import offered


def names() -> list[str]:
    """Returns every GAME that needs no path. A format that is one has it as its module's `NAME`."""
    return [*catalog.game_names(), *offered(__name__, "NAME")]


def find(text: str, folder: Path | None = Path(), entries: int = 0) -> Format:
    """Returns the format for a GAME, with no more seats than `entries` if its number of seats can change.

    A path counts from `folder`. With None, paths are refused, as they must be in stored text.
    """
    return (claimed(text, folder) or GameFormat.named(text, folder)).for_entries(entries)


def claimed(text: str, folder: Path | None = Path()) -> Format | None:
    """Returns the format for a GAME, unless that can only be a game with moves."""
    return next(filter(None, (claim(text, folder) for claim in offered(__name__, "claim"))), None)
