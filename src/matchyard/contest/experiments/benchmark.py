"""Compares two Core War warriors by how each does against a folder of others, from the same positions."""

from collections.abc import Generator
from pathlib import Path

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from matchyard.contest.entries.entry import Entry, WarriorEntry
from matchyard.contest.experiments.hypotheses import CUT_SHORT, Comparison, Hypotheses
from matchyard.contest.formats.base import Format
from matchyard.contest.formats.battle import hill_of
from matchyard.core.errors import Mistake
from matchyard.core.seeds import derive
from matchyard.corewar.scoring import Benchmark, Floats, read_opponents
from matchyard.corewar.source import read_file

BATCH = 100  # rounds against each opponent between two looks at the evidence
MAX_ROUNDS = 200_000
MAX_SPAN = 1000  # from the fewest points for a round to the most
USUAL_ELO1 = 5  # about 4 points for 100 rounds, which is some places on a hill


def compare_warriors(
    format: Format,
    new: Entry | str,
    old: Entry | str,
    folder: Path,
    hypotheses: Hypotheses,
    *,
    rounds: int,
    seed: int,
    jobs: int,
) -> Generator[Comparison, None, None]:
    """Yields the comparison after each batch, up to `rounds` of both warriors together."""
    hill = hill_of(format)
    shorts, fulls, sources = zip(*map(_read, (new, old)), strict=True)
    warriors = [hill.assemble(source, BATCH, file) for source, file in zip(sources, fulls, strict=True)]
    opponents = read_opponents(folder, hill, BATCH)
    benchmark, (least, most) = Benchmark(hill, list(opponents.values())), hill.point_range
    if (span := max(1, most - least)) > MAX_SPAN:
        raise Mistake(f"compare needs the points for a round to lie within {MAX_SPAN:,} of each other.")
    names = shorts if shorts[0] != shorts[1] else (fulls[0], fulls[1] + " #2" * (fulls[0] == fulls[1]))
    twins = len({(warrior.code, warrior.start) for warrior in warriors}) == 1
    placements = len(opponents) * hill.placements
    pairs, totals, played = [0] * (2 * span + 1), [0, 0], 0
    remembers, battles = np.logical_or(*benchmark.remembers(warriors)), list[Floats]()
    while True:
        size = max(1, min(BATCH, (rounds // 2 - played) // len(opponents)))
        own_seed = derive(seed, len(battles)) if remembers.any() else seed  # or battles would come again
        points = benchmark.round_points(warriors, size, played // len(opponents), own_seed, jobs)
        battles.append((points[0] - points[1]).mean(1))
        leads = np.bincount((span + points[0] - points[1]).ravel(), minlength=len(pairs))
        pairs, totals = (leads + pairs).tolist(), (points.sum((1, 2)) + totals).tolist()
        played = sum(pairs)
        scores = {name: round(100 * total / played, 1) for name, total in zip(names, totals, strict=True)}
        worth = _worth(pairs, np.array(battles), remembers)
        result = hypotheses.weigh([count * worth for count in pairs], seed, twins=twins)
        told = " and ".join(f"{name} scores {score}" for name, score in scores.items())
        undecided, at_limit = result.verdict == "undecided", 2 * (played + len(opponents)) > rounds
        caveat = f"{CUT_SHORT}. " if undecided and at_limit and not twins else ""
        claim = hypotheses.claim(result, names[0], names[1], twins=twins)
        sentence = (
            f"{claim} after {2 * played:,} rounds. {caveat}For 100 rounds against the benchmark, {told}."
        )
        yield structs.replace(
            result,
            sentence=sentence,
            games=2 * played,
            distinct_games=2 * min(round(played * worth), placements),
            pairs=list(pairs),
            scores=scores,
        )
        if at_limit:
            return


def _read(warrior: Entry | str) -> tuple[str, str, bytes]:
    """Returns the short name, the full name and the source of a stored warrior or a file."""
    if isinstance(warrior, WarriorEntry):
        return warrior.name, warrior.name, warrior.source
    path = Path(str(warrior))
    return path.stem, str(path), read_file(path)


def _worth(pairs: list[int], battles: Floats, remembers: NDArray[np.bool_]) -> float:
    """Returns the worth of a round as evidence, which is 1 unless P-space ties a battle's rounds together.

    `battles` has the mean lead by battle and opponent. A P-space battle is at first worth one round. It is
    worth more only as far as later battles with that opponent show that battles vary less than rounds do.
    """
    rounds = sum(pairs) / battles.size
    of_a_round = float(np.cov(range(len(pairs)), fweights=pairs, ddof=0))
    of_a_battle = battles.var(0) / (of_a_round or 1) + 1 / len(battles)
    return 1 / float(np.where(remembers, np.clip(rounds * of_a_battle, 1, rounds), 1).mean())
