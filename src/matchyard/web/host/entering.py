"""What an entrant does: submit, read a verdict, go back and withdraw."""

import asyncio
import time
from pathlib import PurePath

import msgspec
from msgspec import Struct
from starlette.responses import PlainTextResponse, Response

from matchyard.contest.entries.languages import installed
from matchyard.contest.hosting import hill, history, intake, submissions
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.hosting.submissions import Enrolled, Origin, Submission
from matchyard.web.host.entry_page import results_if_any
from matchyard.web.host.public import current_contest, table_values
from matchyard.web.host.visit import Form, Visit, see_other

WAIT = 50  # seconds that the API waits for a check. Proxies give up after 60


class Card(Struct, frozen=True):
    """An entry on its entrant's own page."""

    entry: Enrolled
    version: Submission
    """Its last."""
    challenge: hill.Challenge | None
    fall: hill.Fall | None
    failing: history.Failing | None


def own_page(visit: Visit, problem: Refusal | None = None) -> Response:
    registry, cards = visit.registry, []
    with results_if_any(visit) as results:
        for each in submissions.entries(registry, "entrant = ? AND in_folder IS NULL", visit.entrant.id):
            if sent := submissions.latest(registry, each.id):
                failing = history.failing(registry, results, each) if results else None
                cards.append(
                    Card(each, sent, hill.report(registry, sent.id), hill.fall(registry, each), failing)
                )
    cards.sort(key=lambda card: -card.version.id)
    suffixes = current_contest(visit).format.suffixes
    if suffixes:
        languages = {suffixes[0]: ""}
    else:
        languages = {each.suffixes[0]: each.name for each in installed().values()}
    return visit.page(
        "me.html",
        problem.status if problem else 200,
        **table_values(visit),
        cards=cards,
        languages=languages,
        problem=problem and str(problem),
        form=visit.form if problem or not cards else _refilled(visit, cards[0]),
    )


def _refilled(visit: Visit, card: Card) -> Form:
    """Returns the form as it was sent, if that was pasted code which has not been accepted."""
    sent = card.version
    if not sent.is_pasted or sent.accepted or "live" in visit.request.query_params:
        return Form()
    code = submissions.content(visit.registry, sent.content).decode(errors="replace")
    return Form(name=card.entry.name, code=code, language=PurePath(sent.filename).suffix, side=sent.side)


def submit_form(visit: Visit) -> Response:
    form = visit.form
    pasted = form["code"].replace("\r\n", "\n")  # a browser sends every line with CRLF
    origin = Origin(form["side"], is_pasted=not form.filename or bool(form["pasted"]), form=form["key"])
    try:
        if bool(form.filename) == bool(pasted.strip()):
            raise Refusal(
                "Either choose a file, or paste code." + " You gave both." * bool(form.filename), 422
            )
        sent = (form.filename, form.content) if form.filename else (f"bot{form['language']}", pasted.encode())
        intake.submit(visit.registry, visit.entrant, form["name"], *sent, origin)
    except Refusal as refusal:
        return own_page(visit, refusal)
    return see_other("/me")


async def submit_api(visit: Visit) -> Response:
    form = visit.form
    if not form.filename:
        raise Refusal('Send the entry as the multipart field "file", as in curl -F file=@bot.py.', 422)

    def store() -> Submission:
        with Registry.open(visit.registry.folder) as registry:
            sent = form.filename, form.content, Origin(form["side"])
            return intake.submit(registry, visit.entrant, form["name"], *sent)

    return await _verdict(visit, await asyncio.to_thread(store))


async def verdict_api(visit: Visit) -> Response:
    return await _verdict(visit, visit.version(visit.seen_entry()))


async def _verdict(visit: Visit, version: Submission) -> Response:
    """If the check takes too long, the status is 202, and `Location` says where to go on waiting."""
    patience = time.monotonic() + WAIT
    while (receipt := submissions.receipt(visit.registry, version)).accepted is None:
        if time.monotonic() > patience:
            break
        await asyncio.sleep(0.2)
    status = {True: 200, False: 422, None: 202}[receipt.accepted]
    location = {"location": f"/api/entries/{version.entry}/versions/{version.version}"}
    return Response(msgspec.json.encode(receipt), status, location, "application/json")


def version_page(visit: Visit) -> Response:
    version = visit.version(entry := visit.seen_entry())
    challenge = hill.report(visit.registry, version.id)
    return visit.page("version.html", entry=entry, version=version, challenge=challenge)


def build_log(visit: Visit) -> Response:
    if not (version := visit.version(visit.seen_entry())).build_log:
        raise Refusal("This version's build printed nothing.", 404)
    return PlainTextResponse(submissions.content(visit.registry, version.build_log))


def go_back(visit: Visit) -> Response:
    entry = visit.own_entry()
    intake.go_back(visit.registry, entry, visit.request.path_params["version"], visit.form["key"])
    return see_other(f"/entries/{entry.id}")


def withdraw(visit: Visit) -> Response:
    intake.withdraw(visit.registry, entry := visit.own_entry())
    return see_other(f"/entries/{entry.id}")
