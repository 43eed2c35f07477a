"""A harness is the host's file that fits answers with a challenge's own signature to `choose(request)`.

It becomes part of each function entry in its language, and is run in that entry's sandbox.
"""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import structs

from matchyard.contest.entries.entry import Program
from matchyard.contest.entries.settings import read_text
from matchyard.contest.protocols import split_function
from matchyard.contest.protocols.function import language, protocol
from matchyard.core.errors import Mistake


def read_harnesses(paths: Sequence[Path]) -> dict[str, str]:
    """Returns the source of each harness, by its language. Java's is JSON, of its files' texts by name."""
    found: dict[str, str] = {}
    java: dict[str, str] = {}
    for path in paths:
        if not (suffix := language(path.name)) or suffix in found or path.name in java:
            raise Mistake(
                f"{path}: a harness is one .py file, one .js file, or .java files of different names."
            )
        if suffix == ".java":
            java[path.name] = read_text(path)
        else:
            found[suffix] = read_text(path)
        if suffix == ".py":
            _check(path, found[suffix])
    if java and not re.search(r"\badapt\s*\(", java.get("Harness.java", "")):
        raise Mistake("Java needs a Harness.java, with a static method adapt(Class<?> entry, String name).")
    return found | ({".java": json.dumps(java, sort_keys=True)} if java else {})


def _check(path: Path, source: str) -> None:
    """Refuses a broken harness. The host's mistake must not be charged to every entry."""
    try:
        names = compile(ast.parse(source), path, "exec").co_names
    except (SyntaxError, ValueError) as error:
        raise Mistake(f"{path}:{getattr(error, 'lineno', 1)}: {error.args[0]}.") from None
    if "adapt" not in names:
        raise Mistake(f"{path}: it needs a function adapt(entry, name) that returns choose(request).")


def with_harness(program: Program, harnesses: Mapping[str, str]) -> Program:
    """Returns the program with the harness for its language, if it is a function entry and there is one."""
    source = harnesses.get(language(split_function(program.run.words[-1])[0]))
    if source is None or source == program.harness or program.protocol != protocol.name:
        return program
    return structs.replace(program, harness=source, built=None)
