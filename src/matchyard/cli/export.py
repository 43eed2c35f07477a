from pathlib import Path

import click

from matchyard.arena.store import Results
from matchyard.core.errors import Mistake
from matchyard.core.text import printable
from matchyard.entries.entry import NO_FILE
from matchyard.entries.reading import DATA_FILE


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A new or empty folder.")
def command(folder: Path, output: Path) -> None:
    """Write what each entry of the contest in DIR has saved after its latest game, as NAME/data.txt.

    \b
    Example:
      matchyard export examples/meta-tic-tac-toe -o memories
    """
    with Results.read(folder) as results:
        saved = {each.name: results.saved_data(each.name) for each in results.plan.versions}
    files = {name: data for name, data in saved.items() if data is not None and data != NO_FILE}
    if not files:
        raise Mistake(
            f'{folder}: no entry has a lasting {DATA_FILE}. It needs a classic contest, or memory = "keep".'
        )
    if output.exists() and any(output.iterdir()):
        raise Mistake(f"{output}: it is not empty. Name a new folder, so that nothing is overwritten.")
    for name, data in files.items():
        path = output / name.replace("/", "_").replace("..", "__") / DATA_FILE
        path.parent.mkdir(parents=True)
        path.write_bytes(data)
        click.echo(printable(str(path)))
