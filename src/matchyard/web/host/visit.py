"""One request, as the function that answers it sees it."""

from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from matchyard.contest.hosting import entrants, intake, submissions
from matchyard.contest.hosting.disk import disk_troubles
from matchyard.contest.hosting.entrants import Entrant
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.hosting.submissions import Enrolled, Submission
from matchyard.contest.report.pages import templates, title_of

_YEAR = 365 * 86400


class Form(dict[str, str]):
    """A form's text fields, which are empty where they are missing, and its one file."""

    filename = ""
    content = b""

    def __missing__(self, key: str) -> str:
        return ""


class Visit:
    def __init__(self, request: Request, registry: Registry, form: Form) -> None:
        self.request, self.registry, self.form = request, registry, form
        self.state = registry.state()
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        self.is_by_cookie = scheme.lower() != "bearer"
        self.token = (request.cookies.get(self.state.cookie, "") if self.is_by_cookie else token).strip()
        self.viewer = entrants.holder(registry, self.token) if self.token else None

    @property
    def entrant(self) -> Entrant:
        if self.viewer is None:
            raise no_entrant(self.registry, self.token)
        return self.viewer

    def may_see(self, entry: Enrolled) -> bool:
        """Says whether the entry's logs and files are the viewer's affair."""
        return self.viewer is not None and (self.viewer.is_host or self.viewer.id == entry.entrant)

    def entry(self) -> Enrolled:
        """Returns the entry in the address, whoever's it is."""
        return submissions.entry(self.registry, self.request.path_params["entry"])

    def seen_entry(self) -> Enrolled:
        if not self.may_see(entry := self.entry()):
            raise Refusal("This is someone else's entry.", 403)
        return entry

    def own_entry(self) -> Enrolled:
        if (entry := self.entry()).entrant != self.entrant.id:
            raise Refusal("This is someone else's entry.", 403)
        return entry

    def version(self, entry: Enrolled) -> Submission:
        return submissions.version(self.registry, entry.id, self.request.path_params["version"])

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        shared: dict[str, object] = {
            "state": self.state,
            "viewer": self.viewer,
            "contest": title_of(self.registry.folder),
            "troubles": disk_troubles(self.registry.folder) | self.state.troubles,
            "form_key": entrants.new_key(),
            "upload_mb": intake.upload_limit(self.state) >> 20,
        }
        page = templates().get_template(f"host/{template}")
        return HTMLResponse(page.render(shared | values, live=True, hosted=True, assets="/assets/"), status)

    def sign_in(self, response: Response, token: str | None) -> Response:
        """Sets the token's cookie, or with None signs out."""
        is_secure = self.state.url.startswith("https:") or self.request.url.scheme == "https"
        age = _YEAR if token else 0
        response.set_cookie(
            self.state.cookie, token or "", age, secure=is_secure, httponly=True, samesite="lax"
        )
        return response


def no_entrant(registry: Registry, token: str) -> Refusal:
    """Says why a token lets nobody in."""
    if not token:
        return Refusal("You are not signed in. This needs your personal link.", 401)
    if entrants.is_revoked(registry, token):
        return Refusal("This link has been revoked or replaced. Ask the host for a new one.", 401)
    return Refusal("This link is not valid here. Check that it is whole, or ask the host for a new one.", 401)


def number(text: str) -> int | None:
    """Returns a form's whole number, if it is one that SQLite can hold."""
    return int(text) if text.isdecimal() and len(text) <= 15 else None


def see_other(address: str) -> Response:
    return RedirectResponse(address, 303)


def download(name: str, content: bytes) -> Response:
    """Returns a file that a browser saves, and never shows or runs."""
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"
    return Response(
        content, media_type="application/octet-stream", headers={"content-disposition": disposition}
    )
