import sys
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

import click

from matchyard.catalog import find_game
from matchyard.contest import protocols
from matchyard.core.bot import Ask, Bot, Remembering
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Choice, Move, choices


@click.command("bot", context_settings={"ignore_unknown_options": True})
@click.argument("game")
@click.argument("bot")
@click.option("--protocol", "name", default=protocols.DEFAULT, metavar="P", help="jsonl by default.")
@click.option("--seed", type=int, metavar="S", help="Makes the bot's choices repeatable.")
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1, type=click.UNPROCESSED)
def command(game: str, bot: str, name: str, seed: int | None, arguments: tuple[str, ...]) -> None:
    """Run a built-in BOT as an entry for a referee, ours or someone else's.

    Moves go to stdout, and the bot's thinking to stderr.

    \b
    Example, as a command in instructions.txt:
      matchyard bot ultimate:rules=classic champion:seconds=0.1 --protocol argv --
    """
    loaded = find_game(game)
    player, protocol = loaded.bot(bot), protocols.find(name, loaded)
    if isinstance(player, Remembering):
        player.recall(b"", "")
    lines = (line.decode(errors="replace").strip() for line in sys.stdin.buffer if line.strip())
    if arguments and not protocol.process_per_move:
        raise Mistake(f'{protocol.name} is read from stdin, so "{arguments[0]}" is one argument too many.')
    request = iter(arguments) if protocol.process_per_move else lines
    for reply in protocol.answer(loaded, partial(_choose, loaded, player, Random(seed)), request):
        click.echo(reply)


def _choose(
    loaded: LoadedGame,
    bot: Bot[Any],
    rng: Random,
    state: Any,
    seat: int | None,
    history: Sequence[Move],
    seconds: float | None,
) -> Move:
    if loaded.game.hides and seat is not None:
        seen, legal = state
        ask = Ask(loaded.game, seen, seat, legal, (), seconds, rng)
    else:
        ask = Ask.of(loaded.game, state, _choice(loaded, state, seat), history, rng, seconds)
    move = ask.put_to(bot)
    for comment in ask.said:
        click.echo(str(comment), err=True)
    return move


def _choice(loaded: LoadedGame, state: Any, seat: int | None) -> Choice:
    game = loaded.game
    waiting = () if game.outcome(state) else choices(game.turn(state))
    asked = [choice for choice in waiting if seat in (None, choice.seat)]
    if not asked:
        raise Mistake(
            f"the bot has no move in this position of {loaded.text}. Does the referee use these rules?"
        )
    return asked[0]
