"""Writes a contest's pages as a static site, which works from any web host and from a file."""

import multiprocessing
import re
import signal
from collections.abc import Callable
from itertools import chain, islice, zip_longest
from math import ceil
from pathlib import Path

from matchyard.arena.pool import cores
from matchyard.arena.store import Results
from matchyard.core.errors import Mistake
from matchyard.report.pages import EXPORTS, Pages
from matchyard.report.review import stored_game
from matchyard.report.standings import Standings, standings

_ASSETS = Path(__file__).with_name("assets")
_OURS = ("index.html", *EXPORTS, "games", "assets")
_SIGNATURE = b'<meta name="generator" content="matchyard">'
_IMPORT = re.compile(r'^import [^;]* from "\./(.*)";\n', re.MULTILINE)


def write_site(
    folder: Path, site: Path, replays: int, game_file: str | None, progress: Callable[[int, int], None]
) -> tuple[int, int]:
    """Replaces an earlier report, but nobody else's files. Returns the numbers of replays and of games."""
    index = site / "index.html"
    if not (index.is_file() and _SIGNATURE in index.read_bytes()):
        for taken in filter(Path.exists, (site / name for name in _OURS)):
            raise Mistake(f"{taken}: this is not from an earlier report, so it is kept. Name another folder.")
    with Results.read(folder) as results:
        result = standings(results)
        games = _chosen(results, result, replays)
        if games:
            stored_game(folder, results.plan, game_file)  # so that a refusal comes before any file is written
    pages = Pages(folder, game_file, frozenset(games))
    site.mkdir(parents=True, exist_ok=True)
    index.write_text(pages.index(len(games)), "utf-8")
    for name in EXPORTS:
        (site / name).write_bytes(pages.export(name))
    _write_assets(site / "assets")
    (site / "games").mkdir(exist_ok=True)
    for old in (site / "games").glob("*.html"):
        if old.stem.isdigit():
            old.unlink()
    if games:
        # Each verdict is a search. The ratings have started threads, so these workers cannot be forked.
        context, deaf = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
        with context.Pool(min(cores(), ceil(len(games) / 4)), signal.signal, deaf) as pool:
            for done, page in enumerate(pool.imap(pages.replay, games)):
                (site / "games" / f"{games[done]}.html").write_text(page, "utf-8")
                progress(done + 1, len(games))
    return len(games), result.games


def _chosen(results: Results, result: Standings, replays: int) -> list[int]:
    """Every pairing's first game, then every second one, and each time those of the best entries first."""
    rank, pairings = {row.name: place for place, row in enumerate(result.standings)}, results.plan.pairings
    best = sorted(pairings, key=lambda each: sum(rank[entrant.name] for entrant in pairings[each]))
    laps = zip_longest(*(results.summaries(pairing) for pairing in best[:replays]))
    return [game for game, _ in islice(filter(None, chain.from_iterable(laps)), replays)]


def _write_assets(assets: Path) -> None:
    assets.mkdir(exist_ok=True)
    for name in ("style.css", "boards.css", "tables.css", "theme.js", "icon.svg"):
        (assets / name).write_bytes((_ASSETS / name).read_bytes())
    for name in ("replay.js", "battle.js"):
        (assets / name).write_text(f"(async () => {{\n'use strict';\n{_joined(name, set())}}})();\n", "utf-8")


def _joined(name: str, done: set[str]) -> str:
    """A module with those that it imports in their place, since a browser imports none from a file."""
    if name in done:
        return ""
    done.add(name)
    code = re.sub("(?m)^export ", "", (_ASSETS / name).read_text("utf-8"))
    return _IMPORT.sub(lambda found: _joined(found[1], done), code)
