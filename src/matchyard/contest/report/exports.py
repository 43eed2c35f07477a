"""Standings for a forum post and for a spreadsheet. In both, a name stays text whatever it holds."""

import csv
import re
from collections.abc import Iterable
from io import StringIO

from matchyard.contest.report.standings import Standings
from matchyard.contest.report.tables import Table, average_keys, headline, ranks, tables
from matchyard.core.text import as_cell, printable

# Words, and what may stand between them without becoming markup, a link, a mention or an emoji.
_PLAIN = re.compile(r"(?:[^\W_]|[ ,'()-]|[.:](?= |$)|(?<=[^\W_])_(?=[^\W_]))*")


def as_markdown(result: Standings) -> str:
    return "\n\n".join([_quoted(headline(result)), *map(_markdown_table, tables(result))]) + "\n"


def _markdown_table(table: Table) -> str:
    rule = [":--" if column in table.text_columns else "--:" for column in range(len(table.header))]
    header = [cell if cell in ("#", "%", "95% interval") else _quoted(cell) for cell in table.header]
    rows = [
        [_quoted(cell) if column in table.text_columns else cell for column, cell in enumerate(row)]
        for row in table.rows
    ]
    return f"**{_quoted(table.title)}**\n\n" + "\n".join(
        f"| {' | '.join(row)} |" for row in [header, rule, *rows]
    )


def _quoted(text: str) -> str:
    """Puts text that could be markup in a code span, which all forums leave alone, unlike a backslash."""
    text = " ".join(printable(text).split())
    if _PLAIN.fullmatch(text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    text = text.replace("\\|", "\\ |").replace("|", "\\|")  # a bar ends a cell even in a code span
    return f"{fence} {text} {fence}" if "`" in text or text.endswith("\\") else f"`{text}`"


def as_csv(result: Standings) -> str:
    """Returns a row for each entry: its standing, then its points, or their mean, against each rival."""
    counts = ["points", "wins", "draws", "losses", "rating", "low", "high"]
    if result.cross_means is not None:
        counts = ["points", "games", "mean", "mean_low", "mean_high"]
    counts += ["mean"] * (result.ranked_by == "mean" and "mean" not in counts)
    counts += ["score"] * (result.ranked_by == "score")
    kinds = list(dict.fromkeys(kind for row in result.standings for kind in row.faults))
    rivals, keys = [row.name for row in result.standings], average_keys(result)
    header = ["rank", "name", "title", "author", *["side"] * bool(result.sides), *counts, *kinds]
    header += [f"average {as_cell(key)}" for key in keys] + [f"vs {as_cell(each)}" for each in rivals]
    rows = []
    for rank, row in zip(ranks(result), result.standings, strict=True):
        cells: list[object] = [rank, as_cell(row.name), as_cell(row.title), as_cell(row.author)]
        cells += [as_cell(row.side)] * bool(result.sides)
        cells += [getattr(row, count) for count in counts]
        cells += [row.faults.get(kind, 0) for kind in kinds]
        cells += [row.averages.get(key) for key in keys]
        rows.append(cells + [(result.cross_means or result.cross)[row.name].get(rival) for rival in rivals])
    return csv_text([header, *rows])


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(written := StringIO(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return written.getvalue()
