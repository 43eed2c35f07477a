"""The home page's cards."""

import inspect
import logging
from random import Random

from msgspec import Struct

from matchyard.boards.frames import draw
from matchyard.boards.scene import TILE, mark
from matchyard.core.definition import LoadedGame
from matchyard.core.moves import random_game
from matchyard.core.scene import Colour, Scene, Shape, at, disc, rect
from matchyard.play.config import Config

_BEST_KNOWN = ("tictactoe", "connect4", "ultimate", "ludo", "airhockey", "rps", "cube")
_NOTATION = "Notation:"


class Card(Struct, frozen=True):
    address: str
    title: str
    summary: str
    scene: Scene
    learnable: bool = False
    is_real_time: bool = False


def cards(config: Config) -> list[Card]:
    """Returns the served game's card first, and then those of the games that most people know."""
    found = []
    own = [config.own.definition.name] if config.own else []
    for name in dict.fromkeys([*own, *_BEST_KNOWN, *config.game_names()]):
        try:
            loaded = config.game(name)
            summary = "".join(rules(loaded)[0][:1]).replace("`", "")
            scene, is_real_time = _midgame(loaded), bool(loaded.definition.ticks)
            found.append(
                Card(f"/play/{name}", loaded.title, summary, scene, "network" in loaded.bots, is_real_time)
            )
        except Exception as error:  # a broken plug-in must not hide the rest
            logging.getLogger(__name__).warning("%s is left out: %s", name, error)
    learning = "Train beads or a network from nothing, then play it."
    return [
        *found,
        Card("/learn/tictactoe", "The learner", learning, _beads()),
        Card("/corewar", "Core War", "Two programs fight for one memory. Write yours, and watch.", _core()),
    ]


def rules(loaded: LoadedGame) -> tuple[list[str], list[str]]:
    """Returns the docstring's paragraphs on how to play, and those that only someone who types needs."""
    text = inspect.cleandoc(type(loaded.game).__doc__ or "")
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    notation = [each for each in paragraphs if each.startswith(_NOTATION)]
    return [each for each in paragraphs if each not in notation], notation


def _midgame(loaded: LoadedGame) -> Scene:
    played = random_game(loaded.game, Random(loaded.title), 300, as_listed=True)
    states = [loaded.game.start(), *(state for _, state in played)]
    return draw(loaded, states[(len(states) - 1) * 4 // 5])


def _beads() -> Scene:
    shapes = []
    for cell, beads in enumerate([9, 1, 7, 2, 0, 1, 8, 0, 6]):
        x, y = 50 + 100 * (cell % 3), 50 + 100 * (cell // 3)
        heap = "".join(at(23 * (bead % 3 - 1), 23 * (1 - bead // 3), disc(10)) for bead in range(beads))
        shapes += [Shape(x, y, TILE, "tile"), Shape(x, y, heap, "orange")]
    return Scene(300, 300, [*shapes, mark(150, 150, "X", "blue", "4")])


def _core() -> Scene:
    """Draws a bomber's trail, and a replicator's copies."""
    layers: list[tuple[Colour, float, list[int]]] = [
        ("tile", 1, list(range(256))),
        ("blue", 0.5, list(range(40, 190, 5))),
        ("blue", 1, list(range(18, 23))),
        ("orange", 1, [start + cell for start in (86, 139, 161, 197, 217, 243) for cell in range(4)]),
    ]
    square = rect(17, 17, 3)
    shapes = []
    for fill, opacity, cells in layers:
        outline = "".join(at(cell % 16 * 20, cell // 16 * 20, square) for cell in cells)
        shapes.append(Shape(10, 10, outline, fill, opacity=opacity))
    return Scene(320, 320, shapes)
