"""The pages that anyone may see."""

import inspect
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import structs
from starlette.responses import Response

from matchyard.contest.arena.contest import Contest
from matchyard.contest.entries.reading import children
from matchyard.contest.experiments.starter import single_files
from matchyard.contest.hosting import published, sources, submissions
from matchyard.contest.hosting.hill import Score
from matchyard.contest.hosting.pickup import HANDOUTS, read_open_contest
from matchyard.contest.hosting.registry import Refusal
from matchyard.core.errors import Mistake
from matchyard.web.host.visit import Visit, download, number

ROWS_A_PAGE = 100
RULES_FILES = ("rules.md", "rules.txt")


def standings(visit: Visit) -> Response:
    first = number(visit.request.query_params.get("show", "")) or 0
    values = table_values(visit)
    rows = values["rows"][first : first + ROWS_A_PAGE]
    return visit.page(
        "standings.html",
        **values,
        shown=rows,
        first=first,
        pages=range(0, len(values["rows"]), ROWS_A_PAGE),
        reach=max([1, *(max(-row.low, row.high) for _, row in rows)]),
        entries={each.name: each for each in submissions.entries(visit.registry)},
    )


def table_values(visit: Visit) -> dict[str, Any]:
    """Returns what templates need of the standings. `rows` are pairs of a rank and a standing."""
    table = published.read(visit.registry)
    places = table.places if table else {}
    return {"table": table, "rows": list(places.values()), "places": places, "score": Score.of_standing}


def rules(visit: Visit) -> Response:
    contest, files = current_contest(visit), _handouts(visit.registry.folder)
    text = inspect.cleandoc(type(contest.format.rules).__doc__ or "")
    notes = [
        path.read_text("utf-8-sig", "replace") for name, path in files.items() if name.lower() in RULES_FILES
    ]
    return visit.page(
        "rules.html",
        format=contest.format,
        terms=contest.terms,
        paragraphs=[" ".join(paragraph.split()) for paragraph in text.split("\n\n")],
        notes=notes,
        files=[*{**files, **single_files(contest.format, contest.terms)}],
    )


def handout(visit: Visit) -> Response:
    name, contest = visit.request.path_params["name"], current_contest(visit)
    if path := _handouts(visit.registry.folder).get(name):
        return download(name, path.read_bytes())
    if text := single_files(contest.format, contest.terms).get(name):
        return download(name, text.encode())
    raise Refusal("There is no such file.", 404)


def _handouts(folder: Path) -> dict[str, Path]:
    paths = children(folder / HANDOUTS) if (folder / HANDOUTS).is_dir() else []
    return {path.name: path for path in paths if path.is_file()}


def current_contest(visit: Visit) -> Contest:
    try:
        return _contest(visit.registry.folder, visit.state.terms_digest)
    except Mistake:
        raise Refusal("The host is changing the contest's settings. Try again later.", 503) from None


@lru_cache(maxsize=1)
def _contest(folder: Path, digest: str) -> Contest:
    return structs.replace(read_open_contest(folder), entries=())


def source(visit: Visit) -> Response:
    """Of a rival's versions, only the one that played the final is ever published."""
    version = visit.version(entry := visit.entry())
    if not (visit.may_see(entry) or (visit.state.shows_sources and version.id == entry.playing)):
        raise Refusal("This entry's code is not published.", 403)
    return download(*sources.source(visit.registry, version))
