"""The ladder, the hill and the final."""

import csv
import json
import shutil
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner
from open_contest import DEAD, DWARF, FIRST, IMP, LAST, accept_unchecked, fragile_game

from matchyard.cli import run
from matchyard.contest.arena.pool import LocalPool
from matchyard.contest.arena.store import Results
from matchyard.contest.entries.archives import zipped
from matchyard.contest.hosting import hill, intake, published, service, sources, submissions
from matchyard.contest.hosting.registry import Registry, shows_sources
from matchyard.contest.report.pages import Pages
from matchyard.web.host.replays import Onlooker, OpenPages

EXAMPLES = Path(__file__).parents[2] / "examples"
NANO = {"game": "corewar:hill=nano", "rounds": 10}
COUNTER = """
import os
def choose(request):
    if len(request["moves"]) < 2:
        with open("data.txt", "a") as file:
            file.write("x")
    return request["legal"][0]
"""


def names(table):
    return [row.name for row in table.standings.standings]


def test_a_ladder_ranks_by_strength_and_rests(hosted):
    hosted.settings(builtins=["random", "perfect"])
    table = hosted.play()
    assert (names(table), table.is_resting) == (["perfect", "random"], True)
    assert 12 <= hosted.counted() < 100
    assert hosted.play().standings.games == table.standings.games


def test_bots_without_chance_do_not_repeat_their_games_for_ever(hosted):
    hosted.settings()
    hosted.submit("Ada", FIRST)
    hosted.submit("Bob", LAST)
    assert hosted.play().is_resting
    assert hosted.counted() == 20


def test_a_new_version_costs_only_the_old_ones_games_and_meets_new_dice(hosted, monkeypatch):
    hosted.settings(**NANO)
    for name in "abcde":
        hosted.submit(name, DWARF, "w.red")
    hosted.play()
    read, summary = [], Results.summary
    monkeypatch.setattr(Results, "summary", lambda self, game: read.append(game) or summary(self, game))
    hosted.submit("a", IMP, "w.red")
    hosted.play()
    assert len(read) == 8
    intake.go_back(hosted.registry, hosted.entry("a"), 1)
    hosted.check()
    hosted.play()
    intake.withdraw(hosted.registry, hosted.entry("b"))
    table = hosted.play()
    assert [row.games for row in table.standings.standings] == [6] * 4
    hosted.registry.set_state(closed_by_host=True)
    hosted.play()
    seeds = [game.seed for game in hosted.stored()]
    assert len(set(seeds)) == len(seeds) == 20 + 8 + 8 + 12
    assert {point.version for point in published.history(hosted.registry, hosted.entry("a").id)} == {1, 2, 3}


def test_the_hosts_seed_decides_nothing(hosted):
    hosted.settings(builtins=["random", "perfect"], seed=1)
    table = hosted.play(games=2)
    with Results.read(hosted.folder) as results:
        assert results.plan.seed > 2**32
    assert table.standings.seed == 0


def test_an_entry_that_keeps_data_plays_one_game_at_a_time_across_restarts(hosted):
    hosted.settings(builtins=["random", "easy"], memory="keep")
    hosted.submit("Ada", COUNTER)
    hosted.play(games=3, of="Ada", jobs=3)
    hosted.play(games=hosted.counted("Ada") + 3, of="Ada", jobs=3)
    own = [game for game in hosted.stored() if "Ada" in game.names]
    assert len(own) >= 6
    assert all(after.data_before["Ada"] == game.data_after["Ada"] for game, after in pairwise(own))
    with Results.read(hosted.folder) as results:
        assert results.saved_data("Ada") == b"x" * len(own)


def test_a_game_of_a_version_that_was_replaced_meanwhile_is_dropped(hosted, monkeypatch):
    hosted.settings(**NANO)
    hosted.submit("a", DEAD, "w.red")
    hosted.submit("b", IMP, "w.red")
    with hosted.games() as games:
        with monkeypatch.context() as patched:
            patched.setattr(LocalPool, "_receive", lambda *_: ())  # so that the first game is still under way
            assert games.step()
        hosted.submit("a", IMP, "w.red")
        while games.step():
            pass
    assert [row.losses for row in published.read(hosted.registry).standings.standings] == [0, 0]


