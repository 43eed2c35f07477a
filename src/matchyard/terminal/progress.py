"""Progress, on stderr. Neither kind has a thread of its own, so a process can fork safely while one is up."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from matchyard.terminal.console import console

LOG_EVERY = 10.0  # seconds


@contextmanager
def status_line(first: str) -> Iterator[Callable[[str], None]]:
    """Shows a line on stderr that each call replaces. Where that is no terminal, it prints some."""
    screen, shown = console(stderr=True), time.monotonic()
    live = Live(Text(first), console=screen, auto_refresh=False, transient=True)

    def show(text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.1 if screen.is_terminal else LOG_EVERY):
            shown = time.monotonic()
            if screen.is_terminal:
                live.update(Text(text), refresh=True)
            else:
                screen.print(text)

    with live if screen.is_terminal else nullcontext():
        yield show


class Forecast:
    """Estimates the time left from the pace since it was made."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._first: int | None = None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self, done: int, total: int) -> float | None:
        """The first call tells it how much was done before. It returns None until more is."""
        self._first = done if self._first is None else self._first
        return self.elapsed * (total - done) / (done - self._first) if done > self._first else None


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 100:
        return f"about {max(1, round(seconds))} s left"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"about {f'{hours:,} h ' * bool(hours)}{minutes} min left"


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Shows a bar and the time left on stderr. Where that is no terminal, it prints a line ever more rarely.

    Call what it yields with the work done and the work in all.
    """
    screen, forecast, due = console(stderr=True), Forecast(), 0.0
    columns = TextColumn(title), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=screen, auto_refresh=False, transient=True)
    task = bar.add_task("", total=None)

    def update(done: int, total: int) -> None:
        nonlocal due
        if forecast.elapsed >= due:
            left = time_left(forecast.seconds_left(done, total))
            if screen.is_terminal:
                bar.update(task, completed=done, total=total, description=left, refresh=True)
            elif left and done < total:
                screen.print(f"{title}: {done:,} of {total:,}, {left}.")
            due = forecast.elapsed + (0.1 if screen.is_terminal else max(LOG_EVERY, forecast.elapsed / 2))

    with bar if screen.is_terminal else nullcontext():
        yield update
