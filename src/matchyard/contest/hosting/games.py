"""Plays an open contest: its ladder or its hill, and once it has closed, its final."""

import shutil
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Workers
from matchyard.contest.arena.pool import PATIENCE
from matchyard.contest.arena.runner import Broken, Counted, Run, plan_of
from matchyard.contest.arena.store import Store
from matchyard.contest.hosting import hill, history, published, submissions
from matchyard.contest.hosting.early_games import EarlyGames
from matchyard.contest.hosting.field import Field
from matchyard.contest.hosting.ladder import Ladder
from matchyard.contest.hosting.pickup import LOOK_EVERY, read_open_contest, terms_digest
from matchyard.contest.hosting.published import Stage
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import Enrolled
from matchyard.contest.hosting.unrated_games import UnratedGames
from matchyard.contest.report.stored import published_standings
from matchyard.core.errors import HostError

PUBLISH_EVERY = 0.5  # seconds, and longer where that would take over a tenth of the time
SPARES = 4  # workers, so that slow games hold up nobody else
RESERVE = (
    64 * 2**20
)  # bytes of the contest's disk that games leave for submissions, or a tenth of a small one


class _Schedule:
    """Plays a fixed list of games, as a challenge and the final are."""

    def __init__(self, run: Run, workers: Workers) -> None:
        self._run, self._workers = run, workers
        self._steps: Generator[list[Counted], None, None] | None = None

    def step(self, *, starting: bool = True) -> bool:
        """Waits a moment for games to end. Returns False if none is under way."""
        if not starting:
            self.close()
            return False
        self._steps = self._steps or self._run.steps(self._workers)
        return next(self._steps, None) is not None

    def close(self) -> None:
        steps, self._steps = self._steps, None
        if steps:
            steps.close()


