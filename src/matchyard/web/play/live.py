"""A game that is open in a browser. Its session runs in a worker, so that a bot can be stopped."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from msgspec import Struct, structs

from matchyard.core.errors import Mistake
from matchyard.core.game import Move
from matchyard.session.session import Progress, Session
from matchyard.session.view import View, view
from matchyard.web.channel import Channel
from matchyard.web.play.config import ServerConfig
from matchyard.web.play.setup import PERSON, Setup, describe, session_maker
from matchyard.web.worker import Worker

REPLY_PAUSE = 0.35
"""The seconds for which a move stays on show before a bot replies."""
DICE_PAUSE = 0.6
"""The same for each roll of a die. game.js shows a run of steps at this pace."""

Action = Callable[[Session], None]


class _Report(Struct, frozen=True):
    """What a worker sends back after an action."""

    progress: Progress
    """With only the steps that may be new."""
    view: View
    bots_due: bool


def _act(session: Session, action: Action | None, seats: list[int], whole: bool) -> _Report:
    since = None if whole else session.progress.at
    if action:
        action(session)
    seen = view(session, seats, since)
    news = session.progress.steps[seen.kept :]
    return _Report(structs.replace(session.progress, steps=news), seen, session.bots_due)


class LiveGame:
    """Applies a page's changes one at a time, and between them lets the bots play at an easy pace."""

    def __init__(self, config: ServerConfig, setup: Setup, page: Channel) -> None:
        self.setup, self.loaded, self._config, self._page = setup, config.game(setup.game), config, page
        self.paused = bool(self.loaded.definition.ticks)
        self.aims: dict[int, Move] = {}
        """In real time, the move that each person makes in every step."""
        self._about = describe(config, self.loaded)
        self._worker = Worker(session_maker(config, setup))
        self._turn = asyncio.Lock()
        self._bots = asyncio.create_task(asyncio.sleep(0))
        self._latest: _Report | None = None

    def seats(self) -> list[int]:
        """Returns the seats that the page may move for, with a bot's while it is not playing by itself."""
        by_hand = (self.paused or not self.setup.controls.respond) and not self.loaded.definition.ticks
        return [seat for seat, player in enumerate(self.setup.players) if player == PERSON or by_hand]

    async def play(self, seat: int, move: Move, at: int) -> None:
        """Plays a person's move, which was chosen in the position after `at` steps."""
        if seat not in self.seats() or at != self.setup.progress.at:
            raise Mistake("It is not your turn.")
        await self.change(partial(Session.play, seat=seat, move=move), whole=False, paused=False)

    async def change(
        self,
        action: Action | None = None,
        *,
        whole: bool = True,
        paused: bool | None = None,
        reseat: bool = False,
    ) -> None:
        """Stops the bots, applies an action, shows the result, and lets the bots go on.

        With `reseat` the session starts again from the setup, whose players have changed.
        """
        async with self._turn:
            self._bots.cancel()
            await asyncio.wait([self._bots])
            if reseat:
                self._worker.close()
                self._worker = Worker(session_maker(self._config, self.setup))
            before, self.paused = self.paused, self.paused if paused is None else paused
            try:
                await self._apply(action, whole)
            except Mistake:
                self.paused = before
                raise
            finally:
                self._bots = asyncio.create_task(self._play_bots())

    async def close(self) -> None:
        async with self._turn:
            self._bots.cancel()
            await asyncio.wait([self._bots])
            self._worker.close()

    def _running(self) -> bool:
        """Whether the game goes on without a person's move."""
        latest = self._latest
        if latest is None or self.paused or latest.view.outcome:
            return False
        return bool(self.loaded.definition.ticks) or (latest.bots_due and self.setup.controls.respond)

    async def _apply(self, action: Action | None, whole: bool) -> None:
        self._latest = report = await self._worker.call(_act, action, self.seats(), whole)
        steps = self.setup.progress.steps
        steps[report.view.kept :] = report.progress.steps
        self.setup.progress = structs.replace(report.progress, steps=steps)
        shown = {"about": self._about, "players": self.setup.players, "controls": self.setup.controls}
        self._page.send(
            view=report.view, running=self._running(), seats=self.seats(), **shown if whole else {}
        )
        if report.view.outcome and report.view.frames and not whole:
            await self._apply(Session.learn, whole=False)

    async def _play_bots(self) -> None:
        try:
            ticks = self.loaded.definition.ticks
            await (self._play_in_real_time(ticks) if ticks else self._play_in_turn())
        except Mistake as mistake:
            self.paused = True
            self._page.send(error=str(mistake), running=False)

    async def _play_in_turn(self) -> None:
        while self._latest and self._running():
            shown = self._latest.view.frames
            pause = sum(DICE_PAUSE if not each.seats else REPLY_PAUSE for each in shown if each.move)
            due = time.monotonic() + pause
            await asyncio.sleep(REPLY_PAUSE / 7)  # on a slow machine a search would hold up the page's paint
            await self._worker.call(Session.think)
            await asyncio.sleep(due - time.monotonic())
            async with self._turn:
                await self._apply(Session.play_bots, whole=False)

    async def _play_in_real_time(self, ticks: int) -> None:
        due = time.monotonic()
        while self._running():
            async with self._turn:
                await self._apply(partial(Session.tick, aims=self.aims), whole=False)
            due = max(due + 1 / ticks, time.monotonic() - 0.1)  # after a stall, go on rather than rush
            await asyncio.sleep(due - time.monotonic())
