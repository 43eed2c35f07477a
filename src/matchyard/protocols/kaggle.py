"""Kaggle's agents: `run` names a Python file, and `_kaggle_host.py` calls its function for each move."""

import sys
from collections.abc import Sequence
from pathlib import Path

from matchyard.protocols import Protocol

HOST = str(Path(__file__).with_name("_kaggle_host.py"))


class Kaggle(Protocol):
    hosted = True

    def command(self, words: Sequence[str]) -> list[str]:
        return [*(words[:-1] or [sys.executable]), HOST, words[-1]]


protocol = Kaggle()
