"""No slow game, hanging build or trouble of the machine holds up the others, or costs anyone a mark."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from contest_folder import Yard
from open_contest import DWARF, FIRST, IMP, LAST, accept_unchecked

from matchyard.contest.arena import pool, turns
from matchyard.contest.arena.store import Results
from matchyard.contest.entries.archives import zipped
from matchyard.contest.hosting import (
    early_games,
    field,
    hill,
    history,
    intake,
    ladder,
    published,
    service,
    submissions,
)
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.sandbox import host
from matchyard.contest.sandbox.sandbox import close_idle_sandboxes
from matchyard.core.errors import HostError

SLEEPER = "read -r line; exec sleep 299"
HANGING = {
    "bot.py": FIRST.encode(),
    "bot.toml": b'build = "sleep 299"\nrun = "bot.py"\nprotocol = "function"',
}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    for module in (pool, ladder, early_games):
        monkeypatch.setattr(module, "SLOW", 0.5)
    for module in (turns, field):
        monkeypatch.setattr(module, "RETRY_AFTER", 0.1)
    monkeypatch.setattr(host, "PATIENCE", 0)


def sleepers():
    found = []
    for each in psutil.Process().children(recursive=True):
        try:
            found += [each] * (each.cmdline()[-1:] == ["299"])
        except psutil.Error:
            continue
    return found


def step_until(step, condition):
    Yard.until(lambda: (step(), condition())[1], patience=200)


def enter_sleeper(hosted, monkeypatch):
    """Its check would take as long as its games."""
    with monkeypatch.context() as patched:
        checked = SimpleNamespace(stderr="", request="", reply="", message="", problem=None)
        patched.setattr("matchyard.contest.hosting.checks.check_program", lambda *_: checked)
        assert hosted.submit("Slow", SLEEPER, "bot.sh").accepted


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_newcomer_plays_while_a_slow_bot_holds_every_worker(hosted, monkeypatch, jobs):
    hosted.settings(game="rps:throws=2", builtins=["random"], move_time=200)
    enter_sleeper(hosted, monkeypatch)
    with hosted.games(jobs) as games:
        step_until(games.step, lambda: len(sleepers()) == jobs)
        accept_unchecked(hosted, Cy="rock")
        step_until(games.step, lambda: hosted.counted() >= 3)
        assert (hosted.counted("Slow"), len(held := sleepers()) >= jobs) == (0, True)
        submissions.set_removed(hosted.registry, hosted.entry("Slow").id, True)
        games.step()
        assert psutil.wait_procs(held, 60)[1] == []


def test_a_newcomer_to_a_hill_plays_during_a_slow_challenge_and_those_games_count(hosted, monkeypatch):
    def games_of(name):
        with Results.read(hosted.folder) as results:
            found = history.games_of(hosted.registry, results, hosted.entry(name), history.Wanted())
            return {each.id: each.summary.seed for each in found}

    hosted.settings("size = 3", game="rps:throws=2", builtins=["random", "easy"], games=4, move_time=200)
    hosted.play()
    enter_sleeper(hosted, monkeypatch)
    accept_unchecked(hosted, Cy="rock")
    shutil.copytree(hosted.folder, twin := hosted.folder.with_name("twin"))
    for _ in range(2):  # a restart plays none of them again
        with hosted.games(1) as games:
            step_until(games.step, lambda: len(games_of("Cy")) == 8 and len(sleepers()) > 2)
    early = games_of("Cy")
    assert hill.report(hosted.registry, hosted.entry("Cy").playing or 0) is None
    submissions.set_removed(hosted.registry, hosted.entry("Slow").id, True)
    hosted.play()
    assert (games_of("Cy"), hosted.counted("Cy")) == (early, 8)

    with Registry.open(twin) as hosted.registry:  # the same contest, with nobody to wait for
        hosted.folder = twin
        submissions.set_removed(hosted.registry, hosted.entry("Slow").id, True)
        hosted.play()
        assert sorted(games_of("Cy").values()) == sorted(early.values())


def test_removing_an_entry_ends_its_game_in_the_final(hosted, monkeypatch):
    hosted.settings(game="rps:throws=2", builtins=["random", "easy"], move_time=200)
    enter_sleeper(hosted, monkeypatch)
    hosted.registry.set_state(closed_by_host=True)
    with hosted.games() as games:
        step_until(games.step, sleepers)
        held = sleepers()
        submissions.set_removed(hosted.registry, hosted.entry("Slow").id, True)
        step_until(games.step, lambda: published.read(hosted.registry).is_over)
        assert psutil.wait_procs(held, 60)[1] == []


def test_hanging_builds_hold_up_no_check_and_end_with_their_entries(hosted):
    hosted.settings(move_time=20)
    for name in "abc":
        hosted.send(name, zipped(HANGING | {name: b""}), "bot.zip")
    with closing(service.checks(hosted.registry, 1, None)) as steps:
        step_until(steps.__next__, lambda: len(sleepers()) == 3)
        held = sleepers()
        hosted.send("quick", FIRST)
        step_until(steps.__next__, lambda: hosted.entry("quick").playing)
        submissions.set_removed(hosted.registry, hosted.entry("a").id, True)
        for name in "bc":
            intake.withdraw(hosted.registry, hosted.entry(name))
        assert not next(steps)
        assert psutil.wait_procs(held, 60)[1] == []


@pytest.fixture
def low_disk(tmp_path, monkeypatch):
    """While this file exists, the temporary folder has no room, for forked workers too."""
    flag, real = tmp_path / "low", host.free_space
    monkeypatch.setattr(host, "free_space", lambda folder: (0, 0) if flag.exists() else real(folder))
    close_idle_sandboxes()
    return flag


@pytest.mark.parametrize("trouble", ["low disk", "no temporary folder", "killed workers"])
def test_a_check_that_meets_trouble_is_tried_again_and_the_final_waits(
    hosted, low_disk, monkeypatch, trouble
):
    hosted.settings(builtins=["random", "easy"], move_time=20)
    sent = hosted.send("Bob", FIRST)
    hosted.registry.set_state(closed_by_host=True)
    low_disk.touch()
    if trouble == "no temporary folder":
        monkeypatch.setattr(tempfile, "tempdir", str(missing := low_disk.with_name("missing")))
    if trouble == "killed workers":
        monkeypatch.setattr(host, "has_space", lambda *_: not low_disk.exists() or os._exit(1))
    with closing(service.checks(hosted.registry, 1, None)) as steps:
        step_until(steps.__next__, lambda: hosted.registry.state().troubles)
        assert hosted.registry.state().troubles["check"].startswith("The check of Bob waits")
        assert submissions.receipt(hosted.registry, sent).accepted is None
        if trouble == "low disk":
            assert hosted.play().stage == "ladder"
        low_disk.unlink()
        if trouble == "no temporary folder":
            missing.mkdir()
        step_until(steps.__next__, lambda: hosted.entry("Bob").playing)
    assert submissions.version(hosted.registry, sent.entry, 1).time == sent.time
    assert hosted.registry.state().troubles == {}


def test_an_accepted_entry_that_cannot_be_built_for_now_is_not_left_out(hosted, low_disk):
    hosted.settings(builtins=["random", "perfect"], move_time=20)
    settings = b'run = "bot.py"\nprotocol = "function"\nbuild = "cp last.txt bot.py"\n'
    assert hosted.submit("Bob", zipped({"bot.toml": settings, "last.txt": LAST.encode()}), "bot.zip").accepted
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    close_idle_sandboxes()
    low_disk.touch()
    with hosted.games() as games:
        step_until(games.step, hosted.counted)
        assert hosted.registry.state().troubles["builds"].startswith("Bob cannot be built for now")
        hosted.registry.set_state(closed_by_host=True)
        with pytest.raises(HostError, match="Bob cannot be built for now"):
            games.step()
    hosted.registry.set_state(closed_by_host=False)
    with hosted.games() as games:
        games.step()
        low_disk.unlink()
        step_until(games.step, lambda: "Bob" in published.read(hosted.registry).places)
        assert "builds" not in hosted.registry.state().troubles
    hosted.registry.set_state(closed_by_host=True)
    assert (hosted.play().is_over, hosted.counted("Bob")) == (True, 4)


@pytest.mark.parametrize("tool", ["go", "make-my-bot"])
def test_the_final_waits_for_a_program_that_was_there_at_the_check(hosted, tmp_path, tool):
    def matchyard(path, *words):
        command = [sys.executable, "-m", "matchyard", *map(str, words)]
        return subprocess.run(command, env=os.environ | {"PATH": str(path)}, capture_output=True, text=True)

    (tools := tmp_path / "tools").mkdir()
    (tools / tool).write_text("#!/bin/sh\n")
    (tools / tool).chmod(0o755)
    settings = f'run = "bot.py"\nprotocol = "function"\nbuild = "{tool}"'.encode()
    (sent := tmp_path / "Bob.zip").write_bytes(zipped({"bot.toml": settings, "bot.py": FIRST.encode()}))
    hosted.settings(builtins=["random", "easy"], move_time=20, read=[str(tools)])
    assert matchyard(tools, "submit", hosted.folder, sent).returncode == 0
    hosted.registry.set_state(closed_by_host=True)

    without = matchyard(tmp_path / "nowhere", "run", hosted.folder, "--jobs=1")
    assert (without.returncode, published.read(hosted.registry)) == (1, None)
    assert without.stderr.startswith("Bob cannot be built for now")
    assert f'"{tool}"' in without.stderr
    assert matchyard(tools, "run", hosted.folder, "--jobs=1").returncode == 0
    assert (published.read(hosted.registry).is_over, hosted.counted("Bob")) == (True, 4)


def test_games_leave_the_last_of_the_disk_for_submissions(hosted, monkeypatch):
    hosted.settings(builtins=["random", "easy"])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=2**40, free=60 * 2**20))
    with pytest.raises(HostError, match="disk is nearly full"):
        hosted.play()


def test_after_a_change_of_game_an_entry_of_the_wrong_kind_is_sidelined(hosted):
    hosted.settings(move_time=20)
    hosted.submit("python", FIRST)
    hosted.settings(game="corewar", rounds=2)
    for name, code in {"imp": IMP, "dwarf": DWARF, "long": IMP * 50}.items():
        assert hosted.submit(name, code, "w.red").accepted
    hosted.settings(game="corewar:hill=nano", rounds=2)
    hosted.registry.set_state(closed_by_host=True)
    table = hosted.play()
    assert (table.is_over, set(table.places), set(table.standings.sidelined)) == (
        True,
        {"imp", "dwarf"},
        {"python", "long"},
    )
    hosted.settings(builtins=["random"], move_time=20)
    hosted.registry.set_state(closed_by_host=False)
    hosted.check()
    assert set(hosted.play(games=1).standings.sidelined) == {"imp", "dwarf", "long"}


def test_settings_that_the_games_read_in_mid_edit_do_not_stay(hosted, monkeypatch):
    monkeypatch.setattr("matchyard.contest.hosting.games.LOOK_EVERY", 0)
    hosted.settings(builtins=["random", "easy"], games=4)
    hosted.registry.set_state(closed_by_host=True)
    settings = (path := hosted.folder / "contest.toml").read_text()
    path.write_text(settings.replace("4", "2"))
    with hosted.games() as games:
        games.step()
        path.write_text(settings)
        while games.step():
            pass
    assert hosted.counted() == 4


def test_a_failed_build_shows_its_first_error_and_keeps_its_log(hosted):
    hosted.settings()
    files = {
        "bot.toml": b'run = "./bot"\nbuild = "sh make.sh"',
        "make.sh": b"seq 99; echo error: one; seq 99; exit 1",
    }
    receipt = hosted.submit("Ada", zipped(files), "bot.zip")
    assert (receipt.accepted, receipt.message.splitlines()[1:3]) == (False, ["error: one", "1"])
    log = submissions.content(
        hosted.registry, submissions.latest(hosted.registry, hosted.entry("Ada").id).build_log
    )
    assert len(log.splitlines()) == 199
