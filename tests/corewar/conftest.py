import json
import os
import shutil

import pytest
from click.testing import CliRunner

from matchyard.cli import main


@pytest.fixture(scope="session")
def mars():
    """Runs `matchyard mars` in this process, which is far quicker than starting one."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, ["mars", *map(str, arguments)], input=stdin, catch_exceptions=False)

    return run


@pytest.fixture
def recorded(corpus, monkeypatch):
    """Reads a file of what pMARS printed, and moves to the folder that it was run from."""
    monkeypatch.chdir(corpus / "corewar")
    return lambda name: [json.loads(line) for line in (corpus / "corewar" / name).read_text().splitlines()]


@pytest.fixture(scope="session")
def pmars():
    """A headless pMARS 0.9.4. .ci/build-pmars builds one."""
    path = shutil.which(os.environ.get("PMARS", ""))
    if not path:
        pytest.skip("PMARS does not name a headless pMARS")
    return path