class Games:
    """Call `step` again and again."""

    def __init__(self, registry: Registry, store: Store, jobs: int | None, cluster: str | None) -> None:
        self._registry, self._store, self._jobs, self._cluster = registry, store, jobs, cluster
        self._unrated = UnratedGames(registry, store, Workers(jobs, cluster, SPARES))
        self._early = EarlyGames(registry, store, Workers(jobs, cluster, SPARES))
        self._player: Ladder | _Schedule | None = None
        self._stage: Stage = "ladder"
        self._seen: object = None
        self._entered: object = None
        self._terms_digest: str | None = None
        self._shown: object = None
        self._next_showing = self._next_reading = 0.0
        self._broken: Broken = {}
        self._versions: dict[str, int | None] = {}
        if registry.state().first_game is None:
            registry.set_state(first_game=store.last_game() + 1)

    def step(self) -> bool:
        """Returns False if there is nothing to do for now."""
        self._require_space()
        state = self._registry.state()
        seen = self._registry.field_revision(), state.is_closed
        is_astray = state.terms_digest != self._terms_digest and time.monotonic() > self._next_reading
        if seen != self._seen or is_astray or self._source.is_retry_due:
            self._seen = seen
            self._follow_registry()
        is_busy = self._play(starting=not state.is_paused)
        for others in (self._unrated, self._early):
            is_busy |= others.step(starting=not state.is_paused, patience=0 if is_busy else PATIENCE)
        return is_busy

    def _play(self, *, starting: bool) -> bool:
        assert self._player
        is_busy = self._player.step(starting=starting)
        trouble = self._player.trouble if isinstance(self._player, Ladder) else ""
        self._registry.set_trouble("ladder", trouble)
        self._registry.set_trouble("schedule", self._describe_broken())
        is_resting = starting and not (is_busy or trouble or self._source.trouble)
        if is_resting and self._challenger and self._registry.state().terms_digest == self._terms_digest:
            self._store.commit()
            standings = published_standings(self._store, crossed=0)
            hill.judge(
                self._registry,
                self._store,
                standings,
                self._field,
                self._challenger,
                has_broken=bool(self._broken),
            )
            return True
        shown = self._entered, self._store.count(), is_resting
        if shown == self._shown:
            return is_busy
        if not is_busy or time.monotonic() >= self._next_showing:
            self._publish(is_resting)
            self._shown = shown
            return True  # new ratings may call for more games
        return is_busy

    def close(self) -> None:
        with closing(self._unrated), closing(self._early):
            if self._player:
                self._player.close()

    def _require_space(self) -> None:
        disk = shutil.disk_usage(self._registry.folder)
        if disk.free < min(RESERVE, disk.total // 10):
            raise HostError(
                "The contest's disk is nearly full. What is left is kept for submissions. Free some space."
            )

    def _follow_registry(self) -> None:
        registry, state = self._registry, self._registry.state()
        if state.terms_digest != self._terms_digest:
            self._read_folder()
        field, self._challenger = submissions.playing(registry), None
        plays = {each.id: each.playing or 0 for each in field}  # a version before this one can change nothing
        is_final = state.is_closed and all(
            each.id < plays.get(each.entry, 0) for each in submissions.waiting(registry)
        )
        if state.rules.size:
            field, self._challenger = hill.contestants(registry)
            field += [self._challenger] if self._challenger else []
        stage: Stage = (
            "final" if is_final and not self._challenger else "hill" if state.rules.size else "ladder"
        )
        if stage != self._stage:
            self._broken.clear()
        self._field, self._stage = field, stage
        entered = stage, self._terms_digest, {each.playing for each in field}, self._challenger
        if entered != self._entered or self._source.is_retry_due:
            self._enter(self._source.contest(field, stage), field)
            self._entered, self._shown = entered, None
            registry.set_trouble("builds", self._source.trouble)
        self._early.follow_registry()
        with self._store.changing():  # any other absence can be taken back
            wanted = [each.name for each in submissions.entries(registry) if each.absence != "withdrawn"]
            self._store.drop_unused_data(wanted)
        self._store.commit()

    def _read_folder(self) -> None:
        """The folder may be in mid-edit, so this is called again until it agrees with the registry."""
        contest, self._next_reading = read_open_contest(self._registry.folder), time.monotonic() + LOOK_EVERY
        if (digest := terms_digest(contest)) != self._terms_digest:
            self._source = Field(self._registry, contest, building=not self._cluster)
            self._early_source = Field(self._registry, contest, building=not self._cluster)
            self._terms_digest = digest
            self._broken.clear()

    def _enter(self, contest: Contest, field: list[Enrolled]) -> None:
        versions = {each.name: each.playing for each in field}
        staying = {name for name, version in versions.items() if self._versions.get(name) == version}
        self._broken = {seed: game for seed, game in self._broken.items() if staying.issuperset(game[0])}
        self._versions = versions
        history.note(self._registry, plan := plan_of(contest, 0), field)
        self._unrated.use(contest)
        self._early.begin(self._early_source, [each for each in field if each != self._challenger])
        is_ladder = self._stage == "ladder" or not plan.fills_its_seats
        if not (is_ladder and isinstance(self._player, Ladder)):
            if self._player:
                self._player.close()
            if is_ladder:
                self._player = Ladder(self._store, Workers(self._jobs, self._cluster, SPARES))
            else:
                run = Run(contest, self._store, broken=self._broken)
                spares = SPARES if self._stage == "hill" else 0
                self._player = _Schedule(run, Workers(self._jobs, self._cluster, spares))
        if isinstance(self._player, Ladder):
            self._player.enter(contest, {each.name: each.sharer for each in field})

    def _describe_broken(self) -> str:
        """Tells the host of the games that broke."""
        if not (games := list(self._broken.values())):
            return ""
        counts = Counter(name for names, _ in games for name in set(names)).most_common(5)
        outlook = "The final cannot end without them" if self._stage == "final" else "They score for nobody"
        return (
            f"Games broke off: {', '.join(f'{name} was in {count}' for name, count in counts)}. {outlook}. "
            f"Remove the entry at fault, or start the host again to retry. The last said:\n{games[-1][1]}"
        )

    def _publish(self, is_resting: bool) -> None:
        began = time.monotonic()
        self._store.commit()
        standings = published_standings(self._store, crossed=0)
        if isinstance(self._player, Ladder):
            self._player.rated(standings)
        challenger = self._challenger.name if self._challenger else None
        published.write(
            self._registry, self._stage, standings, self._field, is_resting=is_resting, challenger=challenger
        )
        self._next_showing = began + max(PUBLISH_EVERY, 10 * (time.monotonic() - began))
