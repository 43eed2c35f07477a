from contextlib import suppress
from pathlib import Path

import click
import segno
import uvicorn
from msgspec import structs

from matchyard.cli.contests import announce_protections
from matchyard.cli.options import PATH, listening_options, unconfined_option
from matchyard.cli.output import print_note, print_text
from matchyard.core.errors import Mistake
from matchyard.play.channel import MAX_BYTES
from matchyard.web.listening import OWN_ADDRESS, address_of, listen_on
from matchyard.web.play.access import server_token
from matchyard.web.play.app import application
from matchyard.web.play.config import read_config

USUAL_PORT = 8642


@click.command("serve")
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
@listening_options(USUAL_PORT, "0.0.0.0 lets other devices in.")
@click.option("--new-token", is_flag=True, help="Make the links that were printed before useless.")
@unconfined_option
def command(folder: Path | None, listen: str, port: int, new_token: bool, unconfined: bool) -> None:
    """Play, analyse and watch in a browser. With a contest's folder, also show its
    results as they come in, and play against its entries. DIR may also be a GAME, such as a Python file.

    \b
    Examples:
      matchyard serve examples/meta-tic-tac-toe
      matchyard serve --listen 0.0.0.0
    """
    config = read_config(folder, confined=not unconfined)
    if config.contest:
        try:
            announce_protections(config.contest)
        except Mistake as mistake:  # the results can be shown all the same
            print_note(str(mistake))
    listener = listen_on(listen, port)
    token, shared = server_token(renew=new_token), listen != OWN_ADDRESS
    settings = uvicorn.Config(
        application(structs.replace(config, shared=shared), token),
        log_level="warning",
        ws_max_size=MAX_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    link = f"{address_of(listener)}/?token={token}"
    print_text(f"Open {link} in a browser. Ctrl-C stops the server.")
    if shared:
        with suppress(UnicodeEncodeError):  # the terminal has no block characters
            segno.make_qr(link).terminal(compact=True)
        print_text(
            "Whoever has this link can play here, and see the contest. It is not encrypted on its way."
        )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
