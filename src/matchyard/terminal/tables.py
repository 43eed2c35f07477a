"""Prints tables."""

from rich import box
from rich.measure import Measurement
from rich.table import Table as RichTable
from rich.text import Text

from matchyard.core.text import printable
from matchyard.report.standings import Standings
from matchyard.report.tables import Table, headline, tables
from matchyard.terminal.console import PIPED_WIDTH, console

CROSS_ENTRIES = 30
"""A cross table with more columns cannot be read in a terminal, so it is left out."""


def print_table(table: Table, *, wrap: bool = False) -> None:
    """Without `wrap`, a table too wide for the terminal runs over its edge rather than lose digits."""
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(table.header):
        drawn.add_column(
            Text(name), justify="left" if column in table.text_columns else "right", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*(Text(" ".join(printable(cell).split())) for cell in row))
    screen = console()
    if not wrap:
        screen.width = max(
            screen.width, Measurement.get(screen, screen.options.update_width(PIPED_WIDTH), drawn).maximum
        )
    if table.title:
        screen.print(f"\n{printable(table.title)}", style="bold")
    screen.print(drawn)


def print_standings(result: Standings) -> None:
    console().print(printable(headline(result)), soft_wrap=True)
    for table in tables(result, cross=len(result.standings) <= CROSS_ENTRIES):
        print_table(table)
