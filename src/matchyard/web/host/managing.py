"""The host's page."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.responses import Response

from matchyard.contest.hosting import entrants, intake, published, sources, submissions
from matchyard.contest.hosting.registry import HOST, Refusal
from matchyard.contest.hosting.submissions import Origin
from matchyard.web.host.visit import Visit, download, number, see_other

_ACTIONS = {
    "pause": {"is_paused": True},
    "resume": {"is_paused": False},
    "close": {"closed_by_host": True},
    "reopen": {"closed_by_host": False},
}


def overview(visit: Visit) -> Response:
    registry = visit.registry
    return visit.page(
        "manage.html",
        table=published.read(registry),
        entrants=entrants.everyone(registry),
        entries=submissions.entries(registry),
        waiting=len(submissions.waiting(registry)),
    )


def marks(visit: Visit) -> Response:
    return download("marks.csv", sources.marks(visit.registry))


def set_state(visit: Visit) -> Response:
    if visit.form["action"] not in _ACTIONS:
        raise Refusal(f"The action is one of: {', '.join(_ACTIONS)}.", 422)
    visit.registry.set_state(**_ACTIONS[visit.form["action"]])
    return see_other("/manage")


def invite(visit: Visit) -> Response:
    names = filter(str.strip, visit.form["names"].splitlines())
    invitations, known = entrants.invite(visit.registry, names, key=visit.form["key"])
    return visit.page("links.html", invitations=invitations, known=known)


def revoke(visit: Visit) -> Response:
    entrants.revoke(visit.registry, _entrant(visit))
    return see_other("/manage#entrants")


def renew(visit: Visit) -> Response:
    invitation = entrants.renew(visit.registry, _entrant(visit), visit.form["key"])
    return visit.page("links.html", invitations=[invitation], known=[])


def extend(visit: Visit) -> Response:
    try:
        until = msgspec.convert(visit.form["until"] or None, Annotated[datetime, Meta(tz=True)] | None)
    except msgspec.ValidationError:
        raise Refusal("Give a time with its zone, such as 2030-06-01T23:59:00+02:00.", 422) from None
    entrants.extend(visit.registry, number(visit.form["entrant"]) or 0, until)
    return see_other("/manage#entrants")


def submit_for(visit: Visit) -> Response:
    form = visit.form
    entrant = entrants.numbered(visit.registry, number(form["entrant"]) or 0)
    origin = Origin(form["side"], by_host=True, form=form["key"])
    sent = intake.submit(visit.registry, entrant, form["name"], form.filename, form.content, origin)
    return see_other(f"/entries/{sent.entry}/versions/{sent.version}")


def _entrant(visit: Visit) -> int:
    if visit.request.path_params["entrant"] == HOST:
        raise Refusal("The host's own link is renewed with `matchyard invite DIR --host`.")
    return int(visit.request.path_params["entrant"])


def set_removed(is_removed: bool, visit: Visit) -> Response:
    submissions.set_removed(visit.registry, visit.entry().id, is_removed)
    return see_other("/manage#entries")
