import json
import math
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import pytest

from matchyard.core.errors import Mistake
from matchyard.core.record import Rounds
from matchyard.corewar import RedcodeError, battle
from matchyard.corewar.hills import HILLS, Byline, CoreWar, byline
from matchyard.corewar.history import list_warriors
from matchyard.corewar.placement import placements
from matchyard.corewar.viewer import trace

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


@pytest.mark.parametrize("hill", [hill for hill in HILLS if hill not in ("ctf88", "94m", "94xm")])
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
        [*CTF.residents, *(CTF.assemble(source, 200) for source in sources)], rounds=200, seed=7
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


def test_a_replay_is_the_round_that_was_fought(monkeypatch):
    monkeypatch.setattr("matchyard.corewar.viewer.MAX_STEPS", 1000)
    sources = [(EXAMPLES / "capture-the-flag" / name).read_bytes() for name in ("guard.red", "bomber.red")]
    played = CTF.play([CTF.assemble(source, 30) for source in sources], 30, seed=2)
    assert len(set(played)) > 1
    for points in set(played):
        listings = list_warriors(CTF, list(zip("ab", sources, strict=True)), 30)
        assert trace(CTF, listings, 2, played.index(points)).points == points


def test_the_flag_itself_does_not_compete():
    flag = b";name Flag\nflag djn $0, #0\nend flag"
    flag, imp = (CTF.assemble(source, 1) for source in (flag, IMP))
    assert (CTF.is_entry(flag), CTF.is_entry(imp), CoreWar().is_entry(flag)) == (False, True, True)


@pytest.mark.parametrize(("hill", "source"), [("ctf88", b"\ndat -80"), ("94nop", b"\nldp 0, 1")])
def test_a_strict_hill_says_how_to_admit_what_it_refuses(hill, source):
    with pytest.raises(RedcodeError, match=r"^a.red:2: .*strict=false"):
        CoreWar(hill).admit("a.red", source, 1)
    assert CoreWar(hill, strict=False).admit("a.red", source, 1).code


def test_a_file_without_instructions_is_no_entry():
    with pytest.raises(RedcodeError, match="no instructions"):
        CoreWar().admit("a.red", b";name Nothing", 1)


def test_a_byline_may_be_in_latin_1_or_utf_8():
    warrior = CoreWar().admit("a.red", b";name Zo\xeb \n;author Zo\xc3\xab\njmp 0", 1)
    assert byline(warrior) == Byline("Zoë", "Zoë")


def test_the_example_contest_runs(cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / "capture-the-flag", tmp_path / "contest")
    standings = json.loads(cli("run", folder, "--json", "--jobs", 1).stdout)["standings"]
    assert standings[0]["name"] == "guard"
    assert {row["wins"] + row["draws"] + row["losses"] for row in standings} == {4 * 2 * 200}


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("size=800,cycles=3000,processes=8,length=100,distance=150", "-s 800 -c 3000 -p 8 -l 100 -d 150"),
        ("lp,pspace=4,cycles=9000", "-p 8 -l 200 -S 4 -c 9000"),
        ("read_limit=500,write_limit=4000,cycles=9000", "-R 500 -W 4000 -c 9000"),
        ("read_limit=1600,write_limit=250,cycles=9000,players=3", "-R 1600 -W 250 -c 9000"),
        ("94m,players=5,cycles=9000", "-= S==1 -c 9000"),
        ("players=4,score=(W-S+1)*2,cycles=9000", "-= (W-S+1)*2 -c 9000"),
    ],
)
def test_custom_settings_and_melees_score_as_in_pmars(corpus, pmars, text, flags):
    hill, rng = CoreWar.parse(text), random.Random(text)
    paths = sorted((corpus / "corewar" / "94").glob("*.red"))
    taken = {}
    for path in rng.sample(paths, len(paths)):
        with suppress(RedcodeError):
            if len(taken) < 15 and not (warrior := hill.assemble(path.read_bytes(), 6)).traced:
                taken[path] = warrior
    for _ in range(int(os.environ.get("MARS_TRIALS", 150)) // 15):
        group = rng.sample(list(taken), hill.seats)
        command = [pmars, "-b", "-r", "6", "-F", "400", *flags.split(), *group]
        printed = subprocess.run(command, capture_output=True, input=b"", check=True, timeout=60).stdout
        placed = placements(hill.settings, hill.seats, 400 - hill.settings.min_distance)
        ended = battle([taken[path] for path in group], hill.settings, rounds=6, seed=placed).survivors
        ours = [sum(each) for each in zip(*map(hill.points, ended), strict=True)]
        assert ours == [int(score) for score in re.findall(rb"scores (\d+)", printed)], group


def test_capture_the_flag_is_one_use_of_a_rounds_own_rules(tmp_path):
    (tmp_path / "white.red").write_text("djn 0, #0")
    own = CoreWar.parse("corewar:hill=88,fixed=white.red,score=A*(1+2*(S==2))", tmp_path)
    sources = [(EXAMPLES / "capture-the-flag" / name).read_bytes() for name in ("guard.red", "stunner.red")]
    assert own.fight(sources, 60, seed=1) == CTF.fight(sources, 60, seed=1)


def test_a_formula_sees_which_fixed_warriors_survive():
    hill = CoreWar.parse("fixed=flag+flag,players=3,score=1000*W+100*S+10*F+B,dead_score=-A")
    assert hill.points((1, 2, 4)) == (5311, 0, 5311)
    assert hill.points((0, 3)) == (-1, 5210, -1)


def test_an_exact_battle_does_not_depend_on_its_seed():
    hill, sources = CoreWar("nano", exact=True), [b"add #4, 3\nmov 2, @2\njmp -2", IMP]
    assert hill.default_rounds == 142
    assert hill.fight(sources, 142, seed=1) == hill.fight(sources, 142, seed=2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size=80", "too small"),
        ("read_limit=7", "divide the core size"),
        ("players=1", "from 2"),
        ("score=3/(S-1)", "S=1: this divides by zero"),
        ("score=X", 'has "X"'),
        ("fixed=none.red", "none.red: cannot read"),
        ("sise=800", 'Did you mean "size"'),
    ],
)
def test_impossible_rules_are_refused(text, words):
    with pytest.raises(Mistake, match=words):
        CoreWar.parse(text)


