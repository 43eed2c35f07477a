"""Runs a Kaggle agent's file as a bot that answers one line of JSON with one line.

This is a script for the entry's own process and interpreter, so it uses the standard library alone.
"""

import inspect
import json
import os
import sys
from typing import Any


class Fields(dict[str, Any]):
    """Kaggle's observations allow both `obs["board"]` and `obs.board`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    __setattr__ = dict.__setitem__


def main(path: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the agent prints is its log
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    names: dict[str, Any] = {"__name__": "agent", "__file__": path}
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), names)
    own = [each for each in names.values() if inspect.isfunction(each) and each.__code__.co_filename == path]
    agent = names.get("agent")
    if not callable(agent):
        if not own:
            sys.exit(f"{path} defines no function agent(observation, configuration).")
        agent = max(own, key=lambda function: function.__code__.co_firstlineno)
    takes_one = len(parameters := inspect.signature(agent).parameters) == 1 and "*" not in str(
        *parameters.values()
    )
    for line in sys.stdin:
        request = json.loads(line, object_hook=Fields)
        action = (
            agent(request.observation) if takes_one else agent(request.observation, request.configuration)
        )
        sys.stdout.flush()
        print(action, file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
