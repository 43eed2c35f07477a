"""One tab's game. The page sets the pace, the referee here checks each move, and workers do the thinking."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Container, Sequence
from functools import partial
from typing import Annotated, Any, Concatenate

from msgspec import Meta, Struct
from starlette.websockets import WebSocket

from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Area, Move
from matchyard.core.moves import find_move, read_moves
from matchyard.core.options import join_options, options, split_options
from matchyard.core.outcome import FaultKind, Outcome
from matchyard.core.referee import Referee
from matchyard.entries.builds import prepare
from matchyard.entries.entry import InProcessBot, Limits, Program
from matchyard.entries.players import Answer
from matchyard.report.frames import Frame, draw, frames
from matchyard.sandbox.sandbox import Access
from matchyard.search.presets import opening_width
from matchyard.web.line import Line, Request
from matchyard.web.minds import Minds, Seating
from matchyard.web.served import ENTRY, ServerConfig
from matchyard.web.worker import P, R, Worker

PERSON = "you"
MOST_DEPTH = 16
_USUAL_DEPTHS = ((27, 6), (40, 4), (100, 3))  # by the number of moves, so that a first analysis is quick

Word = Annotated[str, Meta(max_length=1000)]


class Open(Request, frozen=True):
    """Starts from a position, with bots that have seen nothing past it. Undo is this too."""

    game: Word
    players: list[Word]
    """By seat. One that is missing or unknown gets the usual player."""
    seed: int
    moves: str


class Play(Request, frozen=True):
    seat: int
    move: Word
    fault: FaultKind | None = None
    """In place of a move."""


class Think(Request, frozen=True):
    seat: int


class Hint(Request, frozen=True):
    seat: int


class Analyse(Request, frozen=True):
    seat: int
    bot: Word
    depth: Annotated[int, Meta(ge=1, le=MOST_DEPTH)]
    longest: bool


class Train(Request, frozen=True):
    games: Annotated[int, Meta(ge=0, le=20_000)]
    afresh: bool = False


class Beads(Request, frozen=True): ...


class Remember(Request, frozen=True): ...


class Run(Request, frozen=True):
    """Plays in real time, and pushes each step, until the game ends or another request comes."""


class Aim(Request, frozen=True):
    """A person's move in every step from now on."""

    seat: int
    move: Word


class Cancel(Request, frozen=True): ...


class Waiting(Struct, frozen=True):
    seat: int
    moves: Sequence[Move]
    area: dict[str, tuple[int, int]] | None


class View(Struct, frozen=True):
    frames: list[Frame]
    """Those since the last view."""
    waiting: list[Waiting]
    outcome: Outcome | None


class Table(Line):
    requests = Open | Play | Think | Hint | Analyse | Train | Beads | Remember | Run | Aim | Cancel

    def __init__(self, socket: WebSocket, served: ServerConfig) -> None:
        super().__init__(socket)
        self._served = served
        self._sitting: Sitting | None = None

    def close(self) -> None:
        if self._sitting:
            self._sitting.stop_workers()

    def notice(self, request: Request) -> None:
        if isinstance(request, Aim) and self._sitting and request.seat in self._sitting.people:
            self._sitting.aims[request.seat] = request.move

    async def answer(self, request: Request) -> object:
        if isinstance(request, Open):
            self.close()
            # A long game takes a while to read, and an entry to build.
            self._sitting, opened = await asyncio.to_thread(self._open, request)
            return opened
        if self._sitting is None:
            raise Mistake("No game is open.")
        with self._sitting.loaded.blaming():
            if isinstance(request, Run):
                await self._run(self._sitting)
                return None
            return await self._sitting.answer(request)

    def _open(self, request: Open) -> tuple["Sitting", object]:
        loaded = self._served.game(request.game)
        with loaded.blaming():
            sitting = Sitting(self._served, loaded, request)
            start = Frame("", [], draw(loaded, loaded.game.start()))
            view = sitting.view(drawn_from=sitting.referee.given)
        about = describe(loaded, list(self._served.entries(loaded)))
        opened = {"about": about, "players": sitting.players, "warning": sitting.warning}
        return sitting, opened | {"given": sitting.referee.given, "start": start, "view": view}

    async def _run(self, sitting: "Sitting") -> None:
        ticks = sitting.loaded.definition.ticks
        if not ticks:
            raise Mistake("This game is not played in real time.")
        due = time.monotonic()
        while sitting.referee.outcome is None:
            said = await sitting.tick()
            await self.send(view=sitting.view(), said=said)
            due = max(due + 1 / ticks, time.monotonic() - 0.1)  # after a stall, go on rather than rush
            await asyncio.sleep(due - time.monotonic())


