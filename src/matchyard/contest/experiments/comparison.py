"""Plays games until a sequential test can say whether a new bot is stronger than an old one."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.folder import Named, contest_between, read_contest
from matchyard.contest.arena.plan import Schedule
from matchyard.contest.arena.runner import Counted, Run
from matchyard.contest.arena.store import Store
from matchyard.contest.experiments.evidence import Leads, Pairs, lap_games, same_bot
from matchyard.contest.experiments.hypotheses import Comparison, Hypotheses
from matchyard.contest.experiments.openings import with_opening
from matchyard.contest.formats.base import Format, Terms
from matchyard.core.errors import Mistake

MAX_GAMES = 10_000


def comparison_contest(
    bots: Sequence[Named],
    format: Format,
    terms: Terms,
    games: int,
    opening: int | None,
    benchmark: Path | None,
    seed: int | None,
) -> Contest:
    """Returns a contest in which the new bot and the old play pairs of games, with the seats swapped.

    In a game for points they also play the entries of the contest in `benchmark`, or else themselves.
    """
    if format.seats != 2:
        raise Mistake(f"a comparison needs a game for two, and {format.text} has {format.seats} seats.")
    if format.sides:
        raise Mistake(
            f"{format.text} has sides, so two bots cannot swap seats. Enter both on one side, and use `run`."
        )
    if benchmark and not format.for_points:
        raise Mistake("a benchmark is for corewar and games for points. Other bots play each other.")
    pair = with_opening(contest_between(bots, format, terms, games=games - games % 2, seed=seed), opening)
    if not format.for_points:
        return pair
    if pair.sidelined:
        raise Mistake("\n".join(pair.sidelined.values()))
    terms, rivals, self_play = pair.terms, [], True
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
    laps = max(1, games // lap_games(len(contest.entries), self_play))
    compared = tuple(entry.name for entry in pair.entries)
    schedule = Schedule(2 * laps, self_play=self_play)
    return structs.replace(contest, terms=terms, schedule=schedule, compared=compared)


def compare_bots(
    contest: Contest, store: Store, hypotheses: Hypotheses, jobs: int | None = None
) -> Generator[Comparison, None, None]:
    """Plays an admitted `comparison_contest`, and yields the comparison after each lap."""
    run, size = Run(contest, store), lap_games(len(contest.entries), contest.schedule.self_play)
    evidence = (Leads if contest.format.for_points else Pairs)(contest, hypotheses, store.plan.seed)
    faults = {entry.name: Counter[str]() for entry in contest.entries[:2]}
    first_faults: dict[str, str] = {}
    played = 0
    try:
        with closing(run.games(jobs)) as counted:
            games = map(store.game, _in_order(counted))
            while not evidence.exhausted and (lap := list(islice(games, size))):
                played += size
                for summary, record in lap:
                    for fault in record.faults:
                        if (name := summary.names[fault.seat]) in faults:
                            faults[name][fault.kind] += 1
                            first_faults.setdefault(name, fault.summary())
                yield structs.replace(
                    evidence.add(lap, played, at_limit=played == run.total),
                    faults={name: dict(kinds) for name, kinds in faults.items()},
                    first_faults=dict(first_faults),
                    opening=contest.terms.opening,
                )
    finally:
        if played:  # so that a review shows just the games that counted
            schedule = structs.replace(contest.schedule, games=2 * played // size)
            Run(structs.replace(contest, schedule=schedule), store)


def _in_order(counted: Iterator[Counted]) -> Iterator[int]:
    """Yields the games' ids in schedule order. In the order of finishing, quick games would count first."""
    early: dict[int, int] = {}
    due = 0
    for each in counted:
        early[each.position] = each.game
        while due in early:
            yield early.pop(due)
            due += 1
