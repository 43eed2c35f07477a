"""A network's brain as a file: a line that names the format, and then compressed MessagePack."""

import zlib
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from matchyard.core.errors import Mistake
from matchyard.core.game import Game
from matchyard.core.moves import random_game
from matchyard.learning.features import Draw, Features
from matchyard.learning.layout import Unreadable
from matchyard.learning.networks import Network
from matchyard.learning.userdata import NETWORK_HEADER

T = TypeVar("T")

FORMAT = 1
MAX_BYTES = 128 << 20  # once unpacked; about twice the training state of the largest network
PROBE_GAMES, PROBE_STEPS = 20, 300


class Saved(Struct, Generic[T], frozen=True):
    game: str
    """Its name, and the options that are not at their defaults."""
    rules: int
    """The game's version."""
    probe: int
    """A CRC-32 of some random games, which shows most changes to rules that kept their version."""
    games: Annotated[int, Meta(ge=0)]
    """How many it has learnt from."""
    network: Network
    training: T
    """None in a brain. The file beside it has here what training needs to go on."""


def probe(game: Game[Any], network: Network, board: Draw | None) -> int:
    """Checks the moves, the results and what the network reads. The order of moves does not matter."""
    features = Features(game, network.layout, board if network.reads_board else None)
    rng, check, steps = Random(0), 0, 0
    for _ in range(PROBE_GAMES):
        for step, state in random_game(game, rng, PROBE_STEPS * 3):
            end = game.outcome(state)
            seen = (
                repr((end.places, [float(each) for each in end.points])).encode()
                if end
                else features.codes(state)
            )
            check, steps = zlib.crc32(step.encode() + seen, check), steps + 1
        if steps > PROBE_STEPS:
            break
    return check


def pack(saved: Saved[Any], level: int = 6) -> bytes:
    return NETWORK_HEADER + b"%d\n" % FORMAT + zlib.compress(msgspec.msgpack.encode(saved), level)


def unpack(
    content: bytes, kind: Any, path: Path, text: str, game: Game[Any], board: Draw | None
) -> Saved[Any]:
    """Reads a `Saved[kind]`, and raises Mistake unless it is sound and is for this game."""

    def refusal(problem: str) -> Mistake:
        advice = "It is left as it is; move it away to train afresh."
        return Mistake(f"{path}: not a network for {text}: {problem}. {advice}")

    header, _, packed = content.partition(b"\n")
    if not header.startswith(NETWORK_HEADER):
        raise refusal(
            "it may be the bead learner's" if b'"boxes"' in content[:999] else "it is another kind of file"
        )
    if header != NETWORK_HEADER + b"%d" % FORMAT:
        raise refusal("its format needs a later release of matchyard")
    try:
        plain = (stream := zlib.decompressobj()).decompress(packed, MAX_BYTES)
        if not stream.eof:
            raise ValueError(f"it is cut short, or holds more than {MAX_BYTES >> 20} MB")
        saved: Saved[Any] = msgspec.msgpack.decode(plain, type=Saved[kind])
        saved.network.check()
    except (zlib.error, msgspec.DecodeError, ValueError, Unreadable, RecursionError) as error:
        raise refusal(f"it is damaged ({error})") from None
    if saved.game != text:
        raise refusal(f"it was trained on {saved.game[:200]}")
    if saved.rules != game.version:
        raise refusal(
            f"it was trained on version {saved.rules} of the rules, and these are version {game.version}"
        )
    if saved.network.seats != game.seats or saved.probe != probe(game, saved.network, board):
        raise refusal("the game's moves, results or state have changed since it was trained")
    return saved


@lru_cache(maxsize=4)
def network_in(content: bytes, path: Path, text: str, game: Game[Any], board: Draw | None) -> Network:
    """Returns a brain's network. A contest's games share it."""
    return unpack(content, None, path, text, game, board).network
