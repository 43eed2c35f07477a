"""Standings as rows of text, for whichever medium prints them."""

from msgspec import Struct

from matchyard.core.text import counted
from matchyard.report.standings import Standing, Standings


class Table(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: set[int]
    """The columns that hold words. The others hold numbers, which line up on the right."""


def headline(result: Standings) -> str:
    unit = "battle" if result.rounds else "game"
    parts = [
        counted(result.games, unit)
        if result.games == result.scheduled
        else f"{result.games:,} of {counted(result.scheduled, unit)}"
    ]
    if result.rounds:
        parts[0] += f" of {counted(result.rounds, 'round')}"
    if result.distinct_games < result.games:
        parts.append(f"{result.distinct_games:,} distinct (repeats do not narrow the intervals)")
    return f"{result.game}: {', '.join(parts)}"


def tables(result: Standings, *, cross: bool = True) -> list[Table]:
    """The leaderboard, the cross table, the times where there were moves, and the sidelined entries."""
    sidelined = [[name, reason.partition("\n")[0]] for name, reason in result.sidelined.items()]
    found = [_leaderboard(result), *([_cross_table(result)] if cross else []), _times(result)]
    return [
        table for table in (*found, Table("Sidelined", ["Entry", "Why"], sidelined, {0, 1})) if table.rows
    ]


def ranks(result: Standings) -> list[int]:
    """Entries that are level on points and rating share a rank."""
    keys = [(row.points, row.rating) for row in result.standings]
    first = {key: place for place, key in reversed(list(enumerate(keys, 1)))}
    return [first[key] for key in keys]


def _names(result: Standings) -> tuple[list[str], list[list[str]]]:
    """The header and the cells that begin each row."""
    rows = [
        [str(rank), row.title or row.name] for rank, row in zip(ranks(result), result.standings, strict=True)
    ]
    if not result.rounds:
        return ["#", "Entry"], rows
    titles = [row.title for row in result.standings]
    for cells, row in zip(rows, result.standings, strict=True):
        if row.title and titles.count(row.title) > 1:
            cells[1] += f" ({row.name})"
        cells.append(row.author)
    return ["#", "Entry", "Author"], rows


def _leaderboard(result: Standings) -> Table:
    header, rows = _names(result)
    words = {1, len(header) - 1}
    header += ["Points", "Won", "Drawn", "Lost", "Elo", "95% interval"]
    for cells, row in zip(rows, result.standings, strict=True):
        cells += [points(row.points), str(row.wins), str(row.draws), str(row.losses)]
        cells += [f"{round(row.rating):+}", f"{round(row.low):+} to {round(row.high):+}"]
        cells += [] if result.rounds else [faults(row)]
    if result.rounds:
        return Table("Standings", header, rows, words)
    return Table("Standings", [*header, "Faults"], rows, {*words, len(header)})


def _cross_table(result: Standings) -> Table:
    header, rows = _names(result)
    words = {1, len(header) - 1}
    best = max(row.points for row in result.standings)
    for place, (cells, row) in enumerate(zip(rows, result.standings, strict=True), 1):
        against = result.cross[row.name]
        cells[0] = str(place)
        cells += [points(against[rival.name]) if rival.name in against else "" for rival in result.standings]
        cells += [points(row.points), f"{100 * row.points / best:.1f}" if best > 0 else ""]
    header += [*(f"vs {place}" for place in range(1, len(rows) + 1)), "Total", "%"]
    title = "Points against each rival" if result.seats == 2 else "Points in the games shared with each rival"
    return Table(title, header, rows, words)


def _times(result: Standings) -> Table:
    rows = [
        [row.name, duration(row.median_seconds), duration(row.worst_seconds)]
        for row in result.standings
        if row.median_seconds is not None and row.worst_seconds is not None
    ]
    return Table("CPU time for a move", ["Entry", "Median", "Worst"], rows, {0})


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def faults(row: Standing) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in row.faults.items() if count) or "none"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"
