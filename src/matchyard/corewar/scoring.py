"""One warrior against a folder of benchmark warriors."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from matchyard.core.errors import Mistake, gathering
from matchyard.core.seeds import derive
from matchyard.corewar.hills import WIN, CoreWar
from matchyard.corewar.redcode import Warrior
from matchyard.corewar.source import read_file

Rounds = Sequence[tuple[int, ...]]
"""For each round, the warrior's points and its opponent's."""


class Score(Struct, frozen=True):
    """Points for every 100 rounds, from 0 to 300, with a 95% interval."""

    score: float
    low: float
    high: float
    wins: int
    draws: int
    losses: int


def read_opponents(folder: Path, hill: CoreWar, rounds: int) -> dict[str, Warrior]:
    """The warriors directly in `folder`, by file name. Raises Mistake with every one that is refused."""
    found = {}
    with gathering() as attempt:
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() == hill.suffix and path.is_file() and not path.name.startswith("."):
                with attempt():
                    source = read_file(path)
                    opponent = hill.assemble(source, rounds, str(path))
                    if hill.is_entry(source, rounds):
                        found[path.name] = opponent
    if not found:
        raise Mistake(f"{folder}: it has no {hill.suffix} files to fight.")
    return found


def play_opponents(
    hill: CoreWar,
    warrior: Warrior,
    opponents: Mapping[str, Warrior],
    rounds: int,
    seed: int,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Rounds]:
    """The rounds against each opponent.

    The positions depend only on the seed and the opponent's name, so two warriors that are given the same
    ones can be compared round by round.
    """
    played: dict[str, Rounds] = {}
    for name, opponent in opponents.items():
        played[name] = hill.play([warrior, opponent], rounds, derive(seed, name), jobs)
        progress(len(played), len(opponents))
    return played


def score(battles: Sequence[Rounds]) -> Score:
    """The interval covers the luck of the positions, and not the choice of opponents."""
    rounds = [points for played in battles for points in played]
    mean = sum(own for own, _ in rounds) / len(rounds)
    squares = 0.0
    for played in battles:
        middle = sum(own for own, _ in played) / len(played)
        squares += sum((own - middle) ** 2 for own, _ in played)
    # As if a win and a loss had been seen too, so that a clean sweep does not look certain.
    squares += (WIN - mean) ** 2 + mean**2
    error = 1.96 * math.sqrt(squares / max(1, len(rounds) - len(battles)) / len(rounds))
    wins, losses = sum(own > other for own, other in rounds), sum(own < other for own, other in rounds)
    low, high = max(0.0, mean - error), min(WIN, mean + error)
    return Score(100 * mean, 100 * low, 100.0 * high, wins, len(rounds) - wins - losses, losses)
