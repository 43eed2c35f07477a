"""A contest's pages. The server and the static site show the same ones, at the same relative addresses."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from matchyard.boards.frames import pack
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.rows import Summary
from matchyard.contest.formats.base import Format, Replay, StoredGame
from matchyard.contest.formats.battle import stored_battle
from matchyard.contest.report import tables
from matchyard.contest.report.exports import as_csv, as_markdown
from matchyard.contest.report.stored import (
    encodings,
    notation,
    published_standings,
    stored_format,
    stored_game,
    without_logs,
)
from matchyard.core.errors import or_mistake
from matchyard.core.text import counted, printable
from matchyard.play.review import Review, review

if TYPE_CHECKING:
    from matchyard.corewar.hills import CoreWar

EXPORTS = {
    "standings.md": (as_markdown, "utf-8"),
    "standings.csv": (as_csv, "utf-8-sig"),  # without the mark, Excel garbles accents
}
CROSS_ENTRIES = 60
"""The cross table shows so many of the best. The CSV file has them all."""
LISTED_GAMES = 200
SEARCHED_GAMES = 20_000
"""Of one entry, when a page looks for its games with a rival."""


def _in_order(value: object) -> object:
    """Spells out the controls that reverse text. Escaping leaves them, and a name could reword a line."""
    return printable(value) if type(value) is str else value


@cache
def templates() -> Environment:
    found = Environment(
        loader=PackageLoader("matchyard.frontend"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_in_order,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters.update(
        counted=counted,
        points=tables.points,
        mean=tables.mean,
        number=tables.number,
        faults=tables.faults,
        duration=tables.duration,
        moment=tables.moment,
    )
    return found


def title_of(folder: Path) -> str:
    return os.fsencode(folder.resolve().name).decode(errors="replace")


class Pages:
    """`included` has a static site's games, each with its names. Without it the pages are live.

    Bots' stderr and the host's paths are shown only with `logs`. The seed is never shown.
    A replay that is made from entries' files gives those away, so it is shown only with `sources`.
    With `app` the pages lie in a folder of a site on which games can be played.
    """

    def __init__(
        self,
        folder: Path,
        game_file: str | None = None,
        included: Mapping[int, tuple[str, ...]] | None = None,
        logs: bool = False,
        sources: bool = True,
        app: bool = False,
    ) -> None:
        self._sources, self._app = sources, app
        self.folder, self._game_file, self._included, self._logs = folder, game_file, included, logs
        self.title = title_of(folder)

    def progress(self) -> str:
        """Changes whenever the standings do."""
        with Results.read(self.folder) as results:
            return results.revision()

    def index(self, replays: int | None = None) -> str:
        with Results.read(self.folder) as results:
            result = published_standings(results, CROSS_ENTRIES, self._logs)
            opens = {
                (name, rival): game
                for name, rivals in result.cross.items()
                for rival, game in self._first_meetings(results, name, rivals).items()
            }
        return self._render(
            "contest.html",
            "",
            result=result,
            headline=tables.headline(result),
            titles=tables.titles(result.standings),
            sides=[
                {
                    "title": tables.standings_title(side),
                    "rows": each.standings,
                    "ranks": tables.ranks(each),
                    "figures": [tables.figures(row, each) for row in each.standings],
                    "bars": tables.bars(each),
                }
                for side, each in result.by_side().items()
            ],
            averages=tables.average_keys(result),
            cross_title=tables.cross_title(result),
            totals=tables.totals(result),
            leads=tables.leads(result),
            crossed=[row for row in result.standings if row.name in result.cross],
            opens=opens,
            replays=replays,
        )

    def export(self, name: str) -> bytes:
        """Returns the content of one of EXPORTS."""
        write, encoding = EXPORTS[name]
        with Results.read(self.folder) as results:
            return write(published_standings(results, logs=self._logs)).encode(encoding)

    def replay(self, game: int) -> str:
        with Results.read(self.folder) as results:
            format, stored = self._open(results, game)
            summary, related = results.summary(game), self._related(results, stored.names)
            titles = {name: name for name in stored.names} | tables.titles(results.plan.versions)
            built_in = {each.name for each in results.plan.versions if each.is_built_in}
            write = notation(format.game, encodings(results, format, stored.names))
        is_sealed = format.replays_from_files and not self._shows_files(stored.names)
        replay, name = Replay("sealed.html", {}) if is_sealed else format.replay(stored), format.name
        film = replay.film
        if isinstance(film, dict) and format.game:
            # A live page asks for the review later, as that may take seconds.
            is_live = self._included is None
            film["review"] = None if is_live else review(format.game, stored.names, stored.record, write)
            levels = format.game.levels(highest=4)
            film["rivals"] = [
                each if each in built_in and each in format.game.bots else levels[-1] for each in stored.names
            ]
        if format.source and self._included is not None and not self._app:
            name = Path(format.source.path).name
        return self._render(
            replay.template,
            "../",
            **replay.values,
            film=film and pack(film),
            game=game,
            game_text=f"{name}:{replay.values.get('options', '')}".rstrip(":"),
            summary=summary,
            unsaved=stored.record.unsaved,
            titles=titles,
            related=related,
        )

    def review(self, game: int) -> Review:
        with Results.read(self.folder) as results:
            format, stored = self._open(results, game)
            write = notation(format.game, encodings(results, format, stored.names))
        return review(format.game, stored.names, stored.record, write)

    def battle(self, game: int) -> tuple["CoreWar", list[bytes], int, int]:
        with Results.read(self.folder) as results:
            return stored_battle(*self._open(results, game))

    def _shows_files(self, names: tuple[str, ...]) -> bool:
        return self._sources

    def _open(self, results: Results, game: int) -> tuple[Format, StoredGame]:
        format = stored_format(self.folder, results.plan, self._game_file)
        stored = stored_game(results, game, format)
        return format, stored if self._logs else without_logs(stored, results.plan)

    def _games_of(self, results: Results, name: str) -> Iterable[tuple[int, tuple[str, ...]]]:
        """Returns an entry's games that have a page, each with its names by seat."""
        if self._included is None:
            return ((game, names) for game, _, names in islice(results.seatings(name), SEARCHED_GAMES))
        return ((game, names) for game, names in self._included.items() if name in names)

    def _first_meetings(self, results: Results, name: str, rivals: Collection[str]) -> dict[str, int]:
        found = results.first_duels(name, rivals) if self._included is None else {}
        wanted = set(rivals) - found.keys()
        for game, names in self._games_of(results, name) if wanted else ():
            found |= dict.fromkeys(wanted.intersection(names), game)
            wanted.difference_update(names)
            if not wanted:
                break
        return found

    def _related(self, results: Results, names: tuple[str, ...]) -> list[tuple[int, Summary]]:
        """Returns the first entry's games with any of the others. Those that have them all come first."""
        shared = ((len({*names} & {*seated}), game) for game, seated in self._games_of(results, names[0]))
        fewest = min(2, len({*names}))
        games = [game for count, game in sorted(shared, key=lambda each: -each[0]) if count >= fewest]
        summaries = ((game, or_mistake(results.summary, game)) for game in games[:LISTED_GAMES])
        return [(game, summary) for game, summary in summaries if isinstance(summary, Summary)]

    def _render(self, template: str, root: str, **values: object) -> str:
        live = self._included is None
        assets = "/assets/" if live else f"{root}assets/"
        page = templates().get_template(template)
        site = {"contest": self.title, "live": live, "app": self._app, "root": root, "assets": assets}
        return page.render(values | site, section="contest")
