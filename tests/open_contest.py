"""An open contest for tests: stepped in this process, or behind the real `matchyard host`."""

import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from browsing import NIM

from matchyard.contest.arena.store import Results, Store
from matchyard.contest.entries.packing import pack_entry
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.hosting import entrants, intake, published, submissions
from matchyard.contest.hosting.games import Games
from matchyard.contest.hosting.offline import check_now
from matchyard.contest.hosting.pickup import Pickup
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import CheckResult

FIRST = "def choose(request):\n    return request['legal'][0]\n"
LAST = "def choose(request):\n    return request['legal'][-1]\n"
IMP = "mov 0, 1\n"
DWARF = "add #4, 3\nmov 2, @2\njmp -2\ndat #0, #0\n"
DEAD = "dat 0, 0\n"


def write_settings(folder, rules="", **keys):
    folder.mkdir(exist_ok=True)
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items()]
    (folder / "contest.toml").write_text(f"{''.join(lines)}[open]\n{rules}\n")


class Hosted:
    """Does what the host's processes do, one step after another."""

    def __init__(self, registry):
        self.registry, self.folder = registry, registry.folder

    def settings(self, rules="", **keys):
        write_settings(self.folder, rules, **{"game": "tictactoe", **keys})
        self.check()

    def entrant(self, name):
        entrants.invite(self.registry, [name])
        return entrants.named(self.registry, name)

    def entry(self, name):
        return submissions.entries(self.registry, "entries.name = ?", name)[0]

    def send(self, who, code, filename="bot.py", name=""):
        code = code if isinstance(code, bytes) else code.encode()
        return intake.submit(self.registry, self.entrant(who), name, filename, code)

    def submit(self, *arguments, **options):
        version = self.send(*arguments, **options)
        self.check()
        return submissions.receipt(self.registry, version)

    def check(self):
        contest = Pickup(self.registry).take()
        check_now(self.registry, contest, submissions.waiting(self.registry))

    @contextmanager
    def games(self, jobs=1, cluster=None):
        with Store.open(self.folder) as store, closing(Games(self.registry, store, jobs, cluster)) as games:
            yield games

    def play(self, games=None, of=None, **options):
        """Plays until it rests, or until so many games count, in all or of one entry."""
        with self.games(**options) as playing:
            while playing.step():
                if games and self.counted(of) >= games:
                    self.registry.set_state(is_paused=True)
        self.registry.set_state(is_paused=False)
        return published.read(self.registry)

    def counted(self, name=None):
        with Results.read(self.folder) as results:
            return results.total(name).games if name else results.count()

    def stored(self):
        """The summary of every game that was ever played."""
        with Results.read(self.folder) as results:
            return [results.summary(game + 1) for game in range(results.last_game())]


@pytest.fixture
def hosted(tmp_path):
    (tmp_path / "the cup").mkdir()
    with Registry.open(tmp_path / "the cup") as registry:
        yield Hosted(registry)


def fragile_game(hosted, rules=""):
    """The move 3 breaks its code."""
    (hosted.folder / "game.py").write_text(
        NIM.replace("pile[0] - int(move)", 'pile[0] - int(move) // (move != "3")')
    )
    hosted.settings(rules, game="game.py")


def accept_unchecked(hosted, **moves):
    for name, move in moves.items():
        version = hosted.send(name, f"def choose(request): return '{move}'")
        (path := hosted.folder.parent / f"{name}.py").write_bytes(
            submissions.content(hosted.registry, version.content)
        )
        submissions.settle(
            hosted.registry, version, CheckResult(True, "", "", pack_entry(read_entry_path(path)))
        )


class Server:
    """The real command on a free port of loopback."""

    def __init__(self, folder, *arguments, port=0, within=()):
        command = [sys.executable, "-m", "matchyard", "host", folder, "--port", port, "--jobs", 1, *arguments]
        self.log = folder.parent / "host.log"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, [*within, *command])),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | {"XDG_CACHE_HOME": str(folder.parent / "cache")},
            )
        first = self.process.stdout.readline()
        assert first, self.log.read_text()
        self.url = first.split()[1].rstrip("/")
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        """It must stop cleanly at Ctrl-C, unless a test has killed it."""
        with self.process:
            try:
                if self.process.poll() is None:
                    self.process.send_signal(signal.SIGINT)
                    self.printed = self.process.stdout.read()
                    assert self.process.wait(60) == 0, self.log.read_text()
            finally:
                self.process.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def ask(self, method, path, token=None, body=None, **headers):
        headers = {key.replace("_", "-"): value for key, value in headers.items()}
        if isinstance(body, dict):
            body, headers["content-type"] = urlencode(body), "application/x-www-form-urlencoded"
        if token:
            headers["authorization"] = f"Bearer {token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=100)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            text = reply.read().decode(errors="replace")
        return SimpleNamespace(status=reply.status, headers=reply.headers, text=text)

    def standings(self):
        reply = self.ask("GET", "/api/standings")
        return json.loads(reply.text) if reply.status == 200 else {"games": 0, "standings": []}
