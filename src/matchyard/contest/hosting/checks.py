"""Reads, builds and tries each submission in a worker, and accepts or refuses it."""

import re
import sys
import tempfile
import textwrap
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct, structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Dispatcher, Workers
from matchyard.contest.arena.turns import Turns
from matchyard.contest.arena.worker import WorkerState
from matchyard.contest.entries.builds import SHOWN_LINES, BuildFailed
from matchyard.contest.entries.entry import Entry, Program
from matchyard.contest.entries.packing import pack_entry, unpack_entry
from matchyard.contest.entries.settings import Memory
from matchyard.contest.experiments.checker import check_program
from matchyard.contest.hosting import submissions
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import MAX_UNPACKED, CheckResult, Submission
from matchyard.contest.sandbox import host
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.errors import HostError, Mistake, in_words, is_machine_trouble
from matchyard.core.source import blame
from matchyard.core.text import without_paths

MAX_BUILT = 64 * 2**20
MAX_LOG = 8_000  # characters
SPARES = 16  # workers, so that builds that hang hold up nobody else's check


class Check(Struct, frozen=True):
    """A submission, with all that a worker needs to check it."""

    sent: Submission
    name: str
    content: bytes
    memory: Memory | None
    entries: int
    """How many play, which decides the seats of some games."""

    @classmethod
    def of(cls, registry: Registry, sent: Submission, memory: Memory | None) -> "Check":
        name = submissions.entry(registry, sent.entry).name
        field = max(2, 1 + sum(each.id != sent.entry for each in submissions.playing(registry)))
        return cls(sent, name, submissions.content(registry, sent.content), memory, field)


def check(worker: WorkerState, task: Check) -> CheckResult:
    """Raises HostError for the machine's trouble. Anything else that goes wrong refuses this one version."""
    contest = structs.replace(worker.contest, format=worker.contest.format.for_entries(task.entries))
    try:
        if task.sent.kind == "builtin":
            contest.format.read_builtin(task.name)
            return CheckResult(True, "It is built in.")
        return _try(contest, _read(contest, task), is_upload=task.sent.kind == "upload")
    except BuildFailed as failure:
        message, log = without_paths(str(failure).partition("\n")[0]), failure.log
        from_first_error = log[max(0, log.find(failure.first_error)) :].splitlines()[:SHOWN_LINES]
        return CheckResult(
            False, _shown(message), _shown("\n".join(from_first_error)[:MAX_LOG]), build_log=log
        )
    except Exception as error:
        if is_machine_trouble(error) and not blame(error):
            raise HostError(in_words(error)) from None
        text = str(error) if isinstance(error, Mistake) else blame(error) or f"It broke the check: {error!r}"
        message, _, log = text.partition("\n")
        return CheckResult(False, _shown(without_paths(message)), _shown(textwrap.dedent(log)))


def _read(contest: Contest, task: Check) -> Entry:
    if task.sent.kind == "packed":
        return unpack_entry(task.content)
    with ExitStack() as stack:
        with host.explaining():
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            path = Path(folder, re.sub(r"[^\w.+ -]", "_", task.sent.filename).lstrip(". ")[-60:] or "entry")
            path.write_bytes(task.content)
        try:
            entry = contest.format.read_upload(path, contest.terms, task.memory, MAX_UNPACKED)
        except Mistake as mistake:
            raise Mistake(str(mistake).replace(f"{folder}/", "")) from None
    return structs.replace(entry, name=task.name, side=task.sent.side)


def _try(contest: Contest, entry: Entry, is_upload: bool) -> CheckResult:
    format, terms = contest.format, contest.terms
    if is_upload and isinstance(entry, Program):
        _refuse_private_interpreter(entry, terms.access)
    built = format.admit(entry, terms)
    if not isinstance(built, Program) or not isinstance(entry, Program):
        warnings = "\n".join(built.warnings)
        return CheckResult(True, "OK.", _shown(without_paths(warnings)), pack_entry(entry))
    if is_upload and built.built and built.built.size > MAX_BUILT:
        raise Mistake(f"Built, an entry may have {MAX_BUILT >> 20} MB.")
    if entry.data_path and built.first_data != entry.first_data:  # so its first data is known unbuilt too
        made = (built.built or built.files).file(entry.data_path)
        entry = structs.replace(entry, files=entry.files.replacing(entry.data_path, made))
    found = check_program(built, format, terms)
    parts = {"The build's output": built.build_output}
    parts |= {"Stderr": found.stderr, "Request": found.request, "Reply": found.reply}
    log = "\n\n".join(f"{title}:\n{_shown(text.rstrip())}" for title, text in parts.items() if text.strip())
    message, accepted = _shown(without_paths(found.message)), not found.problem
    return CheckResult(accepted, message, log, pack_entry(entry) if accepted else None, built.build_output)


def _refuse_private_interpreter(upload: Program, access: Access) -> None:
    """Blames the entrant for a path that they chose. As the machine's trouble, it would stall the final."""
    for program in (each.words[0] for each in (upload.run, upload.build) if each):
        try:
            if program != sys.executable:
                access.require_venv(program)
        except HostError:
            raise Mistake("Its command names a program that entries cannot read. Write python3.") from None


def _shown(text: str) -> str:
    return text[-MAX_LOG:].encode(errors="replace").decode()


class Checker:
    """Keeps workers busy with the waiting submissions: one of each entrant at a time, in turns."""

    def __init__(self, registry: Registry, jobs: int | None, cluster: str | None) -> None:
        self._registry, self._turns = registry, Turns()
        self._dispatcher = Dispatcher(self, check, CheckResult, Workers(jobs, cluster, SPARES))
        self._waiting: dict[int, tuple[Submission, int | str]] = {}  # each with whose turn it needs
        self._revision = ""
        self._memory: Memory | None = None

    def use(self, contest: Contest, memory: Memory | None) -> None:
        self._memory = memory
        self._dispatcher.move_to(structs.replace(contest, entries=()))

    def step(self) -> bool:
        """Starts checks, and waits a moment for some to end. Returns False if there was nothing to do."""
        if (revision := self._registry.revision()) != self._revision:
            self._revision = revision
            self._follow_registry()
        is_busy = self._dispatcher.step()
        self._registry.set_trouble("check", self._turns.trouble)
        return is_busy

    def close(self) -> None:
        self._dispatcher.close()

    def _follow_registry(self) -> None:
        """Ends the checks of entries that have been withdrawn or removed."""
        waiting = submissions.waiting(self._registry)
        sharers = {each.id: each.sharer for each in submissions.entries(self._registry)} if waiting else {}
        self._waiting = {each.id: (each, sharers[each.entry]) for each in waiting}
        self._dispatcher.cancel(lambda task: task.sent.id not in self._waiting)
        self._turns.keep_only(self._waiting)

    def next_task(self) -> Check | None:
        # The host's folder may hold hundreds, and nobody is watching a page for those.
        for is_upload in (True, False):
            among = self._waiting.values()
            if id := self._turns.take(
                {each.id: sharer for each, sharer in among if (each.kind == "upload") == is_upload}
            ):
                return Check.of(self._registry, self._waiting[id][0], self._memory)
        return None

    def ended(self, task: Check, result: CheckResult | Exception) -> None:
        id = task.sent.id
        if isinstance(result, Exception):
            self._turns.end(id, f"The check of {task.name} waits, and is tried again: {in_words(result)}")
        else:
            submissions.settle(self._registry, self._waiting.pop(id)[0], result)
            self._turns.end(id)
