"""The classic Meta tic-tac-toe contest, through real programs."""

import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/meta-tic-tac-toe"
# Logs its arguments in data.txt, gives the replies that it is told to, and then crashes.
SCRIPTED = """
echo "$*" >> {name}/data.txt
set -- {replies}
turn=$(wc -l < {name}/data.txt)
[ $turn -le $# ] || exit 1
shift $((turn - 1)); printf %s $1
"""


def scripted(yard, **replies):
    yard.write("instructions.txt", "2\n" + "".join(f"{name}\nsh {name}/bot.sh\n" for name in replies))
    for name, moves in replies.items():
        yard.write(f"{name}/bot.sh", SCRIPTED.format(name=name, replies=moves))


def test_the_write_ups_example_argument_for_argument(yard, cli, tmp_path):
    scripted(yard, bot1="38 30", bot2="84")
    yard.run("--games", 1, "--seed", 1)  # with this seed, the lot makes bot1 X
    cli("export", yard.folder, "-o", tmp_path / "out")
    first, second = (
        (tmp_path / f"out/{name}/data.txt").read_text().splitlines() for name in ("bot1", "bot2")
    )
    blank = "---------"
    assert [first[0], second[0], first[1], second[1]] == [
        f"X {blank} {blank} {blank} {blank} {blank} {blank} {blank} {blank} {blank} {blank} xx",
        f"O {blank} {blank} {blank} --------X {blank} {blank} {blank} {blank} {blank} {blank} 38",
        f"X {blank} {blank} {blank} --------X {blank} {blank} {blank} {blank} ----O---- {blank} 84",
        f"O {blank} {blank} {blank} --------X {blank} {blank} {blank} {blank} ----O---- {blank} xx",
    ]
    assert yard.records()[0].moves[:3] == ["38", "84", "pass"]


def test_the_third_crash_forfeits_and_the_opponent_scores_as_a_winner(yard):
    scripted(yard, bot1="38 30 40 41", bot2="84")
    rows = yard.run("--games", 1, "--seed", 1)["rows"]
    # Four cells are taken; bot1 lost a point for 30, and bot2 one for each crash.
    assert (rows["bot1"]["points"], rows["bot2"]["points"]) == (100 + 77 - 1, -3)
    assert rows["bot2"]["faults"] == {"illegal": 0, "timeout": 0, "crash": 3}


def test_250_turns_without_a_result_cost_both_ten_points(yard):
    yard.write("instructions.txt", "2\na\necho nonsense\nb\nsh shared.sh\n")
    yard.write("shared.sh", "echo 99")  # a file in the root that the command names
    for name in "ab":
        (yard.folder / name).mkdir()
    rows = yard.run("--games", 1)["rows"]
    assert [(row["points"], row["faults"]["illegal"], row["draws"]) for row in rows.values()] == [
        (-135, 125, 1)
    ] * 2


def test_the_example_runs_unchanged_and_champion_wins_it(yard):
    shutil.copytree(EXAMPLE, yard.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("results.*"))
    before = {path: path.read_bytes() for path in yard.folder.rglob("*") if path.is_file()}
    rows = yard.run("--seed", 1)["rows"]
    assert [name for name, row in rows.items() if any(row["faults"].values())] == ["hasty"]
    assert {path: path.read_bytes() for path in before} == before
    assert {path.name for path in yard.folder.rglob("*") if path.is_file() and path not in before} == {
        "results.sqlite"
    }

    _, *bots = (yard.folder / "instructions.txt").read_text().splitlines()
    command = "matchyard bot ultimate:rules=classic champion:simulations=10000 --protocol argv --"
    yard.write("instructions.txt", "\n".join(["5", *bots, "champion", command]))
    (yard.folder / "champion").mkdir()
    result = yard.run("--gauntlet", "champion", "--games", 1, "--seed", 1)
    best = result["standings"][0]
    assert (result["played"], best["name"], best["wins"], sum(best["faults"].values())) == (
        4,
        "champion",
        4,
        0,
    )


def test_a_folder_that_is_a_link_to_itself_sidelines_only_its_bot(yard):
    yard.write("instructions.txt", "3\nann\nfalse\nbob\nfalse\ncy\nfalse\n")
    for name in ("ann", "cy"):
        yard.write(f"{name}/data.txt", "")
    (yard.folder / "bob").symlink_to("bob")
    assert list(yard.run()["sidelined"]) == ["bob"]
