"""The format `kaggle:env=NAME`, in which kaggle-environments referees and each agent has a sandbox."""

import json
import math
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from matchyard.contest.entries.entry import Entry, Limits, Program, digest_of
from matchyard.contest.entries.reading import home_of
from matchyard.contest.formats.base import Seat, StoredGame, Terms
from matchyard.contest.formats.outside.base import OutsideFormat, Ruling
from matchyard.contest.formats.outside.running import RefereeError, RunningReferee, referee_sandbox
from matchyard.contest.formats.outside.seats import Seated
from matchyard.contest.protocols import split_function
from matchyard.core.answer import Violation
from matchyard.core.errors import HostError, Mistake, unknown
from matchyard.core.options import split_options

SCRIPT = str(Path(__file__).with_name("_kaggle_referee.py"))
TIMEOUT = 300  # seconds from one turn of an entry to the next, which may be a game of Kaggle's own agents
START_SECONDS = 30  # for an agent's Python, and its import of kaggle_environments, which Kaggle has done
USUAL_MAX_SEATS = 4
_local = threading.local()


class KaggleAgent(Entry, frozen=True):
    """One of an environment's own agents, which plays inside the referee."""

    agent: str

    def digest(self) -> str:
        return digest_of(self.name, self.agent)


class Rules(Struct, frozen=True):
    """One of kaggle-environments' games. Its other options are the keys of its configuration.

    An entry is a Python file, as on Kaggle. Its last function gets the observation and the configuration,
    and returns the action.
    """

    env: str
    players: int = 2


class _Environment(Struct, frozen=True):
    """What the library says of an environment."""

    seats: list[int]
    keys: list[str]
    agents: list[str]
    configuration: dict[str, Any]
    version: str


class KaggleFormat(OutsideFormat):
    keys = frozenset({"ram_mb", "memory", "builtins", "read"})
    scripts = "kaggle"

    def __init__(self, env: str, given: dict[str, str], found: _Environment | None, seats: int) -> None:
        """`given` are the options as written. Stored games are shown with nothing `found`."""
        self._env, self._given, self._found, self.seats = env, given, found, seats
        self.name, self.rules = "kaggle", Rules(env, seats)
        # Results are published under this text, so it leaves out a seed.
        shown = {key: value for key, value in sorted(given.items()) if "seed" not in key and key != "players"}
        shown = {"env": env} | ({} if seats == 2 else {"players": str(seats)}) | shown
        self.text = f"kaggle:{','.join(map('='.join, shown.items()))}"

    @classmethod
    def named(cls, text: str, *, is_stored: bool) -> "KaggleFormat":
        given = split_options(text)[1]
        if not (env := given.pop("env", "").lower()):
            raise Mistake(f"{text}: name the environment, as in kaggle:env=connectx.")
        for key in ("players", "seed"):
            if not (value := given.get(key, "0")).isdecimal() or len(value) > 10 or int(value) >= 2**32:
                raise Mistake(f'{text}: {key} must be a whole number below 2^32, not "{value}".')
        if is_stored:
            return cls(env, given, None, int(given.get("players", 2)))
        found = _describe(env, given)
        if "players" in given and int(given["players"]) not in found.seats:
            raise Mistake(f"{text}: {env} is for {' or '.join(map(str, found.seats))} players.")
        return cls(env, given, found, int(given.get("players", 0)) or _seats_for(found.seats, math.inf))

    @property
    def found(self) -> _Environment:
        if self._found is None:
            self._found = _describe(self._env, self._given)
        return self._found

    def for_entries(self, count: int) -> "KaggleFormat":
        if not count or "players" in self._given or self._found is None:
            return self
        return KaggleFormat(self._env, self._given, self._found, _seats_for(self._found.seats, count))

    def complete(self, terms: Terms) -> Terms:
        if terms.limits.move_time != Limits().move_time:
            raise Mistake(f"Kaggle's clocks apply. In place of --move-time, write {self.text},actTimeout=S.")
        return super().complete(terms)

    def key(self, terms: Terms) -> str:
        return digest_of(self.text, sorted(self._given.items()), self.found.version, terms.limits.ram_mb)

    def read_entry(self, text: str, terms: Terms) -> Entry:
        if text in self.found.agents or not (home_of(text) or "/" in text or "." in text):
            return self.read_builtin(text)
        return super().read_entry(text, terms)

    def read_builtin(self, text: str) -> Entry:
        if text not in self.found.agents:
            raise Mistake(f"for {self._env}, {unknown('agent', text, self.found.agents)}")
        return KaggleAgent(text, text)

    def admit(self, entry: Entry, terms: Terms) -> Entry:
        if isinstance(entry, Program):
            if not split_function(entry.run.words[-1])[0].lower().endswith(".py"):
                raise Mistake(f'{entry.run.origin}: a Kaggle agent is a Python file, as in run = "main.py".')
            entry = structs.replace(entry, protocol="kaggle")
        return super().admit(entry, terms)

    def rule(self, seats: Sequence[Seat], seated: dict[int, Seated], seed: int) -> Ruling:
        agents = [seat.entry.agent if isinstance(seat.entry, KaggleAgent) else None for seat in seats]
        order = {"env": self._env, "configuration": self.found.configuration, "keys": self.found.keys}
        remarks: dict[str, None] = {}
        seed = int(self._given.get("seed", seed))
        with _ordering(order | {"do": "play", "seed": seed, "agents": agents}) as referee:
            while (line := _answer(referee))[0] == "ask":
                seat, limit, request = line[1].split(b" ", 2)
                reply = _act(seated[int(seat)], request, float(limit), remarks)
                referee.process.send(msgspec.json.encode(reply) + b"\n")
            result, episode, log = json.loads(line[1]), referee.line() or b"", referee.log
        for number, status in enumerate(result["status"]):
            if number in seated and status in ("INVALID", "ERROR"):
                seated[number].blame(Violation("illegal", "the environment refused its action"))
            elif number in seated and status == "TIMEOUT":
                seated[number].blame(Violation("timeout", "ran out of overage time"))
        rewards = result["reward"]
        scores = [-math.inf if reward is None or reward != reward else reward for reward in rewards]
        numbers = [{"reward": score} if math.isfinite(score) else {} for score in scores]
        reason = f"rewards of {' : '.join('none' if each is None else f'{each:.15g}' for each in rewards)}"
        return Ruling(scores, reason, log, episode, numbers, list(remarks), seed)

    def replay_file(self, stored: StoredGame, suffix: str) -> bytes:
        episode = super().replay_file(stored, suffix)
        if suffix not in (".html", ".htm"):
            return episode
        order = {"do": "render", "env": self._env, "episode": episode.decode(), "names": stored.names}
        return str(_consult(order)[1]).encode(errors="replace")


