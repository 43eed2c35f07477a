"""Edits and clicks can be taken back, since who plays is derived."""

import csv
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from browsing import NIM
from open_contest import DEAD, DWARF, FIRST, IMP, LAST, Hosted, accept_unchecked, fragile_game

from matchyard.contest.hosting import entrants, hill, intake, sources, submissions
from matchyard.contest.hosting.offline import enter_locally
from matchyard.contest.hosting.registry import Refusal, Registry, shows_sources
from matchyard.contest.hosting.submissions import Origin
from matchyard.core.errors import HostError

NANO = {"game": "corewar:hill=nano", "rounds": 2}
PASSED = "deadline = 2020-01-01T00:00:00Z"


def enter(hosted, **warriors):
    for name, code in warriors.items():
        hosted.submit(name, code, "w.red")
        hosted.play()


def states(hosted):
    """Each entry's age if it plays, and otherwise why it does not."""
    hosted.play()
    return {each.name: each.absence or each.age for each in submissions.entries(hosted.registry)}


def remove(hosted, name, is_removed=True):
    submissions.set_removed(hosted.registry, hosted.entry(name).id, is_removed)


def marks(hosted):
    rows = csv.DictReader(sources.marks(hosted.registry).decode("utf-8-sig").splitlines())
    return {row["entrant"]: row for row in rows}


def test_setting_lowering_and_removing_a_size_take_effect_and_lose_nobody(hosted):
    hosted.settings(**NANO)
    enter(hosted, a=DEAD, b=IMP, c=IMP, d=IMP)
    # An imp beats a DAT and ties with an imp, and a challenger who only draws level is last.
    three = {"a": "pushed off", "b": 3, "c": 2, "d": 1}
    for rules, expected in [
        ("size = 3", three),
        ("size = 2", {"a": "pushed off", "b": 2, "c": 1, "d": "pushed off"}),
        ("", dict.fromkeys("abcd", 0)),
        ("size = 3", three),
    ]:
        hosted.settings(rules, **NANO)
        assert states(hosted) == expected
        assert hosted.play().places.keys() == {name for name in expected if expected[name] != "pushed off"}


def test_a_removed_entry_has_pushed_off_nobody_and_letting_it_back_restores_the_ages(hosted):
    hosted.settings("size = 2", **NANO)
    enter(hosted, dead=DEAD, imp=IMP, twin=IMP)
    before, report = states(hosted), hill.report(hosted.registry, hosted.entry("twin").playing)
    assert before == {"dead": "pushed off", "imp": 2, "twin": 1}
    remove(hosted, "twin")
    assert states(hosted) == {"dead": 2, "imp": 1, "twin": "removed"}
    games = len(hosted.stored())
    remove(hosted, "twin", False)
    assert states(hosted) == before
    assert (hill.report(hosted.registry, hosted.entry("twin").playing), len(hosted.stored())) == (
        report,
        games,
    )


def test_a_hill_keeps_the_effects_of_versions_that_were_replaced_or_withdrawn(hosted):
    hosted.settings("size = 2", **NANO)
    enter(hosted, dead=DEAD, imp=IMP, twin=IMP)
    enter(hosted, twin=DEAD)
    intake.withdraw(hosted.registry, hosted.entry("imp"))
    enter(hosted, late=DEAD)
    expected = {"dead": "pushed off", "imp": "withdrawn", "twin": 2, "late": 1}
    assert states(hosted) == expected
    remove(hosted, "dead")
    assert states(hosted) == expected | {"dead": "removed"}


def test_letting_back_leaves_a_withdrawn_entry_withdrawn(hosted):
    hosted.settings(**NANO)
    enter(hosted, a=IMP)
    intake.withdraw(hosted.registry, hosted.entry("a"))
    remove(hosted, "a")
    remove(hosted, "a", False)
    assert states(hosted) == {"a": "withdrawn"}


