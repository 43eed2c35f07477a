"""Makes a program ready to play: builds it, and starts it once on trial."""

import re
from functools import partial
from pathlib import Path

from msgspec import structs

from matchyard.contest import protocols
from matchyard.contest.entries import cache, failures
from matchyard.contest.entries.cache import Built
from matchyard.contest.entries.entry import Command, Limits, Program
from matchyard.contest.entries.reading import blaming_permissions
from matchyard.contest.entries.trial import try_start
from matchyard.contest.sandbox import host
from matchyard.contest.sandbox.bounds import MB
from matchyard.contest.sandbox.process import Process, Reply
from matchyard.contest.sandbox.sandbox import Access, Sandbox
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.contest.sandbox.system import without_java_notice
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import HostError, Mistake, located

BUILD_SECONDS = 300
BUILD_RAM_MB = 4096
MAX_LOG = MB
SHOWN_LINES = 15

# "error:" as most compilers write it, Go's bare positions, and a linker's complaint.
_ERROR = re.compile(
    r"\berror( ?\[?\w+\]?)?:|^\S+\.go:\d+:\d+: |undefined reference|^\w+Error: ", re.IGNORECASE
)


class BuildFailed(Mistake):
    """The message's first line has nothing of the entry's code, so it may be published."""

    first_error = ""
    log = ""
    """All that the build printed, up to MAX_LOG."""


def prepare(
    program: Program, loaded: LoadedGame | None, access: Access, ram_mb: int = Limits().ram_mb
) -> Program:
    """Builds a program and tries its start. A program that is already prepared comes back as it is."""
    if program.built is not None:
        return program
    access.require()
    with located(program.run.origin):
        protocol = protocols.find(program.protocol, loaded)
    built, source = Built(program.files), program
    if own := protocol.build(program.run.words, program.files, program.harness):  # a Java function entry
        source = structs.replace(program, build=Command(own[0], program.run.origin), files=own[1])
    if source.build:
        key = cache.build_key(source.build.words, source.files, access)
        built = cache.cached(key, partial(_build, source, access))
    files = protocol.prepare(program.run.words, built.files, program.harness)
    program = structs.replace(program, built=files, build_output=built.log)
    try_start(program, access, ram_mb, may_take_arguments=protocol.process_per_move or loaded is None)
    return program


def _build(program: Program, access: Access, *, is_retry: bool = False) -> Built:
    """Runs the build. Raises HostError, and no verdict on the entry, if the disk was too low for it.

    A build gets half of the free space. It is owed only half of what any sandbox needs free, or a build that
    writes without end would count as the machine's trouble on every small disk, and be tried for ever.
    """
    assert program.build
    words, output = program.build.words, bytearray()
    with located(program.build.origin):
        failures.require_program(words[0], program.files, access)
        with Sandbox.acquire(program.files, access, BUILD_RAM_MB, building=True) as sandbox:
            has_room = host.has_space(str(sandbox.folder), host.MIN_FREE_BYTES, host.MIN_FREE_FILES)
            keep = lambda data: output.extend(data[: MAX_LOG - len(output)])  # noqa: E731
            reply = Process(sandbox, words, merge_output=True, on_log=keep).finish(BUILD_SECONDS)
            log = without_java_notice(output.decode(errors="replace")).rstrip()
            if not reply.violation and not reply.status:
                with blaming_permissions():
                    return Built(Snapshot.read(sandbox.folder), log)
        if reply.failure.kind == "files" and not has_room:  # so its bound was lower than a build's due
            raise HostError(
                f'The build of "{program.name}" needs more room than the temporary folder has. Builds need '
                f"{host.MIN_FREE_BYTES // MB} MB and {host.MIN_FREE_FILES:,} files free there. "
                "Make space, or set TMPDIR."
            )
        if cause := failures.cause(words, reply.log, program.files, access):
            raise Mistake(cause)
    if "No space left on device" in log and not is_retry:  # a build can print that, so it is not believed
        return _build(program, access, is_retry=True)
    raise _failure(f'{program.build.origin}: the build of "{program.name}"', reply, log)


def _failure(subject: str, reply: Reply, log: str) -> BuildFailed:
    """Returns an error that shows the log from its first error on, or else its end."""
    lines = log.splitlines()
    first = next((at for at, line in enumerate(lines) if _ERROR.search(line[:500])), None)
    shown = [line[:500] for line in (lines[-SHOWN_LINES:] if first is None else lines[first:][:SHOWN_LINES])]
    path: Path | None = cache.keep_log(log) if shown != lines else None
    rest = [*shown, *[f"The whole log is in {path}"] * bool(path)]
    failure = BuildFailed("\n    ".join([f"{subject} {reply.failure.detail}.", *rest]))
    failure.first_error, failure.log = shown[-1 if first is None else 0].strip() if shown else "", log
    return failure
