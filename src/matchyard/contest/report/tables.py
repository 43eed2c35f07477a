"""Standings as rows of text, for whichever medium prints them."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean

from msgspec import Struct

from matchyard.contest.arena.plan import Version
from matchyard.contest.report.standings import Standing, Standings, merit
from matchyard.core.text import counted, printable

MAX_AVERAGES = 24


class Table(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: set[int]
    """The columns that hold words. The others hold numbers, which line up on the right."""


def headline(result: Standings) -> str:
    text = counted(result.scheduled, result.unit)
    if result.games != result.scheduled:
        text = f"{result.games:,} of {text}"
    if result.rounds:
        text += f" of {counted(result.rounds, 'round')}"
    if result.distinct_games < result.games and result.cross_means is None:
        text += f", {result.distinct_games:,} distinct"
        text += " (repeats without luck do not narrow the intervals)" * bool(result.repeats)
    return f"{result.game}: {text}"


def tables(result: Standings, *, cross: bool = True) -> list[Table]:
    """Returns each side's leaderboard, the cross table, the times, and the sidelined entries."""
    sidelined = [[name, reason.partition("\n")[0]] for name, reason in result.sidelined.items()]
    found = [_leaderboard(each, side) for side, each in result.by_side().items()]
    found += [_cross_table(result)] if cross else []
    found += [_averages(result), _times(result), Table("Sidelined", ["Entry", "Why"], sidelined, {0, 1})]
    return [table for table in found if table.rows]


def ranks(result: Standings) -> list[int]:
    """Returns each entry's rank within its side. Entries that are level share one."""
    found = []
    for table in result.by_side().values():
        keys = [merit(row, result.ranked_by) for row in table.standings]
        first = {key: place for place, key in reversed(list(enumerate(keys, 1)))}
        found += [first[key] for key in keys]
    return found


def standings_title(side: str) -> str:
    return f"Standings: {side}" if side else "Standings"


def titles(entries: Sequence[Standing | Version]) -> dict[str, str]:
    """Returns what each entry is called. Two warriors with one `;name` are told apart by their files."""
    uses = Counter(each.title or each.name for each in entries)
    return {
        each.name: f"{each.title} ({each.name})" if uses[each.title] > 1 else each.title or each.name
        for each in entries
    }


def _names(result: Standings) -> tuple[list[str], list[list[str]]]:
    """Returns the header and the cells that begin each row."""
    called = titles(result.standings)
    rows = [[str(rank), called[row.name]] for rank, row in zip(ranks(result), result.standings, strict=True)]
    if not result.rounds:
        return ["#", "Entry"], rows
    for cells, row in zip(rows, result.standings, strict=True):
        cells.append(row.author)
    return ["#", "Entry", "Author"], rows


def _leaderboard(result: Standings, side: str) -> Table:
    header, rows = _names(result)
    words = {1, len(header) - 1}
    for cells, row in zip(rows, result.standings, strict=True):
        cells += [*figures(row, result).values(), *([] if result.rounds else [faults(row)])]
    header += figures(result.standings[0], result) if rows else []
    if result.rounds:
        return Table(standings_title(side), header, rows, words)
    return Table(standings_title(side), [*header, "Faults"], rows, {*words, len(header)})


def figures(row: Standing, result: Standings) -> dict[str, str]:
    """Returns an entry's figures by their headings. The first ranks it, and the last is an interval."""
    found = {} if row.score is None else {"Score": f"{row.score:.4g}"}
    if result.cross_means is None:
        found |= {"Mean": mean(row.mean)} if result.ranked_by == "mean" else {}
        found |= {"Points": points(row.points), "Won": str(row.wins), "Drawn": str(row.draws)}
        found |= {"Lost": str(row.losses), "Elo": f"{round(row.rating):+}"}
        return found | {"95% interval": f"{round(row.low):+} to {round(row.high):+}"}
    interval = f"{mean(row.mean_low)} to {mean(row.mean_high)}" if row.games else ""
    interval = "no luck" if row.games and row.mean_low == row.mean_high else interval
    found |= {"Mean": mean(row.mean), f"{result.unit.title()}s": f"{row.games:,}"}
    return found | {"95% interval": interval}


