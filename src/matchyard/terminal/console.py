"""Where terminal output goes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

PIPED_WIDTH = 10_000


def console(*, stderr: bool = False) -> Console:
    """A console on which text stays text: no markup, no emoji codes, and no wrapping in a pipe."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on stderr, if that is a terminal. Call what it yields with the work done and the work in all."""
    screen = console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    # Without its own thread, so that a process can fork safely while the bar is up.
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        console=screen,
        auto_refresh=False,
        transient=True,
        disable=not screen.is_terminal,
    )
    task = bar.add_task(title, total=None)
    drawn = 0.0

    def update(done: int, total: int) -> None:
        nonlocal drawn
        if bar.get_time() - drawn > 0.1:
            drawn = bar.get_time()
            bar.update(task, completed=done, total=total, refresh=True)

    if bar.disable:
        yield lambda done, total: None
        return
    with bar:
        yield update
