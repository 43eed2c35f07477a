import json
import signal
import subprocess
import sys

import pytest

# This starts the command, and presses Ctrl-C at the moment when it imports a given module.
INTERRUPTED_IMPORT = """
import os, runpy, signal, sys
module = sys.argv.pop(1)
sys.addaudithook(lambda event, given: event == "import" and given[0] == module and os.kill(os.getpid(), 2))
runpy.run_module("matchyard", run_name="__main__")
"""


def started(*arguments, **options):
    command = [sys.executable, "-m", "matchyard", *map(str, arguments)]
    return subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("module", ["click", "matchyard.core.errors", "msgspec", "matchyard.catalog"])
def test_ctrl_c_during_start_up_shows_no_traceback(module):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, module, "games"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "Stopped.\n")


def test_a_background_job_goes_on_ignoring_ctrl_c():
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, "click", "perft", "tictactoe", "1"]
    printed = subprocess.check_output(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)
    )
    assert printed == b"9\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_lets_a_command_save_its_work(tmp_path, number):
    brain = tmp_path / "brain.json"
    with started("train", "tictactoe", "--games", 10**6, "--verbose", "--brain", brain) as process:
        for _ in range(200):
            process.stdout.readline()
        process.send_signal(number)
        assert process.communicate()[1].endswith("Stopped.\n")
    assert process.returncode == 128 + number
    assert json.loads(brain.read_text())["games"] > 0


def test_sigterm_ends_the_server_with_143():
    with started("serve", "--port", 0) as process:
        assert "http://127.0.0.1" in process.stdout.readline()
        process.terminate()
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 143


def test_a_second_sigterm_leaves_the_clean_up_alone_and_a_forked_child_just_dies():
    code = """
import os, signal
from matchyard.interrupts import Unwinding
with Unwinding():
    if not (child := os.fork()):
        signal.raise_signal(signal.SIGTERM)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        signal.raise_signal(signal.SIGTERM)
        print("cleaned up")
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "-15\ncleaned up\n"
