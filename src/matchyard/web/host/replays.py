"""Replays, reviews and the full standings. They may take seconds, so workers make them."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct, structs
from starlette.responses import Response

from matchyard.contest.arena.store import Results
from matchyard.contest.formats.base import Format, StoredGame
from matchyard.contest.hosting import history, submissions
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.report.pages import Pages
from matchyard.contest.report.stored import published_standings, stored_format, stored_game, without_logs
from matchyard.core.record import Fault
from matchyard.play.review import Review, Verdict
from matchyard.web.host.cache import Cache
from matchyard.web.host.visit import Visit
from matchyard.web.worker import ProcessWorker

MAX_WAITING = 100  # requests for one worker
_NOT_YOURS = Review(Verdict("none", "A review is only for the entrant whom it is about."))


class Onlooker(Struct, frozen=True):
    """What a viewer may see of games."""

    own: frozenset[str] | None
    """The entries whose logs, faults and reviews they see. None stands for all."""
    sees_sources: bool

    def owns(self, name: str) -> bool:
        return self.own is None or name in self.own


class OpenPages(Pages):
    """A game's pages as one viewer may see them. They outlast the versions that played it."""

    def __init__(self, folder: Path, onlooker: Onlooker) -> None:
        super().__init__(folder)
        self._onlooker = onlooker
        self._versions: dict[str, int | None] = {}  # of the open game's entries
        self._current: set[str] = set()  # those whose version in it still plays

    def own_review(self, game: int) -> Review:
        with Results.read(self.folder) as results:
            names = results.summary(game).names
        owned = [seat for seat, name in enumerate(names) if self._onlooker.owns(name)]
        return self.review(game).about(owned, _NOT_YOURS.verdict) if owned else _NOT_YOURS

    def _shows_files(self, names: tuple[str, ...]) -> bool:
        """Only the finalists' code is published, and never an earlier version or a withdrawn entry."""
        published = self._current if self._onlooker.sees_sources else ()
        return all(self._onlooker.owns(name) or name in published for name in names)

    def _open(self, results: Results, game: int) -> tuple[Format, StoredGame]:
        names = results.summary(game).names
        with Registry.open(self.folder) as registry:
            versions = history.versions_in(registry, results, game, names)
            playing = {(each.name, each.version) for each in submissions.playing(registry)}
        self._versions = dict(zip(names, versions, strict=True))
        self._current = {name for name, _ in playing & self._versions.items()}
        results = results.as_played(game)
        format = stored_format(self.folder, results.plan)
        stored = stored_game(results, game, format)
        record, owned = stored.record, [self._onlooker.owns(name) for name in stored.names]
        public = without_logs(stored, results.plan).record
        public_notes = set(public.notes)
        record = structs.replace(
            public,
            faults=[
                each if owned[each.seat] else Fault(each.kind, each.seat, each.step, "its entrant sees why")
                for each in record.faults
            ],
            notes=[each for each in record.notes if owned[each.seat] or each in public_notes],
            unsaved={seat: why for seat, why in record.unsaved.items() if owned[seat]},
        )
        return format, structs.replace(stored, record=record)

    def _games_of(self, results: Results, name: str) -> Iterable[tuple[int, tuple[str, ...]]]:
        return super()._games_of(results, name) if name in results.version_ids else ()

    def _render(self, template: str, root: str, **values: object) -> str:
        return super()._render(
            "host/replay.html", root, page=template, versions=self._versions, hosted=True, **values
        )


def _replay(folder: Path, game: int, onlooker: Onlooker) -> bytes:
    return OpenPages(folder, onlooker).replay(game).encode(errors="replace")


def _review(folder: Path, game: int, onlooker: Onlooker) -> bytes:
    return msgspec.json.encode(OpenPages(folder, onlooker).own_review(game))


def _standings(folder: Path) -> bytes:
    with Results.read(folder) as results:
        fields = structs.asdict(published_standings(results))
    fields["sidelined"] = dict.fromkeys(fields["sidelined"], "It cannot play. The host sees why.")
    return msgspec.json.encode({key: value for key, value in fields.items() if key != "seed"})


class _Queue:
    """Calls functions of the contest's folder in one worker."""

    def __init__(self, folder: Path, media_type: str) -> None:
        self.worker, self._media_type, self._waiting = ProcessWorker(partial(Path, folder)), media_type, 0

    async def respond(self, method: Callable[..., bytes], *arguments: object) -> Response:
        if self._waiting >= MAX_WAITING:
            raise Refusal("The server is busy. Try again in a moment.", 503)
        self._waiting += 1
        try:
            return Response(await self.worker.call(method, *arguments), media_type=self._media_type)
        finally:
            self._waiting -= 1


class Replays:
    """Each kind of work has one worker, so no flood of requests takes more than a core for each."""

    def __init__(self, folder: Path) -> None:
        self._pages = _Queue(folder, "text/html")
        self._reviews, self._tables = _Queue(folder, "application/json"), _Queue(folder, "application/json")
        self._cache, self._reviewing = Cache(), dict[int, int]()

    def close(self) -> None:
        for queue in (self._pages, self._reviews, self._tables):
            queue.worker.close()

    async def replay(self, visit: Visit) -> Response:
        game, onlooker = _game(visit), _onlooker(visit)
        make = partial(self._pages.respond, _replay, game, onlooker)
        return await self._cache.get(("replay", game, onlooker), visit.registry.revision(), make)

    async def review(self, visit: Visit) -> Response:
        """A review is a search, so it is only for those who played, and for two games of each at a time."""
        game, onlooker = _game(visit), _onlooker(visit)
        if visit.viewer is None:
            return Response(msgspec.json.encode(_NOT_YOURS), media_type="application/json")
        if self._reviewing.setdefault(asker := visit.viewer.id, 0) >= 2:
            raise Refusal("Two of your games are being reviewed. Ask again after.", 429)
        self._reviewing[asker] += 1
        try:
            make = partial(self._reviews.respond, _review, game, onlooker)
            return await self._cache.get(("review", game, onlooker), "", make)
        finally:
            self._reviewing[asker] -= 1

    async def standings(self, visit: Visit) -> Response:
        if not visit.registry.value("SELECT 1 FROM published"):
            raise Refusal("The contest is starting. Try again in a moment.", 503)
        make = partial(self._tables.respond, _standings)
        held = visit.request.headers.get("if-none-match", "")
        return await self._cache.get("standings", visit.registry.revision(), make, held)


def _game(visit: Visit) -> int:
    game, first = int(visit.request.path_params["game"]), visit.state.first_game
    if first is None or game < first:
        raise Refusal("There is no such game.", 404)
    return game


def _onlooker(visit: Visit) -> Onlooker:
    if visit.viewer and visit.viewer.is_host:
        return Onlooker(None, True)
    own = submissions.entries(visit.registry, "entrant = ?", visit.viewer.id) if visit.viewer else []
    return Onlooker(frozenset(each.name for each in own), visit.state.shows_sources)
