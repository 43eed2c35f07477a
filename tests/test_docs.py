"""Runs the manual. A page's `sh` and `python` blocks run in order, in a folder with a copy of examples/.

A block whose opening line has title="path" is written to that file instead, whatever its language.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FENCED = re.compile(r"^ *```(?P<language>\w*)(?P<info>.*)\n(?P<code>(?:.*\n)*?) *```$", re.MULTILINE)
RUNNERS = {"sh": ["sh", "-e"], "python": [sys.executable]}


def blocks(page):
    """Each block that is run or written: its line, its language, its title or None, and its text."""
    text = page.read_text("utf-8")
    for block in FENCED.finditer(text):
        title = re.search(r'title="([^"]+)"', block["info"])
        if title or block["language"] in RUNNERS:
            line = text.count("\n", 0, block.start()) + 1
            yield line, block["language"], title and title[1], textwrap.dedent(block["code"])


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(blocks(page))]


@pytest.mark.timeout(300)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs(page, tmp_path):
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("results.sqlite*")
    )
    environment = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    for line, language, title, code in blocks(page):
        file = tmp_path / (title or f"block_{line}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(code, "utf-8")
        if not title:
            command = [*RUNNERS[language], file]
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True
            )
            assert done.returncode == 0, f"{page.name}:{line}\n{done.stdout}{done.stderr}"


def test_the_tutorials_game_is_under_60_lines():
    (game,) = (code for _, _, title, code in blocks(ROOT / "docs/games.md") if title == "coins.py")
    assert game.count("\n") < 60
