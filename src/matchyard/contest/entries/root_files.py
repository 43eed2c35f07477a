"""Decides whose the files in a classic contest's root are. A command claims a file by naming it."""

import glob
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from matchyard.contest.entries.commands import SCRIPTS, interpreted_file
from matchyard.contest.entries.finding import host_files
from matchyard.contest.entries.reading import folded
from matchyard.core.errors import Mistake

# A name that holds one of these is the contest's own, which covers SQLite's side files and editors' backups.
_CONTEST_FILES = ("contest.toml", "instructions.txt", "results.sqlite")
_CODE = ("", ".class", ".out", ".bin", *SCRIPTS)
# Claims, from the weakest. A file that is named after a bot counts for less if its command leaves it out.
_MENTIONS, _NAMED_AFTER_UNUSED, _RUNS, _NAMED_AFTER = range(4)


class RootFiles:
    """Of the bots that want a file, the one that it is named after comes first, and then those that run it.

    Bots with equal claims share the file. An entrant chooses its own name, so if one bot runs a file and its
    namesake wants it too, nothing shows whose it is, and neither gets it.
    """

    def __init__(self, root: Path, commands: Mapping[str, Sequence[str]]) -> None:
        """`commands` has the words of each bot's command, by the bot's name."""
        self._root = root
        self._named = {bot: self._named_by(words) for bot, words in commands.items()}
        hosts = host_files(root)
        own = [name for name in os.listdir(root) if _is_the_contests(name) or folded(name) in hosts]
        self._own = set(map(self._identity, own))
        self._run: dict[str, list[str]] = {}
        self._claims: dict[object, dict[str, int]] = {}
        bots = {folded(bot): bot for bot in commands}
        for bot, words in commands.items():
            run = self._run[bot] = self._named_by(
                [*words[:1], (interpreted_file(words) or "").removesuffix(".class")]
            )
            for name in self._named[bot]:
                claims = self._claims.setdefault(self._identity(name), {})
                namesake = bots.get(_stem(name))
                if namesake:
                    claims.setdefault(namesake, _NAMED_AFTER_UNUSED)
                is_code = os.path.splitext(name)[1] in _CODE
                claims[bot] = (
                    _NAMED_AFTER if bot == namesake else _RUNS if name in run and is_code else _MENTIONS
                )

    def of(self, bot: str) -> list[str]:
        """Returns the bot's own among the files that it names. Raises Mistake if it runs someone else's."""
        owners = {name: self._other_owner(name, bot) for name in self._named[bot]}
        for name in self._run[bot]:
            if owner := owners.get(name):
                raise Mistake(f"{name} belongs to {owner}. If this bot may use it, copy it into {bot}/.")
        return [name for name, owner in owners.items() if not owner]

    def _other_owner(self, name: str, bot: str) -> str | None:
        identity = self._identity(name)
        if identity in self._own:
            return "the contest"
        claims = self._claims[identity]
        if {_RUNS, _NAMED_AFTER} <= set(claims.values()):
            return " or ".join(f'"{each}"' for each in sorted(claims) if claims[each] >= _RUNS)
        first = max(claims, key=claims.__getitem__)
        return f'"{first}"' if claims[first] > claims[bot] else None

    def _named_by(self, words: Sequence[str]) -> list[str]:
        """Returns the files in the root that the words name, Java's classes included."""
        names = []
        for word in map(os.path.normpath, words):
            if "/" not in word:
                inner = glob.glob(f"{glob.escape(word)}$*.class", root_dir=self._root)
                names += [
                    name for name in (word, f"{word}.class", *inner) if os.path.isfile(self._root / name)
                ]
        return names

    def _identity(self, name: str) -> object:
        """Returns the same value for all names of a file: its hard links, and other cases on macOS."""
        try:
            status = os.lstat(self._root / name)
        except OSError:
            return name
        return status.st_dev, status.st_ino


def _is_the_contests(name: str) -> bool:
    return name.startswith(".") or any(own in folded(name) for own in _CONTEST_FILES)


def _stem(name: str) -> str:
    """Returns "bob" for bob.sh and for Bob$Inner.class."""
    return folded(os.path.splitext(name)[0].partition("$")[0])
