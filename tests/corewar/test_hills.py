import json
import math
import os
import random
import shutil
from collections import Counter, deque
from itertools import combinations
from pathlib import Path

import pytest

from matchyard.core.record import Rounds
from matchyard.corewar import RedcodeError, battle
from matchyard.corewar.hills import FLAG, HILLS, Byline, CoreWar
from matchyard.corewar.scoring import score

EXAMPLES = Path(__file__).parents[2] / "examples"
CTF = CoreWar("ctf88")
IMP, SITTER, CORPSE = b"mov 0, 1", b"jmp 0", b"dat #0"

# Redcoders Frenzy, round 18, as Lukasz Adamowski published it: each row's points against each column.
ROUND_18 = {
    "johnwayne": [0, 608, 2407, 2469, 4380, 3088, 1040, 25],
    "imperfect": [2423, 0, 1996, 2347, 2740, 695, 441, 991],
    "imp": [1468, 1654, 0, 1454, 2004, 1752, 1206, 1202],
    "hunterkiller": [1164, 670, 1454, 0, 2776, 2821, 332, 44],
    "scanforfan": [447, 466, 1998, 1927, 0, 2291, 268, 59],
    "wannabe": [103, 728, 2274, 676, 2519, 0, 306, 74],
    "stunner": [5, 441, 1347, 1655, 307, 795, 0, 0],
    "dwarfie": [16, 991, 1277, 887, 110, 26, 3, 0],
}


@pytest.mark.parametrize("hill", [hill for hill in HILLS if hill != "ctf88"])
def test_a_win_is_three_points_and_a_tie_one(hill):
    won, tied = (CoreWar(hill).fight([SITTER, rival], 2, seed=1) for rival in (CORPSE, SITTER))
    assert (won.outcome.points, won.rounds) == ((6, 0), [Rounds((1, 2), 2)])
    assert (tied.outcome.points, tied.rounds) == ((2, 2), [Rounds((1, 1), 2)])


def test_nobody_scores_when_the_flag_dies():
    record = CTF.fight([SITTER, CORPSE], 4, seed=1)
    assert (record.outcome.points, record.rounds) == ((0, 0), [Rounds((1, 1), 4)])


def test_the_direct_count_equals_the_formula_of_the_write_up():
    sources = [(EXAMPLES / "capture-the-flag" / name).read_bytes() for name in ("guard.red", "stunner.red")]
    survivors = battle(
        [FLAG, *(CTF.assemble(source, 200) for source in sources)], rounds=200, seed=7
    ).survivors
    a, b, c = (sum(len(alive) == 2 and each in alive for alive in survivors) for each in range(3))
    d = survivors.count((0, 1, 2))
    assert min(a + b - c, d) > 0
    assert CTF.fight(sources, 200, seed=7).outcome.points == (
        (a + b - c) * 3 / 2 + d,
        (a + c - b) * 3 / 2 + d,
    )


@pytest.mark.timeout(600)
def test_round_18_comes_out_as_published(corpus):
    """Set MARS_ROUNDS to 1000 to play as many rounds as the contest did."""
    hill, names = CoreWar("ctf88", strict=False), list(ROUND_18)
    rounds = int(os.environ.get("MARS_ROUNDS", 500))
    scale = 1000 / rounds
    sources = {name: (corpus / "corewar" / "round18" / f"{name}.red").read_bytes() for name in names}
    points, wins = Counter(), Counter()
    for seed, pair in enumerate(combinations(names, 2)):
        for order in (pair, pair[::-1]):
            record = hill.fight([sources[name] for name in order], rounds, 2 * seed + (order == pair))
            for seat, cell in enumerate([order, order[::-1]]):
                points[cell] += record.outcome.points[seat]
                wins[cell] += sum(each.count for each in record.rounds if each.places[1 - seat] == 2)
    far = []
    for name, row in ROUND_18.items():
        for rival, published in zip(names, row, strict=True):
            ours = points[name, rival]
            squares = ours + 6 * wins[name, rival] + 9  # with one more win, for cells with next to no points
            variance = scale * (squares - ours**2 / (2 * rounds))  # of a total over 2,000 rounds
            error = math.sqrt((1 + scale) * variance)  # both figures are samples
            if abs(scale * ours - published) > 3 * error:
                far.append((name, rival))
    assert far == [("imperfect", "stunner")]  # a misprint: it repeats its mirror cell


def test_a_replay_is_the_round_that_was_fought():
    sources = [(EXAMPLES / "capture-the-flag" / name).read_bytes() for name in ("guard.red", "bomber.red")]
    played = CTF.play([CTF.assemble(source, 30) for source in sources], 30, seed=2)
    assert len(set(played)) > 1
    for points in set(played):
        stepper = CTF.replay(sources, 30, 2, played.index(points))
        deque(stepper, maxlen=0)
        assert CTF.points(stepper.survivors) == points


def test_the_flag_itself_does_not_compete():
    flag = b";name Flag\nflag djn $0, #0\nend flag"
    assert (CTF.is_entry(flag, 1), CTF.is_entry(IMP, 1), CoreWar().is_entry(flag, 1)) == (False, True, True)


@pytest.mark.parametrize(("hill", "source"), [("ctf88", b"\ndat -80"), ("94nop", b"\nldp 0, 1")])
def test_a_strict_hill_says_how_to_admit_what_it_refuses(hill, source):
    with pytest.raises(RedcodeError, match=r"^a.red:2: .*strict=false"):
        CoreWar(hill).admit("a.red", source, 1)
    assert CoreWar(hill, strict=False).admit("a.red", source, 1) == Byline()


def test_a_file_without_instructions_is_no_entry():
    with pytest.raises(RedcodeError, match="no instructions"):
        CoreWar().admit("a.red", b";name Nothing", 1)


def test_a_byline_is_valid_text_whatever_the_bytes():
    assert CoreWar().admit("a.red", b";name Zo\xeb \n;author Zo\xc3\xab\njmp 0", 1) == Byline(
        "Zo\ufffd", "Zoë"
    )


def test_the_example_contest_runs(cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / "capture-the-flag", tmp_path / "contest")
    standings = json.loads(cli("run", folder, "--json", "--jobs", 1).stdout)["standings"]
    assert standings[0]["name"] == "guard"
    assert {row["wins"] + row["draws"] + row["losses"] for row in standings} == {4 * 2 * 200}


def test_the_interval_of_a_score_covers_the_truth_95_times_in_100():
    rng, odds = random.Random(1), [(5, 3, 2), (1, 8, 1), (9, 0, 1)]
    truth = sum(3 * wins + ties for wins, ties, _ in odds) * 10 / 3
    scores = [
        score([rng.choices([(3, 0), (1, 1), (0, 3)], each, k=60) for each in odds]) for _ in range(1000)
    ]
    assert 930 <= sum(each.low <= truth <= each.high for each in scores) <= 975


def test_score_command(cli, tmp_path):
    for name, source in {"sitter.red": SITTER, "corpse.RED": CORPSE, "notes.txt": b"Hello, you"}.items():
        (tmp_path / name).write_bytes(source)
    arguments = ["score", tmp_path / "sitter.red", tmp_path, "--rounds", 10, "--hill", "nano"]
    result = json.loads(cli(*arguments, "--json").stdout)
    assert [(row["name"], row["score"]) for row in result["opponents"]] == [("corpse", 300), ("sitter", 100)]
    assert result["low"] < result["score"] == 200 < result["high"]
    assert "200.0" in cli(*arguments).stdout
    (tmp_path / "bad.red").write_text("mov 1")
    assert "bad.red:1:" in cli(*arguments, status=1).stderr
