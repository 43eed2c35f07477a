from threading import Timer

import click

from matchyard.catalog import find_game
from matchyard.cli.output import json_option, print_json
from matchyard.core.bot import Analyst
from matchyard.core.errors import Mistake
from matchyard.core.moves import position, read_moves
from matchyard.search.judge import ANALYSIS_SECONDS, best_analyst, question

PATIENCE = 6  # seconds before it says that a search goes on


@click.command("analyse")
@click.argument("game")
@click.option("--moves", default="", help='The moves that lead to the position, as in "4 0".')
@click.option(
    "--bot",
    help=f"The built-in that scores them. By default the best there is, for {ANALYSIS_SECONDS} seconds.",
)
@click.option("--seed", type=int, default=0, help="For the bot's random choices.")
@json_option
def command(game: str, moves: str, bot: str | None, seed: int, as_json: bool) -> None:
    """Score every legal move, for the side to move. Proven results are set apart from estimates.

    \b
    Example:
      matchyard analyse cube --moves "0 13" --bot alphabeta:depth=8
    """
    loaded = find_game(game)
    steps = read_moves(loaded.game, moves)
    ask = question(loaded.game, position(loaded.game, steps), steps, seed)
    analyst = loaded.bot(bot) if bot else best_analyst(loaded, ANALYSIS_SECONDS)
    if not isinstance(analyst, Analyst):
        able = [name for name, preset in loaded.bots.items() if isinstance(preset.bot, Analyst)]
        raise Mistake(f"{bot} does not score moves. Leave out --bot, or choose from: {', '.join(able)}.")
    reminder = Timer(
        PATIENCE, click.echo, ["Still searching. It may be too big; Ctrl-C stops."], {"err": True}
    )
    reminder.start()
    try:
        analysis = analyst.analyse(ask)
    finally:
        reminder.cancel()
    if as_json:
        print_json(analysis)
        return

    from matchyard.terminal.analysis import draw_analysis  # rich is slow to import
    from matchyard.terminal.console import console

    console().print(draw_analysis(loaded, ask, analysis))