def test_the_seats_follow_the_field_where_everyone_plays_at_once(hosted):
    hosted.settings(game="corewar:hill=tiny,players=all", rounds=2)
    for count in range(1, 5):
        hosted.submit(f"w{count}", IMP, "w.red")
        table = hosted.play()
        assert table.standings.seats == max(2, count)
        assert all(row.games for row in table.standings.standings) == (count > 1)


def test_the_final_is_on_equal_terms_and_is_what_report_and_export_give(hosted, cli, tmp_path):
    hosted.settings(builtins=["random", "perfect"], games=4)
    hosted.submit("=Ada", FIRST)
    hosted.entrant("Idle")
    hosted.play(games=8)
    hosted.registry.set_state(closed_by_host=True)
    table = hosted.play()
    assert (table.stage, table.is_resting) == ("final", True)
    with Results.read(hosted.folder) as results:
        seatings = Counter(seated for *_, seated in results.seatings())
    assert (len(seatings), set(seatings.values())) == (6, {2})
    report = list(csv.DictReader(cli("report", hosted.folder, "--csv").stdout.splitlines()))
    cli("export", hosted.folder, "-o", tmp_path / "out")
    marks = list(csv.DictReader((tmp_path / "out/marks.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["entry"], row["points"]) for row in marks[:3]] == [
        (row["name"], row["points"]) for row in report
    ]
    assert "'=Ada" in [row["entrant"] for row in marks]
    assert (marks[3]["entrant"], marks[3]["status"]) == ("Idle", "no entry")
    assert (tmp_path / "out/sources/=Ada/bot.py").read_text() == FIRST
    assert "Played 0 games" in cli("run", hosted.folder).stderr


def test_reopening_brings_the_ladders_games_back(hosted):
    hosted.settings(builtins=["random", "perfect"])
    before = hosted.play().standings
    hosted.registry.set_state(closed_by_host=True)
    assert hosted.play().standings.games == 2
    hosted.registry.set_state(closed_by_host=False)
    assert hosted.play().standings == before


def challenge(hosted, name, code):
    version = hosted.send(name, code, "w.red")
    hosted.check()
    hosted.play()
    return hill.report(hosted.registry, version.id)


def ages(hosted):
    return {each.name: each.age for each in submissions.playing(hosted.registry)}


def test_a_hill_pushes_off_the_last_and_ages_the_survivors(hosted):
    hosted.settings("size = 2", **NANO)
    challenge(hosted, "dead", DEAD)
    challenge(hosted, "imp", IMP)
    assert ages(hosted) == {"dead": 2, "imp": 1}
    report = challenge(hosted, "twin", IMP)
    assert (report.pushed_off, report.place, ages(hosted)) == (["dead"], 2, {"imp": 2, "twin": 1})
    lines = {line.name: line for line in report.lines}
    # An imp beats a DAT and ties with an imp. A win is worth 3, and a tie 1.
    assert msgspec.structs.astuple(lines["twin"].score) == (50, 0, 50, 200)
    assert msgspec.structs.astuple(lines["dead"].challengers_score) == (100, 0, 0, 300)
    assert msgspec.structs.astuple(lines["imp"].challengers_score) == (0, 0, 100, 100)
    for name, code in (("weak", DEAD), ("a level one", IMP)):
        assert challenge(hosted, name, code).pushed_off == [name]
    assert ages(hosted) == {"imp": 2, "twin": 1}
    assert names(hosted.play()) == ["imp", "twin"]
    assert len(hosted.stored()) == 2 + 4 + 4 + 4


def test_challengers_who_came_before_the_close_fight_before_the_final(hosted):
    hosted.settings("size = 2", **NANO)
    for name, code in (("a", DEAD), ("b", IMP), ("c", IMP)):
        hosted.submit(name, code, "w.red")
    hosted.registry.set_state(closed_by_host=True)
    table = hosted.play()
    assert (table.stage, names(table)) == ("final", ["b", "c"])


@pytest.mark.parametrize(
    ("rules", "closed", "shown"),
    [
        ("deadline = 2020-01-01T00:00:00Z", False, False),
        ("publish_sources = true", False, False),
        ("publish_sources = true\ndeadline = 2999-01-01T00:00:00Z", True, False),
        ("publish_sources = true\ndeadline = 2020-01-01T00:00:00Z", False, True),
        ("publish_sources = true", True, True),
    ],
)
def test_code_is_published_only_on_request_and_after_the_deadline(hosted, rules, closed, shown):
    hosted.settings(rules, **NANO)
    hosted.registry.set_state(closed_by_host=closed)
    assert shows_sources(hosted.folder) == shown


def test_a_site_has_no_replay_that_gives_away_unpublished_warriors(hosted, cli, tmp_path):
    hosted.settings(**NANO)
    (hosted.folder / "imp.red").write_text(IMP)
    hosted.submit("b", DWARF, "w.red")
    hosted.play()
    cli("report", hosted.folder, "-o", tmp_path / "site")
    assert 'id="trace"' in Pages(hosted.folder).replay(1)
    assert 'id="trace"' not in (tmp_path / "site/games/1.html").read_text()
    version = submissions.version(hosted.registry, hosted.entry("imp").id, 1)
    assert sources.source(hosted.registry, version)[1] == IMP.encode()


def test_a_game_for_points_is_ranked_by_means_against_the_whole_field(hosted, monkeypatch):
    monkeypatch.setattr("matchyard.contest.hosting.ladder.GAMES_FOR_POINTS", 2)
    shutil.copytree(EXAMPLES / "noisy-dilemma", hosted.folder, dirs_exist_ok=True)
    hosted.settings(game="game.py", builtins=["random"])
    table = hosted.play().standings
    assert (table.ranked_by, {row.games for row in table.standings}) == (
        "mean",
        {2 * (len(table.standings) - 1)},
    )


def marks(hosted):
    rows = csv.DictReader(sources.marks(hosted.registry).decode("utf-8-sig").splitlines())
    return {row["entry"]: (row["status"], row["games"]) for row in rows}


def test_an_entry_that_breaks_the_games_code_stops_nobody_else(hosted):
    fragile_game(hosted)
    accept_unchecked(hosted, a=1, b=1, breaker=3)
    assert not hosted.play().is_resting
    assert "breaker sits out" in hosted.registry.state().troubles["ladder"]
    assert hosted.counted("a") > 0


@pytest.mark.parametrize("order", [("breaker", "a", "b"), ("a", "breaker", "b"), ("a", "b", "breaker")])
def test_an_entry_that_breaks_the_games_code_falls_off_a_hill(hosted, order):
    fragile_game(hosted, "size = 2")
    accept_unchecked(hosted, **{name: 3 if name == "breaker" else 1 for name in order})
    assert sorted(names(hosted.play())) == ["a", "b"]
    assert (hosted.entry("breaker").absence, hosted.registry.state().troubles) == ("pushed off", {})


def test_a_final_with_broken_games_plays_the_others_and_waits_for_the_host(hosted):
    fragile_game(hosted)
    accept_unchecked(hosted, a=1, b=1, breaker=3)
    hosted.registry.set_state(closed_by_host=True)
    assert not hosted.play().is_over
    trouble = hosted.registry.state().troubles["schedule"]
    assert trouble.startswith("Games broke off: breaker was in 4,")
    assert "ZeroDivisionError" in trouble
    assert marks(hosted)["a"] == ("unfinished final", "2")
    submissions.set_removed(hosted.registry, hosted.entry("breaker").id, True)
    assert hosted.play().is_over
    assert (marks(hosted)["a"], hosted.registry.state().troubles) == (("final", "2"), {})


def test_marks_follow_what_is_done_while_no_host_runs(hosted, cli):
    hosted.settings(**NANO)
    hosted.submit("a", IMP, "w.red")
    hosted.submit("b", DWARF, "w.red")
    hosted.play()
    hosted.submit("a", DEAD, "w.red")
    assert marks(hosted) == {"a": ("waiting", ""), "b": ("ladder", "2")}
    hosted.registry.set_state(closed_by_host=True)
    cli("run", hosted.folder)
    assert marks(hosted) == {"a": ("final", "2"), "b": ("final", "2")}


def test_a_plain_run_is_no_final_though_the_contest_was_opened_meanwhile(tmp_path, cli, monkeypatch):
    (tmp_path / "contest.toml").write_text('game = "tictactoe"\nbuiltins = ["easy", "random"]\n')
    monkeypatch.setattr(run, "play_and_print", lambda *_: cli("invite", tmp_path, "Ann"))
    assert CliRunner().invoke(run.command, [str(tmp_path)], catch_exceptions=False).exit_code == 0
    with Registry.open(tmp_path) as registry:
        assert published.read(registry) is None


def test_no_name_of_an_entry_or_of_its_files_stops_an_export(hosted, cli, tmp_path):
    hosted.settings(memory="keep", move_time=5)
    assert hosted.submit("a..b", zipped({"bot.py": COUNTER.encode(), "bot.toml/x": b""}), "bot.zip").accepted
    assert hosted.submit("a__b", COUNTER).accepted
    hosted.play(games=1)
    cli("export", hosted.folder, "-o", tmp_path / "out")
    for name in ("a..b", "a__b"):
        assert (tmp_path / "out/sources" / name / "bot.py").read_text() == COUNTER
        assert (tmp_path / "out/data" / name / "data.txt").read_text().startswith("x")


def test_published_replays_show_only_the_finalists_code(hosted):
    hosted.settings(**NANO)
    for name in "abc":
        hosted.submit(name, DWARF, "w.red")
    hosted.play()
    hosted.submit("c", IMP, "w.red")
    hosted.play()

    def shown(own):
        pages = OpenPages(hosted.folder, Onlooker(frozenset(own), sees_sources=True))
        return sum('id="trace"' in pages.replay(game) for game in range(1, 11))

    assert (shown(""), shown("c")) == (6, 10)  # four of the battles were of c's first version
    intake.withdraw(hosted.registry, hosted.entry("c"))
    hosted.play()
    assert shown("") == 2


def test_a_warriors_name_cannot_flood_the_standings(hosted):
    hosted.settings(**NANO)
    hosted.submit("a", f";name {'N' * 50_000}\n;author {'A' * 50_000}\n{IMP}", "w.red")
    (row,) = hosted.play().standings.standings
    assert (row.title, row.author) == ("N" * 200, "A" * 200)


def test_one_slow_build_does_not_hold_up_the_checks_of_others(hosted):
    hosted.settings(move_time=5)
    slow = {"bot.py": FIRST.encode(), "bot.toml": b'build = "sleep 100"\nrun = "python3 bot.py"'}
    sent = [hosted.send("slow", zipped(slow), "bot.zip"), hosted.send("quick", FIRST)]
    with closing(service.checks(hosted.registry, 1, None)) as steps:
        while len(submissions.waiting(hosted.registry)) == 2:
            next(steps)
    assert [submissions.receipt(hosted.registry, each).accepted for each in sent] == [None, True]


def test_a_run_before_the_close_is_a_trial_with_dice_of_its_own(hosted, cli):
    hosted.settings(**NANO)
    hosted.submit("a", IMP, "w.red")
    hosted.submit("b", DWARF, "w.red")
    hosted.play()
    hosted.send("c", DEAD, "w.red")
    assert json.loads(cli("run", hosted.folder, "--json").stdout)["games"] == 6
    assert hosted.counted() == 2
    hosted.registry.set_state(closed_by_host=True)
    hosted.play()
    assert len({game.seed for game in hosted.stored()}) == 2 + 6 + 6


HIGHER = """
from matchyard import Choice, Game, Outcome, Together

class Higher(Game[tuple]):
    def start(self): return ()
    def turn(self, said): return Together((Choice(0, ("0", "1")), Choice(1, ("0", "1"))))
    def play(self, said, move): return tuple(map(int, move.split()))
    def outcome(self, said): return Outcome.by_points(list(said), "said") if said else None
"""


def test_games_that_repeat_by_chance_go_on_until_the_order_is_clear(hosted):
    (hosted.folder / "game.py").write_text(HIGHER)
    hosted.settings(game="game.py", move_time=20)
    for name, chance in {"high": 0.7, "low": 0.3}.items():
        hosted.submit(name, f"import random\ndef choose(request): return int(random.random() < {chance})")
    first, second = hosted.play().standings.standings
    assert first.low > second.high or max(first.high - first.low, second.high - second.low) <= 60
    assert 12 <= hosted.counted() < 1000


def test_the_ladder_and_the_final_seat_entries_by_side(hosted):
    (hosted.folder / "game.py").write_text(
        HIGHER.replace("tuple]):", 'tuple]):\n    sides = ("cat", "mouse")')
    )
    for name, move in {"cat/tom": 1, "cat/felix": 0, "mouse/jerry": 0}.items():
        (path := hosted.folder / f"entries/{name}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"def choose(request): return {move}")
    hosted.settings(game="game.py", move_time=20)
    hosted.play(games=6)
    hosted.registry.set_state(closed_by_host=True)
    table = hosted.play()
    assert {game.names for game in hosted.stored()} == {("tom", "jerry"), ("felix", "jerry")}
    assert (table.is_over, table.standings.games) == (True, 2)
