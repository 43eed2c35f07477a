import socket
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import click
import segno
import uvicorn

from matchyard.cli.contests import announce_protections, unconfined_option
from matchyard.core.errors import Mistake
from matchyard.web.channel import MAX_BYTES
from matchyard.web.play.access import link_host, server_token
from matchyard.web.play.app import application
from matchyard.web.play.config import read_config

USUAL_PORT = 8642
OWN_ADDRESS = "127.0.0.1"


@click.command("serve")
@click.argument("folder", metavar="[DIR]", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--listen",
    default=OWN_ADDRESS,
    metavar="ADDRESS",
    help="0.0.0.0 lets other devices in, by a link with a token. [default: this machine alone]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=USUAL_PORT,
    metavar="N",
    help=f"0 takes any free one. [default: {USUAL_PORT}]",
)
@click.option("--new-token", is_flag=True, help="Make the links that were printed before useless.")
@unconfined_option
def command(folder: Path | None, listen: str, port: int, new_token: bool, unconfined: bool) -> None:
    """Play, analyse and watch in a browser. With a contest's folder, also show its
    results as they come in, and play against its entries. DIR may also be a game's Python file.

    \b
    Examples:
      matchyard serve examples/meta-tic-tac-toe
      matchyard serve --listen 0.0.0.0
    """
    try:
        address = ip_address(listen)
    except ValueError:
        raise Mistake(f'--listen takes an IP address, such as 0.0.0.0, not "{listen}".') from None
    config = read_config(folder, confined=not unconfined)
    if config.contest:
        try:
            announce_protections(config.contest)
        except Mistake as mistake:  # the results can be shown all the same
            click.echo(str(mistake), err=True)
    try:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        listener = socket.create_server((listen, port), family=family)
    except OSError as error:
        raise Mistake(
            f"Port {port} is in use or not allowed at {listen} ({error.strerror}). "
            "Pick another with --port, or 0 for any, and listen on an address of this machine."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small messages wait 40 ms
    token = server_token(renew=new_token) if new_token or listen != OWN_ADDRESS else None
    token = None if listen == OWN_ADDRESS else token
    settings = uvicorn.Config(
        application(config, token),
        log_level="warning",
        ws_max_size=MAX_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    link = f"http://{link_host(address)}:{listener.getsockname()[1]}/{f'?token={token}' if token else ''}"
    click.echo(f"Open {link} in a browser. Ctrl-C stops the server.")
    if token:
        with suppress(UnicodeEncodeError):  # the terminal has no block characters
            segno.make_qr(link).terminal(compact=True)
        click.echo(
            "Whoever has this link can play here, and see the contest. It is not encrypted on its way."
        )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
