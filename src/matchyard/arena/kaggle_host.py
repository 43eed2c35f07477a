"""Runs a Kaggle agent's file as a bot that answers one line of JSON with one line.

This is a script for the entry's own process and interpreter, so it uses the standard library alone.
"""

import ast
import inspect
import json
import os
import sys
from types import ModuleType
from typing import Any


class Fields(dict[str, Any]):
    """Kaggle's observations allow both `obs["board"]` and `obs.board`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    __setattr__ = dict.__setitem__


def load(path: str) -> Any:
    """The file's `agent`, or else the last function that it defines."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    module = sys.modules["submission"] = ModuleType("submission")  # where dataclasses and pickle look
    module.__file__ = path
    exec(compile(tree, path, "exec"), vars(module))
    defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    for name in ("agent", *reversed(defined)):
        if callable(found := getattr(module, name, None)):
            return found
    sys.exit(f"{path} defines no function agent(observation, configuration).")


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
        print(action, file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
