import signal
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("game", "lines", "values"),
    [
        ("cube", "\n13\n0\n", "win 7, loss 6, win 9"),
        (
            "connect4",
            "\ufeff4\r\n\r\n3\r\n1, 2, 1, 2, 1, 2\r\n1212121",
            "loss 40, win 41, draw, win 1, loss 0",
        ),
        ("misere", "\n0\n0 3 1 4 2\n", "draw, win 8, win 0"),
        ("treblecross:length=7", "\n", "win 5"),
        ("treblecross:length=76", "\n3 5\n", "loss 26, win 1"),
        ("sos:size=3", "\n", "draw"),
    ],
)
def test_each_line_gets_its_value(cli, game, lines, values):
    assert cli("solve", game, stdin=lines).stdout.splitlines() == values.split(", ")


def test_a_bad_line_is_named_after_the_answers_before_it(cli):
    done = cli("solve", "tictactoe", stdin="4\n4 4\n0\n", status=1)
    assert done.stdout == "draw\n"
    assert done.stderr.startswith('line 2: move 2, "4", is not legal.')


def test_a_position_past_the_time_limit_keeps_its_line(cli):
    done = cli("solve", "cube:size=4", "--seconds", 0.2, stdin="\n0 16 1 17 2 18\n", status=1)
    assert done.stdout == "unknown\nwin 1\n"
    assert "line 1 is too big to solve" in done.stderr


def test_a_long_search_shows_progress_and_stops_on_ctrl_c():
    command = [sys.executable, "-m", "matchyard", "solve", "cube:size=4", "--seconds", "30"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job inherits an ignored SIGINT.
    with subprocess.Popen(
        command, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        process.stdin.write("\n")
        process.stdin.flush()
        assert "positions in" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "Stopped.\n")
        assert process.returncode == 130


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        ("121212 3\n2121313 -2\n4 1\n", "win 1, win 1, loss 40"),
        ("121212,1\n1 2 1 2 1 2\t1\n1,2,1,2,1,2;1\n121212 1 a note\n", "win 1, win 1, win 1, win 1"),
        ("12 12 12\n1\t2\t1\t2\t1\t2\n1, 2, 1, 2, 1, 2, 1\n", "win 1, win 1, loss 0"),
        ("121212\r\n\x1a", "win 1"),
    ],
)
def test_a_second_field_is_no_move(cli, lines, values):
    assert cli("solve", "connect4", stdin=lines).stdout.splitlines() == values.split(", ")


def test_pons_lines_get_the_results_that_their_scores_give(cli, corpus):
    lines = (corpus / "connect4/Test_L3_R1").read_text().splitlines()[:100]
    done = cli("solve", "connect4", stdin="\n".join(lines))
    scores = [int(line.split()[1]) for line in lines]
    results = ["win" if score > 0 else "loss" if score else "draw" for score in scores]
    assert [value.split()[0] for value in done.stdout.splitlines()] == results
    assert done.stderr.count("is a second field") == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_is_named(cli, encoding):
    typed = "4453\r\n".encode(encoding).decode("latin-1")
    assert "UTF-16" in cli("solve", "connect4", stdin=typed, encoding="latin-1", status=1).stderr
