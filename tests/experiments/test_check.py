import shutil
from pathlib import Path

import pytest

import matchyard
from matchyard.contest.entries import players
from matchyard.contest.entries.entry import Limits
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.experiments import checker
from matchyard.contest.experiments.starter import game_files
from matchyard.contest.formats.base import Terms
from matchyard.contest.formats.game import GameFormat

READ = "import json, sys\nfor line in sys.stdin:\n    move = json.loads(line)['legal'][0]\n"


@pytest.mark.parametrize(
    ("code", "diagnosis"),
    [
        (READ + "    print(move)", "Output not flushed"),
        (READ + "    print(move, end='', flush=True)", "No newline"),
        (READ + "    print('thinking...'); print(move, flush=True)", "debug text"),
        (READ + "    print(move); print('depth 3', flush=True)", "debug text"),
        (READ + "    print(move); print(move, flush=True)", "two lines"),
        (READ + "    print(9, flush=True)", "illegal move"),
        (READ + "    print(move, flush=True); break", "in a loop"),
        (READ + "    1 / 0", "crash"),
        (
            "import time\nwhile time.process_time() < 0.7: pass\n" + READ + "    print(move, flush=True)",
            "Slow start",
        ),
        ("import time\ntime.sleep(1.5)\n" + READ + "    print(move, flush=True)", "Slow start"),
        (READ + "    print(move, flush=True); __import__('time').sleep(5)", "too slow"),
    ],
)
def test_the_usual_mistakes_are_named(bench, monkeypatch, code, diagnosis):
    monkeypatch.setattr(players, "START_ALLOWANCE", 0.2)
    bench.program("bot", code)
    loaded = matchyard.find_game("tictactoe")
    bot, terms = read_entry_path(Path("bot")), Terms(limits=Limits(0.05))
    assert diagnosis in checker.check_program(bot, GameFormat(loaded), terms).problem


@pytest.mark.skipif(not shutil.which("javac"), reason="javac is not installed")
def test_a_slow_java_bot_is_told_that_its_collector_is_charged(bench):
    main = 'System.out.println("rock"); while (true) {}'
    bench.write("Bot.java", f"class Bot {{ public static void main(String[] words) {{ {main} }} }}")
    told = bench.run("check Bot.java --game rps --move-time 0.1", status=1).stdout
    assert "garbage collection counts too" in " ".join(told.split())


def test_a_failed_check_shows_the_evidence_and_exits_with_1(bench):
    bench.bot("bot", each="request['state']['cells']")
    assert "OK" in bench.run("check bot/bot.py").stdout
    told = bench.run("check bot --game connect4", status=1).stdout
    assert '{"game":"connect4"' in told
    assert "KeyError: 'cells'" in told


def test_an_entry_is_checked_in_its_contests_game(bench):
    bench.write("contest/contest.toml", 'game = "ultimate"\nbuiltins = ["random"]')
    bench.bot("contest/ann")
    assert "ann (jsonl, ultimate): OK" in bench.run("check contest/ann").stdout
    bench.bot("contest/bob", run="python3 bto.py")
    assert 'Did you mean "bot.py"' in bench.refusal("check contest")
    assert not Path("contest/results.sqlite").exists()


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("class Pile(Struct, frozen=True)", "class Pile(Struct)", "hashable"),
        ('("1", "2", "3")', "(1, 2, 3)", "must be strings"),
        ('("1", "2", "3")', '("1", "1", "1")', "listed twice"),
        ('("1", "2", "3")', '__import__("random").sample("123", 3)', "randomness"),
        ('("1", "2", "3")[: pile.left]', '{"1"}', "not a set"),
        ('("1", "2", "3")[: pile.left]', '(move for move in "1")', "not a generator"),
        ("Outcome.win(1 - pile.seat, ", "0 * len(", "an Outcome or None"),
        ("win(1 - pile.seat,", "by_points(__import__('numpy').arange(2),", "plain numbers"),
        ("seat=0)", "seat=0)\n    players: int = 3", "seats=3"),
        ("seat=0)", "seat=0)\n    def show(self, pile): return object()", "cannot be sent"),
        ("[: pile.left]", "[: pile.left - 1]", "no move is legal"),
        ("Choice(pile.seat,", "Choice(pile.seat + 1,", "seat 2"),
        ("return Pile(left=pile.left -", "Pile(left=pile.left -", "must return the next state"),
        ("def play(", "def apply(", "four methods"),
        ("None if pile.left else", "False if pile.left else", "must be None"),
        ("pile.left - int(move)", "pile.left - move", "game.py:25: TypeError"),
    ],
)
def test_a_broken_game_is_explained(bench, right, wrong, problem):
    bench.write("game.py", game_files()["game.py"].replace(right, wrong))
    with pytest.raises(matchyard.Mistake, match=problem):
        matchyard.check_game("game.py")


def test_a_lone_script_is_not_run_as_a_game(bench):
    bench.write("bot.py", "open('ran', 'w')")
    assert bench.refusal("check bot.py").startswith("bot.py: it defines no function choose")
    assert not Path("ran").exists()


def test_a_contest_fails_its_check_with_every_entry_that_would_be_sidelined(bench):
    bench.write("contest/contest.toml", 'game = "rps:throws=1"\nbuiltins = ["random", "easy"]')
    bench.bot("contest/ann", build="false")
    bench.bot("contest/bob", protocl="jsonl")
    told = bench.refusal("check contest")
    assert ("ann is sidelined" in told, "bob is sidelined" in told) == (True, True)
    assert 'unknown key "protocl"' in bench.refusal("check contest/bob")