def test_text_from_a_stranger_opens_no_file():
    with pytest.raises(Mistake, match="no file can be read"):
        CoreWar.parse(f"fixed={EXAMPLES / 'warriors' / 'imp.red'}", folder=None).fight([IMP, IMP], 1, 1)


def test_a_contest_keeps_its_fixed_warrior_and_is_played_again_if_that_changes(cli, tmp_path):
    files = {
        "white.red": SITTER,
        "a.red": SITTER,
        "b.rc": b"jmp 0, 1",
        "c.red": b"x dat 1\nx dat 2",
        "d.red": CORPSE,
    }
    files["a.red"] += b"\ndat 0"
    files["contest.toml"] = b'game = "corewar:hill=nano,players=all,fixed=white.red,score=S+10*F"\nrounds = 2'
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def points():
        done = cli("run", tmp_path, "--json", "--jobs", 1)
        assert 'c.red:2: warning: "x" is already defined' in done.stderr
        return {row["name"]: row["points"] for row in json.loads(done.stdout)["standings"]}

    assert points() == {"a": 4 * 2 * 13, "b": 4 * 2 * 13, "c": 0, "d": 0}  # in 4 battles of 2 rounds
    (tmp_path / "white.red").write_bytes(b"dat 7")
    assert points() == {"a": 4 * 2 * 2, "b": 4 * 2 * 2, "c": 0, "d": 0}
    assert "c.red:2: warning" in cli("check", tmp_path).stderr
    assert "c.red:2: warning" in cli("check", tmp_path / "c.red").stderr
    (tmp_path / "white.red").unlink()
    cli("report", tmp_path, "-o", tmp_path / "site")
    assert "first round" in next((tmp_path / "site" / "games").iterdir()).read_text()


def test_sidelining_goes_on_until_all_the_rest_accept_the_number_of_warriors(cli, tmp_path):
    files = {"a": IMP, "b": SITTER, "bad": b"mov x, nowhere"}
    files |= {"five": b";assert WARRIORS == 5\njmp 0", "four": b";assert WARRIORS > 3\njmp 0"}
    for name, content in files.items():
        (tmp_path / f"{name}.red").write_bytes(content)
    (tmp_path / "contest.toml").write_text('game = "corewar:hill=nano,players=all"\nrounds = 1')
    assert list(json.loads(cli("run", tmp_path, "--json").stdout)["sidelined"]) == ["bad", "five", "four"]
    assert "2 of 2 battles" in cli("report", tmp_path, "-o", tmp_path / "site").stderr
    for number in range(12):
        (tmp_path / f"{number}.red").write_bytes(IMP)
    assert cli("run", tmp_path, status=1).stderr.count("too small for 17 warriors") == 1
