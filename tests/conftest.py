import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["contest_folder", "open_contest", "small_programs", "working_folder"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A job that a script puts in the background ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpus():
    """The folder of reference data, which is other people's work and so not in the repository."""
    folder = os.environ.get("MATCHYARD_CORPUS")
    if not folder:
        pytest.skip("MATCHYARD_CORPUS does not name the folder of reference data")
    return Path(folder)


@pytest.fixture(scope="session")
def truth(corpus):
    return json.loads((corpus / "truth.json").read_text())


@pytest.fixture(autouse=True)
def _own_files(tmp_path_factory, monkeypatch):
    """Keeps tests away from the user's brains, memories and builds."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def cli():
    """Runs the real command, and checks its exit status and that it printed no traceback."""

    def run(*arguments, status=0, stdin="", **options):
        command = [sys.executable, "-m", "matchyard", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        assert "matchyard/cli" not in done.stderr, done.stderr
        return done

    return run
