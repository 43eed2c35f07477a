"""The two ways to weigh a comparison: by who wins, or in a game for points, by how much each bot scores."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.store.rows import Summary
from matchyard.contest.entries.entry import Entry, InProcessBot
from matchyard.contest.experiments.hypotheses import CUT_SHORT, Comparison, Hypotheses, plain_claim
from matchyard.contest.report.luck import MIN_REPEATS
from matchyard.core.moves import position
from matchyard.core.record import Record
from matchyard.stats.means import mean_score
from matchyard.stats.sprt import NORMAL_ELO, normalised_ratio

Lap = Sequence[tuple[Summary, Record]]


def lap_games(entries: int, self_play: bool) -> int:
    """Counts a lap's games: a pair between the two bots, and a pair for each with every other rival."""
    return 2 * (2 * (entries - 2 + self_play) + 1)


class Pairs:
    """Counts the pairs of games by the new bot's score in them."""

    def __init__(self, contest: Contest, hypotheses: Hypotheses, seed: int) -> None:
        self._loaded, self._hypotheses, self._seed = contest.format.game, hypotheses, seed
        self._new, self._old = (entry.name for entry in contest.entries)
        self._twins = same_bot(*contest.entries)
        self._seen: set[int] = set()
        self._starts: dict[object, list[int]] = defaultdict(list)  # the pairs that came from each
        self._lucky: set[object] = set()  # the starts from which different pairs have come
        self._evidence = 0  # in pairs
        self._repeats = 0  # since the last pair that was evidence
        self._pairs = [0] * 5

    @property
    def exhausted(self) -> bool:
        """The more pairs are known, the more repeats in a row it takes to show that few are left."""
        return self._repeats >= min(20 + len(self._seen), 200)

    def add(self, pair: Lap, games: int, *, at_limit: bool) -> Comparison:
        """Returns the comparison after this pair, which makes so many `games`."""
        starts, courses = zip(*(self._as_played(*game) for game in pair), strict=True)
        self._count(starts, hash((starts, courses)))
        points = sum(summary.outcome.share(summary.names.index(self._new)) for summary, _ in pair)
        self._pairs[round(2 * points)] += 1
        # To drop repeats would hide a bot's commonest way to lose. They always shape the score.
        counts = [count * self._evidence / sum(self._pairs) for count in self._pairs]
        result, distinct = self._hypotheses.weigh(counts, self._seed, twins=self._twins), 2 * len(self._seen)
        claim = self._hypotheses.claim(result, self._new, self._old, twins=self._twins)
        text = f"{claim} after {games:,} games"
        if 2 * self._evidence < games:
            text += f", {distinct:,} of them distinct"
        if self.exhausted and result.verdict == "undecided":
            text += (
                f". The last {self._repeats} pairs only repeated earlier ones, which is no evidence. "
                "It takes a longer opening, or bots that vary their play"
            )
        elif at_limit and result.verdict == "undecided" and not self._twins:
            text += f". {CUT_SHORT}"
        return structs.replace(
            result, sentence=f"{text}.", games=games, distinct_games=distinct, pairs=list(self._pairs)
        )

    def _count(self, start: object, played: int) -> None:
        """A repeat is evidence only from a start that has also led to another pair, which shows luck."""
        self._seen.add(played)
        earlier, before = self._starts[start], self._evidence
        if start in self._lucky or not earlier:
            self._evidence += 1
        elif played != earlier[0]:
            self._lucky.add(start)
            self._evidence += len(earlier)
        earlier.append(played)
        self._repeats = self._repeats + 1 if self._evidence == before else 0

    def _as_played(self, summary: Summary, record: Record) -> tuple[object, object]:
        """Returns a game's start and its course.

        Two openings that reach one position in different orders are the same start.
        """
        if self._loaded is None:  # with no moves to go by, only a transcript or the seed tells games apart
            return None, record.transcript or summary.seed
        start = position(self._loaded.game, record.moves[: record.opening])
        return start, (tuple(record.moves[record.opening :]), record.outcome.places)


