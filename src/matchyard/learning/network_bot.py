"""The bot `network`, and the levels that a brain gives. Every command imports this, so it is light."""

import os
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

from msgspec import Struct, structs

from matchyard.core.bot import Analysis, Analyst, Ask, MoveScore, Preset, Role
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.game import Game, Move, S
from matchyard.core.text import counted
from matchyard.search.budget import Budget, Count, Seconds, Spent
from matchyard.search.levels import Careless
from matchyard.search.values import best_score, describe

if TYPE_CHECKING:
    from matchyard.learning.features import Draw
    from matchyard.learning.networks import Network
    from matchyard.learning.tree import Tree

USUAL_NODES = 10_000
NEARLY_EQUAL = 0.01  # with no dice, it picks by chance among such moves, so that its games differ


class Home(Struct, frozen=True):
    """A game, and where its brain is kept: beside the game's file, or else in the user's data folder."""

    text: str
    game: Game[Any]
    board: "Draw | None"
    file: Path | None
    folder: Path = Path()
    """Where a relative path to another brain starts."""
    pinned: tuple[Path, bytes] | None = None
    """A brain as it was read, which later training does not change."""

    @classmethod
    def of(cls, loaded: LoadedGame) -> Self:
        file = Path(loaded.source.path).absolute() if loaded.source else None
        return cls(loaded.text, loaded.game, loaded.definition.board, file)

    @property
    def path(self) -> Path:
        if self.file and self.file.suffix.lower() == ".py":
            options = quote(self.text.partition(":")[2], safe="=,")
            return self.file.with_name(".".join(filter(None, [self.file.stem, options, "brain"])))
        from matchyard.learning.userdata import user_file

        return user_file("networks", self.text, ".brain")

    def read(self, path: Path) -> bytes | None:
        from matchyard.learning.userdata import read_if_there

        return self.pinned[1] if self.pinned and self.pinned[0] == path else read_if_there(path)

    def network(self, content: bytes, path: Path) -> "Network":
        from matchyard.learning.network_files import network_in

        return network_in(content, path, self.text, self.game, self.board)


class NetworkBot(Analyst[S]):
    """Searches with a trained network. It stops at the first of its limits, or after 10,000 positions."""

    home: Any
    """A `Home`."""
    brain: str = ""
    """A file, in place of the game's own brain."""
    seconds: Seconds | None = None
    nodes: Count | None = None

    _steps = 0  # of the game, at the last search

    def __repr__(self) -> str:  # stored results are keyed by it, and the fingerprint stands for the brain
        return f"NetworkBot(seconds={self.seconds}, nodes={self.nodes})"

    @cached_property
    def path(self) -> Path:
        home: Home = self.home
        return home.folder / os.path.expanduser(self.brain) if self.brain else home.path

    def from_folder(self, folder: Path) -> Self:
        """Returns a bot whose `brain` starts from this folder."""
        return structs.replace(self, home=structs.replace(self.home, folder=folder.absolute()))

    def fingerprint(self) -> str:
        """Returns a hash of the brain. From now on this bot and its copies play that brain, anywhere."""
        content = self._content()
        self.home.network(content, self.path)  # so that a contest refuses a bad brain before its first game
        self.home = structs.replace(self.home, pinned=(self.path, content))
        self.brain = str(self.path)
        return sha256(content).hexdigest()

    def analyse(self, ask: Ask[S]) -> Analysis:
        return self._search(ask, every_move=True)

    def chances(self, state: S) -> list[float]:
        """Returns what a position is worth to each seat, from -1 to 1, by a look one step ahead."""
        self._tree.start(state)
        self._tree.search(1)
        return [self._tree.worth(seat) for seat in range(self.home.game.seats)]

    def _search(self, ask: Ask[S], every_move: bool) -> Analysis:
        budget = Budget(self.nodes or (None if self.seconds else USUAL_NODES), self.seconds)
        self._tree.move_to(ask.state, () if every_move else ask.history[self._steps :])
        self._steps = len(ask.history)
        return _analysis(self._tree, ask, budget, every_move)

    def decide(self, ask: Ask[S]) -> Move:
        if "_tree" not in self.__dict__ and not self.brain and self.home.read(self.path) is None:
            ask.say("I have no brain yet, so I play at random. Train me!")
            return ask.rng.choice(ask.legal)
        found = self._search(ask, every_move=False)
        best = best_score(found)
        basis = "proven" if best.result else "by the network"
        ask.say(
            f"{best.move}: {describe(best)}, {basis} ({counted(found.nodes, 'position')}).",
            best.result or "estimate",
        )
        return best.move

    def _content(self) -> bytes:
        content: bytes | None = self.home.read(self.path)
        if content is None:
            name, *options = self.home.text.partition(":")
            game = f"{self.home.file or name}{''.join(options)}"
            brain = f" --brain {self.path}" * bool(self.brain)
            raise Mistake(
                f"{self.path}: there is no such brain. Make it: matchyard train {game} --bot network{brain}"
            )
        return content

    @cached_property
    def _tree(self) -> "Tree":
        from matchyard.learning.tree import Tree

        return Tree(self.home.game, self.home.network(self._content(), self.path), self.home.board)


