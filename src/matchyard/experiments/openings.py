"""Reads a file of openings, each a line of moves."""

import re
from pathlib import Path
from random import Random

from matchyard.core.errors import Mistake, located
from matchyard.core.game import Move
from matchyard.core.moves import position, read_moves
from matchyard.entries.settings import read_text
from matchyard.formats.base import Format


def read_openings(path: Path, format: Format) -> tuple[tuple[Move, ...], ...]:
    """They come back shuffled, always alike: a test that stops early must not see just one kind of them."""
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
