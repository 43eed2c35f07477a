"""Works on an open contest's folder, with no need of a running host."""

from pathlib import Path

from msgspec import structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.arena.settings import read_settings
from matchyard.contest.arena.store import Results
from matchyard.contest.arena.store.database import sole_use
from matchyard.contest.arena.worker import WorkerState
from matchyard.contest.hosting import entrants, hill, history, intake, published, submissions
from matchyard.contest.hosting.checks import Check, check
from matchyard.contest.hosting.entrants import Entrant
from matchyard.contest.hosting.field import Field
from matchyard.contest.hosting.pickup import Pickup, read_open_contest, take_rules
from matchyard.contest.hosting.registry import Refusal, Registry
from matchyard.contest.hosting.submissions import Origin, Receipt, Submission
from matchyard.contest.report.stored import published_standings
from matchyard.core.errors import HostError, unknown


def enter_locally(
    folder: Path,
    token: str,
    name: str,
    filename: str,
    content: bytes,
    side: str = "",
    whose: str | None = None,
) -> Receipt:
    """Stores a submission and checks it. With no token the host enters it, perhaps for `whose`."""
    contest = read_open_contest(folder)
    with Registry.open(folder) as registry:
        take_rules(registry, contest)
        try:
            entrant, origin = _sender(registry, token, whose), Origin(side, by_host=whose is not None)
            version = intake.submit(registry, entrant, name, filename, content, origin)
        except Refusal as refusal:
            return Receipt(name, None, False, str(refusal))
        try:
            check_now(registry, contest, [version] if version.accepted is None else [])
        except HostError as trouble:
            message = f"It waits for its check, which the next `host` or `run` makes. {trouble}"
            return structs.replace(submissions.receipt(registry, version), message=message)
        return submissions.receipt(registry, version)


def _sender(registry: Registry, token: str, whose: str | None) -> Entrant:
    if whose is not None:
        if entrant := entrants.named(registry, " ".join(whose.split())):
            return entrant
        raise Refusal(unknown("entrant", whose, [each.name for each in entrants.everyone(registry)]))
    if entrant := entrants.holder(registry, token) if token else entrants.host(registry):
        return entrant
    raise Refusal("MATCHYARD_TOKEN is not a token of this contest, or it has been revoked.")


def check_now(registry: Registry, contest: Contest, versions: list[Submission]) -> None:
    """Checks these versions in this process."""
    memory = read_settings(registry.folder).memory
    for version in versions:
        verdict = check(WorkerState(contest), Check.of(registry, version, memory))
        submissions.settle(registry, version, verdict)


def contest_to_run(folder: Path) -> tuple[Contest, bool]:
    """Returns the versions that play, and whether this is their final. Otherwise it is a trial."""
    with sole_use(folder), Registry.open(folder) as registry:  # a running host checks its submissions itself
        contest = Pickup(registry).take()
        check_now(registry, contest, submissions.waiting(registry))
        state, field = registry.state(), submissions.playing(registry)
        is_final = state.is_closed and not (state.rules.size and hill.contestants(registry)[1])
        contest = Field(registry, contest).contest(field, "final" if is_final else "trial")
        history.note(registry, plan_of(contest, 0), field)
        return contest, is_final


def publish_final(folder: Path, results: Results) -> None:
    """Makes a final that `run` has played the table of the contest's pages and marks."""
    with Registry.open(folder) as registry:
        published.write(
            registry, "final", published_standings(results, crossed=0), submissions.playing(registry)
        )
