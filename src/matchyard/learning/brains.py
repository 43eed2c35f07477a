"""The bead learner's files: a brain holds all that it knows, and weights are the beads alone."""

from pathlib import Path
from typing import Annotated, Any, Generic, Literal
from zlib import crc32

import msgspec
from msgspec import Meta, Struct

from matchyard.core.errors import Mistake
from matchyard.core.game import Game, Move, S
from matchyard.core.options import join_options
from matchyard.learning.beads import Box, Count, Learner, position_id
from matchyard.learning.training import Point, Training, open_positions
from matchyard.learning.userdata import (
    NETWORK_HEADER,
    read_if_there,
    set_aside,
    updating,
    user_file,
    write_atomically,
)

Weights = list[int] | dict[Move, int]
Weight = Count | Annotated[float, Meta(ge=0, le=2**53, multiple_of=1)]

_CELLS = [str(cell) for cell in range(9)]


class Saved(Struct):
    format: Literal[1]
    game: str
    rules: int
    """The game's version."""
    games: Count
    check: int
    """The CRC-32 of the boxes as compact JSON."""
    boxes: dict[str, Box]


def brain_path(name: str, game: Game[Any]) -> Path:
    """Returns where the user's own brain for a game with these options is kept."""
    return user_file("brains", join_options(name, game, type(game)()))


def weights(key: str, box: Box) -> Weights:
    """Returns a box's beads: a list for the nine cells if moves are those cells, or else a dict by move."""
    beads = dict(zip(box.moves, box.beads, strict=True))
    return [beads.get(cell, 0) for cell in _CELLS] if _by_cell(key, box) else beads


def _by_cell(key: str, box: Box) -> bool:
    return len(key) == 9 and key.isdigit() and all(move in _CELLS for move in box.moves)


def describe_box(key: str, box: Box) -> str:
    """Returns a line such as `ID: 111111121 [0, 0, 0, 0, 2, 0, 0, 0, 0]`."""
    shown = weights(key, box)
    if isinstance(shown, dict):
        return f"ID: {key} [{', '.join(f'{move}: {beads}' for move, beads in shown.items())}]"
    return f"ID: {key} {shown}"


class Brain(Generic[S]):
    """Opens and saves a learner. The file is the user's own for this game, unless `path` names another.

    A missing file gives a learner that knows nothing, and a damaged one raises Mistake. `content` stands in
    for the file's.
    """

    def __init__(
        self, name: str, game: Game[S], path: Path | None = None, content: bytes | None = None
    ) -> None:
        self.path = path or brain_path(name, game)
        self._game = game
        self._text = join_options(name, game, type(game)())
        self._holds_weights = False
        self._unused: dict[str, msgspec.Raw] = {}
        """These entries of a weights file are for grids that never come up in play. They are written back."""
        self._last_seen = content or read_if_there(self.path)
        self.learner = self._parse(self._last_seen)

    def save(self) -> None:
        """Writes the file, after merging in whatever others have saved there since it was read.

        A file of weights stays one, so that whatever wrote it can still read it.
        """
        with updating(self.path):
            current = read_if_there(self.path)
            if current != self._last_seen:
                self.learner.merge(self._parse(self._last_seen), self._parse(current))
                self._last_seen = current
            content = self._weights() if self._holds_weights else self.content()
            write_atomically(self.path, content)
            self._last_seen = content

    def content(self) -> bytes:
        learner = self.learner
        boxes = {key: box for key, box in sorted(learner.boxes.items()) if box.touched}
        saved = Saved(1, self._text, learner.game.version, learner.games, _check(boxes), boxes)
        return msgspec.json.encode(saved) + b"\n"

    def export(self, path: Path) -> None:
        """Writes the weights of every open position, or in a big game, of those that it has met."""
        write_atomically(path, self._weights())

    def _weights(self) -> bytes:
        for state in open_positions(self.learner.game) or ():
            self.learner.node(state)
        table = {key: weights(key, box) for key, box in self.learner.boxes.items()}
        return msgspec.json.encode(dict(sorted((table | self._unused).items()))) + b"\n"

    def _parse(self, content: bytes | None) -> Learner[S]:
        if content is None:
            return Learner(self._game, {}, where=str(self.path))
        if content.startswith(NETWORK_HEADER):
            raise Mistake(
                f"{self.path}: this is a network's brain, not the bead learner's. "
                f"Train it with --bot network, and play it with --bot network:brain={self.path}"
            )
        try:
            return self._read(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise self._refusal("it is not UTF-8 text") from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise self._refusal(str(error)) from None

    def _read(self, text: str) -> Learner[S]:
        game = self._game
        entries = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        self._holds_weights = "format" not in entries
        if self._holds_weights:
            return self._read_weights(entries)
        version = msgspec.json.decode(entries["format"])
        if isinstance(version, int) and version > 1:
            raise self._refusal(f"its format, {version}, needs a later release of matchyard")
        saved = msgspec.json.decode(text, type=Saved)
        if (saved.game, saved.rules) != (self._text, game.version):
            raise self._refusal(f"it was trained on {saved.game}, with version {saved.rules} of the rules")
        if saved.check != _check(saved.boxes):
            raise self._refusal("its boxes have changed since it was saved")
        return Learner(game, saved.boxes, saved.games, where=str(self.path))

    def _read_weights(self, entries: dict[str, msgspec.Raw]) -> Learner[S]:
        game, learner = self._game, self._parse(None)
        states = open_positions(game)
        if states is None:
            raise self._refusal('it has no "format", and the game is too big to start from weights alone')
        known = {position_id(game, state): state for state in states}
        for key, raw in entries.items():
            if key not in known:
                if len(key) == 9 and not key.strip("123"):  # finished, or from a game that o began
                    self._unused[key] = raw
                    continue
                raise self._refusal(f'"{key[:60]}" is not the ID of a position')
            box = learner.node(known[key]).box
            try:
                box.beads = _beads(key, box, raw)
            except (msgspec.ValidationError, ValueError) as error:
                raise self._refusal(f"position {key}: {error}") from None
        if entries and not learner.boxes:
            raise self._refusal("none of its IDs is that of an open position")
        return learner

    def _refusal(self, problem: str) -> Mistake:
        return Mistake(
            f"{self.path}: not a brain for {self._text}: {problem}. "
            "It is left as it is; move it away to start afresh."
        )


def train(name: str, game: Game[Any], games: int) -> Point:
    """Trains the user's own brain for so many games, saves it, and measures it. With 0 it only measures."""
    brain = Brain(name, game)
    training = Training(brain.learner)
    if games:
        training.play(games)
        brain.save()
    return training.point()


def forget(name: str, game: Game[Any]) -> Path | None:
    """Moves the user's own brain to a new file beside it, and returns that file, or None with no brain.

    The learner then starts blank. No earlier copy is overwritten.
    """
    return set_aside(brain_path(name, game))


def _check(boxes: dict[str, Box]) -> int:
    return crc32(msgspec.json.encode(boxes, order="deterministic"))


def _beads(key: str, box: Box, raw: msgspec.Raw) -> list[int]:
    if _by_cell(key, box):
        given = msgspec.json.decode(raw, type=Annotated[list[Weight], Meta(min_length=9, max_length=9)])
        return [int(given[int(move)]) for move in box.moves]
    by_move = msgspec.json.decode(raw, type=dict[Move, Weight])
    if by_move.keys() != set(box.moves):
        raise ValueError(f"it needs a weight for each of {' '.join(box.moves)}")
    return [int(by_move[move]) for move in box.moves]
