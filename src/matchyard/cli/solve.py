import click

from matchyard.catalog import find_game
from matchyard.core.errors import Mistake, located
from matchyard.core.moves import read_moves
from matchyard.search.budget import Budget
from matchyard.search.solving import Solver


class Reminder:
    """Says that a long search goes on: after 2 seconds, then at ever longer gaps, up to a minute."""

    def __init__(self, line: int) -> None:
        self.line, self.due = line, 2.0

    def __call__(self, budget: Budget) -> None:
        if budget.seconds >= self.due:
            self.due += min(self.due, 60)
            work = f"{budget.nodes:,} positions in {budget.seconds:.0f} s"
            click.echo(
                f"line {self.line}: {work} so far. It may be too big to solve; Ctrl-C stops.", err=True
            )


@click.command("solve")
@click.argument("game")
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    metavar="S",
    help="Give up on a position after this much CPU time, and print `unknown` for it.",
)
def command(game: str, seconds: float | None) -> None:
    """Read one move list a line on stdin, and print each one's value: `win 7`, `loss 10` or `draw`.

    An empty line is the start. A value is for the side to move, and counts plies to the end of the game.

    \b
    Example:
      printf '\\n4453\\n' | matchyard solve connect4
    """
    loaded = find_game(game)
    solver = Solver(loaded)
    lines = click.open_file("-", encoding="utf-8", errors="replace")
    if lines.isatty():
        click.echo("Type one move list a line; an empty line is the start. Ctrl-D ends.", err=True)
    unsolved = []
    for number, line in enumerate(lines, 1):
        with located(f"line {number}"):
            verdict = solver.solve(read_moves(loaded.game, line), Budget(None, seconds, Reminder(number)))
        click.echo(verdict)
        if verdict.result is None:
            unsolved.append(number)
    if unsolved:
        others = f", and so are {len(unsolved) - 1:,} more" if unsolved[1:] else ""
        advice = "Allow more --seconds, or start" if seconds else "Start"
        raise Mistake(f"line {unsolved[0]} is too big to solve{others}. {advice} from later in the game.")
