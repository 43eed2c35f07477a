"""Finds better values for a bot's options, and then measures their gain on fresh games."""

import math
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple
from platformdirs import user_cache_path

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Dispatcher, Workers
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.entries.entry import digest_of
from matchyard.contest.experiments.variants import Game, Scored, Values, Variants, play_game, seatings
from matchyard.contest.formats.base import Seeds
from matchyard.core.seeds import derive
from matchyard.core.text import counted
from matchyard.learning.userdata import read_if_there, write_atomically
from matchyard.stats.elo import difference
from matchyard.stats.means import mean_score
from matchyard.stats.spsa import Spsa

SEARCH_SHARE = 0.75  # of the budget. The rest measures the result
SAVE_EVERY = 5.0  # seconds

Unit = Literal["Elo", "points a game", "% of the score"]


class Tuned(Struct, frozen=True, kw_only=True):
    """The field names are the keys of `--json`."""

    best: dict[str, float]
    start: dict[str, float]
    gain: float
    low: float
    high: float
    unit: Unit
    games: int
    """The fresh ones, which measured the gain."""
    distinct_games: int
    search_games: int
    faults: int
    seed: int
    sentence: str


class _Progress(Struct):
    """All that it takes to go on."""

    seed: int
    seconds: float = 0.0
    leads: list[float] = field(default_factory=list)
    """The result of each trial of the search."""
    fresh: list[tuple[float, str]] = field(default_factory=list)
    """The result of each trial of the best values against the first, and a hash of how it went."""
    faults: int = 0
    first_fault: str = ""