class Sitting:
    def __init__(self, served: ServerConfig, loaded: LoadedGame, request: Open) -> None:
        game = loaded.game
        self.loaded, self.referee = loaded, Referee(game, request.seed, read_moves(game, request.moves))
        entries = served.entries(loaded)
        self.players, self.warning = _fill_seats(loaded, entries, request.players)
        self.people = [seat for seat, name in enumerate(self.players) if name == PERSON]
        self.aims: dict[int, Move] = {}
        limits, access = (
            (served.contest.limits, served.contest.access) if served.contest else (Limits(), Access())
        )
        bots = {
            seat: _ready(entries[name], loaded, access) if name in entries else name
            for seat, name in enumerate(self.players)
            if name != PERSON
        }
        text = join_options(split_options(request.game)[0], game, loaded.definition.rules())
        minds = partial(Minds, Seating(text, loaded.source, request.seed, bots, limits, access))
        # Two, so that to cancel an analysis costs no bot its thoughts.
        self._bots, self._analyst = Worker(minds), Worker(minds, patient=True)
        self._told: dict[Worker[Minds], int] = {}
        self._shown, self._shown_state = 0, game.start()
        self._to_learn = len(self.people) == 1 and self.referee.outcome is None

    def stop_workers(self) -> None:
        self._bots.stop()
        self._analyst.stop()

    async def answer(self, request: Request) -> object:
        referee = self.referee
        waiting = {choice.seat: choice.moves for choice in referee.waiting}
        if isinstance(request, Play | Think | Hint | Analyse) and request.seat not in waiting:
            raise Mistake("It is not this seat's turn.")
        match request:
            case Play(seat=seat, fault=str(fault)):
                referee.miss(seat, fault)
                return self.view()
            case Play(seat=seat, move=move):
                referee.move(seat, find_move(move, waiting[seat]) or move)
                return self.view()
            case Think(seat=seat) if seat not in self.people:
                return (await self._call(self._bots, Minds.choose, [seat]))[0]
            case Hint(seat=seat):
                return await self._call(self._analyst, Minds.hint, seat)
            case Analyse(seat=seat, bot=bot) if bot in searches(self.loaded):
                changes = {"depth": request.depth, "longest": request.longest} if bot == "alphabeta" else {}
                return await self._call(self._analyst, Minds.analyse, seat, bot, changes)
            case Train() if "menace" in self.loaded.bots:
                self._bots.stop()  # it holds the brain as it was
                return await self._call(self._analyst, Minds.train, request.games, request.afresh)
            case Beads() if "menace" in self.loaded.bots and waiting:
                return await self._call(self._analyst, Minds.beads)
            case Remember() if self._to_learn and referee.outcome:
                self._to_learn = False
                if self.loaded.game.outcome(referee.state):  # a forfeit teaches nothing
                    await _to_the_end(self._call(self._bots, Minds.remember, self.people[0]))
            case Remember() | Cancel():
                pass
            case _:
                raise Mistake("This game has no such request.")
        return None

    async def tick(self) -> dict[int, str]:
        """One step in real time, which is played whole or not at all. Returns what the bots said."""
        asked = {choice.seat: choice.moves for choice in self.referee.waiting}
        bots = [seat for seat in asked if seat not in self.people]
        answers = dict(
            zip(bots, await self._call(self._bots, Minds.choose, bots) if bots else (), strict=True)
        )
        for seat, legal in asked.items():
            answer = answers.get(seat) or Answer(
                self.aims[seat] if self.aims.get(seat) in legal else legal[0], 0
            )
            if answer.fault:
                self.referee.miss(seat, answer.fault.kind)
            else:
                self.referee.move(seat, str(answer.move))
        return {seat: answer.log for seat, answer in answers.items() if answer.log}

    def view(self, drawn_from: int = 0) -> View:
        referee, steps = self.referee, self.referee.steps[self._shown :]
        news = list(frames(self.loaded, self._shown_state, steps, range(drawn_from, len(steps) + 1)))
        self._shown, self._shown_state = len(referee.steps), referee.state
        waiting = [
            Waiting(each.seat, (), each.moves.bounds())
            if isinstance(each.moves, Area)
            else Waiting(each.seat, list(each.moves), None)
            for each in referee.waiting
        ]
        return View(news, waiting, referee.outcome)

    async def _call(
        self,
        worker: Worker[Minds],
        method: Callable[Concatenate[Minds, Sequence[Move], P], R],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        steps = self.referee.steps
        news, self._told[worker] = steps[0 if worker.fresh else self._told[worker] :], len(steps)
        return await worker.call(method, news, *args, **kwargs)


async def _to_the_end(work: Awaitable[None]) -> None:
    """Holds a cancellation back, so that a quick rematch does not cost a bot its lesson."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    finally:
        await asyncio.wait([task])


def _fill_seats(loaded: LoadedGame, entries: Container[str], asked: Sequence[str]) -> tuple[list[str], str]:
    """The players, and a warning of any that was replaced.

    Only a name is taken, and no options, so a browser sets no budget and names no file.
    """
    rival = "medium" if "medium" in loaded.bots else "random"
    players, warning = [PERSON, *[rival] * (loaded.game.seats - 1)], ""
    for seat, name in enumerate(asked[: len(players)]):
        plain = name.removeprefix(ENTRY)  # results outlive their contest, and its built-ins are still here
        if name in entries or name == PERSON:
            players[seat] = name
        elif plain in loaded.bots:
            players[seat] = plain
        else:
            warning = f'"{plain}" cannot play this game, so its seat goes to {players[seat]}.'
    return players, warning


def _ready(entry: Program | InProcessBot, loaded: LoadedGame, access: Access) -> Program | InProcessBot:
    if isinstance(entry, Program):  # built here, once, and not by each worker
        return prepare(entry, loaded, access)
    return entry


def searches(loaded: LoadedGame) -> list[str]:
    return loaded.analysts("strongest", "estimating", "sampling", "exact")


def describe(loaded: LoadedGame, entries: Sequence[str]) -> dict[str, Any]:
    """What the page needs to know of a game with these options."""
    widest = opening_width(loaded.game)
    players = {PERSON: "A person at this screen."} | {name: each.about for name, each in loaded.bots.items()}
    return {
        "players": players | dict.fromkeys(entries, "An entry of the contest."),
        "seats": [loaded.seat_name(seat) for seat in range(loaded.game.seats)],
        "options": [option for option in options(loaded.game) if option.kind != "text"],
        "searches": searches(loaded),
        "depth": next((depth for moves, depth in _USUAL_DEPTHS if widest and widest <= moves), 2),
        "ticks": loaded.definition.ticks,
    }
