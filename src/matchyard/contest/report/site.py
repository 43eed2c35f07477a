"""Writes a contest's pages as a static site, which works from any web host and from a file."""

from collections.abc import Callable
from contextlib import closing
from heapq import nsmallest
from pathlib import Path

from matchyard.contest.arena.pool import LocalPool
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.reader import Damaged
from matchyard.contest.report.pages import EXPORTS, Pages
from matchyard.contest.report.standings import standings
from matchyard.contest.report.stored import stored_format
from matchyard.core.errors import Mistake
from matchyard.core.machine import cores
from matchyard.core.text import counted
from matchyard.frontend import write_assets

_OURS = ("index.html", *EXPORTS, "games", "assets")
_SIGNATURE = b'<meta name="generator" content="matchyard">'


def write_site(
    folder: Path,
    site: Path,
    replays: int,
    game_file: str | None,
    logs: bool,
    progress: Callable[[int, int], None],
    sources: bool = True,
    app: bool = False,
) -> str:
    """Replaces an earlier report, but nobody else's files. Says what it wrote, and what it could not read."""
    index = site / "index.html"
    if not (index.is_file() and _SIGNATURE in index.read_bytes()):
        for taken in filter(Path.exists, (site / name for name in _OURS)):
            raise Mistake(f"{taken}: this is not from an earlier report, so it is kept. Name another folder.")
    with Results.read(folder) as results:
        total = counted(results.count(), results.plan.unit)
        games, damaged = _chosen(results, replays), []
        if games:  # so that a refusal comes before any file is written
            stored_format(folder, results.plan, game_file)
        for game in list(games):
            try:
                results.game(game)
            except Damaged as damage:
                damaged.append(str(damage))
                del games[game]
    pages = Pages(folder, game_file, games, logs, sources, app)
    site.mkdir(parents=True, exist_ok=True)
    index.write_text(pages.index(len(games)), "utf-8")
    for name in EXPORTS:
        (site / name).write_bytes(pages.export(name))
    write_assets(site / "assets")
    (site / "games").mkdir(exist_ok=True)
    for old in (site / "games").glob("*.html"):
        if old.stem.isdigit():
            old.unlink()
    _write_replays(pages, list(games), site / "games", progress)
    return "\n".join([*damaged, f"Wrote {index}, with replays of {len(games):,} of {total}."])


def _chosen(results: Results, replays: int) -> dict[int, tuple[str, ...]]:
    """Picks every group's first game, then every second one, each time with the best entries first."""
    result = standings(results, crossed=0)
    rank = {row.name: place for each in result.by_side().values() for place, row in enumerate(each.standings)}
    best = nsmallest(
        replays, results.seatings(), key=lambda each: (each[1], sum(rank[name] for name in each[2]))
    )
    return {game: names for game, _, names in sorted(best)}


def _write_replays(
    pages: Pages, games: list[int], folder: Path, progress: Callable[[int, int], None]
) -> None:
    """Writes the games' pages on all cores, since each verdict is a search."""
    with closing(LocalPool(pages.replay, cores())) as pool:
        for game in games:
            pool.submit(game)
        done = 0
        while done < len(games):
            for game, page in pool.collect():
                if isinstance(page, Exception):
                    raise page
                (folder / f"{game}.html").write_text(page, "utf-8")
                progress(done := done + 1, len(games))
