"""The three ways in which a referee expects to be run. Each plays one game into a ruling."""

import json
import math
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from matchyard.contest.entries.players import START_ALLOWANCE
from matchyard.contest.formats.outside.base import Ruling
from matchyard.contest.formats.outside.relay import STAND_IN, StandIn, relay
from matchyard.contest.formats.outside.running import (
    MAX_OUTPUT,
    RefereeError,
    RunningReferee,
    in_folder,
    referee_sandbox,
)
from matchyard.contest.formats.outside.seats import Seated
from matchyard.contest.sandbox.sandbox import Sandbox
from matchyard.core.answer import Violation
from matchyard.core.errors import HostError
from matchyard.core.text import counted

_NUMBERS = re.compile(r"(\s*[-+]?\d{1,15}(\.\d+)?([eE][-+]?\d{1,2})?(?!\S))+\s*")


class Launch(Struct, frozen=True):
    """How to start a referee."""

    words: tuple[str, ...]
    folder: Path
    timeout: float
    is_seeded: bool = True


class _Ranks(Struct):
    ranks: list[float]
    errors: list[bool | float | str | None] = []
    player_data: list[dict[str, object] | None] = []


def brutaltester(launch: Launch, seated: Sequence[Seated], seed: int) -> Ruling:
    def command(players: list[str], replay: str) -> list[str]:
        flags = [word for number, player in enumerate(players, 1) for word in (f"-p{number}", player)]
        return [*launch.words, *flags, *["-d", f"seed={seed}"] * launch.is_seeded, "-l", replay]

    with _relayed(launch, seated, command) as (referee, output, stand_ins, replay):
        lines = filter(_NUMBERS.fullmatch, output.splitlines())  # Java prints warnings among them
        scores = [float(word) for line in lines for word in line.split()][: len(seated)]
        if len(scores) < len(seated):
            raise RefereeError(f"printed {len(scores)} of {len(seated)} scores: {_start_of(output)}")
        _blame(stand_ins, [score < 0 for score in scores])
        reason = f"scores of {' : '.join(f'{score:.15g}' for score in scores)}"
        numbers = [{"score": score} for score in scores]
        return Ruling(_overruled(scores, stand_ins), reason, referee.log + output, replay, numbers)


def psyleague(launch: Launch, seated: Sequence[Seated], seed: int) -> Ruling:
    def command(players: list[str], replay: str) -> list[str]:
        given = {f"P{number}": player for number, player in enumerate(players, 1)}
        given |= {"SEED": str(seed), "REPLAY": replay}
        words = [
            word.replace("%ALL_PLAYERS%", player)
            for word in launch.words
            for player in (players if "%ALL_PLAYERS%" in word else [""])
        ]
        return [re.sub(r"%(\w+)%", lambda blank: given.get(blank[1], blank[0]), word) for word in words]

    with _relayed(launch, seated, command) as (referee, output, stand_ins, replay):
        result = _read_ranks(output)
        if len(result.ranks) != len(seated):
            raise RefereeError(f"printed {counted(len(result.ranks), 'rank')} for {len(seated)} players")
        _blame(stand_ins, [error not in (None, 0, "", "0") for error in result.errors])
        for each, numbers in zip(seated, result.player_data, strict=False):
            each.finish()  # so that the referee's word comes after the bot's last
            each.report(numbers or {})
        scores = _overruled([-rank for rank in result.ranks], stand_ins)
        reason = f"ranks of {' : '.join(f'{rank:g}' for rank in result.ranks)}"
        return Ruling(scores, reason, referee.log + output, replay)


def _read_ranks(output: str) -> _Ranks:
    try:
        found = json.loads(output)  # as psyleague does, and so NaN is taken
        result = msgspec.convert(found[0] if isinstance(found, list) and len(found) == 1 else found, _Ranks)
        if any(map(math.isnan, result.ranks)):
            raise ValueError("a rank is NaN")
        return result
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise RefereeError(f"printed no JSON of one game with ranks ({error}): {_start_of(output)}") from None


def _start_of(output: str) -> str:
    return f'its output was "{" ".join(output[:200].split())}"' if output.strip() else "it had no output"


@contextmanager
def _running(launch: Launch, sandbox: Sandbox, words: Sequence[str]) -> Iterator[RunningReferee]:
    """Runs the referee. A RefereeError from the block gets the referee's log."""
    referee = RunningReferee(sandbox, in_folder(launch.folder, words), launch.timeout)
    try:
        yield referee
    except RefereeError as error:
        referee.process.stop()
        error.log = referee.log
        raise
    finally:
        referee.process.end()


@contextmanager
def _relayed(
    launch: Launch, seated: Sequence[Seated], command: Callable[[list[str], str], list[str]]
) -> Iterator[tuple[RunningReferee, str, list[StandIn], bytes]]:
    """Plays a game whose referee starts the players. Yields it with its output, the seats and its replay."""
    names = [f"player{each.seat + 1}" for each in seated]
    with ExitStack() as pipes, referee_sandbox(dict.fromkeys(names, STAND_IN)) as sandbox:
        scripts, replay = [sandbox.folder / name for name in names], sandbox.folder / "replay.json"
        stand_ins = [StandIn(script, each, pipes) for script, each in zip(scripts, seated, strict=True)]
        plain = _plain_path(sandbox.folder, pipes)
        words = command([f"{plain}/{name}" for name in names], f"{plain}/{replay.name}")
        with _running(launch, sandbox, words) as referee:
            relay(referee, stand_ins)
            referee.check_exit()
            fits = replay.is_file() and replay.stat().st_size <= MAX_OUTPUT
            output = referee.output.decode("utf-8-sig", errors="replace")
            yield referee, output, stand_ins, replay.read_bytes() if fits else b""


