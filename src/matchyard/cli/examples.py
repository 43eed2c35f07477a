import shutil
from pathlib import Path

import click

import matchyard


@click.command("examples")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the example contests into DIR, which must not exist yet.

    \b
    Example:
      matchyard examples demo && matchyard run demo/meta-tic-tac-toe
    """
    package = Path(matchyard.__file__).parent
    # The build copies them into the package. An editable install has them only in its checkout.
    examples = package / "examples" if (package / "examples").is_dir() else package.parents[1] / "examples"
    shutil.copytree(examples, folder, ignore=shutil.ignore_patterns("results.sqlite*", "__pycache__"))
    for contest in sorted(folder.iterdir()):
        click.echo(contest)
