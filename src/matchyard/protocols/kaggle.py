"""Kaggle's agents: `run` names a Python file, and `_kaggle_host.py` calls its function for each move."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from matchyard.protocols import Protocol

HOST = str(Path(__file__).with_name("_kaggle_host.py"))


class Kaggle(Protocol):
    def hosted_file(self, words: Sequence[str]) -> str:
        """The file's name may be followed by a function's, as in `main.py:act`."""
        return re.sub(r":\w+$", "", words[-1])

    def command(self, words: Sequence[str]) -> list[str]:
        file = self.hosted_file(words)
        return [*(words[:-1] or [sys.executable]), HOST, file, words[-1][len(file) + 1 :]]

    def split(self, line: str) -> list[str]:
        return line.split("\t")


protocol = Kaggle()
