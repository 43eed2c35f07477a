"""Prints tables."""

from itertools import starmap, zip_longest

from rich import box
from rich.cells import cell_len
from rich.table import Table as RichTable
from rich.text import Text

from matchyard.contest.report.standings import Standings
from matchyard.contest.report.tables import Table, cross_title, headline, tables
from matchyard.core.text import printable
from matchyard.terminal.console import console

CROSS_ENTRIES = 30
"""A cross table with more columns cannot be read even in a file, so it is left out."""
_GAP = "  "


def print_table(table: Table, *, wrap: bool = False) -> None:
    """Without `wrap`, a table too wide for the terminal runs over its edge rather than lose digits."""
    screen = console()
    if table.title:
        screen.print(f"\n{printable(table.title)}", style="bold", soft_wrap=True)
    if wrap:
        screen.print(_wrapped(table))
        return
    header, *rows = _lines(table)
    screen.out(header, style="bold")
    screen.out(("-" if screen.options.ascii_only else "─") * cell_len(header), *rows, sep="\n")


def print_standings(result: Standings) -> None:
    screen = console()
    screen.print(printable(headline(result)), soft_wrap=True)
    for table in tables(result, cross=len(result.standings) <= CROSS_ENTRIES):
        if table.title == cross_title(result) and cell_len(_lines(table)[0]) > screen.width:
            screen.print("\nThe cross table is too wide for this terminal. `matchyard report` has it.")
        else:
            print_table(table)


def _cells(row: list[str]) -> list[str]:
    return [" ".join(printable(cell).split()) for cell in row]


def _lines(table: Table) -> list[str]:
    """Lays out the header and the rows. Rich's own tables take a second for each 1,000 rows."""
    rows = [_cells(row) for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]

    def padded(column: int, cell: str) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return cell + room if column in table.text_columns else room + cell

    return [_GAP.join(starmap(padded, enumerate(row))) for row in rows]


def _wrapped(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(table.header):
        drawn.add_column(
            Text(name), justify="left" if column in table.text_columns else "right", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*map(Text, _cells(row)))
    return drawn
