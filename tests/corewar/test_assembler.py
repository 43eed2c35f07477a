"""Expected code is what pMARS 0.9.4 listed. In these sources, " / " separates lines."""

import contextlib
import random
from itertools import product

import pytest

from matchyard.corewar import RedcodeError, Settings, assemble
from matchyard.corewar.redcode import MODES, OPCODES

STRICT = Settings(dialect="88")


def assembled(source, settings=None):
    return assemble(source.replace(" / ", "\n"), settings, file="w.red")


@pytest.mark.parametrize(
    ("source", "fields"),
    [
        ("x equ 1+2 / dat x*3, 7/-2", [(7, -3)]),
        ("dat -7%3, 010 / dat 4000, 4001", [(-1, 10), (4000, -3999)]),
        ("dat 0==1<0, 1||0&&0 / dat -!0, 2--3", [(0, 1), (-1, 5)]),
        ("dat 99999999999, 2147483647+2", [(-1, 3649)]),
        ("dat a=5, a / dat A, b=a=a+1 / dat 1+q=3, z", [(5, 5), (5, 6), (4, 0)]),
        ("dat xx / xx equ 1,2", [(1, 2)]),
        ("aa bb equ 3 / cc / equ 4 / dat aa+bb, cc", [(6, 4)]),
        ("two equ dat 1,1 /  / ;note / equ dat 2, / at two 7", [(1, 1), (2, 7)]),
        ("op equ mov / bb op bb, cc / cc dat 0, CURLINE", [(-1, 1), (0, 1)]),
        ("op equ mov at, / at dat 0 / op at", [(0, 0), (-1, -2)]),
        ("loop equ for 2 / equ dat 1,1 / equ rof / loop", [(1, 1), (1, 1)]),
        ("top: / Top dat 0, 0 / aa:bb:dat top, Top", [(0, 0), (-1, -1)]),
        ("top i for 2 / dat top, i / rof", [(0, 1), (-1, 2)]),
        ("i for 2 / j for i / x&i&j dat i, j / rof / rof / dat 0, x0201", [(1, 1), (2, 1), (2, 2), (0, -2)]),
        ("xx equ i*2 / i for 2 / dat xx, CURLINE / rof", [(2, 0), (4, 1)]),
        ("i for 2 / dat i, yy / rof / yy equ i+1", [(1, 1), (2, 1)]),
        ("for 0 / it's for junk! / for x / rof / end / rof / dat 1,1", [(1, 1)]),
        ("aa dat 1,1 / aa dat 2,2 / dat 3,3", [(1, 1), (3, 3)]),
        ("From: me / ;REDCODE-94 / dat 1,1 / ;redcode / dat 2,2", [(1, 1)]),
        ("dat 1,1 / end / Regards, me", [(1, 1)]),
        ("dat 1,\\ / 2 ; not carried \\ / dat 3,4", [(1, 2), (3, 4)]),
        ("for 0 / loop dat 0 / rof / end loop", []),
        ("dat 1 2", [(0, 12)]),
        ("spl #, >45 / xx equ } / mov xx, 2", [(0, 45), (0, 2)]),
        ("xx equ yy-1 / yy dat 0 / zz xx dat 2, zz / dat xx", [(0, 0), (2, 0), (0, -3)]),
        ("a b c d e f / g dat a, g", [(0, 0)]),
        ("dat 1,2\0 junk, / \0", [(1, 2)]),
        ("dat VERSION, PSPACESIZE / dat MAXCYCLES/100, MINDISTANCE", [(94, 500), (800, 100)]),
        (";assert nonsense, / xx equ 2 / ;assert xx==3 / dat 1,1", [(1, 1)]),
    ],
)
def test_sources_give_the_numbers_that_pmars_gives(source, fields):
    assert [(cell.a, cell.b) for cell in assembled(source).code] == fields


@pytest.mark.parametrize(
    ("source", "cell"),
    [
        ("dat <5", "DAT.F #0, <5"),
        ("nop 1", "NOP.F $1, $0"),
        ("spl #1", "SPL.B #1, $0"),
        ("mov 1, 2", "MOV.I $1, $2"),
        ("seq 1, #2", "SEQ.B $1, #2"),
        ("slt 1, 2", "SLT.B $1, $2"),
        ("ldp #1, 2", "LDP.AB #1, $2"),
        ("mul *1, }2", "MUL.F *1, }2"),
        ("mov aa 1, bb / aa equ # / bb equ <4", "MOV.AB #1, <4"),
        ("a equ 5 / op equ Mov / op . a a, a", "MOV.A $5, $5"),
    ],
)
def test_modes_and_modifiers_default_as_in_pmars(source, cell):
    assert [str(each) for each in assembled(source).code] == [cell]


