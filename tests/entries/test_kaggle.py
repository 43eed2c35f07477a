"""Kaggle's agents. What Kaggle does was observed with kaggle-environments 1.33.3."""

import json
import subprocess
from pathlib import Path

import pytest

from matchyard import find_game
from matchyard.contest import protocols
from matchyard.contest.entries.entry import Limits
from matchyard.contest.entries.players import seat_player
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.experiments.checker import check_program
from matchyard.contest.formats.base import Terms
from matchyard.contest.formats.game import GameFormat
from matchyard.core.referee import Referee

COMMON_KEYS = {"episodeSteps", "actTimeout", "runTimeout", "agentTimeout", "__raw_path__"}


def hosted(bench, code, run="main.py"):
    bench.write("main.py", code)
    bench.write("helpers.py", "def act(obs): return 3")
    request = '{"observation": {"n": 3}, "configuration": {"n": 3}}\n'
    command = protocols.find("kaggle").command([run])
    return subprocess.run(command, input=request, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "code",
    [
        "act = lambda obs, conf: conf.n",
        "def act(): return 3",
        "def helper(obs): pass\nclass Bot:\n  def __call__(self, obs, conf): return obs.n\nact = Bot()",
        "def make(n): return lambda obs: n\nact = make(3)",
        "from functools import partial\ndef search(obs, conf, n): return n\nact = partial(search, n=3)",
        "from helpers import act",
        "import enum\nE = enum.IntEnum('E', 'a b c')\ndef act(obs): return E.c",
        "import os\ndef act(obs, conf): return 3 * os.path.isfile(conf['__raw_path__'])",
        "\ufeffdef agent(obs):\r\n  print(1)\r\n  return 3\r\n",
    ],
)
def test_an_agent_that_kaggle_takes_plays_with_no_remark(bench, code):
    assert hosted(bench, code).stdout == "3\n"


@pytest.mark.parametrize(
    ("code", "remark"),
    [
        (
            "def agent(n, m): return n + m\ndef act(obs): return agent(1, 2)",
            '"agent" is passed over for "act"',
        ),
        ("def act(obs): return 3.0", "type float, which would fail on Kaggle"),
        ("def act(obs): return '3'", "type str, which would fail on Kaggle"),
        ("class Bot:\n  def act(self, obs): return 3\nagent = Bot().act", "with 2 arguments"),
        ("here = __file__\ndef act(obs): return 3", "does not define __file__"),
        ("def act(obs):\n  import helpers\n  return 3", '"helpers" only while the file loads'),
    ],
)
def test_what_kaggle_would_do_otherwise_is_remarked_on(bench, code, remark):
    reply, said = hosted(bench, code).stdout.split("\t")
    assert reply == "3"
    assert remark in said


def test_run_may_name_the_function(bench):
    code = "def agent(obs): return 3\ndef helper(): pass"
    assert hosted(bench, code, "main.py:agent").stdout.startswith('3\tKaggle would call "helper"')
    assert "defines no function act(" in hosted(bench, code, "main.py:act").stderr


def test_none_is_the_action_0(bench):
    assert hosted(bench, "def agent(obs): pass").stdout.startswith("0\t")


def test_a_sibling_does_not_replace_the_standard_library(bench):
    bench.write("random.py", "")
    assert hosted(bench, "import random\ndef agent(obs): return random.randint(3, 3)").stdout == "3\n"


@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("def agent(obs):\n  return obs.bored", ['"main.py", line 2', 'no field "bored", only n']),
        ("open('/kaggle_simulations/agent/weights')", ["exists only on Kaggle's servers"]),
        ("def agent(obs): return 3\ndef plot(a, b): a + b", ['"agent" is passed over for "plot"']),
    ],
)
def test_an_agents_error_shows_its_own_lines_and_the_cause(bench, code, parts):
    done = hosted(bench, code)
    assert done.returncode == 1
    assert [part for part in [*parts, "kaggle_host"] if part in done.stderr] == parts


@pytest.mark.parametrize(
    ("game", "keys"),
    [
        ("connect4", {"rows", "columns", "inarow", "timeout"}),
        ("rps:throws=999", {"signs", "tieRewardThreshold"}),
    ],
)
def test_the_configuration_has_kaggles_keys_and_step_count(bench, game, keys):
    code = "import json\ndef agent(obs, conf): print(json.dumps(conf)); return 0"
    bench.program("bot", code, protocol="kaggle", run="bot.py:agent")
    loaded = find_game(game)
    referee = Referee(loaded.game, 0)
    with seat_player(read_entry_path(Path("bot")), loaded) as player:
        configuration = json.loads(player.answer(referee.ask(referee.waiting[0], 1)).log)
    assert (configuration.keys(), configuration["episodeSteps"]) == (keys | COMMON_KEYS, 1000)


def test_check_names_what_would_fail_or_differ_on_kaggle(bench):
    bench.program("bot", "def agent(obs): return 1.0", protocol="kaggle", run="bot.py")
    told = " ".join(bench.run("check bot --game rps").stdout.split())
    assert told.count("would fail on Kaggle") == 1
    assert "calls a lead under 20 a draw" in told


def test_check_tells_an_agent_that_is_too_slow_of_kaggles_clock(bench):
    code = "def agent(obs):\n  while obs.step: pass\n  return 0"
    bench.program("bot", code, protocol="kaggle", run="bot.py")
    bot, terms = read_entry_path(Path("bot")), Terms(limits=Limits(0.05))
    checkup = check_program(bot, GameFormat(find_game("connect4")), terms)
    assert "Kaggle allows 2 s a move and 60 s of overage" in checkup.problem
