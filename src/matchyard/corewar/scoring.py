"""Many warriors against many opponents, with the whole loop in the kernel."""

import math
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from matchyard.core.errors import Mistake, gathering, unknown
from matchyard.core.machine import cores
from matchyard.core.seeds import derive
from matchyard.corewar.hills import SUFFIXES, CoreWar
from matchyard.corewar.kernel.batch import Batch
from matchyard.corewar.mars import encode, first_state, limits, members, placement_rows, play
from matchyard.corewar.placement import shuffled
from matchyard.corewar.redcode import Warrior
from matchyard.corewar.source import read_file

USUAL_ROUNDS = 250
PSPACE_BATTLES = 8
"""With P-space a round depends on those before it, so only whole battles show how much luck decides."""
_SPREAD = 4096  # The opponents begin at different places among this many of the shuffled placements.
_CYCLES_A_BATCH = 400_000_000  # for each thread: about a second, between two reports of progress

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]


class Score(Struct, frozen=True):
    """Points for every 100 rounds, with a 95% interval."""

    score: float
    low: float
    high: float
    wins: int
    draws: int
    losses: int


class Scores(Struct, frozen=True):
    """Each array has a row for each warrior, and a column for each opponent."""

    rounds: int
    """Against each opponent."""
    weights: Floats
    """The opponents' shares of a total. They add up to 1."""
    point_range: tuple[int, int]
    points: Floats
    """For every 100 rounds."""
    variance: Floats
    """Of the points in one trial, which is a round or, with P-space, a battle's mean round."""
    trials: Counts
    luck: Floats
    """The share of the variance that is luck. It is 0 where every placement was played equally often."""
    battles: Counts
    """How many battles were played. The other figures are those of a mean battle."""
    wins: Counts
    losses: Counts
    cycles: Floats | None = None
    """The turns that the warrior lived through in a mean round. This and the next two need `statistics`."""
    processes: Floats | None = None
    """The most processes that it had at once."""
    cells: Floats | None = None
    """How many different cells it wrote."""

    @property
    def totals(self) -> Floats:
        """Each warrior's score against all the opponents."""
        return self.points @ self.weights

    def of(self, warrior: int, opponents: int | Sequence[int] | slice = slice(None)) -> Score:
        """Returns the score against these opponents. Its interval covers luck, and not the choice of them."""
        columns = np.atleast_1d(np.arange(len(self.weights))[opponents])
        at, weights = (warrior, columns), self.shares(columns)
        score, (least, most) = float(self.points[at] @ weights), self.point_range
        trials, rounds = self.trials[at], self.rounds * len(columns)
        # As if a win and a loss had been seen too, so that a clean sweep does not look certain.
        unseen = ((most - score / 100) ** 2 + (score / 100 - least) ** 2) / (trials * len(columns))
        variances = (self.variance[at] + unseen) * self.luck[at] / np.maximum(1, trials - 1)
        error = 196 * math.sqrt(variances @ weights**2)
        wins, losses = int(self.wins[at].sum()), int(self.losses[at].sum())
        low, high = max(100.0 * least, score - error), min(100.0 * most, score + error)
        return Score(score, low, high, wins, rounds - wins - losses, losses)

    def shares(self, opponents: Sequence[int] | Counts) -> Floats:
        """Returns the weights of these opponents among themselves. If none has any, they count alike."""
        weights = self.weights[opponents] if self.weights[opponents].any() else np.ones(len(opponents))
        return weights / float(weights.sum())


