from pathlib import Path

import click
from msgspec import structs

from matchyard.cli.hill import hill_option, own_hill, show_warnings
from matchyard.cli.options import EXISTING_FILE
from matchyard.corewar.debugger import Debugger
from matchyard.corewar.hills import CoreWar
from matchyard.corewar.history import list_warriors
from matchyard.corewar.redcode import MAX_ROUNDS
from matchyard.corewar.source import read_file
from matchyard.terminal.debug import Prompt

ROUNDS = click.IntRange(1, MAX_ROUNDS)


@click.command("debug")
@click.argument("path", metavar="WARRIOR", type=EXISTING_FILE)
@click.argument("rivals", metavar="[RIVAL]...", nargs=-1, type=EXISTING_FILE)
@hill_option
@click.option(
    "--rounds", type=ROUNDS, default=250, metavar="N", help="Look for a loss in so many. [default: 250]"
)
@click.option("--round", type=ROUNDS, metavar="N", help="Show this round. [default: the first that is lost]")
@click.option("--seed", default=0, metavar="S", help="Decides the positions. [default: 0]")
def command(
    path: Path, rivals: tuple[Path, ...], hill: CoreWar, rounds: int, round: int | None, seed: int
) -> None:
    """Say why WARRIOR dies, alone or against the RIVALs, and then step through that round.

    It reads commands from standard input: step, back, continue, reverse, break, watch, list, and help.

    \b
    Example:
      matchyard debug examples/warriors/stone.red examples/warriors/paper.red
    """
    hill = own_hill(hill, [path])
    if rivals and hill.seats != 1 + len(rivals):
        hill = structs.replace(hill, players=1 + len(rivals))
    listings = list_warriors(hill, [(str(each), read_file(each)) for each in (path, *rivals)], rounds)
    own = len(hill.residents)
    show_warnings(listings[own].warrior)
    listings[own:] = [structs.replace(each, file=Path(each.file).stem) for each in listings[own:]]
    debugger = Debugger(listings, hill.settings, own, seed=seed, rounds=rounds, round=round and round - 1)
    click.echo("\n".join(debugger.report()))
    Prompt(debugger).run()
