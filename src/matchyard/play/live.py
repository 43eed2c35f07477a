"""A game that is open in a browser. Its session runs in a worker, so that a bot can be stopped."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from msgspec import Struct, structs

from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.core.text import published_reason
from matchyard.play.config import Config
from matchyard.play.messages import Adjusted, Lost, Notice, Past, Position, Seating, Stopped
from matchyard.play.remarks import Remark
from matchyard.play.saved import KeptGames, Summary
from matchyard.play.seats import Page, seating
from matchyard.play.session import NO_GOING_BACK, Progress, Session
from matchyard.play.setup import GUEST, PERSON, Controls, Setup, describe, new_id, resume, session_maker
from matchyard.play.view import SOMEONE, View, opening_view, view
from matchyard.play.worker import explain

REPLY_PAUSE = 0.35
"""The seconds for which a move stays on show before a bot replies."""
DICE_PAUSE = 0.6
"""The same for each roll of a die. game.js shows a run of steps at this pace."""
PAINT_PAUSE = 0.05
"""A bot waits so long for a move to be painted, since on a slow machine its search would hold that up."""
SAVE_SECONDS = 1
"""A game in real time is saved this often. Any other is saved at each move."""

Action = Callable[[Session], None]


class _Report(Struct, frozen=True):
    """What a worker sends back after an action."""

    progress: Progress
    """With only the steps after `kept`."""
    kept: int
    views: list[View]
    movers: list[list[int]]
    """The seats that made each of those steps."""
    asked: list[int]
    ended: bool
    """Whether the game is over in the position on the board."""
    over: bool
    """Whether the last step ends the game, wherever the board is."""


def _act(
    session: Session, action: Action | None, viewers: list[tuple[list[int], int | None]], kept: int
) -> _Report:
    if action:
        action(session)
    progress = session.progress
    return _Report(
        structs.replace(progress, steps=progress.steps[kept:]),
        kept,
        [view(session, seats, since) for seats, since in viewers],
        [session.movers(step) for step in range(kept, len(progress.steps))],
        [choice.seat for choice in session.referee.waiting],
        session.referee.outcome is not None,
        session.final_outcome() is not None,
    )


def _rewind(session: Session, at: int, has_guests: bool) -> None:
    session.seek(at)
    if has_guests:
        session.progress.remarks[SOMEONE] = Remark("The host has taken the game back to this position.")


class LiveGame:
    """Applies its pages' changes one at a time, and between them lets the bots play at an easy pace."""

    def __init__(self, config: Config, saved: KeptGames, setup: Setup) -> None:
        self.setup, self.loaded = setup, config.game(setup.game)
        self.about = describe(config, self.loaded)
        self.pages: dict[Page, Seating | None] = {}
        """Each with what it was last told. After a change here, call `refresh`."""
        self.aims: dict[int, Move] = {}
        """In real time, the move that each person makes in every step."""
        self._config, self._saved, self._saved_at = config, saved, 0.0
        self._ticks = self.loaded.definition.ticks
        self._turn = asyncio.Lock()
        self._bots = asyncio.create_task(asyncio.sleep(0))
        self._worker = config.worker(session_maker(config, setup))
        self._latest: _Report | None = None
        self._movers: list[list[int]] = []
        setup.paused = setup.paused or self._starts_paused
        if config.shared:  # it may have been saved with an entry's log
            said = setup.progress.remarks.items()
            setup.progress.remarks = {seat: each for seat, each in said if not each.is_log}

    @property
    def is_secret(self) -> bool:
        """Whether a page may see only what its seat observes."""
        return self.loaded.game.hides and bool(self.setup.people) and not self.setup.over

    def seats(self, page: Page, *, looking_back: bool = False) -> list[int]:
        """Returns the seats that a page may move for. The host may move for a bot that is held back."""
        setup = self.setup
        if looking_back and (GUEST in setup.players or self._ticks):
            return []
        is_held = looking_back or setup.paused or not setup.controls.respond
        if is_held and not (self._ticks or self._is_strict):
            return list(range(len(setup.players)))
        return page.own_seats(setup)

    def visible(self, page: Page) -> list[int]:
        """Returns the seats whose knowledge a page may share: its own, or all where only bots play."""
        return self.seats(page) if self.setup.people else list(range(len(self.setup.players)))

    def admits(self, page: Page) -> bool:
        """Says whether a page is the host's, or that of a guest who still has a seat."""
        return not page.key or bool(page.own_seats(self.setup))

    def mover_names(self, page: Page) -> list[str]:
        """Returns what a page calls whoever made each seat's moves: the seat's own name, if several did."""
        told = seating(page, self.setup, self.loaded, self.about, self.is_secret)
        return [
            self.loaded.seat_name(seat) if told.taken_over.get(seat) else name
            for seat, name in enumerate(told.credited)
        ]

    async def refresh(self) -> None:
        """Brings the pages up to date, since some have come or gone. The last to go ends the worker."""
        async with self._halted():
            if not self.pages:
                self._worker.close()
                self.save()
                return
            if self.loaded.game.hides:
                self.setup.shown_to |= {page.device for page in self.pages if not page.key}
            self.setup.paused |= bool(self._ticks)  # a player may have gone, or not be ready
            await self._apply()

    async def play(self, page: Page, seat: int, move: Move, at: int) -> None:
        """Plays a person's move, which was chosen in the position after `at` steps."""
        setup = self.setup

        def check() -> None:
            is_asked = self._latest and seat in self._latest.asked and setup.started and not self._ticks
            if not (is_asked and seat in self.seats(page) and (self.is_secret or at == setup.progress.at)):
                raise Mistake("It is not your turn.")

        check()  # a late click must not disturb a bot
        async with self._halted():
            check()
            was_paused, setup.paused = setup.paused, False
            try:
                await self._advance(partial(Session.play, seat=seat, move=move))
            except Mistake:
                setup.paused = was_paused
                raise

    def at_step(self, at: int) -> Setup:
        """Returns a copy of the game in the position after so many steps."""
        if self.is_secret:
            raise Mistake(NO_GOING_BACK)
        progress = self.setup.progress
        at = min(max(at, 0), len(progress.steps))
        then = structs.replace(progress, steps=progress.steps[:], at=at, held={})
        return structs.replace(self.setup, progress=then)

    def look(self, page: Page, at: int) -> None:
        """Shows one page another position. It needs no worker, so it never waits for a bot."""
        setup = self.at_step(at)
        seen = view(resume(self._config, setup), range(len(setup.players)))
        seats = self.seats(page, looking_back=True)
        page.tell(Past(seen.at, seen.frames[-1], seen.waiting, seen.outcome, seats))

    async def rewind(self, at: int) -> None:
        setup = self.setup
        async with self._halted():
            if self.is_secret:
                raise Mistake(NO_GOING_BACK)
            setup.paused = at < len(setup.progress.steps) or bool(self._ticks)
            await self._apply(partial(_rewind, at=at, has_guests=GUEST in setup.players), whole=True)

    async def pause(self, paused: bool) -> None:
        """Holds the bots back, or lets them go on, which also starts a game that has not started."""
        async with self._halted():
            setup = self.setup
            since = None if setup.started else 0  # its first dice have not been shown
            setup.paused, setup.started = paused, setup.started or not paused
            await self._apply(since=since)

    async def reseat(self, change: Callable[[Setup], None]) -> None:
        """Makes a change to who plays."""
        async with self._halted():
            change(self.setup)
            self.setup.paused = self._starts_paused
            await self._start_again()

    def name(self, seat: int, name: str) -> None:
        self.setup.names[seat] = name
        self.show_seating()
        self.save()

    async def adjust(self, by: Page, controls: Controls) -> None:
        """Changes the controls on all the host's pages. It disturbs a bot only if they change its play."""
        setup = self.setup
        before, setup.controls = setup.controls, controls
        for page in self.pages:
            if not page.key:
                page.tell(Adjusted(controls, own=page is by))
        changed = any(before.bot(player) != controls.bot(player) for player in setup.players)
        if not changed and before.respond == controls.respond:
            self.save()
            return
        async with self._halted():
            setup.paused = setup.paused and before.respond == controls.respond
            await self._start_again()

    def show_seating(self) -> None:
        """Tells who plays to each page that has heard otherwise."""
        for page, told in self.pages.items():
            if told and self.admits(page):
                self._show_seating(page)

    def save(self, setup: Setup | None = None) -> None:
        setup, self._saved_at = setup or self.setup, time.monotonic()
        lineup = setup.finishers or setup.lineup
        players = lineup.called(self.loaded, lineup.seats_of(PERSON))
        moves = 0 if self.is_secret or self._ticks else sum(map(bool, self._movers))
        try:
            self._saved.save(
                setup, Summary(setup.id, setup.path, self.loaded.title, players, moves, time.time())
            )
        except Mistake as mistake:  # the game can go on all the same
            for page in self.pages:
                page.tell(Notice("This game cannot be kept." if page.key else str(mistake)))

    @property
    def _starts_paused(self) -> bool:
        """Whether it is in real time, or bots would otherwise play over steps that were undone."""
        return bool(self._ticks) or self.setup.progress.at < len(self.setup.progress.steps)

    @property
    def _is_strict(self) -> bool:
        """Whether the host may not move for a bot, since there are guests or secrets."""
        return GUEST in self.setup.players or (self.loaded.game.hides and bool(self.setup.people))

    def _is_automatic(self) -> bool:
        """Says whether the game goes on without a person's move, unless it is paused."""
        latest, setup = self._latest, self.setup
        if not (latest and self.pages and setup.started) or latest.ended:
            return False
        bots_due = set(latest.asked).isdisjoint(setup.people)
        return bool(self._ticks) or (bots_due and (setup.controls.respond or self._is_strict))

    def _running(self) -> bool:
        return self._is_automatic() and not self.setup.paused

    @asynccontextmanager
    async def _halted(self) -> AsyncIterator[None]:
        """Holds the bots back for a change, and lets them go on after it."""
        async with self._turn:
            self._bots.cancel()
            await asyncio.wait([self._bots])
            try:
                yield
            finally:
                self._bots = asyncio.create_task(self._play_bots())

    async def _start_again(self) -> None:
        """Resumes the session in a new worker, as its players have changed."""
        self._worker.close()
        self._worker = self._config.worker(session_maker(self._config, self.setup))
        await self._apply()

    async def _advance(self, action: Action) -> None:
        """Plays a move, and lets the bots learn if it ends the game."""
        await self._apply(action)
        if self._latest and self._latest.ended:
            await self._apply(Session.learn)

    async def _apply(
        self, action: Action | None = None, since: int | None = None, whole: bool = False
    ) -> None:
        """Acts in the worker, and shows the pages what is new: by default, since the present position."""
        setup = self.setup
        since = setup.progress.at if since is None else since
        for page, told in self.pages.items():
            if told and not self.admits(page):
                page.tell(Lost(page.why_out(setup)))
                self.pages[page] = None
        pages = {page: whole or not told for page, told in self.pages.items() if self.admits(page)}
        viewers = [(self.visible(page), None if is_whole else since) for page, is_whole in pages.items()]
        report = await self._worker.call(_act, action, viewers, min(since, len(self._movers)))
        self._record(report)
        for (page, is_whole), seen in zip(pages.items(), report.views, strict=True):
            if page in self.pages and self.admits(page) and (is_whole or self.pages[page]):
                self._show(page, seen if setup.started else opening_view(self.loaded), is_whole)
        if not (self._ticks and self._running()) or time.monotonic() > self._saved_at + SAVE_SECONDS:
            asyncio.get_running_loop().call_soon(self.save)  # once the pages have their news

    def _record(self, report: _Report) -> None:
        setup, steps = self.setup, self.setup.progress.steps
        later = steps[report.kept :]
        if report.progress.steps[: len(later)] != later:
            self._keep_a_copy()
            setup.finishers = None
        steps[report.kept :], self._movers[report.kept :] = report.progress.steps, report.movers
        self._latest, setup.over = report, report.over
        setup.progress = structs.replace(report.progress, steps=steps)
        setup.played |= setup.started and (setup.over or self._own_moves(report.kept) > 0)

    def _own_moves(self, since: int) -> int:
        """Counts the steps from this one on that people made, or that bots did if no person plays."""
        counting = set(self.setup.people or range(len(self.setup.players)))
        return sum(not counting.isdisjoint(seats) for seats in self._movers[since:])

    def _keep_a_copy(self) -> None:
        """Saves the game before a new move replaces its later steps, unless those are one undone move.

        The home page lists the copy only if it is finished.
        """
        setup = self.setup
        if setup.over or self._own_moves(setup.progress.at) > 1:
            end = structs.replace(setup.progress, at=len(setup.progress.steps), remarks={}, held={})
            copy = structs.replace(setup, id=new_id(), keys={}, progress=end, played=setup.over, paused=False)
            self.save(copy)
            setup.earlier = copy.id

    def _show_seating(self, page: Page) -> None:
        told, now = self.pages[page], seating(page, self.setup, self.loaded, self.about, self.is_secret)
        self.pages[page] = now
        if now != told:
            page.tell(now)
        if not (told or page.key):
            page.tell(Adjusted(self.setup.controls))

    def _show(self, page: Page, seen: View, whole: bool) -> None:
        self._show_seating(page)
        setup = self.setup
        flags = setup.started, setup.over, setup.progress.learnt, self._running(), self._is_automatic()
        page.tell(Position(seen, whole, self.seats(page), *flags))

    async def _play_bots(self) -> None:
        try:
            await (self._play_in_real_time(self._ticks) if self._ticks else self._play_in_turn())
        except Exception as error:
            self.setup.paused = True
            reason = published_reason(explain(error)) if self._config.shared else explain(error)
            for page in self.pages:
                page.tell(Stopped(reason))

    async def _play_in_turn(self) -> None:
        while self._latest and self._running():
            shown = self._latest.views[0].frames if self._latest.views else []
            pause = sum(REPLY_PAUSE if each.seats else DICE_PAUSE for each in shown if each.move)
            due = time.monotonic() + pause
            await asyncio.sleep(min(pause, PAINT_PAUSE))
            await self._worker.call(Session.think)
            await asyncio.sleep(due - time.monotonic())
            if self.setup.controls.heat and self.pages and not self.setup.people:
                await asyncio.wait([page.answering for page in self.pages])  # each heatmap gets to be seen
                await asyncio.sleep(DICE_PAUSE)
            async with self._turn:
                await self._advance(Session.play_bots)

    async def _play_in_real_time(self, ticks: int) -> None:
        due = time.monotonic()
        while self._running():
            async with self._turn:
                await self._advance(partial(Session.tick, aims=self.aims))
            due = max(due + 1 / ticks, time.monotonic() - 0.1)  # after a stall, go on rather than rush
            await asyncio.sleep(due - time.monotonic())
