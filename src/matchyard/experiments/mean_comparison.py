"""Compares two bots in a game that is played for points, where to beat a rival is not to outscore it."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from msgspec import structs

from matchyard.arena.contest import Contest
from matchyard.arena.folder import Named, contest_between, read_contest
from matchyard.arena.plan import Schedule
from matchyard.arena.runner import Run
from matchyard.arena.store import Store
from matchyard.core.errors import Mistake
from matchyard.experiments.comparison import Faults, in_order, same_bot
from matchyard.experiments.hypotheses import CUT_SHORT, Comparison, Hypotheses
from matchyard.formats.base import Format, Terms
from matchyard.stats.means import mean_score
from matchyard.stats.sprt import NORMAL_ELO, normalised_ratio


def field_contest(
    bots: Sequence[Named],
    format: Format,
    terms: Terms,
    games: int,
    opening: int | None,
    benchmark: Path | None,
    seed: int | None,
) -> Contest:
    """The two bots among the entries of the contest in `benchmark`, or else alone with self-play."""
    if format.seats != 2:
        raise Mistake(f"a comparison needs a game for two, and {format.text} has {format.seats} seats.")
    pair, rivals, self_play = contest_between(bots, format, terms), [], True
    if pair.sidelined:
        raise Mistake("\n".join(pair.sidelined.values()))
    terms = pair.terms
    if benchmark:
        field = read_contest(benchmark, confined=terms.access.confined)
        rivals = [each for each in field.entries if not any(same_bot(each, own) for own in pair.entries)]
        access = structs.replace(field.terms.access, hidden=field.terms.access.hidden + terms.access.hidden)
        more = terms.access.read
        access = structs.replace(access, read=access.read + more, as_written=access.as_written + more)
        terms = structs.replace(field.terms, limits=terms.limits, access=access, openings=terms.openings)
        self_play = field.schedule.self_play
    terms = terms if opening is None else structs.replace(terms, opening=opening)
    contest = contest_between([(None, each) for each in (*pair.entries, *rivals)], format, terms, seed=seed)
    laps = max(1, games // _lap_games(contest, self_play))
    compared = tuple(entry.name for entry in pair.entries)
    schedule = Schedule(2 * laps, self_play=self_play)
    return structs.replace(contest, terms=terms, schedule=schedule, compared=compared)


def _lap_games(contest: Contest, self_play: bool) -> int:
    return 2 * (2 * (len(contest.entries) - 2 + self_play) + 1)


def compare_means(
    contest: Contest, store: Store, hypotheses: Hypotheses, jobs: int | None = None
) -> Generator[Comparison, None, None]:
    """Plays an admitted `field_contest`, and yields the comparison after each lap of the field."""
    run, (new, old) = Run(contest, store), contest.compared
    twins, faults = same_bot(*contest.entries[:2]), Faults(contest.compared)
    size, played = _lap_games(contest, contest.schedule.self_play), 0
    count, squares, totals = 0, 0.0, dict.fromkeys(contest.compared, 0.0)
    try:
        with closing(run.games(jobs)) as counted:
            games = map(store.game, in_order(counted))
            while lap := list(islice(games, size)):
                played += size
                leads: dict[tuple[str, ...], float] = defaultdict(float)  # of the new bot, by kind of rival
                for summary, record in lap:
                    faults.add(summary, record)
                    is_alone = len(set(summary.names)) == 1
                    rival = () if is_alone else tuple(set(summary.names) - {new, old}) or (new, old)
                    for name, points in zip(summary.names, summary.outcome.points, strict=True):
                        if name in totals:
                            totals[name] += (share := points / (4 if is_alone else 2))
                            leads[rival] += share if name == new else -share
                count, squares = count + len(leads), squares + sum(lead**2 for lead in leads.values())
                result = _weighed(hypotheses, count, totals[new] - totals[old], squares, twins)
                result = structs.replace(
                    result,
                    games=played,
                    distinct_games=played,
                    faults=faults.counts(),
                    first_faults=faults.first,
                    scores={name: round(total / count, 6) for name, total in totals.items()},
                    opening=contest.terms.opening,
                    seed=store.plan.seed,
                )
                yield structs.replace(result, sentence=_sentence(result, contest, twins, played == run.total))
    finally:
        if played:  # so that a review shows just the games that counted
            schedule = structs.replace(contest.schedule, games=2 * played // size)
            Run(structs.replace(contest, schedule=schedule), store)


def _weighed(hypotheses: Hypotheses, count: int, total: float, squares: float, twins: bool) -> Comparison:
    """Takes the number of leads, their sum, and the sum of their squares."""
    spread = math.sqrt(squares / count)
    lead = mean_score(count, total, squares, (-spread, spread))
    llr = normalised_ratio(count, total, squares, hypotheses.elo0, hypotheses.elo1)
    elo, low, high = (round(NORMAL_ELO * each / (spread or 1), 1) for each in structs.astuple(lead))
    return Comparison(
        verdict=hypotheses.verdict(llr, twins=twins),
        elo=elo + 0.0,
        low=low,
        high=high,
        lead=[round(each, 6) + 0.0 for each in structs.astuple(lead)],
        llr=round(llr, 3),
        seed=0,
    )


def _sentence(result: Comparison, contest: Contest, twins: bool, at_limit: bool) -> str:
    (new, old), (lead, low, high) = contest.compared, result.lead
    if twins:
        claim = f"{new} and {old} are the same bot, so neither is stronger"
    elif result.verdict == "undecided":
        claim = f"It is undecided whether {new} is stronger than {old}"
    elif result.verdict == "not stronger" and high < 0:
        claim = f"{old} is stronger than {new}"
    elif result.verdict == "stronger" and low <= 0:
        claim = f"{new} is no weaker than {old}"
    else:
        claim = f"{new} is {result.verdict} than {old}"
    field = "in the benchmark" if len(contest.entries) > 2 else "between the two"
    field += ", with self-play" * contest.schedule.self_play
    caveat = f" {CUT_SHORT}." if at_limit and result.verdict == "undecided" and not twins else ""
    return (
        f"{claim} after {result.games:,} games.{caveat} For a game {field}, {new} scores "
        f"{result.scores[new]:.4g} and {old} {result.scores[old]:.4g}: "
        f"a lead of {lead:+.3g} (95% interval {low:+.3g} to {high:+.3g})."
    )
