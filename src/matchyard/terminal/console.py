"""Where terminal output goes."""

from rich.console import Console

PIPED_WIDTH = 10_000


def console(*, stderr: bool = False) -> Console:
    """Returns a console on which text stays text: no markup, no emoji codes, and no wrapping in a pipe."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made
