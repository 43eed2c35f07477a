"""Writes a contest's pages as a static site, which works from any web host and from a file."""

import multiprocessing
import signal
from collections.abc import Callable
from itertools import chain, islice, zip_longest
from math import ceil
from pathlib import Path

from matchyard.arena.pool import cores
from matchyard.arena.store import Results
from matchyard.core.errors import Mistake
from matchyard.frontend import write_assets
from matchyard.report.pages import EXPORTS, Pages
from matchyard.report.review import stored_game
from matchyard.report.standings import Standings, standings

_OURS = ("index.html", *EXPORTS, "games", "assets")
_SIGNATURE = b'<meta name="generator" content="matchyard">'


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
    write_assets(site / "assets")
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
