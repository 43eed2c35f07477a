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