class Tuning:
    """It keeps its progress in the user's cache until it has finished, so the same job goes on from there."""

    def __init__(
        self, contest: Contest, variants: Variants, games: int | None, seconds: float | None
    ) -> None:
        """`contest` is admitted, and has the bot and then any rivals. It ends at either limit."""
        self._contest, self._variants = contest, variants
        self._rivals, seats = [entry.name for entry in contest.entries[1:]], contest.format.seats
        plan = plan_of(contest, 0)
        self._for_points = plan.for_points or seats == 1
        seated = seatings(0, seats, self._rivals, self._for_points)
        self._games_each, self._seats_each = len(seated), sum(each.count(0) for each in seated)
        self._most_trials, self._most_seconds = (games or math.inf) / self._games_each, seconds or math.inf
        key = digest_of(
            plan.terms, plan.versions, self._rivals, variants.ranges, variants.start, contest.seed
        )
        self._path = user_cache_path("matchyard") / "tuning" / f"{key}.json"
        self._progress = _Progress(secrets.randbits(63) if contest.seed is None else contest.seed)
        with suppress(msgspec.DecodeError):
            self._progress = msgspec.json.decode(read_if_there(self._path) or b"", type=_Progress)
        self._search = Spsa(list(variants.ranges.values()), variants.start, self._progress.seed)
        self._sizes = self._learnt = 0.0
        for lead in self._progress.leads:
            self._learn(lead)
        self._best = tuple(self._search.best()) if self._progress.fresh else None  # once the search is over
        self._unstarted: deque[Game] = deque()
        self._open: dict[int, dict[int, Scored]] = {}  # the results so far of each trial under way, in order

    @property
    def games(self) -> int:
        return self._games_each * (len(self._progress.leads) + len(self._progress.fresh))

    def run(self, jobs: int | None, show: Callable[[str], None] = lambda text: None) -> Tuned:
        self._started = self._saved = time.monotonic()
        self._started -= self._progress.seconds
        work, self._show = partial(play_game, self._variants, self._for_points), show
        try:
            with closing(Dispatcher(self, work, Scored, Workers(jobs))) as dispatcher:
                dispatcher.move_to(self._contest)
                while dispatcher.step():
                    if time.monotonic() > self._saved + SAVE_EVERY:
                        self._save()
        except BaseException:
            self._save()
            raise
        self._path.unlink(missing_ok=True)
        assert self._best
        return self._verdict(self._best)

    def next_task(self) -> Game | None:
        """Hands out the search's trials, and once those have all ended, the trials of the best values."""
        if not self._unstarted:
            trial = len(self._progress.leads) + len(self._progress.fresh) + len(self._open)
            if not (self._best or self._open or self._is_wanted(trial)):
                self._best = tuple(self._search.best())
            if self._is_wanted(trial) and (self._best or self._search.is_ready(trial)):
                self._open[trial] = {}
                self._unstarted += self._games(trial, self._best)
        return self._unstarted.popleft() if self._unstarted else None

    def _is_wanted(self, trial: int) -> bool:
        first, share = (len(self._progress.leads), 1) if self._best else (0, SEARCH_SHARE)
        return trial == first or (trial + 1 <= share * self._most_trials and self._used_time() < share)

    def ended(self, task: Game, result: Scored | Exception) -> None:
        """Takes the trials' results in their order, so that a seed repeats the search."""
        if isinstance(result, Exception):
            raise result
        self._open[task.trial][task.number] = result
        while self._open and len(self._open[due := next(iter(self._open))]) == self._games_each:
            lead, moves_hash = self._result([each for _, each in sorted(self._open.pop(due).items())])
            if self._best:
                self._progress.fresh.append((lead, moves_hash))
                self._show(self._status(f"measuring {self._written(self._best)}"))
            else:
                self._progress.leads.append(lead)
                self._learn(lead)
                self._show(self._status(f"near {self._written(tuple(self._search.best(latest=100)))}"))

    def _learn(self, lead: float) -> None:
        """Points have no scale of their own, so they are measured against the leads so far."""
        self._sizes, self._learnt = self._sizes + abs(lead), self._learnt + 1
        if self._for_points and lead:
            lead = min(max(lead / (2 * self._sizes / self._learnt), -2), 2)
        self._search.add(lead)

    def _games(self, trial: int, best: Values | None) -> list[Game]:
        """All the games of a trial have the same opening, map and dice."""
        first, second = (best, self._variants.start) if best else self._search.sides(trial)
        seed = self._progress.seed
        seeds = Seeds(derive(seed, "game", trial), derive(seed, "opening", trial), trial)
        seated = seatings(trial, self._contest.format.seats, self._rivals, self._for_points)
        return [Game(trial, at, (tuple(first), tuple(second)), each, seeds) for at, each in enumerate(seated)]

    def _result(self, games: list[Scored]) -> tuple[float, str]:
        for fault in (fault for game in games for fault in game.faults):
            self._progress.faults += 1
            self._progress.first_fault = self._progress.first_fault or fault
        lead = sum(game.lead for game in games) / self._seats_each
        return lead, digest_of(*(game.moves_hash for game in games))

    def _used_time(self) -> float:
        return (time.monotonic() - self._started) / self._most_seconds

    def _status(self, doing: str) -> str:
        used = max(self._used_time(), self.games / self._games_each / self._most_trials)
        faults = f", {counted(self._progress.faults, 'fault')}" * bool(self._progress.faults)
        return f"{min(used, 1):4.0%}  {counted(self.games, 'game')}{faults}: {doing}"

    def _save(self) -> None:
        self._saved = time.monotonic()
        self._progress.seconds = self._saved - self._started
        if self.games:
            write_atomically(self._path, msgspec.json.encode(self._progress))

    def _written(self, values: Values) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self._variants.ranges, values, strict=True))

    def _gain(self) -> tuple[Unit, list[float]]:
        """Returns the gain and its interval. Repeats are evidence only if the trials show luck."""
        leads = [lead for lead, _ in self._progress.fresh]
        distinct, contest = len({moves_hash for _, moves_hash in self._progress.fresh}), self._contest
        seated = (contest.format.seats, len(self._rivals)) if self._rivals else ()
        starts = math.lcm(*seated, len(contest.terms.openings) or 1)  # without luck, each gives one trial
        weight = 1 if distinct > starts else distinct / len(leads)
        if self._contest.format.seats == 2 and not self._rivals and not self._for_points:
            counts = Counter(round(2 * lead + 2) for lead in leads)
            found = difference([weight * counts[score] for score in range(5)])
            return "Elo", [round(each, 1) for each in astuple(found)]
        sums = weight * len(leads), weight * sum(leads), weight * sum(lead**2 for lead in leads)
        mean = astuple(mean_score(*sums, extremes=(min(leads), max(leads)) if self._for_points else (-1, 1)))
        if self._for_points:
            return "points a game", [round(each, 3) for each in mean]
        return "% of the score", [round(100 * each, 1) for each in mean]

    def _verdict(self, best: Values) -> Tuned:
        progress, variants, (unit, (gain, low, high)) = self._progress, self._variants, self._gain()
        games = self._games_each * len(progress.fresh)
        distinct = self._games_each * len({moves_hash for _, moves_hash in progress.fresh})
        claim = "stronger" if low > 0 else "not clearly stronger"
        repeats = f", {distinct:,} of them distinct" * (distinct < games)
        measured = f"{gain:+g} {unit} (95% interval {low:+g} to {high:+g}) in {games:,} fresh games{repeats}."
        finding = f"That is {claim} than {self._written(variants.start)}: {measured}"
        if best == variants.start or gain < 0:
            finding = "Those are the starting values."
            if best != variants.start:
                finding += f" The search's choice, {self._written(best)}, did worse: {measured}"
            best, gain, low, high = variants.start, 0.0, 0.0, 0.0
        lines = [f"The best values found are {variants.text(best)}", finding]
        if progress.faults:
            lines.append(f"It had {counted(progress.faults, 'fault')}. The first was {progress.first_fault}")
        return Tuned(
            best=dict(zip(variants.ranges, best, strict=True)),
            start=dict(zip(variants.ranges, variants.start, strict=True)),
            gain=gain,
            low=low,
            high=high,
            unit=unit,
            games=games,
            distinct_games=distinct,
            search_games=self._games_each * len(progress.leads),
            faults=progress.faults,
            seed=progress.seed,
            sentence="\n".join(lines),
        )