class Benchmark:
    """The opponents that warriors are scored against, on a hill.

    In a melee, each opponent is joined by those that follow it. The placements depend only on the seed, so
    two warriors can be compared round by round, and none comes again before all have been used.
    """

    def __init__(
        self, hill: CoreWar, opponents: Sequence[Warrior], weights: Sequence[float] | None = None
    ) -> None:
        shares = np.ones(len(opponents)) if weights is None else np.array(weights, float)
        if not opponents:
            raise Mistake("A benchmark needs an opponent.")
        if len(shares) != len(opponents) or shares.min() < 0 or not 0 < shares.sum() < math.inf:
            raise Mistake("Each opponent needs a weight of 0 or more, and one must be above 0.")
        hill.settings.check(hill.warriors, 1)
        self.hill, self.opponents, self.weights = hill, list(opponents), shares / shares.sum()
        self.rounds_played = 0
        self._programs = [encode(each, hill.settings) for each in (*hill.residents, *opponents)]
        self._remembers = [each.remembers for each in (*hill.residents, *opponents)]
        self._seed: int | None = None

        fixed, count = len(hill.residents), len(opponents)
        # As the kernel takes a battle: the fixed warriors, ours, its rivals, and the first placement.
        self._battles = np.zeros((count, hill.warriors + 1), np.uint32)
        self._battles[:, :fixed] = range(fixed)
        self._battles[:, fixed + 1 : -1] = fixed + np.add.outer(range(count), range(hill.seats - 1)) % count
        self._battles[:, -1] = np.arange(count) * min(hill.placements, _SPREAD) // count

    def score(
        self,
        warriors: Sequence[Warrior],
        rounds: int | None = None,
        *,
        seed: int = 0,
        jobs: int | None = None,
        statistics: bool = False,
        pspace_battles: int = PSPACE_BATTLES,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Scores:
        """Plays each warrior against each opponent, on all cores unless `jobs` says otherwise."""
        rounds = usual_rounds(self.hill) if rounds is None else rounds
        if rounds < 1:
            raise Mistake(f"A score needs at least one round, not {rounds}.")
        programs, battles = self._pair(warriors, 0)
        remembers = self.remembers(warriors).ravel()
        repeats = np.where(remembers, pspace_battles, 1)
        figures = np.full((repeats.max(), 7, len(battles)), np.nan)  # by repeat, kind and pairing
        jobs, done = jobs or cores(), 0
        step = jobs * max(2, _CYCLES_A_BATCH // max(self.hill.settings.cycles, 800) // rounds)
        for repeat, found in enumerate(figures):
            due, own_seed = np.flatnonzero(repeats > repeat), derive(seed, repeat) if repeat else seed
            for chunk in np.split(due, range(step, len(due), step)):
                batch = self._play(programs, battles[chunk], rounds, own_seed, jobs, statistics)
                own, rival = self._points(batch, rounds)
                found[:, chunk] = 0
                found[:4, chunk] = own.mean(1), own.var(1), (own > rival).sum(1), (own < rival).sum(1)
                if statistics:
                    kept = np.frombuffer(batch.statistics, np.uint64).reshape(-1, self.hill.warriors, 3)
                    found[4:, chunk] = kept[:, len(self.hill.residents)].T / rounds
                progress(done := done + len(chunk), int(repeats.sum()))

        mean, variance, wins, losses, *means = np.nanmean(figures, 0)
        columns = (
            100 * mean,
            np.where(remembers, np.nanvar(figures[:, 0], 0), variance),
            np.where(remembers, repeats, rounds),
            np.where(remembers, 1.0, self.luck(rounds)),
            repeats,
            np.floor(wins + 0.5).astype(np.int64),
            np.ceil(losses - 0.5).astype(np.int64),  # so that the two never pass the rounds together
            *(means if statistics else ()),
        )
        tables = (each.reshape(len(warriors), len(self.opponents)) for each in columns)
        return Scores(rounds, self.weights, self.hill.point_range, *tables)

    def own_scores(self, rounds: int, *, seed: int = 0, jobs: int | None = None) -> tuple[Floats, int]:
        """Returns each opponent's score against the benchmark, and the rounds that each battle had.

        Unless all `rounds` are cheap, it plays about as many in all as it takes to score one warrior.
        """
        count = len(self.opponents)
        cheap = _CYCLES_A_BATCH // (self.hill.settings.cycles * count**2)
        rounds = min(rounds, max(cheap, math.ceil(rounds / count)))
        return self.score(self.opponents, rounds, seed=seed, jobs=jobs, pspace_battles=1).totals, rounds

    def remembers(self, warriors: Sequence[Warrior]) -> NDArray[np.bool_]:
        """Says, by warrior and opponent, whether anyone in their battle reads P-space."""
        known = np.array(self._remembers)[np.delete(self._battles, [len(self.hill.residents), -1], 1)].any(1)
        return np.logical_or.outer([each.remembers for each in warriors], known)

    def round_points(
        self, warriors: Sequence[Warrior], rounds: int, first: int | Sequence[int], seed: int, jobs: int
    ) -> Counts:
        """Returns the points by warrior, opponent and round. `first` rounds are skipped, for each or all."""
        batch = self._play(*self._pair(warriors, first), rounds, seed, jobs, False)
        return self._points(batch, rounds)[0].reshape(len(warriors), len(self.opponents), rounds)

    def luck(self, rounds: int) -> float:
        """Returns the share left of independent rounds' variance, as no placement is repeated early."""
        rest = rounds % self.hill.placements
        return rest / rounds * (1 - rest / self.hill.placements)

    def _pair(
        self, warriors: Sequence[Warrior], first: int | Sequence[int]
    ) -> tuple[list[tuple[bytes, int, int]], NDArray[np.uint32]]:
        """Returns the kernel's programs, and its battles for each warrior against each opponent."""
        battles = np.tile(self._battles, (len(warriors), 1, 1))
        numbers = len(self._programs) + np.arange(len(warriors))
        battles[:, :, len(self.hill.residents)] = numbers[:, None]
        battles[:, :, -1] += np.array(first, np.uint32).reshape(-1, 1)
        programs = self._programs + [encode(each, self.hill.settings) for each in warriors]
        return programs, battles.reshape(-1, self.hill.warriors + 1)

    def _play(
        self,
        programs: list[tuple[bytes, int, int]],
        battles: NDArray[np.uint32],
        rounds: int,
        seed: int,
        jobs: int,
        statistics: bool,
    ) -> Batch:
        settings, count = self.hill.settings, self.hill.warriors
        settings.check(count, rounds)
        if seed != self._seed:
            self._seed, self._rows, self._series = seed, b"", shuffled(settings, count, first_state(seed))
        needed = min(self.hill.placements, int(battles[:, -1].max()) + rounds)
        drawn = len(self._rows) // 4 // (count + 1)
        if needed > drawn:
            self._rows += placement_rows(islice(self._series, needed - drawn)).tobytes()
        batch = Batch(limits(settings), count, programs, self._rows, battles.tobytes(), rounds, statistics)
        play(batch, settings, jobs)
        self.rounds_played += len(battles) * rounds
        return batch

    def _points(self, batch: Batch, rounds: int) -> tuple[Counts, Counts]:
        """Returns our warrior's points and its best rival's, by battle and round."""
        which = np.frombuffer(batch.survivors, np.int64)
        endings: Sequence[int] = range(1 << self.hill.warriors)
        if self.hill.warriors > 4:
            seen, which = np.unique(which, return_inverse=True)
            endings = seen.tolist()
        points = np.array([self.hill.points(members(ending)) for ending in endings])
        return points[:, 0][which].reshape(-1, rounds), points[:, 1:].max(1)[which].reshape(-1, rounds)


def usual_rounds(hill: CoreWar) -> int:
    """Returns the rounds for a score: every placement once, if that is asked for or is no more work."""
    return hill.exact_rounds if hill.exact else min(USUAL_ROUNDS, hill.placements)


def warrior_files(folder: Path, *, deep: bool = False) -> list[Path]:
    """Lists the warriors in a folder, and with `deep` in its subfolders too. Hidden ones are passed over."""
    found = folder.rglob("*") if deep else folder.iterdir()
    shown = (path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if path.suffix.lower() in SUFFIXES and path.is_file())


def read_opponents(folder: Path, hill: CoreWar, rounds: int, but: Path | None = None) -> dict[str, Warrior]:
    """Returns the warriors directly in `folder`, by file name. A Mistake lists all that are refused."""
    found, left_out = {}, but and but.resolve()
    with gathering() as attempt:
        for path in (each for each in warrior_files(folder) if each.resolve() != left_out):
            with attempt():
                opponent = hill.assemble(read_file(path), rounds, str(path))
                if hill.is_entry(opponent):
                    found[path.name] = opponent
    if not found:
        raise Mistake(f"{folder}: it has no {' or '.join(SUFFIXES)} files to fight.")
    return found


def weigh(files: Sequence[str], given: Mapping[str, float]) -> list[float]:
    """Weighs each file by the last pattern that matches its path, its name or its stem, or else as 1."""
    weights = dict.fromkeys(files, 1.0)
    for pattern, weight in given.items():
        spellings = {file: (file.lower(), Path(file).name.lower(), Path(file).stem.lower()) for file in files}
        matches = [
            file
            for file, names in spellings.items()
            if any(name == pattern.lower() or fnmatch(name, pattern.lower()) for name in names)
        ]
        if not matches:
            raise Mistake(
                f"--weight: {unknown('opponent', pattern, [stem for *_, stem in spellings.values()])}"
            )
        weights |= dict.fromkeys(matches, weight)
    return list(weights.values())
