"""The public functions that play contests, as in `from matchyard import match`."""

import copy
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matchyard.authoring import AnyGame, loaded_game, require_counts
from matchyard.contest import formats
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.folder import Named, contest_between, place_to_keep, read_contest
from matchyard.contest.arena.runner import Run
from matchyard.contest.arena.store import Store
from matchyard.contest.entries.entry import Entry, InProcessBot, Limits
from matchyard.contest.experiments.comparison import MAX_GAMES, compare_bots, comparison_contest
from matchyard.contest.experiments.hypotheses import Comparison, Hypotheses, decide
from matchyard.contest.formats.base import Format, Terms
from matchyard.contest.formats.game import GameFormat
from matchyard.contest.hosting.registry import refuse_hosted
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.bot import Bot, Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake

if TYPE_CHECKING:
    from matchyard.contest.report.standings import Standings

Where = str | os.PathLike[str]
AnyBot = Where | Bot[Any] | Callable[[], Bot[Any]]
"""A BOT as on the command line, a class or a function that makes a bot, or a bot to copy for each game."""


def match(
    game: AnyGame,
    bots: Iterable[AnyBot] | Mapping[str, AnyBot],
    *,
    games: int | None = None,
    move_time: float = 1.0,
    opening: int = 0,
    gauntlet: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    keep: Where | None = None,
    confined: bool = True,
) -> "Standings":
    """Plays a round robin, or with `gauntlet` the first bot against the rest. A mapping names the bots."""
    require_counts(games=(games, 1), opening=(opening, 0), jobs=(jobs, 1))
    named = _named(bots)
    format, terms = _format(game, len(named)), _terms(move_time, confined, opening)
    contest = contest_between(_bots(named, format), format, terms, games=games, gauntlet=gauntlet, seed=seed)
    return _play(contest, _keeping(keep), jobs)


def run(folder: Where, *, jobs: int | None = None, confined: bool = True) -> "Standings":
    """Plays what is missing of the contest in a folder."""
    require_counts(jobs=(jobs, 1))
    refuse_hosted(Path(folder))
    return _play(read_contest(Path(folder), confined=confined), Path(folder), jobs)


def compare(
    game: AnyGame,
    new: AnyBot,
    old: AnyBot,
    *,
    games: int = MAX_GAMES,
    elo0: float = 0,
    elo1: float = 20,
    move_time: float = 1.0,
    opening: int | None = None,
    benchmark: Where | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    keep: Where | None = None,
    confined: bool = True,
) -> Comparison:
    """Plays pairs of games until it is clear whether `new` is stronger than `old`.

    In a game for points, both also play the entries of the contest in `benchmark`.
    """
    require_counts(games=(games, 2), opening=(opening, 0), jobs=(jobs, 1))
    format, terms, hypotheses = _format(game, 2), _terms(move_time, confined), Hypotheses(elo0, elo1)
    if format.takes_benchmark:
        raise Mistake(f"{format.name} is compared against a benchmark. Use `matchyard compare --benchmark`.")
    bots, folder = _bots(_named([new, old]), format), None if benchmark is None else Path(benchmark)
    contest = comparison_contest(bots, format, terms, games, opening, folder, seed).admitted(jobs)
    with Store.open(_keeping(keep)) as store:
        return decide(compare_bots(contest, store, hypotheses, jobs))


def _play(contest: Contest, folder: Path | None, jobs: int | None) -> "Standings":
    contest = contest.admitted(jobs)
    with Store.open(folder) as store:
        with closing(Run(contest, store).missing(jobs)) as games:
            played = sum(game.was_played for game in games)
        from matchyard.contest.report.standings import standings  # numpy is slow, and a game needs none

        return standings(store, played)


def _terms(move_time: float, confined: bool, opening: int = 0) -> Terms:
    if not 0.001 <= move_time <= 3600:
        raise Mistake(f"move_time must be from 0.001 to 3600 seconds, not {move_time}.")
    return Terms(limits=Limits(move_time), access=Access(confined), opening=opening)


def _keeping(keep: Where | None) -> Path | None:
    return None if keep is None else place_to_keep(Path(keep))


def _format(game: AnyGame, entries: int) -> Format:
    if isinstance(game, str | os.PathLike):
        return formats.find(os.fspath(game), entries=entries)
    return GameFormat(loaded_game(game))


def _named(bots: Iterable[AnyBot] | Mapping[str, AnyBot]) -> list[tuple[str | None, AnyBot]]:
    if isinstance(bots, str):
        raise Mistake(f'bots must be a list, such as ["{bots}", "random"].')
    return list(bots.items()) if isinstance(bots, Mapping) else [(None, bot) for bot in bots]


def _bots(named: list[tuple[str | None, AnyBot]], format: Format) -> list[Named]:
    """Returns each bot as a BOT's text or as an entry, with its name if it was given one."""
    made = {id(bot): _text_or_entry(bot, format) for _, bot in named}
    return [(name, made[id(bot)]) for name, bot in named]


def entry_for(bot: AnyBot, loaded: LoadedGame) -> Entry:
    found = _text_or_entry(bot, format := GameFormat(loaded))
    return format.read_entry(found, Terms()) if isinstance(found, str) else found


class _Maker:
    """Makes a script's bot for each game.

    Nothing shows whether such a bot has changed, as its class may have been edited in a notebook. So its
    repr, which keys its stored games, is new each time.
    """

    def __init__(self, bot: Any) -> None:
        self._bot, self._token = bot, secrets.token_hex()

    def __call__(self) -> Any:
        is_bot = hasattr(self._bot, "choose") and not isinstance(self._bot, type)
        return copy.deepcopy(self._bot) if is_bot else self._bot()

    def __repr__(self) -> str:
        return self._token


def _text_or_entry(bot: Any, format: Format) -> str | InProcessBot:
    if isinstance(bot, str | os.PathLike):
        return bot if isinstance(bot, str) else os.path.join(".", bot)  # a Path is never a built-in's name
    name = getattr(bot, "__name__", type(bot).__name__)
    if format.game is None:
        raise Mistake(f"{name} cannot play in {format.name}, whose entries are files.")
    if isinstance(bot, type) and issubclass(bot, Builtin):
        bot = bot()
    if isinstance(bot, Builtin):
        return InProcessBot(name, bot)
    advice = (
        "A bot is a name, a path, an object with choose(ask), or makes one when called with no arguments."
    )
    try:
        made = (maker := _Maker(bot))()
    except TypeError as error:
        raise Mistake(f"{name} cannot play: {error}. {advice}") from error
    if not hasattr(made, "choose"):
        raise Mistake(f"{name} has no method choose. {advice}")
    return InProcessBot(name, maker)