@pytest.mark.parametrize(
    ("org", "end", "start"), [("org 1", 2, 1), ("org 0", 2, 2), ("org 2 / org go", 0, 1)]
)
def test_the_last_org_beats_end_unless_it_is_zero(org, end, start):
    assert assembled(f"{org} / dat 0 / go dat 1 / dat 2 / end {end}").start == start


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("dat 0 / for 100 / dat 0 / rof", 3, "Cut it to 100"),
        (" / ;assert CORESIZE==800 / dat 0", 2, "CORESIZE is 8000"),
        ("dat 0 / dat 1/(CURLINE-1)", 2, "divides by zero"),
        ("xx equ yy / yy equ xx+1 / dat xx", 3, "xx > yy > xx"),
        ("xx equ dat 0 / yy equ yy / yy", 3, "without end"),
        ("for 999999999 / for 999999999 / rof / rof", 3, "expand too far"),
        ("x0 equ 1 / " + "".join(f"x{n + 1} equ x{n}+x{n} / " for n in range(60)) + "dat x60", 62, "too far"),
        ("dat " + "(" * 5000, 1, "nested"),
        ("dat " + "9" * 5000, 1, "digits"),
        ("Bomb dat 0 / jmp bomb", 2, 'Did you mean "Bomb"'),
        ("mvo 0, 1", 1, "Did you mean MOV"),
        ("jpm 0, 1", 1, "Did you mean JMP"),
        ("mov 0 1", 1, "comma"),
        ("mov.q 0, 1", 1, "not a modifier"),
        ("dat 1 / rof", 2, "no FOR"),
        ("xx equ 1 / xx equ 2", 2, "already defined"),
        ("CORESIZE equ 8000", 1, "predefined"),
        ("dat x&i", 1, "counter"),
        ("add 1, #", 1, "missing"),
        ("dat 0 / With best wishes / from all of us here", 3, "7 labels"),
        ("top : dat 0", 1, 'Write "top:"'),
        (";assert (CORESIZE = 8000) / dat 0", 1, 'Write "CORESIZE==8000"'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_gives_the_line_and_the_cause(source, line, words):
    with pytest.raises(RedcodeError, match=f"^w.red:{line}: .*{words}") as refusal:
        assembled(source)
    assert (refusal.value.file, refusal.value.line) == ("w.red", line)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("mov ", "mov\N{NO-BREAK SPACE}").encode(),
        lambda text: text.encode() + "; été".encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_warrior(save):
    text = ";redcode\n;name Zoë\nmov 0,\\\n1\n"
    assert assemble(save(text)) == assemble(text)


def test_a_long_run_of_carriage_returns_is_read_in_one_pass():
    assert assemble("\r" * 500_000 + "mov 0, 1") == assemble("mov 0, 1")


def test_a_warrior_as_text_assembles_to_itself():
    warrior = assembled(";name A b / ;author Zoë / pin 7 / dat <1, 2 / go mov.x }go-1, 4321 / end go")
    assert assemble(str(warrior)) == warrior


def test_utf16_is_named():
    with pytest.raises(RedcodeError, match="UTF-16"):
        assemble("mov 0, 1".encode("utf-16"))


def test_icws88_takes_exactly_its_128_forms():
    table = {"DAT": ("#<", "#<"), "SLT": ("#$@<", "#$@<")}
    table |= dict.fromkeys(["MOV", "ADD", "SUB", "CMP"], ("#$@<", "$@<"))
    table |= dict.fromkeys(["JMP", "JMZ", "JMN", "DJN", "SPL"], ("$@<", "#$@<"))
    taken = set()
    for form in product(OPCODES, MODES, MODES):
        with contextlib.suppress(RedcodeError):
            assemble("{} {}1, {}2".format(*form), STRICT)
            taken.add(form)
    assert taken == {(opcode, *modes) for opcode, both in table.items() for modes in product(*both)}
    assert len(taken) == 128


@pytest.mark.parametrize("source", ["dat 5", "dat 0, 0", "org 0 / dat #0", "pin 1 / dat #0", "mov.i 0, 1"])
def test_icws88_refuses_later_syntax(source):
    assert assembled(source).code
    with pytest.raises(RedcodeError, match="ICWS'88"):
        assembled(source, STRICT)


def test_any_soup_of_tokens_assembles_or_is_refused():
    words = (
        "mov dat jmp for rof equ end org pin aa bb i aa&i CURLINE 0 1 3 . , : ( ) = ! < # * / % - & \\ ² ſpl"  # noqa: RUF001
    )
    words = [*words.split(), ";assert", ";redcode", ";break", "\0", "\udce9", *"\n" * 9, "\ndat", "\naa equ"]
    rng, taken = random.Random(1), 0
    for _ in range(5000):
        source = rng.choice(["", "dat ", "aa dat 0\n"]) + " ".join(rng.choices(words, k=rng.randrange(12)))
        with contextlib.suppress(RedcodeError):
            taken += bool(assemble(source).code)
    assert taken > 20


@pytest.mark.parametrize("ending", [b"\n\x1a", b"\x1a", b"\r\n\x1a\x1a left over"])
def test_ctrl_z_ends_a_file(ending):
    assert assemble(b"mov 0, 1" + ending) == assemble(b"mov 0, 1")


def test_ctrl_z_in_a_comment_ends_nothing():
    assert len(assemble(b"mov 0, 1 ; \x1a\ndat 0").code) == 2
