"""Bots as their authors write them for other referees, and built-ins as entries."""

import shlex
import sys

import pytest

CODINGAME = """
import sys

taken = set()
while True:
    opponent_row, opponent_col = [int(i) for i in input().split()]
    actions = [tuple(int(j) for j in input().split()) for _ in range(int(input()))]
    taken.add((opponent_row, opponent_col))
    assert not taken & set(actions)
    if len(actions) == 81:
        assert (opponent_row, opponent_col) == (-1, -1)
    elif len({(row // 3, col // 3) for row, col in actions}) == 1 and len(taken) < 12:
        assert (actions[0][0] // 3, actions[0][1] // 3) == (opponent_row % 3, opponent_col % 3)
    print("Debug messages...", file=sys.stderr, flush=True)
    taken.add(min(actions))
    print(*min(actions), "good luck")
"""
CONNECTX = """
from __future__ import annotations
from dataclasses import dataclass
import numpy as np

@dataclass
class Weights:
    centre: int = 3

def helper(obs, config):
    return np.asarray(obs.board).reshape(config.rows, config["columns"])

def my_agent(obs, config):
    grid = helper(obs, config)
    assert (grid != 0).sum() == obs.step and obs["mark"] == 1 + obs.step % 2 and config.inarow == 4
    assert ((grid[:-1] != 0) <= (grid[1:] != 0)).all(), "discs fall to the last row"
    print("thinking")
    free = np.flatnonzero(grid[0] == 0)
    return free[np.argmin(abs(free - Weights().centre))]
"""
ROSHAMBO = """
history = None

def agent(observation):
    global history
    if observation.step == 0:
        assert "lastOpponentAction" not in observation
        history = []
        return 0
    history.append(observation.lastOpponentAction)
    return (history[-1] + 1) % 3
"""


def test_a_codingame_bot_runs_unchanged_and_is_given_no_opening(bench):
    bench.program("bot", CODINGAME, protocol="codingame")
    assert "bot (codingame, ultimate): OK" in bench.run("check bot").stdout
    result = bench.json("compare ultimate:rules=codingame ./bot random --games 4 --seed 1")
    assert (result["opening"], result["faults"]["bot"]) == (0, {})
    assert "cannot tell it an opening" in bench.refusal("compare ultimate ./bot random --opening 2")


def test_a_connectx_agent_runs_unchanged(bench):
    bench.program("bot", CONNECTX, protocol="kaggle", run="bot.py")
    assert bench.faults("match connect4 ./bot random --keep kept") == 0
    assert [0, 0, "thinking"] in bench.json("review kept 1")["notes"] + bench.json("review kept 2")["notes"]


def test_a_kaggle_rock_paper_scissors_agent_runs_unchanged(bench):
    bench.program("bot", ROSHAMBO, protocol="kaggle", run="bot.py")
    bench.bot("rock")
    assert "bot (kaggle, rps): OK" in bench.run("check bot").stdout
    assert bench.json("match rps:throws=10 ./bot ./rock")["cross"] == {
        "bot": {"rock": 18},
        "rock": {"bot": 0},
    }
    assert bench.json("compare rps:throws=10 ./bot random --games 2")["faults"]["bot"] == {}


@pytest.mark.parametrize("protocol", ["jsonl", "codingame", "argv"])
def test_a_built_in_plays_as_an_entry(bench, protocol):
    command = f"{shlex.quote(sys.executable)} -m matchyard bot ultimate mcts:simulations=2000"
    bench.program("inside", "", run=f"{command} --protocol {protocol} --", protocol=protocol)
    rows = bench.json("match ultimate ./inside random --games 1 --move-time 5 --seed 1")["standings"]
    assert {row["name"]: sum(row["faults"].values()) for row in rows} == {"inside": 0, "random": 0}
