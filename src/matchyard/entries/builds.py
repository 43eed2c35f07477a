"""Builds a program, and checks that its command could start, without running it."""

import os
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import dropwhile

from msgspec import structs

from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, unknown
from matchyard.entries.entry import Command, Program
from matchyard.sandbox.process import Process, describe_exit
from matchyard.sandbox.sandbox import Access, Sandbox
from matchyard.sandbox.snapshot import Snapshot

BUILD_SECONDS = 300
BUILD_RAM_MB = 4096

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|perl|ruby|php|lua|luajit|bash|sh|dash|Rscript|mono|java|tclsh|runghc|awk)[\d.]*"
)
_SCRIPT = re.compile(r"[^-\s][^\s=]*\.(py|js|mjs|cjs|ts|pl|rb|php|lua|sh|jar|java|exe|hs|awk|tcl|R)")
_NATIVE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def prepare(program: Program, loaded: LoadedGame, access: Access) -> Program:
    """Builds a program and checks its command. A program that is already prepared comes back as it is."""
    if program.built is not None:
        return program
    access.require()
    protocols = ["jsonl", *loaded.definition.encodings]
    if program.protocol not in protocols:
        problem = unknown("protocol", program.protocol, protocols)
        raise Mistake(f"{program.run.origin}: for {loaded.definition.name}, {problem}")
    files = _build(program.name, program.build, program.files, access) if program.build else program.files
    if program.protocol == "kaggle" and len(program.run.words) == 1:
        _check_file(program.run, program.run.words[0], files, access)
    else:
        _check(program.run, files, access)
    return structs.replace(program, built=files)


def _build(name: str, build: Command, files: Snapshot, access: Access) -> Snapshot:
    _check_program(build, files, access)
    room = Sandbox.acquire(files, access, BUILD_RAM_MB, building=True)
    try:
        reply = Process(room, build.words, merge_output=True).finish(BUILD_SECONDS)
        if reply.violation or reply.status:
            how = reply.violation.detail if reply.violation else describe_exit(reply.status or 0)
            output = "".join(f"\n    {line}" for line in reply.log.splitlines()[-20:])
            raise Mistake(f'{build.origin}: the build of "{name}" {how}.{output}')
        return Snapshot.read(room.folder)
    finally:
        room.release()


def _check(command: Command, files: Snapshot, access: Access) -> None:
    _check_program(command, files, access)
    program, *arguments = command.words
    name = os.path.basename(program)
    if name == "env":
        rest = tuple(dropwhile(lambda word: "=" in word, arguments))
        if rest and not rest[0].startswith("-") and not any(word.startswith("PATH=") for word in arguments):
            _check(Command(rest, command.origin), files, access)
    elif name == "java" and not any(map(_SCRIPT.fullmatch, arguments)):
        _check_class(command, files)
    elif name.startswith(("python", "pypy")) and "-m" in arguments[:-1] and not _script(arguments):
        package = arguments[arguments.index("-m") + 1].partition(".")[0]
        if not (files.has(package) or files.has(f"{package}.py") or (package and find_spec(package))):
            raise Mistake(f'{command.origin}: the module "{package}" is neither installed nor in the entry.')
    elif _INTERPRETER.fullmatch(name):
        named = [word for word in arguments if _SCRIPT.fullmatch(word)][:1]
        for script in named if name in ("java", "awk") else _script(arguments) or named:
            if not (name.startswith("node") and files.has(f"{script}.js")):
                _check_file(command, script, files, access)


def _script(arguments: Sequence[str]) -> list[str]:
    """An interpreter's first argument, unless that follows an option which may take a value."""
    for word in arguments:
        if not word.startswith("-"):
            return [word]
        if word not in ("-u", "-O", "-OO", "-B", "-S", "-w"):
            break
    return []


def _check_class(command: Command, files: Snapshot) -> None:
    words = command.words
    if any(word.endswith((".jar", "*")) or word in ("-m", "--module") for word in words):
        return
    for before, word in zip(words, words[1:], strict=False):  # noqa: RUF007
        if not word.startswith("-") and before not in ("-cp", "-classpath", "--class-path"):
            wanted = f"/{word.replace('.', '/')}.class"
            if not any(f"/{path}".endswith(wanted) for path in files.items):
                raise Mistake(f'{command.origin}: the entry has no {wanted[1:]}. Is a "build" missing?')
            return


def _check_file(command: Command, path: str, files: Snapshot, access: Access) -> None:
    if os.path.isabs(path):
        if not os.path.exists(path):
            raise Mistake(f"{command.origin}: {path} does not exist.")
        if not access.can_read(path):
            raise Mistake(
                f"{command.origin}: a confined entry cannot read {path}. Put it in the entry's folder and "
                'name it by a relative path, or grant it with read = ["..."] in contest.toml.'
            )
    elif not files.has(path):
        names = [name for name, item in files.items.items() if item is not None]
        raise Mistake(f"{command.origin}: {unknown('file', path, names[:30])}")
    elif isinstance(target := files.items.get(os.path.normpath(path)), str):
        inside = not os.path.isabs(target) and files.has(os.path.join(os.path.dirname(path), target))
        if not inside and not (os.path.isabs(target) and os.path.exists(target) and access.can_read(target)):
            raise Mistake(
                f"{command.origin}: {path} is a link that leads out of the entry. Copy the file in."
            )


def _check_program(command: Command, files: Snapshot, access: Access) -> None:
    program = command.words[0]
    if "/" not in program and (found := access.locate(program)):
        program = found
    elif "/" not in program and files.file(program) is None:
        if elsewhere := shutil.which(program):
            _check_file(command, os.path.abspath(elsewhere), files, access)
        raise Mistake(f'{command.origin}: the program "{program}" is neither on PATH nor in the entry.')
    _check_file(command, program, files, access)
    if os.path.isabs(program):
        if not os.access(program, os.X_OK) or os.path.isdir(program):
            raise Mistake(f"{command.origin}: {program} is not a program that can be run.")
    elif files.items.get(os.path.normpath(program), "") is None:
        raise Mistake(f"{command.origin}: {program} is a folder, not a program.")
    elif (content := files.file(program)) is not None and not content.startswith(_NATIVE):
        _check_first_line(command, program, content.partition(b"\n")[0], files, access)


def _check_first_line(command: Command, script: str, line: bytes, files: Snapshot, access: Access) -> None:
    advice = f'Name its interpreter in the command, as in "python3 {script}".'
    if not line.startswith(b"#!") or not line[2:].split():
        raise Mistake(
            f"{command.origin}: {script} is not a program for this machine, and has no #! line. {advice}"
        )
    if line.endswith(b"\r"):
        raise Mistake(
            f"{command.origin}: {script} has Windows line endings, which break its #! line. {advice}"
        )
    words = os.fsdecode(line[2:]).split()
    through_env = os.path.basename(words[0]) == "env" and len(words) > 1 and not words[1].startswith("-")
    interpreter = Command((words[through_env],), f"{command.origin}: the #! line of {script}")
    _check_program(interpreter, files.replacing(os.path.normpath(script), None), access)
