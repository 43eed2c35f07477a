"""`matchyard mars`. Expected text is what pMARS 0.9.4 printed."""

import pytest

DUEL = "i by Anonymous scores 9\nd by Anonymous scores 0\nResults: 3 0 0\n"


@pytest.fixture(autouse=True)
def _warriors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "i.red": b";name i\nmov 0,1\n",
        "d.red": b";name d\ndat #1,#-123456\n",
        "latin.red": b";name Zo\xeb\njmp 0\n",
        "break.red": b"jmp 1\n;break\ndat 0,0\n",
        "bad.red": b"\nmov 0\n",
        "hill.opt": b'\xef\xbb\xbf-r 3 ; -k\r\n-b -= "W + S"\r\ni.red $ -k',
        "loop.opt": b"-@ loop.opt",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("-b -r 3 i.red d.red", DUEL),
        ("d.red -bor3 i.red", DUEL),
        ("-@ hill.opt d.red", DUEL),
        ("-bkr 20 i.red d.red", "20 0\n0 0\n"),
        ("-bkP -s 300 i.red d.red", "202 0\n0 0\n"),
        ("-bko d.red i.red d.red", "0 0 0 0 1\n8 1 0 0 0\n0 0 0 0 1\n"),
        ("-bk d.red", "0 1 0\n"),
        ("-b -= -S i.red d.red", "i by Anonymous scores -1\nd by Anonymous scores 0\nResults: 1 0 0\n"),
        ("-A d.red", "       ORG          0\n       DAT.F  #     1, # -3456     \n       END\n"),
        (
            "-8 -r 0 i.red",
            'Program "i" (length 1) by "Anonymous"\n\n'
            "START  MOV    $     0, $     1     \n       END      START\n\n",
        ),
        (
            "-bk break.red",
            "00001   DAT.F  $     0, $     0    T\n(cdb) EOF reading command input\n"
            "Exiting cdb to finish simulation\n0 1 0\n",
        ),
    ],
)
def test_prints_what_pmars_prints(mars, arguments, printed):
    assert mars(*arguments.split()).stdout == printed


def test_options_and_warriors_can_share_standard_input(mars):
    piped = "-b -r 3 2- $\n;redcode\n;name i\nmov 0,1\nend\n;redcode\n;name d\ndat 0\n"
    assert mars("-@", "-", stdin=piped).stdout == DUEL


def test_a_pipe_gets_the_bytes_of_a_name(mars):
    assert mars("-b", "latin.red").stdout_bytes == b"Zo\xeb by Anonymous scores 0\n"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("bad.red", 3, "bad.red:2: "),
        ("none.red", 3, "none.red: cannot read"),
        ("-F 50 i.red d.red", 2, "least distance"),
        ("-f -F 200 i.red d.red", 2, "not both"),
        ("-R 7 i.red", 2, "divide the core size"),
        ("-b", 2, "Name a warrior"),
        ("-P i.red", 2, "two warriors"),
        ("-s 199 i.red d.red", 2, "too small"),
        ("-= 1/(S-1) i.red d.red", 2, "divides by zero"),
        ("-@ loop.opt", 2, "nested"),
        ("-@ none.opt", 2, "cannot read"),
    ],
)
def test_refuses_with_the_status_of_pmars(cli, arguments, status, words):
    assert words in cli("mars", *arguments.split(), status=status).stderr


def test_an_error_has_the_lines_that_scripts_look_for(mars):
    lines = mars("i.red", "bad.red").stderr.splitlines()
    assert (lines[0], lines[-2:]) == (
        "Error in line 2: 'mov 0'",
        ["Source: filename 'bad.red'", "Number of errors: 1"],
    )


def test_the_limits_are_constants_unless_the_warrior_has_its_own(mars):
    assert "$   400, $   500" in mars("-r0", "-R400", "-W500", "-", stdin="dat READLIMIT, WRITELIMIT").stdout
    assert (
        "$     5, $     0"
        in mars("-r0", "-", stdin="READLIMIT equ 5\nWRITELIMIT dat READLIMIT, WRITELIMIT").stdout
    )


def test_a_batch_answers_each_line_as_a_command_of_its_own(mars):
    lines = [
        "-r 3 i.red d.red",
        "-kr 20 -F 200 d.red 'i.red'",
        "bad.red",
        "-r x",
        "-z",
        "-",
        "'",
        "-@ hill.opt d.red",
    ]
    done = mars("--batch", "-b", stdin="\ufeff" + "\r\n\r\n".join(lines))
    answers = [DUEL, "0 0\n20 0\n", "", "", "", "", "", DUEL]
    statuses = [0, 0, 3, 2, 2, 2, 2, 0]
    expected = [f"{answer}Exit status: {status}\n" for answer, status in zip(answers, statuses, strict=True)]
    assert (done.stdout, done.exit_code) == ("".join(expected), 3)
