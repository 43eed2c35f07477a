"""Runs a Kaggle agent's file as a bot that answers one line of JSON with one line.

This is a script for the entry's own process and interpreter, so it uses the standard library alone.
"""

import inspect
import json
import os
import sys
import traceback
from functools import partial
from numbers import Real
from types import ModuleType
from typing import Any


class Fields(dict[str, Any]):
    """Kaggle's observations allow both `obs["board"]` and `obs.board`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f'there is no field "{name}", only {", ".join(self)}') from None

    __setattr__ = dict.__setitem__


def load(path: str) -> Any:
    """The file's `agent`, or else the last callable that it defines, such as a lambda or an object."""
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec")
    module = sys.modules["submission"] = ModuleType("submission")  # where dataclasses and pickle look
    module.__file__ = path
    exec(code, vars(module))
    found = [each for each in vars(module).values() if callable(each) and not inspect.isclass(each)]
    if not found:
        sys.exit(f"{path} defines no function agent(observation, configuration).")
    last, named = ([each for each in found if is_own(each)] or found)[-1], vars(module).get("agent")
    is_model = not inspect.isroutine(named) and wraps_agent(last)
    return named if any(each is named for each in found) and not is_model else last


def wraps_agent(found: object) -> bool:
    """An object named `agent` is often a model, to which a later function hands the observation."""
    return inspect.isfunction(found) and found.__code__.co_argcount > 0 and "agent" in found.__code__.co_names


def is_own(found: object) -> bool:
    """False for what the file only imports."""
    return isinstance(found, partial) or getattr(found, "__module__", None) == "submission"


def written(action: Any) -> str:
    """A whole number is an action whatever its type: 3.0, an enum's member, or numpy's."""
    if isinstance(action, Real) and action % 1 == 0:
        return str(int(float(action)))
    return " ".join(str(action).split())


def takes_configuration(agent: Any) -> bool:
    try:
        inspect.signature(agent).bind(None, None)
    except TypeError:
        return False
    return True


def main(path: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the agent prints is its log
    sys.stdout = sys.stderr
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    agent = load(path)
    count = 1 + takes_configuration(agent)
    for line in sys.stdin:
        request = json.loads(line, object_hook=Fields)
        action = agent(*(request.observation, request.configuration)[:count])
        sys.stderr.flush()
        print(written(action), file=replies, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Exception as error:  # shown with the agent's own lines alone
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
        sys.exit("".join(report.format()).rstrip())
