"""A run of the Core War evolver: its held-out opponents, its files, and the scores that it reports."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from secrets import randbelow
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from matchyard.core.errors import Mistake
from matchyard.core.seeds import derive
from matchyard.corewar.evolver import HALL_SIZE, Evolver
from matchyard.corewar.hills import CoreWar
from matchyard.corewar.racing import SearchLimit
from matchyard.corewar.redcode import Warrior
from matchyard.corewar.scoring import Benchmark, Score, read_opponents, usual_rounds, weigh
from matchyard.corewar.writing import readable
from matchyard.learning.userdata import read_if_there, write_atomically

AUTHOR = "matchyard evolve"
HELD_OUT = 10  # One opponent in so many takes no part in breeding.
WARM = 0.4  # How far a search has cooled when it begins from warriors that are good already.
JUDGING = 0.1  # The last scores take up to this share of the budget, on top of it.
SAVE_EVERY = 10.0  # seconds
CURVE_POINTS = 100  # for each run


class State(Struct, frozen=True):
    """What it takes to go on. It has no scores, so the benchmark may change between runs."""

    game: str
    seed: int
    cooled: Annotated[float, Meta(ge=0, le=1)] = 0.0
    seconds: float = 0.0
    warriors: list[Warrior] = []
    curve: list[tuple[float, float]] = []
    """Seconds, and the best score so far."""


class Evolved(Struct, frozen=True):
    """Each score is the best warrior's, from placements that took no part in choosing it."""

    file: str
    hall: list[str]
    seed: int
    benchmark: Score
    """Against the whole folder."""
    trained: Score
    held_out: Score | None
    held_out_opponents: list[str]
    tried: int
    rounds: int
    seconds: float
    curve: list[tuple[float, float]]


