import io
import sys
from contextlib import suppress
from pathlib import Path
from secrets import randbits

import click
from msgspec import structs

from matchyard.catalog import find_game
from matchyard.core.errors import Mistake
from matchyard.core.moves import read_moves
from matchyard.search.menace import Menace
from matchyard.terminal.console import console
from matchyard.terminal.play import Sitting, introduction


@click.command("play")
@click.argument("game")
@click.option(
    "--bot", "bot_text", metavar="BOT", help="Your opponent, from `matchyard games`. Default: medium."
)
@click.option("--seat", default=0, metavar="N", help="Your seat. 0, the default, moves first.")
@click.option("--moves", default="", help='Start after these moves, as in "4 0".')
@click.option("--brain", type=click.Path(dir_okay=False, path_type=Path), help="Another brain for menace.")
@click.option("--seed", type=int, help="Fixes the dice and the bot's choices.")
def command(
    game: str, bot_text: str | None, seat: int, moves: str, brain: Path | None, seed: int | None
) -> None:
    """Play against a built-in bot. At the prompt type a move, or hint, undo, moves or quit.

    \b
    Example:
      matchyard play connect4 --bot hard --seat 1
    """
    setup = find_game(game, casual=True)
    if setup.definition.ticks:
        raise Mistake(f"{setup.definition.name} runs in real time. Play it with `matchyard serve`.")
    if seat not in range(setup.game.seats):
        raise Mistake(f"--seat must be from 0, who moves first, to {setup.game.seats - 1}, not {seat}.")
    bot_text = bot_text or ("menace" if brain else "medium" if "medium" in setup.bots else "random")
    bot = setup.bot(bot_text)
    if brain:
        if not isinstance(bot, Menace):
            raise Mistake(f"--brain is for the bot menace, not {bot_text}.")
        bot = Menace(structs.replace(bot.shelf, path=brain))
    opening = read_moves(setup.game, moves)
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (it gives `input` line editing)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    screen = console()
    screen.print(introduction(setup, bot_text, bot, seat))
    Sitting(setup, bot, seat, randbits(63) if seed is None else seed, screen).play(opening)
