"""Makes a program ready to play: builds it, and checks its command."""

import sys
from collections.abc import Mapping
from functools import partial

from msgspec import structs

from matchyard import protocols
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, located
from matchyard.entries import cache
from matchyard.entries.commands import check_command, check_file, check_program, try_command
from matchyard.entries.entry import Program
from matchyard.entries.reading import blaming_permissions
from matchyard.sandbox.process import Process, describe_exit
from matchyard.sandbox.sandbox import Access, Sandbox
from matchyard.sandbox.snapshot import Snapshot

BUILD_SECONDS = 300
BUILD_RAM_MB = 4096


def prepare(program: Program, loaded: LoadedGame | None, access: Access) -> Program:
    """Builds a program and checks its command. A program that is already prepared comes back as it is."""
    if program.built is not None:
        return program
    access.require()
    files, words = program.files, program.run.words
    with located(program.run.origin):
        protocol = protocols.find(program.protocol, loaded)
    if program.build:
        with located(program.build.origin):
            build = partial(_build, program.name, program.build.words, files, access)
            key = cache.build_key(program.build.words, files, access)
            files = cache.cached(key, build) if key else build()
    with located(program.run.origin):
        if (hosted := protocol.hosted_file(words)) is None:
            check_command(words, files, access)
            return structs.replace(program, built=files)
        check_file(hosted, files, access)
        command = program.command
        if command[0] != sys.executable:
            check_program(command[0], files, access)
    files, needs_trial = protocol.prepare(words, files, program.harness)
    if needs_trial and (problem := _try_loading(command, files, access, program.variables)):
        is_loose = program.run.origin.endswith(hosted) and problem.startswith(f"{hosted}:")
        raise Mistake(program.run.origin + (problem.removeprefix(hosted) if is_loose else f": {problem}"))
    return structs.replace(program, built=files)


def _try_loading(command: list[str], files: Snapshot, access: Access, variables: Mapping[str, str]) -> str:
    """Starts a script of ours with no requests. Returns why it cannot load the entry's file, if it cannot.

    A file that is only slow or large is left to the contest's own limits.
    """
    reply = try_command(command, files, access, variables)
    if not reply.status or reply.violation:
        return ""
    *lines, reason = reply.log.strip().splitlines() or [f"it {describe_exit(reply.status)} as it loaded."]
    return reason[:500] + "".join(f"\n    {line}" for line in lines[-20:])


def _build(name: str, words: tuple[str, ...], files: Snapshot, access: Access) -> Snapshot:
    check_program(words[0], files, access)
    sandbox = Sandbox.acquire(files, access, BUILD_RAM_MB, building=True)
    try:
        reply = Process(sandbox, words, merge_output=True).finish(BUILD_SECONDS)
        if reply.violation or reply.status:
            how = reply.violation.detail if reply.violation else describe_exit(reply.status or 0)
            output = "".join(f"\n    {line}" for line in reply.log.splitlines()[-20:])
            raise Mistake(f'the build of "{name}" {how}.{output}')
        with blaming_permissions():
            return Snapshot.read(sandbox.folder)
    finally:
        sandbox.release()
