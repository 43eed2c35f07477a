"""Trains a network for any game, in the loop of loop.py."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.learning import selfplay
from matchyard.learning.fitter import Fitter
from matchyard.learning.loop import Gate, Loop, Task, Workers
from matchyard.learning.network_bot import Home
from matchyard.learning.network_files import Saved, pack, probe, unpack
from matchyard.learning.networks import Network, blank_network
from matchyard.learning.userdata import read_if_there, write_atomically

BATCHES = 8
"""In a round. Workers play each batch while the one before it is fitted."""
SMALLEST_BATCH, LARGEST_BATCH = 2000, 50_000  # samples; in between, a hundredth of all so far
AVERAGED = 10
"""The network that is saved is an average over about the last tenth of training, which smooths its noise."""
GATE_GROWTH = 1.4
"""The gate is tried whenever the games have grown by this factor, and when the budget ends."""
GATE_SHARE, RIVALS_SHARE = 0.12, 0.05  # of the games, and of the time, since the last gate
FEWEST_GAMES = 4  # against a rival, for a score that is shown. Fewer only make the curve leap from 0 to 100%

Whole = Annotated[int, Meta(ge=0, le=2**53)]


class Score(Struct, frozen=True):
    mean: float
    """The share of its rivals that it beat, or in a game for points, its points."""
    games: Whole


class Round(Struct):
    """The first three are totals since training began."""

    games: Whole
    positions: Whole
    cpu_seconds: float
    error: float
    """The mean squared difference between the network and its search."""
    gated: bool = False
    against_best: float | None = None
    passed: bool = False
    rivals: dict[str, Score] = {}


class Progress(Struct, frozen=True):
    rounds: list[Round]
    memory: bytes
    """The fitter's."""


def state_path(brain: Path) -> Path:
    return brain.with_name(f"{brain.name}.training")


