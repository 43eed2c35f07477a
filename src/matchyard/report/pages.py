"""A contest's pages. The server and the static site show the same ones, at the same relative addresses."""

import os
from collections.abc import Container
from functools import cache
from itertools import chain, islice, permutations
from math import ceil
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from matchyard import catalog
from matchyard.arena.folder import read_contest
from matchyard.arena.store import Results, Summary
from matchyard.core.battle import Battleground
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.options import options
from matchyard.core.record import Record
from matchyard.core.source import blaming
from matchyard.core.text import printable
from matchyard.corewar.hills import CoreWar
from matchyard.entries.entry import WarriorEntry
from matchyard.report import tables
from matchyard.report.exports import as_csv, as_markdown
from matchyard.report.frames import Frame, draw, frames, pack
from matchyard.report.review import Verdict, stored_game, verdict
from matchyard.report.standings import standings
from matchyard.report.trace import trace

EXPORTS = {
    "standings.md": (as_markdown, "utf-8"),
    "standings.csv": (as_csv, "utf-8-sig"),  # without the mark, Excel garbles accents
}
CROSS_ENTRIES = 60
"""The cross table shows so many of the best. The CSV file has them all."""
LISTED_GAMES = 200
MOST_SCENES = 12_000
"""A longer game is replayed in strides."""


def _in_order(value: object) -> object:
    """Escaping leaves the controls that reverse text, with which a name could reword the line around it."""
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
    found.filters.update(points=tables.points, faults=tables.faults, duration=tables.duration)
    return found


class Pages:
    """`included` has the ids of a static site's replays. Without it the pages are live, and have them all."""

    def __init__(
        self, folder: Path, game_file: str | None = None, included: Container[int] | None = None
    ) -> None:
        self.folder, self._game_file, self._included = folder, game_file, included
        self.title = os.fsencode(folder.resolve().name).decode(errors="replace")

    def progress(self) -> str:
        """Changes whenever the standings do."""
        with Results.read(self.folder) as results:
            return f"{results.count()}-{hash(results.plan)}"

    def index(self, replays: int | None = None) -> str:
        with Results.read(self.folder) as results:
            result, opens = standings(results), dict[tuple[str, ...], int]()
            for pairing in results.plan.pairings:
                for game, summary in islice(results.summaries(pairing), 1):
                    if self._included is None or game in self._included:
                        opens |= {pair: game for pair in permutations(summary.names, 2) if pair not in opens}
        return self._render(
            "contest.html",
            "",
            result=result,
            headline=tables.headline(result),
            ranks=tables.ranks(result),
            reach=max(1, *(max(-row.low, row.high) for row in result.standings)),
            crossed=result.standings[:CROSS_ENTRIES],
            opens=opens,
            replays=replays,
        )

    def export(self, name: str) -> bytes:
        """One of EXPORTS."""
        write, encoding = EXPORTS[name]
        with Results.read(self.folder) as results:
            return write(standings(results)).encode(encoding)

    def replay(self, game: int) -> str:
        with Results.read(self.folder) as results:
            summary, record = results.game(game)
            rules = stored_game(self.folder, results.plan, self._game_file)
            titles = {each.name: each.title or each.name for each in results.plan.entrants}
            related = self._related(results, summary)
        shared = {"game": game, "summary": summary, "titles": titles, "related": related}
        if isinstance(rules, LoadedGame):
            return self._render("replay.html", "../", **shared, **self._film(rules, summary, record))
        try:
            ground, sources, rounds, seed = self.battle(game)
        except Mistake as mistake:  # it may name the host's folders, so it is not published
            problem = str(mistake) if self._included is None else "Its warriors have changed, or are gone."
            return self._render("battle.html", "../", **shared, trace=None, problem=problem)
        packed = pack(trace(ground.replay(sources, rounds, seed, 0), len(ground.residents)))
        return self._render("battle.html", "../", **shared, trace=packed)

    def verdict(self, game: int) -> Verdict:
        with Results.read(self.folder) as results:
            summary, record = results.game(game)
            rules = stored_game(self.folder, results.plan, self._game_file)
        return verdict(rules, summary.names, record)

    def battle(self, game: int) -> tuple[CoreWar, list[bytes], int, int]:
        """What it takes to fight a stored battle again: the hill, the sources, the rounds and the seed."""
        with Results.read(self.folder) as results:
            summary, plan = results.game(game)[0], results.plan
        ground: Battleground | None = catalog.find_battleground(plan.game)
        if not isinstance(ground, CoreWar) or plan.rounds is None:
            raise Mistake(f"{self.folder}: game {game} is not a battle of Core War.")
        digests = {entrant.digest for entrant in plan.entrants}
        entries = read_contest(self.folder, catalog.find).entries
        sources = {
            each.name: each.source
            for each in entries
            if isinstance(each, WarriorEntry) and each.digest() in digests
        }
        for name in set(summary.names) - set(sources):
            raise Mistake(f"{name} has changed since this battle. Run the contest again to watch it.")
        return ground, [sources[name] for name in summary.names], plan.rounds, summary.seed

    def _film(self, loaded: LoadedGame, summary: Summary, record: Record) -> dict[str, Any]:
        start, count = loaded.game.start(), len(record.moves)
        drawn = {*range(0, count, ceil(count / MOST_SCENES) or 1), count}
        with blaming():
            film = [Frame("", [], draw(loaded, start)), *frames(loaded, start, record.moves, drawn)]
        judged = None if self._included is None else verdict(loaded, summary.names, record)
        kept = {
            "times": record.times,
            "notes": record.notes,
            "faults": record.faults,
            "opening": record.opening,
        }
        data = {"frames": film, "names": summary.names, "ticks": loaded.definition.ticks, "verdict": judged}
        name = loaded.definition.name
        if loaded.source and self._included is not None:
            name = Path(loaded.source.path).name
        written = [f"{each.name}={each.written()}" for each in options(loaded.game) if each.value is not None]
        return {
            "loaded": loaded,
            "game_text": f"{name}:{','.join(written)}".rstrip(":"),
            "colours": draw(loaded, start).colours,
            "film": pack(data | kept),
        }

    def _related(self, results: Results, summary: Summary) -> list[tuple[int, Summary]]:
        """The games in which two of these entries meet, those in which all do first."""
        shared = {
            pairing: sum(each.name in summary.names for each in group)
            for pairing, group in results.plan.pairings.items()
        }
        pairings = sorted((each for each in shared if shared[each] > 1), key=lambda each: -shared[each])
        first = chain.from_iterable(islice(results.summaries(each), LISTED_GAMES) for each in pairings)
        kept = (each for each in first if self._included is None or each[0] in self._included)
        return list(islice(kept, LISTED_GAMES))

    def _render(self, template: str, root: str, **values: object) -> str:
        live = self._included is None
        assets = "/assets/" if live else f"{root}assets/"
        page = templates().get_template(template)
        return page.render(values, contest=self.title, live=live, root=root, assets=assets, section="contest")
