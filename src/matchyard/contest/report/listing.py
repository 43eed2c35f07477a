"""A contest's games, a row each."""

from msgspec import Struct

from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.rows import Summary
from matchyard.contest.report.tables import Table, points
from matchyard.core.errors import Mistake, unknown


class Listed(Struct, frozen=True):
    id: int
    names: tuple[str, ...]
    """By seat, like the places and the points."""
    places: tuple[int, ...]
    points: tuple[float, ...]
    reason: str
    steps: int
    faults: list[tuple[str, str]]
    """Each is a name and a kind."""


class Listing(Struct, frozen=True):
    matching: int
    games: list[Listed]
    """The first of those that match."""
    damaged: list[int]
    """The ids of the games that cannot be read."""


class Filter(Struct, frozen=True):
    bot: str | None = None
    against: str | None = None
    lost: bool = False
    faults: bool = False
    """With `bot`, only its own count."""

    def admits(self, summary: Summary) -> bool:
        seats = [seat for seat, name in enumerate(summary.names) if self.bot in (None, name)]
        return (
            bool(seats)
            and self.against in (None, *summary.names)
            and (not self.lost or any(summary.outcome.places[seat] > 1 for seat in seats))
            and (not self.faults or any(seat in seats for seat, _ in summary.faults))
        )


def entry_name(text: str, names: list[str]) -> str:
    """Returns the name that `text` means, in any case of letters, or as a shell completes its folder."""
    for spelling in (text, text.rstrip("/").rpartition("/")[2]):
        for name in names:
            if name.casefold() == spelling.casefold():
                return name
    raise Mistake(unknown("entry", text, names))


def listing(results: Results, wanted: Filter, limit: int) -> Listing:
    matching, rows, damaged = 0, list[Listed](), list[int]()
    for game, summary in results.summaries(wanted.bot):
        if not isinstance(summary, Summary):
            damaged.append(game)
        elif wanted.admits(summary) and (matching := matching + 1) <= limit:
            rows.append(_row(game, summary))
    return Listing(matching, rows, damaged)


def _row(game: int, summary: Summary) -> Listed:
    outcome, names = summary.outcome, summary.names
    faults: list[tuple[str, str]] = [(names[seat], kind) for seat, kind in summary.faults]
    return Listed(game, names, outcome.places, outcome.points, outcome.reason, summary.steps, faults)


def listing_table(found: Listing) -> Table:
    rows = [
        [
            str(game.id),
            " v ".join(game.names),
            _winners(game),
            " : ".join(map(points, game.points)),
            str(game.steps or ""),
            game.reason,
            ", ".join(f"{name} {kind}" for name, kind in dict.fromkeys(game.faults)),
        ]
        for game in found.games
    ]
    return Table("", ["ID", "Seats", "Winner", "Points", "Moves", "How", "Faults"], rows, {1, 2, 5, 6})


def _winners(game: Listed) -> str:
    """Names those in first place. It is a draw only if nobody is behind."""
    first = [name for name, place in zip(game.names, game.places, strict=True) if place == 1]
    return "(draw)" if len(first) == len(game.names) > 1 else ", ".join(first)