def _seats_for(allowed: Sequence[int], entries: float) -> int:
    """Returns a seat for each entry, up to Kaggle's usual four, and at least two if the game allows."""
    social = [seats for seats in allowed if seats > 1] or allowed
    return max((seats for seats in social if seats <= min(entries, USUAL_MAX_SEATS)), default=min(social))


def _act(seated: Seated, request: bytes, limit: float, remarks: dict[str, None]) -> dict[str, object]:
    """Asks an agent for one action. As on Kaggle, sleeping uses its time."""
    start = 0.0
    if not seated.process:
        reply = seated.start(["environment"]).ask(b"", START_SECONDS, lines=1)
        if not reply.is_answer:
            seated.blame(reply.failure)
            seated.stop()
            return {"seconds": 0}
        if len(seated.program.run.words) > 1:  # its own command could think meanwhile
            start = reply.seconds
    process = seated.process
    if process is None or (answer := seated.ask(request, 1, limit)) is None:
        return {"seconds": limit + 1 if seated.fault and seated.fault.kind == "timeout" else 0}
    action, *said = answer.decode(errors="replace").rstrip("\n").split("\t")
    remarks.update(dict.fromkeys(said[:10] if len(remarks) < 10 else ()))
    return {"action": action, "seconds": start + max(seated.times[-1], process.elapsed)}


def _describe(env: str, given: dict[str, str]) -> _Environment:
    """Asks what an environment offers. Options are read in any case, so it first asks their spelling."""
    order: dict[str, Any] = {"do": "describe", "env": env, "configuration": {}, "written": {}}
    word, answer = _consult(order)
    if word == "refused":
        known = answer.get("envs", [env])
        raise Mistake(f"kaggle: {answer['problem'] if env in known else unknown('env', env, known)}")
    spelt = {key.lower(): key for key in answer["keys"]}
    for key, text in given.items():
        if key in spelt:
            order["written"][spelt[key]], order["configuration"][spelt[key]] = text, _value(text)
        elif key not in ("players", "seed"):
            raise Mistake(f"kaggle:env={env}: {unknown('option', key, ['players', *spelt.values()])}")
    if order["configuration"]:
        word, answer = _consult(order)
    if word == "refused":
        raise Mistake(f"kaggle:env={env}: {answer['problem']}")
    return msgspec.convert(answer, _Environment)


def _value(text: str) -> object:
    try:
        return msgspec.json.decode(text.lower() if text.isalpha() else text)
    except msgspec.DecodeError:
        return text


def _consult(order: dict[str, Any]) -> tuple[str, Any]:
    try:
        with _ordering(order) as referee:
            word, rest = _answer(referee)
    except RefereeError as error:
        raise HostError(f"kaggle-environments {error}.\n{error.log[-4000:].rstrip()}") from None
    return word, json.loads(rest)


def _answer(referee: RunningReferee) -> tuple[str, bytes]:
    referee.progressed()
    word, _, rest = (referee.line() or b"failed").partition(b" ")
    if word.strip() == b"failed":
        raise RefereeError("failed")
    return word.decode(), rest


@contextmanager
def _ordering(order: dict[str, Any]) -> Iterator[RunningReferee]:
    """Sends an order to this thread's referee, which is kept, since the library is slow to import."""
    if find_spec("kaggle_environments") is None:
        raise HostError('Kaggle\'s environments need an extra. In the checkout, run: pip install ".[kaggle]"')
    if getattr(_local, "owner", None) != os.getpid():
        _local.sandbox = referee_sandbox()
        _local.referee = RunningReferee(_local.sandbox, [sys.executable, "-P", SCRIPT], TIMEOUT)
        _local.owner = os.getpid()
    referee: RunningReferee = _local.referee
    try:
        referee.clear_log()
        referee.process.send(msgspec.json.encode(order) + b"\n")
        yield referee
    except BaseException as error:
        _local.owner = None
        with _local.sandbox:
            referee.process.stop()
        if isinstance(error, RefereeError):
            error.log = referee.log
        raise
