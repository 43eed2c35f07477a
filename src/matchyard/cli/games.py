import inspect

import click
from msgspec import Struct

from matchyard import catalog, protocols
from matchyard.cli.output import json_option, print_json
from matchyard.core.battle import Battleground
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import join_options, options
from matchyard.core.text import printable
from matchyard.report.tables import Table
from matchyard.terminal.tables import print_table


@click.command("games")
@click.argument("game", required=False)
@json_option
def command(game: str | None, as_json: bool) -> None:
    """List the games with their options and bots, or explain one GAME and its bots.

    \b
    Example:
      matchyard games connect4
    """
    found = [catalog.find(game)] if game else _all_games()
    if as_json:
        print_json(
            [{"name": _name(each), "options": _values(_rules(each)), "bots": _bots(each)} for each in found]
        )
    elif game:
        _explain(found[0])
    else:
        rows = [
            [_name(each), join_options("", _rules(each)).lstrip(":"), " ".join(_bots(each))] for each in found
        ]
        print_table(Table("", ["Game", "Options", "Bots"], rows, {0, 1, 2}), wrap=True)


def _all_games() -> list[LoadedGame | Battleground]:
    found = []
    for name in [*catalog.game_names(), *catalog.battleground_names()]:
        try:
            found.append(catalog.find(name))
        except Mistake as mistake:  # one broken plug-in must not hide the rest
            click.echo(printable(str(mistake)), err=True)
    return found


def _explain(game: LoadedGame | Battleground) -> None:
    click.echo(printable(inspect.getdoc(_rules(game)) or ""))
    if rows := [[each.name, each.written(), each.allowed()] for each in options(_rules(game))]:
        print_table(Table("Options", ["Name", "Value", "Allowed"], rows, {0, 1, 2}), wrap=True)
    if isinstance(game, LoadedGame):
        rows = [[name, each.about, ", ".join(_values(each.bot))] for name, each in game.bots.items()]
        print_table(Table("Bots", ["Name", "How it plays", "Options"], rows, {0, 1, 2}), wrap=True)
        click.echo(f"\nProtocols: {', '.join(protocols.names(game))}")


def _name(game: LoadedGame | Battleground) -> str:
    return game.definition.name if isinstance(game, LoadedGame) else game.name


def _rules(game: LoadedGame | Battleground) -> Struct:
    return game.game if isinstance(game, LoadedGame) else game


def _bots(game: LoadedGame | Battleground) -> list[str]:
    return list(game.bots) if isinstance(game, LoadedGame) else []


def _values(subject: Struct) -> dict[str, object]:
    return {option.name: option.value for option in options(subject)}
