"""A network for one game, as plain data."""

from array import array
from collections.abc import Iterable
from random import Random
from statistics import fmean, pstdev
from typing import Annotated, Any

from msgspec import Meta, Struct

from matchyard.core.errors import Mistake
from matchyard.core.game import Chance, Game, Together, Turn, Unlisted, choices
from matchyard.learning.features import LONGEST_GAME, Draw, features_of, survey
from matchyard.learning.layout import Part
from matchyard.learning.wiring import Wiring, code_counts, wiring_of

WIDTH = 32  # hidden units; circuit.py has the same, and says how the numbers are used
MAX_SEATS = 32
FIRST_SUMS, FIRST_OUTPUTS = 300, 0.25  # the sizes of the first, random weights

Weight = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Network(Struct, frozen=True):
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)]
    points: tuple[Annotated[float, Meta(ge=-1e300, le=1e300)], Annotated[float, Meta(gt=0)]] | None
    """In a game for points, those that have the value 0, and how many more have the value 1."""
    luck: bool
    """Whether chance moves in its game."""
    length: Annotated[int, Meta(ge=1)]
    """The mean steps of a random game."""
    reads_board: bool
    layout: Part
    wiring: Wiring
    rows: bytes
    """Little-endian 16-bit integers, by row and hidden unit."""
    outputs: tuple[Weight, ...]

    @property
    def output_count(self) -> int:
        return 1 if self.seats == 2 and self.points is None else self.seats

    def check(self) -> None:
        """Raises ValueError or Unreadable unless its parts fit together. Compiled code trusts them."""
        self.wiring.check(code_counts(self.layout, self.seats))
        sizes = 2 * WIDTH * self.wiring.rows, (self.seats + 1) * self.output_count * (WIDTH + 1)
        if (len(self.rows), len(self.outputs)) != sizes:
            raise ValueError("its weights have the wrong size")


def blank_network(game: Game[Any], board: Draw | None, rng: Random) -> Network:
    """Returns a network that suits the game, and knows nothing."""
    states = survey(game)
    ends = [game.outcome(state) for state in states]
    turns = [game.turn(state) for state, end in zip(states, ends, strict=True) if not end]
    if obstacle := _obstacle(game, turns):
        raise Mistake(f"a network cannot learn this game: {obstacle}.")
    if not any(ends):
        raise Mistake(
            f"a network learns from how games end, but no random game ended in {LONGEST_GAME:,} steps."
        )
    if symmetries := getattr(game, "symmetries", None):
        images = symmetries(state := states[-1])
        if not isinstance(images, Iterable) or any(type(each) is not type(state) for each in images):
            raise Mistake("the game's `symmetries` must return a list of states, even if it has only one.")
    features = features_of(game, board, states)
    wiring = wiring_of(features, states)
    scored = [points for end in ends if end for points in end.points]
    points = (fmean(scored), 3 * pstdev(scored) or 1.0) if game.for_points or game.seats == 1 else None
    luck = any(isinstance(turn, Chance) for turn in turns)

    # Only the rows of single inputs start at random. A filling that is never met then counts for nothing.
    rows, singles = (
        array("h", bytes(2 * WIDTH * wiring.rows)),
        [p for p in wiring.patterns if len(p.inputs) == 1],
    )
    spread = round(FIRST_SUMS / (10 if luck else 1) / len(singles) ** 0.5)
    for pattern in singles:
        first, count = pattern.first_row * WIDTH, wiring.inputs[pattern.inputs[0]].count * WIDTH
        rows[first : first + count] = array("h", rng.choices(range(-spread, spread + 1), k=count))
    outputs = 1 if game.seats == 2 and not points else game.seats
    weights = [
        [*(rng.choice((-FIRST_OUTPUTS, FIRST_OUTPUTS)) for _ in range(WIDTH)), 0.0] for _ in range(outputs)
    ]
    return Network(
        seats=game.seats,
        points=points,
        luck=luck,
        length=max(len(states) // sum(map(bool, ends)), 1),
        reads_board=features.board is not None,
        layout=features.layout,
        wiring=wiring,
        rows=rows.tobytes(),
        outputs=tuple(weight for output in weights for weight in output) * (game.seats + 1),
    )


def _obstacle(game: Game[Any], turns: list[Turn]) -> str | None:
    if game.hides:
        return "it has secrets, and the network's search needs the whole position"
    if any(isinstance(choice.moves, Unlisted) for turn in turns for choice in choices(turn)):
        return "it has too many moves to list, and the network judges each one"
    if any(isinstance(turn, Together) for turn in turns):
        return "its players move at once, so each one's move is a secret from the others"
    return f"it has more than {MAX_SEATS} seats" if game.seats > MAX_SEATS else None
