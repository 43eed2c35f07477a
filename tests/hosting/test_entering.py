"""What becomes of a submission."""

import io
import shutil
import sys
import zipfile

import pytest
from browsing import NIM
from open_contest import FIRST, IMP, LAST

from matchyard.contest.entries.archives import zipped
from matchyard.contest.experiments.starter import single_files
from matchyard.contest.hosting import entrants, intake, submissions
from matchyard.contest.hosting.offline import enter_locally
from matchyard.contest.hosting.pickup import Pickup, read_open_contest
from matchyard.contest.hosting.registry import FILE, Refusal
from matchyard.contest.hosting.sending import packed_path
from matchyard.contest.hosting.submissions import CheckResult
from matchyard.core.errors import Mistake

WARRIORS = {"game": "corewar:hill=nano", "rounds": 5}


def test_a_version_that_fails_its_check_leaves_the_last_good_one_playing(hosted):
    hosted.settings()
    assert hosted.submit("Ada", FIRST).accepted
    failed = hosted.submit("Ada", "def choose(request):\n    print('my note')\n    return 'nowhere'\n")
    assert (failed.name, failed.version, failed.accepted) == ("Ada", 2, False)
    assert "nowhere" in failed.message
    assert "my note" in failed.message
    assert hosted.entry("Ada").version == 1


def test_the_builds_output_is_shown_whether_it_fails_or_not(hosted):
    hosted.settings()

    def built_by(script):
        settings = b'run = "bot.py"\nprotocol = "function"\nbuild = "sh build.sh"\n'
        files = {"bot.toml": settings, "bot.py": FIRST.encode(), "build.sh": script}
        return hosted.submit("Ada", zipped(files), "bot.zip")

    good, bad = built_by(b"echo a warning"), built_by(b"echo an error; exit 1")
    assert (good.accepted, bad.accepted) == (True, False)
    assert "a warning" in good.message
    assert "an error" in bad.message
    assert "/" not in bad.message.replace("bot.zip/bot.toml", "")


def bad_zip(name, content=b"x", mode=0o644, count=1):
    with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", FIRST)
        for number in range(count):
            member = zipfile.ZipInfo(name.format(number))
            member.external_attr = mode << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return written.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: bad_zip("../up.txt"), "leads out"),
        (lambda: bad_zip("/top.txt"), "leads out"),
        (lambda: bad_zip("link", b"bot.py", 0o120777), "is a link"),
        (lambda: bad_zip("zeros", bytes(33 * 2**20)), "32 MB"),
        (lambda: bad_zip("file{}", count=1001), "1,000 files"),
        (lambda: b"no zip", "not a whole zip"),
    ],
)
def test_a_bad_zip_is_refused(hosted, make, words):
    hosted.settings()
    receipt = hosted.submit("Ada", make(), "bot.zip")
    assert receipt.accepted is False
    assert words in receipt.message


def test_an_entry_that_blames_the_host_is_refused_and_stops_nothing(hosted, tmp_path):
    hosted.settings()
    (tmp_path / "venv/bin").mkdir(parents=True)
    (tmp_path / "venv/pyvenv.cfg").touch()
    (tmp_path / "venv/bin/python").symlink_to(sys.executable)
    files = {"bot.toml": f'run = "{tmp_path}/venv/bin/python bot.py"'.encode(), "bot.py": b"pass"}
    assert hosted.submit("Ada", zipped(files), "bot.zip").accepted is False


def test_the_same_file_twice_is_one_version_but_going_back_is_another(hosted):
    hosted.settings(**WARRIORS)
    sent = [IMP, IMP, f"{IMP}; edited"]
    assert [hosted.submit("Ada", code, "imp.red").version for code in sent] == [1, 1, 2]
    intake.go_back(hosted.registry, hosted.entry("Ada"), 1)
    hosted.check()
    assert hosted.entry("Ada").version == 3


