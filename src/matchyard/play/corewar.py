"""The Core War page: assembles the page's warriors, and fights them in a worker."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from matchyard.boards.frames import pack
from matchyard.corewar.hills import HILLS, CoreWar
from matchyard.corewar.redcode import MAX_ROUNDS, MAX_WARRIORS, RedcodeError, Settings
from matchyard.corewar.source import legible, lines_of
from matchyard.corewar.viewer import trace
from matchyard.play.channel import Channel, Post, Request
from matchyard.play.config import Config

Rounds = Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]

_MAX_WARNINGS = 10  # for each warrior
_SOWER = """\
;name Sower
; Drops a bomb on every fourth cell.

sow  add #3044, seed
     mov seed, @seed
     jmp sow
seed dat #0, #0
"""
_BRAMBLE = ";name Bramble\n; Copies itself, and runs each copy.\n\n"
_BRAMBLE_94 = """\
     spl 1
     spl 1
grow spl @0, 1237
     mov }grow, >grow
     mov 2, }-451
     jmp grow, <-977
"""
_BRAMBLE_88 = """\
grow mov #6, 0
copy mov <grow, <next
     jmn copy, grow
next spl @0, 1237
     add #653, next
     jmp grow
"""
_BRAMBLE_SHORT = """\
     spl 1
grow spl @0, 23
     mov }grow, >grow
"""


def _samples(settings: Settings) -> list[str]:
    if settings.dialect == "88":
        return [_SOWER, _BRAMBLE + _BRAMBLE_88]
    return [_SOWER, _BRAMBLE + (_BRAMBLE_94 if settings.length > 5 else _BRAMBLE_SHORT)]


def page_values(hill: CoreWar, sources: Sequence[bytes], rounds: int, seed: int) -> dict[str, Any]:
    """Returns what the page's template needs. With no sources, its editors hold samples."""

    def text(source: bytes) -> str:
        return legible("\n".join(lines_of(source)[:-1]))

    given = {
        "seed": str(seed),
        "rounds": rounds,
        "files": {name: text(source) for name, source in hill.files},
        "stored": list(map(text, sources)),
        "samples": {name: _samples(settings) for name, settings in HILLS.items()},
    }
    options = hill.text.partition(":")[2].split(",")
    others = [each for each in options if not each.startswith(("hill=", "strict="))]
    return {"hill": hill, "settings": ",".join(others), "given": given}


class Load(Request, frozen=True):
    hill: Annotated[str, Meta(max_length=1000)]
    files: dict[str, str]
    """The fixed warriors of a stored battle. No name from a browser is ever opened as a file."""
    sources: Annotated[list[str], Meta(min_length=2, max_length=MAX_WARRIORS)]
    rounds: Rounds
    round: Rounds
    seed: Annotated[str, Meta(pattern="^[0-9]{1,19}$")]
    """As text, since JavaScript's numbers cannot hold it."""


class Problem(Struct, frozen=True):
    warrior: int
    line: int
    message: str
    fatal: bool


class Loaded(Struct, frozen=True):
    problems: list[Problem]
    trace: str | None = None


class Mars:
    def load(self, request: Load) -> Loaded:
        files = {name: source.encode() for name, source in request.files.items()}
        hill = CoreWar.parse(request.hill, folder=None).with_files(files)
        hill, entries, problems = structs.replace(hill, players=len(request.sources)), [], []
        for at, source in enumerate(request.sources):
            try:
                entries.append(hill.assembly(source, request.rounds, f"Warrior {at + 1}"))
                for warning in entries[-1].warrior.warnings[:_MAX_WARNINGS]:
                    line, message = warning.partition(":")[2].split(": warning: ", 1)
                    problems.append(Problem(at, int(line), message, fatal=False))
            except RedcodeError as error:
                problems.append(Problem(at, error.line, error.message, fatal=True))
        if any(each.fatal for each in problems):
            return Loaded(problems)
        listings = [*hill.fixed_code, *entries]
        return Loaded(problems, pack(trace(hill, listings, int(request.seed), request.round - 1)))


class Battles(Channel):
    requests = Load

    def __init__(self, post: Post, config: Config) -> None:
        super().__init__(post)
        self._mars = config.worker(Mars, patient=True)

    async def answer(self, request: Load) -> Loaded:
        return await self._mars.call(Mars.load, request)

    async def close(self) -> None:
        self._mars.close()