class Leads:
    """Sums the new bot's leads in points against each rival, since to beat a bot is not to outscore it."""

    exhausted = False

    def __init__(self, contest: Contest, hypotheses: Hypotheses, seed: int) -> None:
        self._contest, self._hypotheses, self._seed = contest, hypotheses, seed
        self._twins = same_bot(*contest.entries[:2])
        self._totals = dict.fromkeys(contest.compared, 0.0)
        self._count, self._squares = 0, 0.0  # of the leads
        self._laps = Counter[int]()  # by how their games went

    def add(self, lap: Lap, games: int, *, at_limit: bool) -> Comparison:
        """Returns the comparison after this lap, which makes so many `games`."""
        new, old = self._contest.compared
        leads: dict[tuple[str, ...], float] = defaultdict(float)  # by kind of rival
        for summary, _ in lap:
            is_alone = len(set(summary.names)) == 1
            rival = () if is_alone else tuple(set(summary.names) - {new, old}) or (new, old)
            for name, points in zip(summary.names, summary.outcome.points, strict=True):
                if name in self._totals:
                    self._totals[name] += (share := points / (4 if is_alone else 2))
                    leads[rival] += share if name == new else -share
        self._laps[hash(tuple(repr(record.identity(summary.seed)) for summary, record in lap))] += 1
        self._count += len(leads)
        self._squares += sum(lead**2 for lead in leads.values())
        result = self._weigh(self._totals[new] - self._totals[old], games)
        return structs.replace(result, sentence=self._sentence(result, at_limit))

    def _weigh(self, total: float, games: int) -> Comparison:
        count, squares, hypotheses = self._count, self._squares, self._hypotheses
        spread = math.sqrt(squares / count)
        lead = structs.astuple(mean_score(count, total, squares, (-spread, spread)))
        if len(self._laps) == 1 and self._laps.total() > MIN_REPEATS:  # there is no luck
            lead = (lead[0],) * 3
        llr = normalised_ratio(count, total, squares, hypotheses.elo0, hypotheses.elo1)
        elo, low, high = (round(NORMAL_ELO * each / (spread or 1), 1) for each in lead)
        return Comparison(
            verdict=hypotheses.verdict(llr, twins=self._twins),
            elo=elo + 0.0,
            low=low,
            high=high,
            games=games,
            distinct_games=games,
            llr=round(llr, 3),
            scores={name: round(own / count, 6) for name, own in self._totals.items()},
            lead=[round(each, 6) + 0.0 for each in lead],
            seed=self._seed,
        )

    def _sentence(self, result: Comparison, at_limit: bool) -> str:
        contest, twins = self._contest, self._twins
        (new, old), (lead, low, high) = contest.compared, result.lead
        claim = plain_claim(result.verdict, high, new, old, twins=twins)
        if result.verdict == "stronger" and low <= 0:
            claim = f"{new} is no weaker than {old}"
        field = "in the benchmark" if len(contest.entries) > 2 else "between the two"
        field += ", with self-play" * contest.schedule.self_play
        caveat = f" {CUT_SHORT}." if at_limit and result.verdict == "undecided" and not twins else ""
        doubt = "with no luck in it" if low == high else f"95% interval {low:+.3g} to {high:+.3g}"
        return (
            f"{claim} after {result.games:,} games.{caveat} For a game {field}, {new} scores "
            f"{result.scores[new]:.4g} and {old} {result.scores[old]:.4g}: "
            f"a lead of {lead:+.3g} ({doubt})."
        )


def same_bot(one: Entry, other: Entry) -> bool:
    """Says whether two entries differ in name alone."""
    if isinstance(one, InProcessBot) and isinstance(other, InProcessBot):
        comparable = one.builtin and type(one.bot) is type(other.bot)
        if not comparable:
            return one.bot is other.bot
    return structs.replace(one, name="").digest() == structs.replace(other, name="").digest()
