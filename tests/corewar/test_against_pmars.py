"""Random sources and battles, run by both programs. Set MARS_TRIALS for a longer search."""

import os
import random
import subprocess

import pytest

from matchyard.corewar.redcode import MODES, MODIFIERS, OPCODES

TRIALS = int(os.environ.get("MARS_TRIALS", 150))
ARITHMETIC = ["+", "-", "*", "/", "%"]
LOGIC = ["==", "!=", "<", ">", "<=", ">=", "&&", "||"]


@pytest.fixture
def differ(pmars, mars, tmp_path, monkeypatch):
    """Checks that both print the same, and says whether they took the warriors."""
    monkeypatch.chdir(tmp_path)

    def check(flags, sources):
        for number, source in enumerate(sources):
            (tmp_path / f"{number}.red").write_text(source)
        arguments = [*map(str, flags), *(f"{number}.red" for number in range(len(sources)))]
        try:
            theirs = subprocess.run([pmars, *arguments], capture_output=True, input=b"", timeout=2)
        except subprocess.TimeoutExpired:  # pMARS's cycle count can step past zero
            return False
        ours = mars(*arguments)
        expected = (theirs.returncode, theirs.stdout.decode())
        assert (ours.exit_code, ours.stdout) == expected, "\n".join([" ".join(arguments), *sources])
        return theirs.returncode == 0

    return check


def expression(rng, names, depth=0):
    roll = rng.random()
    if depth > 2 or roll < 0.35:
        return rng.choice([str(rng.randrange(1, 40)), rng.choice(names)])
    if roll < 0.45:
        return rng.choice("-+!") + expression(rng, names, depth + 1)
    if roll < 0.55:
        return f"({rng.choice(['', '', 'q=', 'R='])}{expression(rng, names, depth + 1)})"
    left, right = expression(rng, names, depth + 1), expression(rng, names, depth + 1)
    if roll < 0.7:  # in brackets, because pMARS refuses some chains, such as 1-2*3==4
        return f"(({left}){rng.choice(LOGIC)}({right}))"
    return rng.choice(["", " "]).join([left, rng.choice(ARITHMETIC), right])


def source(rng):
    """Every feature of the assembler, in any order."""
    names = ["top", "tail", "early", "late", "q", "r", "w", "CORESIZE", "CURLINE", "MAXLENGTH", "WARRIORS"]

    def instruction(*more):
        operation = rng.choice([str.lower, str.upper])(rng.choice(OPCODES))
        operation += rng.choice(["", "", "." + rng.choice(MODIFIERS)])
        a, b = (rng.choice(["", *MODES]) + expression(rng, [*names, *more]) for _ in "ab")
        return f"{operation} {a}, {b}" if rng.random() < 0.97 else f"{operation} {a}"

    parts = [
        f"top{rng.choice(['', ':'])}\n{instruction()}",
        f"tail {instruction()} ; a comment",
        f"late equ {expression(rng, ['top', 'tail', 'early'])}",
        f"i for {rng.randrange(4)}\nx&i {instruction('i', 'x&i')}\n"
        f"j for i-1\n{instruction('i', 'j')}\nrof\nrof",
        f"pair equ {instruction()}\nequ {instruction()}\npair",
        f"for {expression(rng, ['q', 'CURLINE'])} > 9\n{instruction()}\nrof",
        f"op equ sub\nop @{expression(rng, names)}, {expression(rng, names)}",
        f"org {rng.choice(['top', 'tail', '0', 'tail-1'])}",
        f";assert {expression(rng, ['CORESIZE', 'early'])} || q",
        rng.choice([";name A b ", ";author me", "pin 7", ";trace", ";break", "top dat 1", "spare", ""]),
    ]
    rng.shuffle(parts)
    ending = rng.choice(["", "end", "end tail", "end\nwords, after"])
    return "\n".join([f"early equ {expression(rng, ['CORESIZE', 'r'])}", *parts, ending, ""])


def program(rng, length):
    """Weighted to live for a while, with small numbers so that it works on its own cells."""
    opcodes = [*OPCODES, "MOV", "MOV", "SPL", "SPL", "SPL", "JMP", "DJN", "ADD"]
    lines = [f"pin {rng.randrange(2)}"] if rng.random() < 0.3 else []
    for _ in range(length):
        a, b = (
            rng.choice(MODES) + str(rng.choice([0, 0, 1, -1, 2, -2, -3, rng.randrange(9999)])) for _ in "ab"
        )
        if a[0] in "<>{}":  # pMARS's versions disagree where that changes an immediate B operand
            b = b.replace("#", "$")
        lines.append(f"{rng.choice(opcodes)}.{rng.choice(MODIFIERS)} {a}, {b}")
    if rng.random() < 0.03:
        lines.insert(rng.randrange(length), rng.choice([";break", ";trace", ";debug static\n;break"]))
    return "\n".join([*lines, f"end {rng.randrange(length)}", ""])


def test_random_sources_assemble_alike(differ):
    rng = random.Random(1)
    taken = 0
    for _ in range(TRIALS):
        flags = [*rng.choice([["-r", 0], ["-A"]]), "-s", rng.choice([8000, 801, 55440, 100_003])]
        taken += differ(flags, [source(rng)])
    assert taken > TRIALS / 10


def test_random_battles_end_alike(differ):
    rng = random.Random(2)
    taken = 0
    for _ in range(TRIALS):
        count, length = rng.choice([1, 2, 2, 2, 2, 3, 3, 4, 7, rng.randint(5, 36)]), rng.randint(1, 9)
        distance = length + rng.choice([0, 0, 3])
        size = count * distance + rng.choice([1, 2, 5, 13, 40, 40, 200, 8000, 70_000])
        flags = ["-s", size, "-l", length, "-d", distance, "-r", rng.randint(1, 30)]
        # Among three or more, pMARS misses the end of a round if one dies on the very last instruction.
        cycles = rng.choice([400, 3000] + [1, 2, 7, 50] * (count < 3))
        flags += ["-c", cycles, "-p", rng.choice([1, 2, 5, 64, 8000])]
        flags += rng.choice([["-f"], ["-F", distance], ["-F", distance + rng.randrange(10**6)]])
        flags += rng.choice([[], ["-P"] * (count == 2)])
        limits = [each for each in range(1, 200) if size % each == 0]
        flags += rng.choice([[], [], ["-R", rng.choice(limits), "-W", rng.choice([size, *limits])]])
        flags += rng.choice([[], ["-S", rng.randint(1, size)]])
        flags += rng.choice([["-b"], ["-bk"], ["-bo"], ["-k"], ["-bo", "-=", "(x=W-S+1)*(x+1)/2"]])
        taken += differ(flags, [program(rng, length) for _ in range(count)])
    assert taken > TRIALS / 2