@pytest.mark.parametrize("rules", ["", "size = 5"])
def test_letting_back_gives_nobody_more_than_entries_each(hosted, rules):
    hosted.settings(rules, **NANO)
    enter(hosted, Ada=IMP)
    remove(hosted, "Ada")
    hosted.submit("Ada", DWARF, "w.red", name="second")
    remove(hosted, "Ada", False)
    assert states(hosted)["Ada"] == "replaced"
    assert [*hosted.play().places] == ["second"]
    hosted.settings(f"{rules}\nentries_each = 2", **NANO)
    assert hosted.play().places.keys() == {"Ada", "second"}


def test_a_challenge_under_a_passing_change_of_game_pushes_nobody_off(hosted):
    hosted.settings("size = 2", **NANO)
    enter(hosted, a=IMP, b=IMP)
    before = states(hosted)
    hosted.settings("size = 2", move_time=5)
    assert hosted.submit("python", FIRST).accepted
    hosted.play()
    hosted.settings("size = 2", **NANO)
    assert states(hosted) == before | {"python": "pushed off"}


def test_an_entry_is_told_who_pushed_it_off_and_by_how_much(hosted):
    hosted.settings("size = 2", **NANO)
    enter(hosted, dead=DEAD, imp=IMP, twin=IMP, weak=DEAD)
    # Each imp wins half its rounds and ties the rest, for 200 points in 100. A DAT gets none.
    assert hill.fall(hosted.registry, hosted.entry("dead")) == hill.Fall("twin", False, 200)
    fall = hill.fall(hosted.registry, hosted.entry("weak"))
    assert (fall.by in ("imp", "twin"), fall.has_failed, fall.margin) == (True, True, 200)
    assert hill.fall(hosted.registry, hosted.entry("imp")) is None


def test_a_request_that_comes_twice_makes_one_version(hosted):
    hosted.settings(**NANO)
    ada = hosted.entrant("Ada")

    def send(code, form):
        sent = intake.submit(hosted.registry, ada, "", "w.red", code.encode(), Origin(form=form))
        hosted.check()
        return sent.version

    assert [send("no redcode", form) for form in "aab"] == [1, 1, 2]
    assert [send(code, "b") for code in (IMP, DWARF)] == [3, 4]
    for _ in range(2):
        assert intake.go_back(hosted.registry, hosted.entry("Ada"), 3).version == 5
        hosted.check()


def test_a_request_that_comes_twice_gives_the_same_links(hosted):
    registry, key = hosted.registry, entrants.new_key()
    first = entrants.invite(registry, ["Ada", "Bob"], key=key)
    assert entrants.invite(registry, ["Ada", "Bob"], key=key) == first
    assert entrants.invite(registry, ["Ada"], key=entrants.new_key()) == ([], ["Ada"])
    ada, other = entrants.named(registry, "Ada").id, entrants.new_key()
    assert entrants.renew(registry, ada, other) == entrants.renew(registry, ada, other)
    with pytest.raises(Refusal, match="revoked since"):
        entrants.renew(registry, ada, key)
    entrants.add(registry, "Cy", "short")
    with pytest.raises(Refusal, match="taken"):
        entrants.add(registry, "Cy", "short")


def test_classmates_may_all_send_a_file_of_one_name(hosted):
    hosted.settings("entries_each = 2", **NANO)
    sent = [("Ada", IMP), ("Bob", IMP), ("Bob", DWARF)]
    receipts = [hosted.submit(who, code, "bot.red") for who, code in sent]
    assert [(each.name, each.version) for each in receipts] == [("bot", 1), ("Bob bot", 1), ("Bob bot", 2)]


