import os
from pathlib import Path

import click

from matchyard.cli.options import EXISTING_PATH
from matchyard.cli.output import json_option, print_json, print_text
from matchyard.contest.hosting.sending import packed_path, send


@click.command("submit")
@click.argument("contest", metavar="URL-or-DIR")
@click.argument("path", type=EXISTING_PATH)
@click.option("--name", default="", help="The entry's name. A new version has the same name as the last.")
@click.option("--side", default="", help="The side that it plays, in a game that has sides.")
@click.option("--for", "entrant", metavar="ENTRANT", help="As the host, enter it in this entrant's name.")
@json_option
@click.pass_context
def command(
    context: click.Context, contest: str, path: Path, name: str, side: str, entrant: str | None, as_json: bool
) -> None:
    """Enter a file, a zip or a folder in an open contest, and wait for its check.

    The variable MATCHYARD_TOKEN holds your token, which is the part of your link after the #. The host
    needs none to submit to the contest's folder, and with --for may do so after the deadline. A refusal
    exits with 1.

    \b
    Example:
      matchyard submit https://cup.example.org bot.py
    """
    token = os.environ.get("MATCHYARD_TOKEN", "").rpartition("#")[2].strip()
    filename, content = packed_path(path)
    if "://" in contest:
        if entrant is not None:
            raise click.UsageError("With --for, name the contest's folder, on the host's machine.")
        receipt = send(contest, token, name, filename, content, side)
    else:
        from matchyard.contest.hosting.offline import enter_locally  # slow to import

        receipt = enter_locally(Path(contest), token, name, filename, content, side, entrant)
    if as_json:
        print_json(receipt)
    else:
        what = f"{receipt.name}, version {receipt.version}, is" if receipt.version else "It is"
        verdict = {True: "accepted", False: "refused", None: "stored"}[receipt.accepted]
        print_text(f"{what} {verdict}. {receipt.message}")
    context.exit(0 if receipt.accepted else 1)
