import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from matchyard import catalog
from matchyard.cli.options import EXISTING_PATH, FOLDER, replays_option
from matchyard.cli.output import print_note
from matchyard.contest.arena.store import Results
from matchyard.contest.hosting.registry import shows_sources
from matchyard.contest.report.pages import title_of
from matchyard.contest.report.site import write_site
from matchyard.contest.report.stored import stored_format
from matchyard.core.definition import LoadedGame
from matchyard.site.downloads import Files
from matchyard.site.pages import SiteConfig
from matchyard.site.runtime import build_runtime
from matchyard.site.writing import files_in, replace_site, site_files
from matchyard.terminal.progress import progress_bar


@click.command("site")
@click.argument("path", metavar="[GAME.py | DIR]", type=EXISTING_PATH, required=False)
@click.option("-o", "--output", metavar="OUT", type=FOLDER, required=True, help="The folder to write.")
@replays_option
def command(path: Path | None, output: Path, replays: int) -> None:
    """Write the games, the learner, Core War and a workshop as static files, for any web host. A GAME.py adds
    a game of your own, and a contest's DIR adds its standings and replays.

    \b
    Example:
      matchyard site -o public
    """
    own, title, contest = None, None, Files()
    if path and path.is_dir():
        own, contest = _contest(path, replays)
        title = title_of(path)
    elif path:
        own = catalog.find_game(path.name, folder=path.parent, casual=True)
    replace_site(output, site_files(build_runtime(print_note), own, title, contest))
    if own and own.source:
        names = [Path(own.source.path).name, *(name for name, _ in own.source.imported)]
        print_note(f"The game runs in the browser, so every visitor gets its code: {', '.join(names)}.")
    trial = shlex.join(["python", "-m", "http.server", "-b", "127.0.0.1", "-d", str(output)])
    print_note(f"Wrote {output}. Upload it, or try it with: {trial}")


def _contest(folder: Path, replays: int) -> tuple[LoadedGame | None, Files]:
    """Returns a contest's game, if it has rules that a browser can run, and what `report` publishes."""
    with Results.read(folder) as results:
        game = stored_format(folder, results.plan).game
    with TemporaryDirectory() as pages, progress_bar("Reviewing") as progress:
        said = write_site(
            folder, Path(pages), replays, None, False, progress, shows_sources(folder), app=True
        )
        files = files_in(Path(pages))
    for damage in said.splitlines()[:-1]:
        print_note(damage)
    is_playable = game and (game.source or game.definition.name in SiteConfig().game_names())
    return game if is_playable else None, files
