"""The bead learner as a bot. Every command imports this, so the learner itself is imported on use."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Game, Move, S
from matchyard.search.presets import survey

if TYPE_CHECKING:
    from matchyard.learning.brains import Brain


class Shelf(Struct, frozen=True):
    """Which brain to take. It is a struct so that no part of it is an option: no text can name a file."""

    name: str
    game: Game[Any]
    path: Path | None = None
    """None for the user's own."""
    content: bytes | None = None
    """The brain itself, where it must not change with its file."""

    def __repr__(self) -> str:
        return f"Shelf({self.name!r})"

    def open(self) -> "Brain[Any]":
        from matchyard.learning.brains import Brain

        return Brain(self.name, self.game, self.path, self.content)


class Menace(Builtin[S]):
    """Draws its moves from a saved brain. Playing never changes the brain; `learn` does."""

    shelf: Shelf

    def fingerprint(self) -> str:
        """A hash of the brain. From now on this bot and its copies play that brain, on any machine."""
        content = self.shelf.content or self.shelf.open().content()
        self.shelf = structs.replace(self.shelf, content=content)
        return sha256(content).hexdigest()

    def choose(self, ask: Ask[S]) -> Move:
        box = self.brain.learner.node(ask.state).box
        ask.say(self.describe(ask.state))
        return box.moves[box.draw(ask.rng)]

    def describe(self, state: S) -> str:
        """A position's ID and weights."""
        from matchyard.learning.brains import describe_box

        node = self.brain.learner.node(state)
        return describe_box(node.id, node.box)

    def learn(self, moves: Sequence[Move]) -> None:
        """Learns from a finished game, on top of whatever has been saved since it began."""
        brain = structs.replace(self.shelf, content=None).open()
        brain.learner.learn_game(moves)
        brain.save()

    @cached_property
    def brain(self) -> "Brain[S]":
        """For reading only, as a contest's games share it."""
        return _shared(self.shelf) if self.shelf.content else self.shelf.open()


@lru_cache(maxsize=2)
def _shared(shelf: Shelf) -> "Brain[Any]":
    return shelf.open()


def learner_bots(name: str, game: Game[Any]) -> dict[str, Preset]:
    if not survey(game).duel:
        return {}
    about = (
        "Draws beads from a box for each position. It knows only what `train` and its games have taught it."
    )
    return {"menace": Preset(Menace(Shelf(name, game)), about)}