def _analysis(tree: "Tree", ask: Ask[Any], budget: Budget, every_move: bool) -> Analysis:
    """Searches the tree's root. Every move is judged once, whatever the budget."""
    with suppress(Spent):
        while judged := tree.search(1 + min(budget.nodes, budget.nodes_left, 300) // 30, every_move):
            budget.spend(judged)
    children = tree.children(ask.seat)
    scores = {}
    for move, worth, _, plies in children:
        scores[move] = MoveScore(move, min(max(worth, -1), 1) or 0.0)
        if plies and not ask.game.for_points and abs(worth) == 1 and ask.game.seats > 1:
            scores[move] = MoveScore(move, worth, "win" if worth > 0 else "loss", 1 if plies == 1 else None)
        elif plies and not worth and ask.game.traits.duel and tree.is_luckless:
            scores[move] = MoveScore(move, 0.0, "draw")
    best = children[tree.pick(ask.rng, NEARLY_EQUAL * tree.is_luckless)][0]
    return Analysis(best, tuple(scores[move] for move in ask.legal), budget.nodes, budget.seconds)


def brain_warning(loaded: LoadedGame) -> str | None:
    """Says why the game's own brain gives it nothing, if it has one that does not fit."""
    home = Home.of(loaded)
    if "network" not in loaded.bots or not os.path.isfile(home.path):
        return None
    found = or_mistake(NetworkBot[Any](home).fingerprint)
    return str(found) if isinstance(found, Mistake) else None


def network_bots(loaded: LoadedGame) -> dict[str, Preset]:
    """Returns `network`, given a game with only its own bots.

    A sound brain gives the game its levels and its judge. One with levels of its own keeps its own first.
    """
    home = Home.of(loaded)
    bot = NetworkBot[Any](home)
    about = "Judges positions with a network that learnt the game by playing itself."
    try:
        if not os.path.isfile(bot.path):
            return {"network": Preset(bot, f"{about} Until it is trained, it plays at random.")}
        home.network(home.read(bot.path) or b"", bot.path)
    except Exception:  # `network` itself says why, and a broken game must load so that `check` can
        return {"network": Preset(bot, f"{about} Its brain does not fit this game.")}
    if loaded.levels(1, 5):
        return {"network": Preset(bot, about, Role(analyst="estimating"))}
    glance = NetworkBot[Any](home, nodes=1)
    return {
        "easy": Preset(Careless(glance, 0.6), "Has a trained eye, but mostly plays at random."),
        "medium": Preset(
            Careless(glance, 0.2), "Plays what its network likes at a glance, and slips at times."
        ),
        "hard": Preset(NetworkBot(home, nodes=100), "Looks a few moves ahead with its network."),
        "expert": Preset(bot, "Searches deeply with its network."),
        "network": Preset(bot, about, Role(analyst="strongest")),
    }
