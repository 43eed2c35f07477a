import sys
from collections.abc import Iterator
from random import Random
from typing import Any

import click
import msgspec

from matchyard.catalog import find_game
from matchyard.core.bot import Ask, Bot, Remembering
from matchyard.core.definition import LoadedGame
from matchyard.core.encoding import TwoWayEncoding
from matchyard.core.errors import Mistake, unknown
from matchyard.core.game import Move, choices
from matchyard.core.moves import read_moves

# What each protocol's own referee allows for a move, less what an argv bot needs to start.
_SECONDS = {"argv": 0.7, "codingame": 0.1}


class _Request(msgspec.Struct):
    seat: int
    moves: list[Move]
    seconds: float | None = None


@click.command("bot", context_settings={"ignore_unknown_options": True})
@click.argument("game")
@click.argument("bot")
@click.option("--protocol", default="jsonl", metavar="P", help="jsonl (the default), argv or codingame.")
@click.option("--seed", type=int, metavar="S", help="Makes the bot's choices repeatable.")
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1, type=click.UNPROCESSED)
def command(game: str, bot: str, protocol: str, seed: int | None, arguments: tuple[str, ...]) -> None:
    """Run a built-in BOT as an entry for a referee, ours or someone else's.

    Moves go to stdout, and the bot's thinking to stderr.

    \b
    Example, as a command in instructions.txt:
      matchyard bot ultimate:rules=classic champion:seconds=0.1 --protocol argv --
    """
    loaded = find_game(game)
    player, rng, protocol = loaded.bot(bot), Random(seed), protocol.lower()
    if isinstance(player, Remembering):
        player.recall(b"", "")
    two_way = {
        name: each for name, each in loaded.definition.encodings.items() if isinstance(each, TwoWayEncoding)
    }
    if protocol != "jsonl" and protocol not in two_way:
        raise Mistake(f"{loaded.definition.name}: {unknown('protocol', protocol, ['jsonl', *two_way])}")
    if arguments and protocol != "argv":
        raise Mistake(f'{protocol} is read from stdin, so "{arguments[0]}" is one argument too many.')
    lines = (line.decode(errors="replace").strip() for line in sys.stdin.buffer if line.strip())
    if protocol == "jsonl":
        _speak_jsonl(loaded, player, rng, lines)
    elif protocol == "argv":
        _answer(
            loaded, player, rng, two_way[protocol], loaded.game.start(), iter(arguments), _SECONDS[protocol]
        )
    else:
        state = loaded.game.start()
        for first in lines:
            request = (line for part in ([first], lines) for line in part)
            state = _answer(loaded, player, rng, two_way[protocol], state, request, _SECONDS[protocol])


def _speak_jsonl(loaded: LoadedGame, bot: Bot[Any], rng: Random, lines: Iterator[str]) -> None:
    game, state = loaded.game, loaded.game.start()
    history: list[Move] = []
    for line in lines:
        try:
            request = msgspec.json.decode(line, type=_Request)
        except msgspec.DecodeError as error:
            raise Mistake(f"cannot read the request: {error}") from None
        for step in read_moves(game, " ".join(request.moves), state):
            state = game.play(state, step)
            history.append(step)
        click.echo(_choose(loaded, bot, rng, state, request.seat, history, request.seconds))


def _answer(
    loaded: LoadedGame,
    bot: Bot[Any],
    rng: Random,
    encoding: TwoWayEncoding[Any],
    state: Any,
    request: Iterator[str],
    seconds: float,
) -> Any:
    """Returns the position after the bot's move."""
    state = encoding.position(loaded.game, state, request)
    move = _choose(loaded, bot, rng, state, None, [], seconds)
    click.echo(encoding.reply(move))
    return loaded.game.play(state, move)


def _choose(
    loaded: LoadedGame,
    bot: Bot[Any],
    rng: Random,
    state: Any,
    seat: int | None,
    history: list[Move],
    seconds: float | None,
) -> Move:
    game = loaded.game
    asked = (
        []
        if game.outcome(state)
        else [each for each in choices(game.turn(state)) if seat in (None, each.seat)]
    )
    if not asked:
        raise Mistake(
            f"the bot has no move in this position of {loaded.text}. Does the referee use these rules?"
        )
    ask = Ask.of(game, state, asked[0], history, rng, seconds)
    move = bot.choose(ask)
    for text in ask.said:
        click.echo(text, err=True)
    return move
