import shutil
from pathlib import Path

import click

import matchyard
from matchyard.core.errors import Mistake


@click.command("examples")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the example contests into DIR, which must not exist yet.

    \b
    Example:
      matchyard examples demo && matchyard run demo/meta-tic-tac-toe
    """
    # An editable install has two folders, and the examples are in the one that was built.
    found = [path for root in matchyard.__path__ if (path := Path(root, "examples")).is_dir()]
    if not found:
        raise Mistake("This copy of matchyard was not installed by pip. The examples are in its checkout.")
    shutil.copytree(found[0], folder, ignore=shutil.ignore_patterns("__pycache__"))
    for contest in sorted(folder.iterdir()):
        click.echo(contest)