def test_entries_each_counts_those_that_play(hosted):
    hosted.settings("entries_each = 2", **WARRIORS)
    assert hosted.submit("Ada", "not redcode", "broken.red").accepted is False
    assert [hosted.submit("Ada", IMP, f"{name}.red").name for name in "ab"] == ["a", "b"]
    with pytest.raises(Refusal, match="may have 2 entries, and you have a, b"):
        hosted.send("Ada", IMP, "c.red")
    intake.withdraw(hosted.registry, hosted.entry("a"))
    assert hosted.submit("Ada", IMP, "c.red").accepted
    with pytest.raises(Refusal, match="may have 2"):
        intake.go_back(hosted.registry, hosted.entry("a"), 1)


@pytest.mark.parametrize("name", ["Ada", " ADA ", "Grace", "../x", ".hidden", "a\u202eb", "x" * 61, "random"])
def test_a_name_that_is_anothers_or_unfit_is_refused(hosted, name):
    hosted.settings(builtins=["random"])
    hosted.send("Ada", FIRST)
    hosted.entrant("Grace")
    with pytest.raises(Refusal):
        hosted.send("Bob", FIRST, name=name)


def test_an_entrant_has_few_versions_waiting(hosted):
    hosted.settings()
    for number in range(intake.MAX_WAITING):
        hosted.send("Ada", f"# {number}")
    with pytest.raises(Refusal, match="wait for their check"):
        hosted.send("Ada", LAST)


def test_what_came_before_the_deadline_is_checked_after_it_and_nothing_else_changes(hosted):
    hosted.settings(**WARRIORS)
    hosted.send("Ada", IMP, "imp.red")
    (hosted.folder / "late.red").write_text(IMP)
    hosted.settings("deadline = 2020-01-01T00:00:00+01:00", **WARRIORS)
    assert [each.name for each in submissions.playing(hosted.registry)] == ["Ada"]
    for change in (
        lambda: hosted.send("Bob", IMP, "imp.red"),
        lambda: intake.withdraw(hosted.registry, hosted.entry("Ada")),
        lambda: intake.go_back(hosted.registry, hosted.entry("Ada"), 1),
    ):
        with pytest.raises(Refusal, match="closed"):
            change()


def test_a_removed_entry_stays_out_until_the_host_lets_it_back(hosted):
    hosted.settings(**WARRIORS)
    hosted.submit("Ada", IMP, "imp.red")
    hosted.send("Ada", f"{IMP};2", "imp.red")
    submissions.set_removed(hosted.registry, hosted.entry("Ada").id, True)
    hosted.check()
    assert hosted.entry("Ada").playing is None
    with pytest.raises(Refusal, match="removed"):
        hosted.send("Ada", f"{IMP};3", "imp.red")
    submissions.set_removed(hosted.registry, hosted.entry("Ada").id, False)
    assert hosted.entry("Ada").version == 1
    hosted.check()
    assert hosted.entry("Ada").version == 2


def test_files_in_the_folder_are_entered_updated_and_withdrawn(hosted, capsys):
    hosted.settings(**WARRIORS)
    path, versions = hosted.folder / "imp.red", []
    for text in (IMP, IMP, f"{IMP}; edited", "not redcode", None, IMP):
        path.write_text(text) if text else path.unlink()
        hosted.check()
        versions.append(hosted.entry("imp").version)
    assert versions == [1, 1, 2, 2, None, 4]
    assert capsys.readouterr().err.startswith("imp, in the folder, is refused. imp.red:1:")


