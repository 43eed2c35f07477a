import socket
from contextlib import suppress
from pathlib import Path

import click
import uvicorn

from matchyard.cli.contests import announce_protections, unconfined_option
from matchyard.core.errors import Mistake
from matchyard.web.channel import MAX_BYTES
from matchyard.web.play.app import application
from matchyard.web.play.config import read_config

USUAL_PORT = 8642


@click.command("serve")
@click.argument("folder", metavar="[DIR]", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"0 takes any free one. [default: {USUAL_PORT}]",
)
@unconfined_option
def command(folder: Path | None, port: int | None, unconfined: bool) -> None:
    """Play, analyse and watch in a browser on this machine. With a contest's folder, also show its
    results as they come in, and play against its entries. DIR may also be a game's Python file.

    \b
    Example:
      matchyard serve examples/meta-tic-tac-toe
    """
    config = read_config(folder, confined=not unconfined)
    if config.contest:
        try:
            announce_protections(config.contest)
        except Mistake as mistake:  # the results can be shown all the same
            click.echo(str(mistake), err=True)
    port = USUAL_PORT if port is None else port
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise Mistake(
            f"Port {port} is in use or not allowed. Pick another with --port, or 0 for any."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small messages wait 40 ms
    settings = uvicorn.Config(
        application(config),
        log_level="warning",
        ws_max_size=MAX_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    click.echo(f"Open http://127.0.0.1:{listener.getsockname()[1]}/ in a browser. Ctrl-C stops the server.")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
