"""Progress of work whose end is not known."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.text import Text

from matchyard.terminal.console import console

LOG_EVERY = 10.0  # seconds


@contextmanager
def status_line(first: str) -> Iterator[Callable[[str], None]]:
    """A line on stderr that each call replaces. Where that is no terminal, a new line now and then."""
    screen, shown = console(stderr=True), time.monotonic()
    # Without its own thread, so that a process can fork safely while the line is up.
    live = Live(Text(first), console=screen, auto_refresh=False, transient=True)

    def show(text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.1 if screen.is_terminal else LOG_EVERY):
            shown = time.monotonic()
            if screen.is_terminal:
                live.update(Text(text), refresh=True)
            else:
                screen.print(text)

    if screen.is_terminal:
        live.start(refresh=True)
    try:
        yield show
    finally:
        live.stop()
