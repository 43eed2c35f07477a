"""The Core War page: assembles the page's warriors, and fights them in a worker."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.websockets import WebSocket

from matchyard.boards.frames import pack
from matchyard.corewar import RedcodeError
from matchyard.corewar.hills import CoreWar, Hill
from matchyard.corewar.viewer import trace
from matchyard.web.channel import Channel, Request
from matchyard.web.worker import Worker

Rounds = Annotated[int, Meta(ge=1, le=100_000)]


class Load(Request, frozen=True):
    hill: Hill
    strict: bool
    sources: tuple[str, str]
    rounds: Rounds
    round: Rounds
    seed: Annotated[str, Meta(pattern="^[0-9]{1,19}$")]
    """As text, since JavaScript's numbers cannot hold it."""


class Problem(Struct, frozen=True):
    warrior: int
    line: int
    message: str


class Loaded(Struct, frozen=True):
    problems: list[Problem]
    trace: str | None = None


class Mars:
    def load(self, request: Load) -> Loaded:
        ground, problems = CoreWar(request.hill, request.strict), []
        for warrior, source in enumerate(request.sources):
            try:
                ground.assemble(source, request.rounds)
            except RedcodeError as error:
                problems.append(Problem(warrior, error.line, error.message))
        if problems:
            return Loaded(problems)
        sources = [source.encode() for source in request.sources]
        stepper = ground.replay(sources, request.rounds, int(request.seed), request.round - 1)
        return Loaded([], pack(trace(stepper, len(ground.residents))))


class Battles(Channel):
    requests = Load

    def __init__(self, socket: WebSocket) -> None:
        super().__init__(socket)
        self._mars = Worker(Mars, patient=True)

    async def answer(self, request: Load) -> Loaded:
        return await self._mars.call(Mars.load, request)

    async def close(self) -> None:
        self._mars.close()