def bars(result: Standings) -> list[list[float]]:
    """Returns each entry's interval with its middle, on one scale from -1 to 1."""
    found = [[row.low, row.rating, row.high] for row in result.standings]
    if result.cross_means is not None:
        means = [row.mean for row in result.standings if row.mean is not None] or [0]
        centre = (min(means) + max(means)) / 2
        rows = [(row.mean_low, row.mean, row.mean_high) for row in result.standings]
        found = [[0 if each is None else each - centre for each in row] for row in rows]
    reach = max((abs(each) for row in found for each in row), default=0) or 1
    return [[round(each / reach, 3) for each in row] for row in found]


def cross_title(result: Standings) -> str:
    what = "Points" if result.cross_means is None else "Mean points"
    how = "against" if result.seats == 2 else f"in the {result.unit}s shared with"
    return f"{what} {how} each rival"


def totals(result: Standings) -> dict[str, list[str]]:
    """Returns by name each entry's points, and their percentage of the best on its side. Means have none."""
    found = {}
    for table in () if result.cross_means else result.by_side().values():
        best = max((row.points for row in table.standings), default=0)
        for row in table.standings:
            found[row.name] = [points(row.points), f"{100 * row.points / best:.1f}" if best > 0 else ""]
    return found


def leads(result: Standings) -> dict[tuple[str, str], float]:
    """Returns how good each cell of the cross table is, from -1 to 1.

    In a game for points the aim is not to beat the rival, so a cell is set against the rest of its column.
    """
    cross = result.cross_means or result.cross
    cells = {(name, rival): own for name, row in cross.items() for rival, own in row.items()}
    found = {}
    for rival in {rival for _, rival in cells}:
        column = {name: cells[name, rival] for name in cross if (name, rival) in cells}
        usual, spread = fmean(column.values()), max(column.values()) - min(column.values())
        for name, own in column.items():
            par = usual if result.cross_means else cells.get((rival, name), 0)
            scale = spread if result.cross_means else abs(own) + abs(par)
            found[name, rival] = (own - par) / scale if scale else 0
    return found


def _cross_table(result: Standings) -> Table:
    header, rows = _names(result)
    words = {1, len(header) - 1}
    sums = totals(result)
    cross, written = (result.cross_means, mean) if result.cross_means else (result.cross, points)
    for place, (cells, row) in enumerate(zip(rows, result.standings, strict=True), 1):
        against = cross[row.name]
        cells[0] = str(place)
        cells += [written(against[rival.name]) if rival.name in against else "" for rival in result.standings]
        cells += sums.get(row.name, [])
    header += [f"vs {place}" for place in range(1, len(rows) + 1)]
    return Table(cross_title(result), header if result.cross_means else [*header, "Total", "%"], rows, words)


def average_keys(result: Standings) -> list[str]:
    """Returns the columns of averages. Of too many, it keeps those that the most entries have."""
    counts = Counter(key for row in result.standings for key in row.averages)
    return sorted(sorted(counts, key=lambda key: (-counts[key], key))[:MAX_AVERAGES])


def _averages(result: Standings) -> Table:
    keys = average_keys(result)
    rows = [
        [row.name, *(number(row.averages[key]) if key in row.averages else "" for key in keys)]
        for row in result.standings
    ]
    return Table("Averages for a game", ["Entry", *map(printable, keys)], rows if keys else [], {0})


def _times(result: Standings) -> Table:
    rows = [
        [row.name, duration(row.median_seconds), duration(row.worst_seconds)]
        for row in result.standings
        if row.median_seconds is not None and row.worst_seconds is not None
    ]
    return Table("CPU time for a move", ["Entry", "Median", "Worst"], rows, {0})


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def mean(value: float | None) -> str:
    """Writes a mean with four figures, but no more than three decimals."""
    return "" if value is None else f"{value:.{max(4 - len(str(int(abs(value)))), 1)}f}"


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def faults(row: Standing) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in row.faults.items() if count) or "none"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"


def moment(time: datetime | float) -> str:
    """Returns a time as ISO 8601 in UTC."""
    utc = time.astimezone(UTC) if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return utc.isoformat(timespec="seconds")