def test_an_extension_is_for_one_entrant_and_holds_back_the_final_and_the_sources(hosted):
    hosted.settings(**NANO)
    enter(hosted, Ada=DEAD, Bob=IMP)
    hosted.settings(f"{PASSED}\npublish_sources = true", **NANO)
    ada, until = hosted.entrant("Ada").id, datetime(2999, 1, 1, tzinfo=UTC)
    with pytest.raises(Refusal, match="in the future"):
        entrants.extend(hosted.registry, ada, datetime.now(UTC) - timedelta(1))
    entrants.extend(hosted.registry, ada, until)
    assert hosted.submit("Ada", IMP, "w.red").accepted
    with pytest.raises(Refusal, match="deadline has passed"):
        hosted.send("Bob", DWARF, "w.red")
    assert (hosted.play().stage, shows_sources(hosted.folder)) == ("ladder", False)
    hosted.registry.set_state(extensions={ada: datetime(2020, 1, 2, tzinfo=UTC)})  # as when it has run out
    assert (hosted.play().is_over, shows_sources(hosted.folder)) == (True, True)
    shown = {who: (row["version"], row["extended_to"]) for who, row in marks(hosted).items()}
    assert shown == {"Ada": ("2", "2020-01-02T00:00:00+00:00"), "Bob": ("1", "")}


def test_the_host_enters_a_file_for_an_entrant_after_the_deadline(hosted, cli, tmp_path):
    hosted.settings(**NANO)
    enter(hosted, Bob=DEAD)
    hosted.entrant("Ada Lovelace")
    hosted.settings(PASSED, **NANO)
    (tmp_path / "late.red").write_text(IMP)
    said = cli("submit", hosted.folder, tmp_path / "late.red", "--for", "ada lovelace").stdout
    assert said.startswith("Ada Lovelace, version 1, is accepted.")
    assert "Ada Lovelace" in enter_locally(hosted.folder, "", "", "w.red", b"dat 0", whose="Ada").message
    assert "deadline has passed" in enter_locally(hosted.folder, "", "", "w.red", b"dat 0").message
    hosted.play()
    shown = {who: (row["status"], row["rank"], row["entered_by"]) for who, row in marks(hosted).items()}
    assert shown == {"Ada Lovelace": ("final", "1", "host"), "Bob": ("final", "2", "")}


def test_a_side_is_refused_where_the_game_has_none(hosted):
    hosted.settings()
    assert "no sides" in enter_locally(hosted.folder, "", "", "bot.py", LAST.encode(), "prey").message


@pytest.mark.parametrize("seed", range(3))
def test_detours_that_are_taken_back_leave_the_hill_as_one_without_them(tmp_path, seed):
    def history(folder, detours):
        dice = Random(seed)
        folder.mkdir()
        with Registry.open(folder) as registry:
            (hosted := Hosted(registry)).settings("size = 3", **NANO)
            for step in range(9):
                name = dice.choice("abcdef")
                enter(hosted, **{name: f"{dice.choice([IMP, DEAD])}; {step}"})
                if dice.random() < 0.2:
                    intake.withdraw(registry, hosted.entry(name))
                if detours:
                    other = detours.choice(submissions.entries(registry)).name
                    remove(hosted, other)
                    hosted.settings(detours.choice(["", "size = 2", "size = 3"]), **NANO)
                    hosted.play()
                    remove(hosted, other, False)
                    hosted.settings("size = 3", **NANO)
            return states(hosted)

    assert history(tmp_path / "with", Random(seed)) == history(tmp_path / "without", None)


def test_a_challenge_whose_games_broke_is_fought_again_once_the_game_is_mended(hosted):
    fragile_game(hosted, "size = 2")
    accept_unchecked(hosted, Ada=1, Bob=1, Cy=3)
    hosted.play()
    assert hosted.entry("Cy").absence == "pushed off"
    (hosted.folder / "game.py").write_text(NIM)
    hosted.check()
    hosted.play()
    assert sum("Cy" in game.names for game in hosted.stored()) == 4


def test_a_typo_in_the_referee_refuses_nobody(hosted):
    (hosted.folder / "g.toml").write_text('run = "sh referee.sh"\nprotocol = "brutaltester"')
    (referee := hosted.folder / "referee.sh").write_text("fi")
    hosted.settings(game="g.toml", move_time=20)
    with pytest.raises(HostError, match="The referee exited"):
        hosted.submit("Ada", "echo 4", "bot.sh")
    referee.write_text("a=$($2); b=$($4); echo $((1 / a)) $((1 / b))")
    hosted.check()
    assert hosted.entry("Ada").version == 1
    assert not hosted.submit("Bob", "echo 0", "bot.sh").accepted
