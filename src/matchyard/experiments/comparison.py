"""Plays pairs of games until a sequential test can say whether a new bot is stronger than an old one."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from random import Random
from statistics import fmean
from typing import Any

import msgspec
from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.runner import play_missing
from matchyard.arena.store import Finished, Store, Summary
from matchyard.core.bot import Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Game
from matchyard.core.moves import position
from matchyard.core.record import Record
from matchyard.core.referee import Referee
from matchyard.entries.entry import Entry, InProcessBot, Limits, Program
from matchyard.experiments.hypotheses import CUT_SHORT, Comparison, Hypotheses
from matchyard.sandbox.sandbox import Access

MOST_GAMES = 10_000
WANTED_OPENINGS = 5_000  # one for each pair of a test that runs to its cap
LONGEST_OPENING = 0.4  # as a share of a random game, so that the bots still decide it

Played = tuple[Summary, Record]


def paired_contest(
    loaded: LoadedGame,
    new: Entry,
    old: Entry,
    *,
    games: int = MOST_GAMES,
    opening: int | None = None,
    seed: int | None = None,
    limits: Limits,
    access: Access,
) -> Contest:
    if loaded.game.seats != 2:
        raise Mistake(f"a comparison needs a game for two, and {loaded.text} has {loaded.game.seats} seats.")
    if opening is None:
        able = all(each.takes_openings(loaded) for each in (new, old) if isinstance(each, Program))
        opening = usual_opening(loaded.game) if able else 0
    return Contest(
        game=loaded,
        entries=(new, old),
        games=games - games % 2,
        opening=opening,
        seed=seed,
        limits=limits,
        access=access,
    )


def usual_opening(game: Game[Any]) -> int:
    """The fewest random moves that give each pair a start of its own. Dice do that with none."""
    if game.traits.chance:
        return 0
    rng, lengths, needed = Random(0), [], []
    for _ in range(20):
        referee, moves, openings, enough = Referee(game, 0), 0, 1, 0
        while referee.waiting and moves < 100:
            choice = referee.waiting[0]
            referee.move(choice.seat, rng.choice(choice.moves))
            moves += 1
            if openings < WANTED_OPENINGS:
                openings, enough = openings * len(choice.moves), moves
        lengths.append(moves)
        needed.append(enough)
    return round(min(fmean(needed), LONGEST_OPENING * fmean(lengths)))


def compare(
    contest: Contest,
    store: Store,
    hypotheses: Hypotheses,
    *,
    jobs: int | None = None,
    watch: Callable[[Comparison], None] = lambda so_far: None,
) -> Comparison:
    """Plays a contest from `paired_contest`. `watch` is called after each pair."""
    with closing(play_missing(contest, store, jobs=jobs)) as playing:
        evidence = _Evidence(contest, hypotheses, store.plan.seed)
        games = _in_order(store, playing)
        try:
            for pair in zip(games, games, strict=True):
                evidence.add(pair)
                watch(so_far := evidence.comparison())
                if so_far.verdict != "undecided" or evidence.exhausted:
                    break
        finally:
            if evidence.games:  # so that a review shows just the games that counted
                store.begin(structs.replace(store.plan, games=evidence.games))
    return evidence.comparison()


def _in_order(store: Store, playing: Iterator[Finished]) -> Iterator[Played]:
    """The games by number, stored or new. In the order of finishing, quick games would count first."""
    plan = store.plan
    (pairing,) = plan.pairings
    stored = {summary.seed: game for game, summary in store.summaries()}
    early: dict[int, Finished] = {}
    for number in range(plan.games):
        if stored and (game := stored.get(plan.fixture(pairing, number).seed)):
            yield store.game(game)
            continue
        while number not in early:
            finished = next(playing)
            early[finished.fixture.number] = finished
        finished = early.pop(number)
        yield finished.summary, msgspec.json.decode(zlib.decompress(finished.record), type=Record)


class _Evidence:
    def __init__(self, contest: Contest, hypotheses: Hypotheses, seed: int) -> None:
        assert isinstance(contest.game, LoadedGame)
        self._game, self._opening, self._seed = contest.game.game, contest.opening, seed
        self._new, self._old = (entry.name for entry in contest.entries)
        self._twins = same_bot(*contest.entries)
        self._hypotheses, self._most = hypotheses, contest.games
        self._seen: set[int] = set()
        self._repeats = 0  # since the last pair that was new
        self._pairs = [0] * 5
        self._faults: dict[str, Counter[str]] = {self._new: Counter(), self._old: Counter()}
        self._first_faults: dict[str, str] = {}
        self.games = 0

    @property
    def exhausted(self) -> bool:
        """The more pairs are known, the more repeats in a row it takes to show that few are left."""
        return self._repeats >= min(20 + len(self._seen), 200)

    def add(self, pair: tuple[Played, Played]) -> None:
        self.games += 2
        for summary, record in pair:
            for fault in record.faults:
                name = summary.names[fault.seat]
                self._faults[name][fault.kind] += 1
                last_words = "".join(f" ({line.strip()})" for line in fault.stderr.strip().splitlines()[-1:])
                self._first_faults.setdefault(name, f"{fault.kind}: {fault.detail}{last_words}")
        course = hash(tuple(self._course(record) for _, record in pair))
        self._repeats = self._repeats + 1 if course in self._seen else 0
        self._seen.add(course)
        points = sum(summary.outcome.share(summary.names.index(self._new)) for summary, _ in pair)
        self._pairs[round(2 * points)] += 1

    def _course(self, record: Record) -> object:
        """Two openings that reach one position in different orders are the same start."""
        start = position(self._game, record.moves[: record.opening])
        return start, tuple(record.moves[record.opening :]), record.outcome.places

    def comparison(self) -> Comparison:
        # To drop repeats would hide a bot's commonest way to lose. They shape the score, but add no weight.
        counts = [count * len(self._seen) / sum(self._pairs) for count in self._pairs]
        result = structs.replace(
            self._hypotheses.weigh(counts, self._seed, twins=self._twins),
            games=self.games,
            distinct_games=2 * len(self._seen),
            pairs=list(self._pairs),
            faults={name: dict(kinds) for name, kinds in self._faults.items()},
            first_faults=dict(self._first_faults),
            opening=self._opening,
        )
        text = self._hypotheses.claim(result, self._new, self._old, twins=self._twins)
        text += f" after {result.games:,} games"
        if result.distinct_games < result.games:
            text += f", {result.distinct_games:,} of them distinct"
        if self.exhausted and result.verdict == "undecided":
            text += (
                f". The last {self._repeats} pairs only repeated earlier ones, which is no evidence. "
                "It takes a longer opening, or bots that vary their play"
            )
        elif self.games == self._most and result.verdict == "undecided" and not self._twins:
            text += f". {CUT_SHORT}"
        return structs.replace(result, sentence=f"{text}.")


def same_bot(one: Entry, other: Entry) -> bool:
    """Whether two entries differ in name alone."""
    if isinstance(one, InProcessBot) and isinstance(other, InProcessBot):
        comparable = isinstance(one.bot, Builtin) and type(one.bot) is type(other.bot)
        if not comparable:
            return one.bot is other.bot
    return structs.replace(one, name="").digest() == structs.replace(other, name="").digest()
