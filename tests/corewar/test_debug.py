"""`matchyard debug`. The expected cycles and addresses are worked out in the comments."""

import pytest
from click.testing import CliRunner

from matchyard.cli import main

# After n turns of the loop, the bomb at 3 points to 3 + 7n. That is first in the code, at 0, when n is 11.
# The MOV of turn 11 is cycle 32, the JMP is 33, and cycle 34 runs the bomb.
SUICIDE = """\
;name Suicide
loop add.ab #7, bomb ; aim
     mov.i bomb, @bomb
     jmp loop
bomb dat #0, #0
"""
# In a core of 10 the rival is at 5, and so is this one, seen from there.
DUEL = "size=10,length=5,cycles=20"
SNIPER = "shoot mov bomb, 5\njmp 0\nbomb dat #1, #2\n"


@pytest.fixture
def debug(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(hill, sources, commands=""):
        for name, source in sources.items():
            (tmp_path / f"{name}.red").write_text(source)
        arguments = ["debug", "--hill", hill, *(f"{name}.red" for name in sources)]
        done = CliRunner().invoke(main, arguments, input=commands.replace("; ", "\n"), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output.split("(debug) ")

    return run


def test_it_names_the_bomb_its_writer_and_the_cycle(debug):
    assert debug("nano", {"stone": SUICIDE})[0].splitlines()[1:] == [
        "Suicide died in cycle 34. Its last process ran DAT.F #0, #-3 at 0.",
        "Suicide wrote that cell in cycle 32, over Suicide's line 2 (loop). "
        "It was running Suicide's line 3 (loop+1): mov.i bomb, @bomb",
        "What it wrote is a copy of Suicide's line 5 (bomb): bomb dat #0, #0",
        "The process came from 2, Suicide's line 4 (loop+2): jmp loop",
    ]


def test_a_rival_is_blamed_by_its_own_source(debug):
    report = debug(DUEL, {"sitter": "sit jmp sit", "sniper": SNIPER})[0]
    assert "sitter dies in 2 of 2 rounds." in report
    assert (
        "sniper wrote that cell in cycle 1, over sitter's line 1 (sit). It was running sniper's line 1"
        in report
    )


def test_a_jump_that_was_bent_is_traced_to_who_bent_it(debug):
    report = debug(DUEL, {"sitter": "jmp 0", "bender": "nop {5\njmp 0"})[0]
    assert "ran DAT.F $0, $0 at 9.\nThat cell is empty core" in report
    assert "bender wrote to 0 in cycle 1. It was running bender's line 1: nop {5" in report


def test_a_later_decrement_does_not_take_the_blame_from_the_bomb(debug):
    source = "mov bomb, 2\nnop <1\njmp 0\nbomb div #0, #4"
    report = debug("nano", {"w": source})[0]
    assert "ran DIV.AB #0, #3 at 2, which divides by zero.\nw wrote that cell in cycle 1" in report
    assert "w changed its numbers in cycle 2" in report


def test_lost_processes_are_counted_by_their_cause(debug):
    report = debug("nano", {"w": "spl 2\nspl 9\npit dat 0"})[0]
    assert "3 of its processes ended: 2 on w's line 3 (pit), 1 on empty core." in report


def test_two_warriors_with_one_name_are_told_apart(debug):
    report = debug(DUEL, {"old": ";name A\njmp 0", "new": ";name A\njmp 0"})[0]
    assert "A (old) at 0, A (new) at 5.\nA (old) survives this round." in report


@pytest.mark.parametrize(
    ("commands", "last_answer"),
    [
        ("back", "Cycle 33, Suicide:\n>     2  JMP.B $-2, $0"),
        ("goto start; s 4", "Cycle 5, Suicide:\n>     1  MOV.I $2, @2"),
        ("step 99", "The round is over. Alive: nobody."),
        ("watch loop; reverse", "This instruction writes to 0.\nCycle 32,"),
        ("watch bomb+14; goto 1; continue", "This instruction writes to 17.\nCycle 5,"),
        ("break line 4; goto start; c; c", "This is a breakpoint.\nCycle 6,"),
        ("break loop+1; r", "This is a breakpoint.\nCycle 32,"),
        ("break 2; delete; r", "r\nCycle 1,"),
        (
            "goto 32; list 0",
            "      0  ADD.AB #7, $3           Suicide's line 2 (loop): loop add.ab #7, bomb\n>     1",
        ),
        ("goto 33; list 0", "      0  DAT.F #0, #-3           Suicide's line 5 (bomb)"),
        ("who bomb", "Suicide changed its numbers in cycle 31"),
        ("goto 3; processes", "Suicide: 2\n"),
        ("break bom", 'Did you mean "bomb"'),
        ("break 2:bomb", "no warrior 2"),
        ("break line 1", "no instruction"),
        ("step x", "whole number"),
        ("fly", 'unknown command "fly"'),
        ("quit; list", "quit\n"),
    ],
)
def test_the_prompt(debug, commands, last_answer):
    assert last_answer in debug("nano", {"stone": SUICIDE}, commands)[-1]


def test_a_breakpoint_stops_at_copies_too(debug):
    assert "Cycle 3, imp:\n>     2  MOV.I" in debug("nano", {"imp": "imp mov 0, 1"}, "break imp; c; c")[-1]
