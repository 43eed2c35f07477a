"""An entry's page: its versions and games, and the unrated games that its entrant asks for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from starlette.responses import Response

from matchyard.contest.arena.store import Results
from matchyard.contest.hosting import hill, history, published, submissions, unrated
from matchyard.contest.hosting.registry import Refusal
from matchyard.contest.hosting.submissions import Enrolled
from matchyard.core.errors import Mistake
from matchyard.web.host.chart import chart
from matchyard.web.host.public import ROWS_A_PAGE, current_contest, table_values
from matchyard.web.host.visit import Visit, number, see_other

LISTED_REQUESTS = 10


@contextmanager
def results_if_any(visit: Visit) -> Iterator[Results | None]:
    with ExitStack() as stack:
        results = None
        with suppress(Mistake):
            results = stack.enter_context(Results.read(visit.registry.folder))
        yield results


def entry(visit: Visit) -> Response:
    registry, entry, asked = visit.registry, visit.entry(), visit.request.query_params
    is_own = visit.may_see(entry)
    versions = submissions.submissions(registry, "entry = ? AND (accepted OR ?)", entry.id, is_own)
    if not is_own and (not versions or entry.absence == "removed"):
        raise Refusal("There is no such entry.", 404)
    wanted = history.Wanted(
        number(asked.get("version", "")),
        asked.get("rival") or None,
        lost=asked.get("show") == "lost",
        faults=is_own and asked.get("show") == "faults",
        before=number(asked.get("before", "")),
    )
    requests = unrated.latest(registry, entry.id, LISTED_REQUESTS) if is_own else []
    games, meetings, failing, played = [], {}, None, {}
    with results_if_any(visit) as results:
        if results:
            games = history.games_of(registry, results, entry, wanted)
            meetings = results.meetings_of(entry.name) if entry.name in results.version_ids else {}
            failing = history.failing(registry, results, entry) if is_own else None
            played = {id: history.game(registry, results, id) for each in requests for id in each.games or ()}
    values = table_values(visit)
    rivals = [(rank, row, meetings[row.name]) for rank, row in values["rows"] if row.name in meetings]
    has_version = "EXISTS (SELECT 1 FROM submissions WHERE entry = entries.id AND accepted)"
    is_other = f"entries.id != ? AND NOT is_removed AND {has_version}"
    may_ask = visit.viewer is not None and visit.viewer.id == entry.entrant and entry.absence != "removed"
    return visit.page(
        "entry.html",
        **values,
        entry=entry,
        is_own=is_own,
        fall=hill.fall(registry, entry),
        failing=failing,
        versions=versions[::-1],
        chart=chart(published.history(registry, entry.id)),
        games=games,
        has_older=len(games) == history.PAGE,
        wanted=wanted,
        rivals=rivals[:ROWS_A_PAGE],
        other_names=registry.column(f"SELECT name FROM entries WHERE {is_other} ORDER BY folded", entry.id),
        others=submissions.entries(registry, is_other, entry.id) if may_ask else [],
        may_ask=may_ask,
        builtins=_builtins(visit, entry) if may_ask else [],
        requests=requests,
        played=played,
    )


def ask_for_games(visit: Visit) -> Response:
    entry, rival = visit.own_entry(), visit.form["rival"]
    version = submissions.version(visit.registry, entry.id, number(visit.form["version"]) or 0)
    if number(rival) is None and rival not in _builtins(visit, entry):
        raise Refusal("Choose a rival from the list.", 422)
    unrated.ask(visit.registry, version, number(rival) or rival, visit.form["key"])
    return see_other(f"/entries/{entry.id}#unrated")


def _builtins(visit: Visit, entry: Enrolled) -> list[str]:
    """Returns only the levels, and no options, which could name a file or an endless search."""
    with suppress(Refusal):
        if game := current_contest(visit).format.game:
            return [name for name in game.levels() if name != entry.name.casefold()]
    return []