class Evolution:
    """Breeds warriors into `output`. The folder beside it has the hall of fame and the search's state."""

    def __init__(
        self,
        hill: CoreWar,
        folder: Path,
        output: Path,
        *,
        held_out: Path | None = None,
        weights: Mapping[str, float] | None = None,
        seed: int | None = None,
        jobs: int = 1,
    ) -> None:
        self._hill, self._output, self._jobs = hill, output, jobs
        self.hall_folder = output.with_name(f"{output.stem}-hall")
        self.state = self._read_state(seed)
        if (written := read_if_there(output)) and f";author {AUTHOR}".encode() not in written:
            raise Mistake(f"{output}: evolve did not write this file, so it is kept. Give another -o.")
        opponents = self._read_opponents(folder)
        shares = dict(zip(opponents, weigh(list(opponents), weights or {}), strict=True))
        if held_out:
            unseen, trained = self._read_opponents(held_out), list(opponents)
        else:
            names = sorted(opponents, key=lambda name: (shares[name] > 0, derive(self.state.seed, name)))
            count = 0 if sum(share > 0 for share in shares.values()) < 3 else max(1, len(names) // HELD_OUT)
            unseen, trained = {name: opponents[name] for name in sorted(names[:count])}, sorted(names[count:])
        self._whole, self._trained = (
            Benchmark(hill, [opponents[name] for name in each], [shares[name] for name in each])
            for each in (list(opponents), trained)
        )
        self._unseen = unseen

    def run(
        self,
        budget: SearchLimit,
        founders: Sequence[Warrior] = (),
        watch: Callable[[Evolver, State], None] = lambda *_: None,
    ) -> Evolved:
        """Goes on from the saved state, if there is one. It saves on Ctrl-C too."""
        before = self.state
        unfinished = bool(before.warriors) and before.cooled < 1
        founders = [*before.warriors, *founders]
        cooled = before.cooled if unfinished else WARM * bool(founders)
        seed = derive(before.seed, len(before.curve))
        evolver = Evolver(self._trained, budget, founders, cooled=cooled, seed=seed, jobs=self._jobs)
        self._save_state()  # A folder that cannot be written is found out now.
        saved, next_point = -SAVE_EVERY, 0.0
        try:
            for used in evolver.generations():
                seconds, curve = before.seconds + budget.elapsed, self.state.curve
                if used >= next_point:
                    next_point = used + 1 / CURVE_POINTS
                    curve = [*curve, (round(seconds, 1), round(evolver.best.score, 2))]
                self.state = structs.replace(self.state, seconds=seconds, curve=curve)
                watch(evolver, self.state)
                if budget.elapsed - saved >= SAVE_EVERY:
                    saved = budget.elapsed
                    self._save(evolver)
        finally:
            if evolver.hall:
                self._save(evolver)
        return self._judge(evolver, seed)

    def _judge(self, evolver: Evolver, seed: int) -> Evolved:
        """Ranks the hall of fame on new placements, and scores its best on others again."""
        hall, hill, played = [each.warrior for each in evolver.hall], self._hill, self._trained.rounds_played
        rounds = max(20, played // 20 // HALL_SIZE // len(self._trained.opponents))
        is_exact = hill.placements <= max(rounds, usual_rounds(hill))
        rounds = hill.placements if is_exact else min(rounds, 10_000)
        ranking, rounds = (evolver.race.affordable(rounds, each, JUDGING / 2) for each in (len(hall), 2))
        totals = self._trained.score(hall, ranking, seed=derive(seed, "hall"), jobs=self._jobs).totals
        ranked = sorted(zip(totals.tolist(), hall, strict=True), key=lambda pair: -pair[0])
        files = self._write_hall(ranked)

        def judged(benchmark: Benchmark) -> Score:
            return benchmark.score([ranked[0][1]], rounds, seed=derive(seed, "fresh"), jobs=self._jobs).of(0)

        unseen = judged(Benchmark(hill, list(self._unseen.values()))) if self._unseen else None
        state, names = self.state, [Path(name).stem for name in self._unseen]
        scores = judged(self._whole), judged(self._trained), unseen, names
        return Evolved(
            str(self._output), files, state.seed, *scores, evolver.tried, played, state.seconds, state.curve
        )

    def _read_opponents(self, folder: Path) -> dict[str, Warrior]:
        """The output may be in the folder too. It is no opponent, or a search that went on would meet it."""
        return read_opponents(folder, self._hill, usual_rounds(self._hill), but=self._output)

    def _read_state(self, seed: int | None) -> State:
        path = self.hall_folder / "state.json"
        afresh = f"To start afresh, give another -o or delete {self.hall_folder}."
        if (content := read_if_there(path)) is None:
            if self.hall_folder.exists() and any(self.hall_folder.iterdir()):
                raise Mistake(
                    f"{self.hall_folder}: the hall of fame goes here, but it has other files. {afresh}"
                )
            return State(self._hill.text, randbelow(10**6) if seed is None else seed)
        try:
            state = msgspec.json.decode(content, type=State)
        except msgspec.DecodeError as error:
            raise Mistake(f"{path}: this is not the state of a search ({error}). {afresh}") from None
        if state.game != self._hill.text or seed not in (None, state.seed):
            raise Mistake(f"{path}: that search is on {state.game}, with --seed {state.seed}. {afresh}")
        return structs.replace(state, warriors=[each for each in state.warriors if each.code])

    def _save(self, evolver: Evolver) -> None:
        warriors = dict.fromkeys(each.warrior for each in (*evolver.lines, *evolver.hall))
        self.state = structs.replace(self.state, cooled=evolver.cooled, warriors=list(warriors))
        self._save_state()
        self._write_hall([(each.score, each.warrior) for each in evolver.hall])

    def _save_state(self) -> None:
        write_atomically(self.hall_folder / "state.json", msgspec.json.encode(self.state))

    def _write_hall(self, ranked: Sequence[tuple[float, Warrior]]) -> list[str]:
        paths = [self.hall_folder / f"{place:02}.red" for place in range(1, len(ranked) + 1)]
        for path, (score, warrior) in zip(paths, ranked, strict=True):
            name = f"Evolved {derive(0, str(warrior)) % 16**6:06x}"
            note = f"It scores about {score:.1f} on {self._hill.title}, against those it was bred on."
            named = structs.replace(warrior, name=name, author=AUTHOR)
            source = readable(named, self._hill.settings, [note]).encode()
            for target in [path, self._output] if path == paths[0] else [path]:
                write_atomically(target, source)
        for place in range(len(ranked) + 1, HALL_SIZE + 1):  # An earlier hall may have been larger.
            (self.hall_folder / f"{place:02}.red").unlink(missing_ok=True)
        return list(map(str, paths))
