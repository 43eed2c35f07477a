"""Plays pairs of games until a sequential test can say whether a new bot is stronger than an old one."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from random import Random
from statistics import fmean
from typing import Any

from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.folder import Named, contest_between
from matchyard.arena.plan import Schedule
from matchyard.arena.runner import Counted, Run
from matchyard.arena.store import Store
from matchyard.arena.store.rows import Summary
from matchyard.core.bot import Builtin
from matchyard.core.errors import Mistake
from matchyard.core.game import Game
from matchyard.core.moves import position
from matchyard.core.record import Record
from matchyard.core.referee import Referee
from matchyard.entries.entry import Entry, InProcessBot
from matchyard.experiments.hypotheses import CUT_SHORT, Comparison, Hypotheses
from matchyard.formats.base import Format, Terms

MAX_GAMES = 10_000
WANTED_OPENINGS = 5_000  # one for each pair of a test that runs to its cap
LONGEST_OPENING = 0.4  # as a share of a random game, so that the bots still decide it

Played = tuple[Summary, Record]


def paired_contest(
    bots: Sequence[Named], format: Format, terms: Terms, games: int, opening: int | None, seed: int | None
) -> Contest:
    """A contest between the new bot and the old, whose schedule is pairs of games with the seats swapped."""
    if format.seats != 2:
        raise Mistake(f"a comparison needs a game for two, and {format.text} has {format.seats} seats.")
    return with_opening(contest_between(bots, format, terms, games=games - games % 2, seed=seed), opening)


def with_opening(contest: Contest, opening: int | None) -> Contest:
    """The contest with so many random moves at the start, or with None as many as suit its game."""
    if opening and contest.terms.openings:
        raise Mistake("give --opening or --openings, not both.")
    if opening is None and not contest.terms.openings and (loaded := contest.format.game):
        able = all(program.takes_openings(loaded) for program in contest.programs)
        opening = usual_opening(loaded.game) if able and not contest.format.for_points else 0
    return structs.replace(contest, terms=structs.replace(contest.terms, opening=opening or 0))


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


def compare_bots(
    contest: Contest, store: Store, hypotheses: Hypotheses, jobs: int | None = None
) -> Generator[Comparison, None, None]:
    """Plays an admitted `paired_contest`, and yields the comparison after each pair."""
    run = Run(contest, store)
    evidence = _Evidence(contest, hypotheses, store.plan.seed)
    try:
        with closing(run.games(jobs)) as counted:
            games = map(store.game, in_order(counted))
            for pair in zip(games, games, strict=True):
                evidence.add(pair)
                yield evidence.comparison()
                if evidence.exhausted:
                    break
    finally:
        if evidence.games:  # so that a review shows just the games that counted
            Run(structs.replace(contest, schedule=Schedule(evidence.games)), store)


def in_order(counted: Iterator[Counted]) -> Iterator[int]:
    """The games' ids in schedule order. In the order of finishing, quick games would count first."""
    early: dict[int, int] = {}
    due = 0
    for each in counted:
        early[each.position] = each.game
        while due in early:
            yield early.pop(due)
            due += 1


class Faults:
    """Counts the faults of the compared bots, and describes the first of each."""

    def __init__(self, names: Sequence[str]) -> None:
        self._kinds = {name: Counter[str]() for name in names}
        self.first: dict[str, str] = {}

    def add(self, summary: Summary, record: Record) -> None:
        for fault in record.faults:
            if (name := summary.names[fault.seat]) in self._kinds:
                self._kinds[name][fault.kind] += 1
                last_words = "".join(f" ({line.strip()})" for line in fault.stderr.strip().splitlines()[-1:])
                self.first = {name: f"{fault.kind}: {fault.detail}{last_words}"} | self.first

    def counts(self) -> dict[str, dict[str, int]]:
        return {name: dict(kinds) for name, kinds in self._kinds.items()}


class _Evidence:
    def __init__(self, contest: Contest, hypotheses: Hypotheses, seed: int) -> None:
        self._loaded, self._opening, self._seed = contest.format.game, contest.terms.opening, seed
        self._new, self._old = (entry.name for entry in contest.entries)
        self._twins = same_bot(*contest.entries)
        self._hypotheses, self._max_games = hypotheses, contest.schedule.games
        self._seen: set[int] = set()
        self._repeats = 0  # since the last pair that was new
        self._pairs = [0] * 5
        self._faults = Faults([self._new, self._old])
        self.games = 0

    @property
    def exhausted(self) -> bool:
        """The more pairs are known, the more repeats in a row it takes to show that few are left."""
        return self._repeats >= min(20 + len(self._seen), 200)

    def add(self, pair: tuple[Played, Played]) -> None:
        self.games += 2
        for summary, record in pair:
            self._faults.add(summary, record)
        played = hash(tuple(self._as_played(*game) for game in pair))
        self._repeats = self._repeats + 1 if played in self._seen else 0
        self._seen.add(played)
        points = sum(summary.outcome.share(summary.names.index(self._new)) for summary, _ in pair)
        self._pairs[round(2 * points)] += 1

    def _as_played(self, summary: Summary, record: Record) -> object:
        """Two openings that reach one position in different orders are the same start."""
        if self._loaded is None:  # with no moves to go by, only a transcript or the seed tells games apart
            return record.transcript or summary.seed
        start = position(self._loaded.game, record.moves[: record.opening])
        return start, tuple(record.moves[record.opening :]), record.outcome.places

    def comparison(self) -> Comparison:
        # To drop repeats would hide a bot's commonest way to lose. They shape the score, but add no weight.
        counts = [count * len(self._seen) / sum(self._pairs) for count in self._pairs]
        result = structs.replace(
            self._hypotheses.weigh(counts, self._seed, twins=self._twins),
            games=self.games,
            distinct_games=2 * len(self._seen),
            pairs=list(self._pairs),
            faults=self._faults.counts(),
            first_faults=self._faults.first,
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
        elif self.games == self._max_games and result.verdict == "undecided" and not self._twins:
            text += f". {CUT_SHORT}"
        return structs.replace(result, sentence=f"{text}.")


def same_bot(one: Entry, other: Entry) -> bool:
    """Whether two entries differ in name alone."""
    if isinstance(one, InProcessBot) and isinstance(other, InProcessBot):
        comparable = isinstance(one.bot, Builtin) and type(one.bot) is type(other.bot)
        if not comparable:
            return one.bot is other.bot
    return structs.replace(one, name="").digest() == structs.replace(other, name="").digest()