def test_broken_settings_leave_the_old_ones_and_tell_the_host(hosted, monkeypatch, yard):
    monkeypatch.setattr("matchyard.contest.hosting.pickup.LOOK_EVERY", 0)
    hosted.settings("entries_each = 3")
    pickup = Pickup(hosted.registry)
    pickup.take()
    (hosted.folder / "contest.toml").write_text("game = ")
    yard.until(lambda: pickup.look() or hosted.registry.state().troubles)
    assert "contest.toml" in hosted.registry.state().troubles["folder"]
    assert hosted.registry.state().rules.entries_each == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[open]\ndeadline = 2030-06-01T23:59:00", ":3: deadline must be a time with its zone"),
        ("[open]\ndeadline = 2030-06-01", ":3: deadline must be a time with its zone"),
        ('[open]\nsignup = "all"', ":3: signup must be anyone or invite"),
        ("[open]\nsise = 3", 'Did you mean "size"'),
        ("[open]\nmove_time = 3", ":3: .* belongs above"),
        ("open = true", r"Write \[open\]"),
        ('gauntlet = "random"', "no gauntlet"),
    ],
)
def test_wrong_rules_are_explained(hosted, text, words):
    (hosted.folder / "contest.toml").write_text(f'game = "tictactoe"\n{text}\n')
    with pytest.raises(Mistake, match=words):
        read_open_contest(hosted.folder)


def test_tokens_are_stored_hashed_and_can_be_revoked(hosted):
    (ada,), _ = entrants.invite(hosted.registry, ["Ada"])
    assert entrants.invite(hosted.registry, ["ada"]) == ([], ["Ada"])
    assert not any(ada.token.encode() in path.read_bytes() for path in hosted.folder.glob(f"{FILE}*"))
    entrants.revoke(hosted.registry, entrants.holder(hosted.registry, ada.token).id)
    assert entrants.holder(hosted.registry, ada.token) is None
    assert entrants.invite(hosted.registry, ["Ada"]) == ([], ["Ada"])


@pytest.mark.parametrize("name", ["bot.py", "bot.js", "bot.sh"])
def test_a_starter_is_accepted_as_it_is(hosted, name):
    if name == "bot.js" and not shutil.which("node"):
        pytest.skip("there is no node")
    hosted.settings(move_time=5)
    contest = read_open_contest(hosted.folder)
    receipt = hosted.submit("Ada", single_files(contest.format, contest.terms)[name], name)
    assert receipt.accepted, receipt.message


def test_a_folder_is_sent_without_its_hidden_files(hosted, tmp_path):
    hosted.settings()
    (home := tmp_path / "my bot").mkdir()
    (home / "bot.py").write_text(FIRST)
    (home / ".env").write_text("PASSWORD=1")
    filename, content = packed_path(home)
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["bot.py"]
    receipt = enter_locally(hosted.folder, "", "", filename, content)
    assert (receipt.name, receipt.accepted) == ("my bot", True)
    assert enter_locally(hosted.folder, "wrong", "", filename, content).accepted is False


def test_files_that_differ_only_in_their_ending_are_two_entries_while_there_is_room(hosted):
    hosted.settings("entries_each = 3")
    files = ("bot.py", "bot.js", "submission.tar.gz", "bot.js", "bot.cpp")
    for number, file in enumerate(files):
        submissions.settle(hosted.registry, hosted.send("Ada", f"{number}", file), CheckResult(True, ""))
    playing = {each.name: each.version for each in submissions.playing(hosted.registry)}
    assert playing == {"bot": 2, "Ada bot": 2, "submission": 1}


def test_a_file_for_one_side_does_not_replace_its_namesake_on_another(hosted):
    (hosted.folder / "game.py").write_text(NIM.replace("    sticks:", '    sides = ("a", "b")\n    sticks:'))
    hosted.settings("entries_each = 2", game="game.py")
    for side in "aba":
        origin = submissions.Origin(side)
        sent = intake.submit(hosted.registry, hosted.entrant("Ada"), "", "bot.py", b"code", origin)
        submissions.settle(hosted.registry, sent, CheckResult(True, ""))
    playing = {each.name: each.side for each in submissions.playing(hosted.registry)}
    assert playing == {"bot": "a", "Ada b bot": "b"}
