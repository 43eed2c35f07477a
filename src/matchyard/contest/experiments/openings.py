"""The moves that start an experiment's games: random ones, or the lines of a file."""

import re
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.entries.settings import read_text
from matchyard.contest.formats.base import Format
from matchyard.core.errors import Mistake, located
from matchyard.core.game import Game, Move
from matchyard.core.moves import position, read_moves
from matchyard.core.referee import Referee

WANTED_OPENINGS = 5_000  # one for each pair of a test that runs to its cap
LONGEST_OPENING = 0.4  # as a share of a random game, so that the bots still decide it


def with_opening(contest: Contest, opening: int | None) -> Contest:
    """Returns the contest with so many random moves at the start, or with None as many as suit its game."""
    if opening and contest.terms.openings:
        raise Mistake("give --opening or --openings, not both.")
    if opening is None and not contest.terms.openings and (loaded := contest.format.game):
        able = all(program.takes_openings(loaded) for program in contest.programs)
        opening = usual_opening(loaded.game) if able and not contest.format.for_points else 0
    return structs.replace(contest, terms=structs.replace(contest.terms, opening=opening or 0))


def usual_opening(game: Game[Any]) -> int:
    """Returns the fewest random moves that give each pair a start of its own. Dice do that with none."""
    if game.traits.chance:
        return 0
    rng, lengths, needed = Random(0), [], []
    for _ in range(20):
        referee, moves, openings, enough = Referee(game, 0), 0, 1, 0
        while referee.waiting and moves < 100:
            choice = referee.waiting[0]
            referee.move(choice.seat, rng.choice(choice.moves))
            moves += 1
            if openings < WANTED_OPENINGS:
                openings, enough = openings * len(choice.moves), moves
        lengths.append(moves)
        needed.append(enough)
    return round(min(fmean(needed), LONGEST_OPENING * fmean(lengths)))


def read_openings(path: Path, format: Format) -> tuple[tuple[Move, ...], ...]:
    """Returns a file's openings in a fixed shuffle, so that a test that stops early sees all kinds."""
    if format.game is None:
        raise Mistake(f"{format.name} takes no openings, since matchyard does not referee its moves.")
    game, found = format.game.game, set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        # Spreadsheets put quotes round cells, and separators between them.
        if moves := re.sub(r'[";]', " ", re.sub(r"(^|\s)#.*", "", line)).strip(" \t,"):
            with located(f"{path}:{number}"):
                steps = read_moves(game, moves)
                if game.outcome(position(game, steps)):
                    raise Mistake("the game is over after these moves. Shorten or remove the line.")
            found.add(tuple(steps))
    if not found:
        raise Mistake(f"{path}: it has no openings. Write the moves of one on each line.")
    return tuple(Random(0).sample(sorted(found), len(found)))