def _plain_path(folder: Path, cleanup: ExitStack) -> str:
    """Returns a path to the folder that a referee may split at spaces, or give to a shell."""
    if shlex.quote(str(folder)) == str(folder):
        return str(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    cleanup.callback(os.close, descriptor)
    if not os.path.isdir(path := f"/proc/{os.getpid()}/fd/{descriptor}"):
        raise HostError(
            f"Referees split a path such as {folder}. Set TMPDIR to one with only letters and digits."
        )
    return path


def _blame(stand_ins: Sequence[StandIn], failed: Sequence[bool]) -> None:
    """Gives a fault to each seat that the referee says had one, of the kind that we saw."""
    for each, has_failed in zip(stand_ins, failed, strict=False):
        if has_failed and not each.seated.fault:
            each.stop()
            refused = each.seated.as_fault("illegal", "the referee refused its answer, as wrong or as late")
            each.verdict = each.seated.fault = each.trouble or refused


def _overruled(scores: Sequence[float], stand_ins: Sequence[StandIn]) -> list[float]:
    """A player that broke one of our limits is last, whatever the referee made of its silence."""
    return [
        -math.inf if each.seated.fault not in (None, each.verdict) else score
        for score, each in zip(scores, stand_ins, strict=True)
    ]


def brutaltester_old(launch: Launch, seated: Sequence[Seated], seed: int) -> Ruling:
    with referee_sandbox() as sandbox, _running(launch, sandbox, launch.words) as referee:
        referee.process.send(b"###Seed %d\n" % seed * launch.is_seeded + b"###Start %d\n" % len(seated))
        scores, out = _play_old(referee, seated)
        referee.process.finish(seated[0].time_to_exit if scores else 0)
    for number in re.findall(r"^###Error (\d) InvalidInput", referee.log, re.MULTILINE):
        if int(number) < len(seated):
            seated[int(number)].blame(Violation("illegal", "the referee refused its answer"))
    reason = "the referee's ranking" if scores else "a forfeit"
    scores = scores or [0] * len(seated)
    ranked = [out.index(seat) - 100 if seat in out else score for seat, score in enumerate(scores)]
    return Ruling(ranked, reason, referee.log)


def _play_old(referee: RunningReferee, seated: Sequence[Seated]) -> tuple[list[int], list[int]]:
    """Returns the referee's scores, or none if all players but one have failed, and those that did."""
    inputs, out = [bytearray() for _ in seated], list[int]()
    target = None
    while line := referee.line():
        if target is not None and not line.startswith(b"###"):
            target += line
            if len(target) > MAX_OUTPUT:
                raise RefereeError(f"sent a player more than {MAX_OUTPUT >> 20} MB for one move")
            continue
        match line.decode(errors="replace").split():
            case ["###Input", seat]:
                target = inputs[_number(seat, len(seated), line)]
            case ["###Output", seat, lines]:
                each, wanted = seated[_number(seat, len(seated), line)], _number(lines, 10_000, line)
                if wanted and each.seat not in out:
                    limit = each.move_time + (0 if each.process else START_ALLOWANCE)
                    answer = each.ask(bytes(inputs[each.seat]), wanted, limit)
                    out += [each.seat] * (answer is None)
                    if answer is None and len(out) >= len(seated) - 1:
                        return [], out
                if wanted:
                    inputs[each.seat].clear()
                    answer = b"\n" * wanted if each.seat in out or answer is None else answer
                    referee.process.send(answer)
                    referee.add_to_log(line + answer.replace(b"###", b"# # #"))  # or it could blame a rival
                if wanted and each.seat not in out:
                    referee.progressed()
            case ["###End", *groups]:
                referee.add_to_log(line)
                places = {digit: place for place, group in enumerate(groups) for digit in group}
                if sorted("".join(groups)) != [str(seat) for seat in range(len(seated))]:
                    raise RefereeError(f'did not rank each player once: it printed "{_shown(line)}"')
                return [-places[str(seat)] for seat in range(len(seated))], out
            case _:
                referee.add_to_log(line)
    referee.check_exit()
    raise RefereeError("exited before it printed ###End")


def _number(word: str, bound: int, line: bytes) -> int:
    if not re.fullmatch("[0-9]{1,5}", word) or int(word) >= bound:
        raise RefereeError(f'printed "{_shown(line)}", in which {word[:20]} is not from 0 to {bound - 1:,}')
    return int(word)


def _shown(line: bytes) -> str:
    return line[:100].decode(errors="replace").strip()


def takes_seed(launch: Launch, players: int) -> bool:
    """Says whether an old referee reads ###Seed. One that does not takes it for ###Start, and begins."""

    def begins(lines: bytes) -> bool:
        with referee_sandbox() as sandbox, _running(launch, sandbox, launch.words) as referee:
            referee.process.send(lines)
            referee.process.send(b"")
            try:
                return any(re.match(rb"###(Input|Output|End)", line) for line in iter(referee.line, None))
            except RefereeError:
                return False

    seed = b"###Seed %d\n" % players
    return not begins(seed) and begins(seed + b"###Start %d\n" % players)


CONTRACTS = {"brutaltester": brutaltester, "brutaltester-old": brutaltester_old, "psyleague": psyleague}