class NetworkTraining(Loop[LoadedGame, int, Round]):
    """Goes on from the state beside the brain, or else from the brain, or else from nothing."""

    def __init__(self, workers: Workers[LoadedGame], path: Path | None = None, seed: int = 0) -> None:
        self._began, self._seed, self._home = workers.seconds(), seed, Home.of(workers.shared)
        home, path = self._home, path or self._home.path
        super().__init__(workers, path)
        self.state = state_path(path)
        saved = self._read(path, None)
        progress = saved and self._read(self.state, Progress)
        if saved := progress or saved:
            self._saved: Saved[Any] = structs.replace(saved, training=None)
        else:
            blank = blank_network(home.game, home.board, Random(seed))
            self._saved = Saved(
                home.text, home.game.version, probe(home.game, blank, home.board), 0, blank, None
            )
        self.rounds = progress.training.rounds if progress else []
        self._earlier = self.rounds[-1].cpu_seconds if self.rounds else 0.0
        self._style = style = selfplay.Style.of(self._saved.network)
        memory = progress.training.memory if progress else b""
        try:
            self._fitter = Fitter(self._saved.network, style.rate, style.settled, memory)
        except ValueError as error:
            raise Mistake(f"{self.state}: {error}. Delete it to go on from the brain alone.") from None
        self._stop, self._goal, self._settle, self._done = math.inf, 0, False, False

    def _read(self, path: Path, kind: object) -> "Saved[Progress] | None":
        content, home = read_if_there(path), self._home
        return None if content is None else unpack(content, kind, path, home.text, home.game, home.board)

    @property
    def games(self) -> int:
        return self.rounds[-1].games if self.rounds else self._saved.games

    def network(self, averaged: bool = True) -> Network:
        rows, outputs = self._fitter.rounded(averaged)
        return structs.replace(self._saved.network, rows=rows, outputs=outputs)

    def train(
        self, games: int | None = None, seconds: float | None = None, settle: bool = True
    ) -> Iterator[Round]:
        """Yields each round until either budget is spent. Only a budget in games is repeatable.

        With `settle`, the last round tries the gate, so that the brain gains what was learnt.
        """
        self.deadline = self._began + (seconds or math.inf)
        self._stop = self._began + (seconds or math.inf) * (0.9 if settle else 1)
        self._goal = self.games + (2**53 if games is None else games)
        self._settle, self._done = settle, games == 0
        return self.run(iter(lambda: 0 if self._done else self._goal - self.games, 0))

    def gate_games(self, plan: int, row: Round) -> int:
        self._done = row.games >= self._goal or self.workers.seconds() >= self._stop
        gated, final = self._last_gate().games, self._done and self._settle
        is_late = self._settle and self.workers.seconds() > self._stop - (self.deadline - self._stop)
        due = final or not gated or (row.games >= GATE_GROWTH * gated and not is_late)
        return due * min(max(round(GATE_SHARE * max(row.games - gated, row.games // 2 * final)), 40), 8000)

    def _last_gate(self) -> Round:
        return next((each for each in reversed(self.rounds) if each.gated), Round(0, 0, 0.0, 0.0))

    def practise(self, plan: int) -> Round:
        """Plays and fits at most `plan` games."""
        began, first = self.workers.seconds(), self.games
        games, positions = first, self.rounds[-1].positions if self.rounds else 0
        errors, unfitted = [], None
        for batch in range(BATCHES + 1):
            size = min(self._batch_size(games, positions), first + plan - games) * (batch < BATCHES)
            if batch:  # no more than the time allows
                now = self.workers.seconds()
                size = round(min(size, max(self._stop - now, 0) * (games - first) / (now - began + 1e-6)))
            play = partial(partial, selfplay.practice, self.network(averaged=False), str(self._seed))
            wait = self.workers.spread(play, range(games, games + size)) if size else list
            if unfitted:
                errors.append(self._fit(*unfitted))
            played = wait()
            if not played:
                break
            inputs, values = (b"".join(part) for part in zip(*played, strict=True))
            fresh = len(inputs) // len(self._saved.network.wiring.inputs)
            games, positions = games + size, positions + fresh
            unfitted = inputs, values, fresh, positions
        return Round(games, positions, self._seconds(), round(fmean(errors), 5))

    def _batch_size(self, games: int, positions: int) -> int:
        """Returns how many games give the samples that a batch should have."""
        samples = min(max(positions // 100, SMALLEST_BATCH), LARGEST_BATCH)
        played = games - self._saved.games
        return math.ceil(samples * played / positions) if positions and played > 0 else 4

    def _fit(self, inputs: bytes, values: bytes, fresh: int, positions: int) -> float:
        seed = Random(f"{self._seed} {positions}").getrandbits(64)
        error = self._fitter.fit(inputs, values, self._style.reuse * fresh, seed)
        self._fitter.blend(min(1, AVERAGED * fresh / (positions or 1)))
        return error

    def _seconds(self) -> float:
        return round(self._earlier + self.workers.seconds() - self._began, 2)

    def latest(self) -> bytes:
        return pack(structs.replace(self._saved, games=self.games, network=self.network()))

    def trial(self) -> Callable[[range], Task[LoadedGame]]:
        best = self._home.network(read_if_there(self.best) or b"", self.best)
        return partial(partial, selfplay.pairs, self.network(), best, f"{self._seed} gate {self.games}")

    def note(self, row: Round, gate: Gate | None, passed: bool) -> None:
        """Also measures the latest network against the fixed rivals."""
        seconds = max(RIVALS_SHARE * (row.cpu_seconds - self._last_gate().cpu_seconds), 0.05)
        (results,) = self.workers.start([partial(selfplay.against_rivals, self.network(), seconds)])()
        scores = zip(selfplay.RIVALS, results, strict=False)
        row.rivals = {
            name: Score(round(fmean(each), 3), len(each))
            for name, each in scores
            if len(each) >= FEWEST_GAMES
        }
        row.gated, row.against_best, row.passed = True, round(gate.score, 3) if gate else None, passed
        row.cpu_seconds = self._seconds()

    def save(self) -> None:
        progress = Progress(self.rounds, bytes(self._fitter.memory))
        write_atomically(self.state, pack(structs.replace(self._saved, training=progress), level=0))
