"""Whatever befalls a running host, the marks are those of a fresh contest with the same entries and seed."""

import csv
import os
import resource
import time
from contextlib import ExitStack, suppress
from random import Random

import psutil
import pytest
from contest_folder import Yard
from open_contest import Hosted, Server, write_settings

from matchyard.contest.arena.store import Results
from matchyard.contest.entries.archives import zipped
from matchyard.contest.hosting import intake, published, sources, submissions
from matchyard.contest.hosting.registry import Refusal, Registry

NAMES = ("Ada", "Bob", "Cy", "Di")
# Its hands depend on all that it has seen. It sleeps so that the ladder takes little of the machine.
BOT = """
import time, zlib
def choose(request):
    time.sleep(0.03)
    with open("data.txt", "a+") as file:
        file.write(str(request["moves"]))
        file.seek(0)
        return request["legal"][zlib.crc32(file.read().encode() + b"{salt}") % 3]
"""
KINDS = {
    "plain": "",
    "learner": 'memory = "keep"',
    "built": 'build = "touch made"',
    "broken": 'build = "false"',
}
# While the file is there, every disk looks full to the host's processes.
LOW_DISK = """
import os
def statvfs(path, real=os.statvfs):
    found = list(real(path))
    found[4] *= not os.path.exists({flag!r})
    return os.statvfs_result(found)
os.statvfs = statvfs
"""


class History:
    """Does random things to a real host, and keeps its own account of who should play."""

    def __init__(self, hosted, rng, flag, stack):
        self.hosted, self.rng, self.flag, self.stack = hosted, rng, flag, stack
        self.accepted, self.removed = {}, set()
        self.edit()
        self.server = stack.enter_context(Server(hosted.folder))

    def submit(self, name=None, kind=None):
        name, kind = name or self.rng.choice(NAMES), kind or self.rng.choice(list(KINDS))
        settings = f'run = "bot.py"\nprotocol = "function"\n{KINDS[kind]}'
        sent = zipped({"bot.py": BOT.format(salt=self.rng.random()).encode(), "bot.toml": settings.encode()})
        with suppress(Refusal):  # it is removed, or has too many versions waiting
            edition = self.hosted.send(name, sent, "bot.zip").edition
            if kind != "broken":
                self.accepted[name] = sent, edition

    def withdraw(self):
        with suppress(Refusal):
            intake.withdraw(self.hosted.registry, self.hosted.entry(name := self.rng.choice(NAMES[2:])))
            self.accepted.pop(name, None)

    def remove_or_let_back(self):
        self.removed ^= {name := self.rng.choice(NAMES[2:])}
        submissions.set_removed(self.hosted.registry, self.hosted.entry(name).id, name in self.removed)

    def edit(self, rules=None):
        game, games = f"rps:throws={self.rng.randint(2, 3)}", self.rng.randint(1, 3)
        self.keys = {"game": game, "games": games, "builtins": ["random"], "move_time": 20}
        write_settings(
            self.hosted.folder, self.rng.choice(["", "size = 2"]) if rules is None else rules, **self.keys
        )

    def kill_host(self):
        self.server.process.kill()
        self.server.process.wait()
        self.server = self.stack.enter_context(Server(self.hosted.folder))

    def kill_worker(self):
        """Or a supervisor. The death of a bot's own process would be its crash."""
        with suppress(psutil.Error, IndexError):
            workers = [each for part in self.parts() for each in part.children()]
            supervisors = [each for worker in workers for each in worker.children()]
            self.rng.choice(
                workers + [each for each in supervisors if "supervisor" in " ".join(each.cmdline())]
            ).kill()

    def low_disk(self):
        self.flag.touch()
        self.submit()
        time.sleep(2.5)
        self.flag.unlink()

    def failing_disk(self):
        """For a moment, the processes that check and play can write no file."""
        hard, parts = resource.getrlimit(resource.RLIMIT_FSIZE)[1], self.parts()
        workers = lambda: [each for part in parts for each in part.children(recursive=True)]  # noqa: E731
        before = workers()
        for part in parts:
            part.rlimit(resource.RLIMIT_FSIZE, (0, hard))
        time.sleep(0.5)
        for part in parts:
            part.rlimit(resource.RLIMIT_FSIZE, (hard, hard))
        for each in set(workers()) - set(before):  # those that were forked meanwhile have inherited the limit
            with suppress(psutil.Error):
                if each.rlimit(resource.RLIMIT_FSIZE)[0] == 0:
                    each.rlimit(resource.RLIMIT_FSIZE, (hard, hard))

    def parts(self):
        return psutil.Process(self.server.process.pid).children()

    def finish(self):
        """Closes the contest once the last edit has been read, and kills the host once more in the final."""
        self.edit(rules="entries_each = 7")
        registry = self.hosted.registry
        Yard.until(lambda: registry.state().rules.entries_each == 7, patience=200)
        registry.set_state(closed_by_host=True)
        Yard.until(lambda: (table := published.read(registry)) and table.stage == "final", patience=300)
        self.kill_host()
        Yard.until(lambda: published.read(registry).is_over, patience=300)


def outcome(hosted):
    rows = csv.DictReader(sources.marks(hosted.registry).decode("utf-8-sig").splitlines())
    columns = ("entry", "rank", "games", "points", "wins", "draws", "losses", "rating", "faults")
    with Results.read(hosted.folder) as results:
        games = sorted(
            (each.seed, each.names, sorted(each.data_after.items())) for _, each in results.summaries()
        )
    return [[row[column] for column in columns] for row in rows if row["status"] == "final"], games


def fresh_contest(history, folder):
    """A submission's random edition and the last submission's id are part of the seed."""
    old = history.hosted.registry
    folder.mkdir()
    with Registry.open(folder) as registry:
        fresh = Hosted(registry)
        fresh.settings(**history.keys)
        editions = {name: history.accepted[name][1] for name in history.accepted.keys() - history.removed}
        for name in editions:
            assert fresh.submit(name, history.accepted[name][0], "bot.zip").accepted
        editions["random"] = old.value("SELECT edition FROM submissions WHERE kind = 'builtin'")
        for name, edition in editions.items():
            registry.execute(
                "UPDATE submissions SET edition = ? WHERE entry = ?", (edition, fresh.entry(name).id)
            )
        last = old.value("SELECT max(id) FROM submissions")
        registry.execute(
            "UPDATE submissions SET id = ? WHERE id = (SELECT max(id) FROM submissions)", (last,)
        )
        registry.set_state(seed=old.state().seed, closed_by_host=True)
        assert fresh.play().is_over
        return outcome(fresh)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", range(int(os.environ.get("MATCHYARD_HISTORIES", "2"))))
def test_any_history_ends_with_the_marks_of_a_fresh_contest(hosted, tmp_path, monkeypatch, seed):
    (tmp_path / "sitecustomize.py").write_text(LOW_DISK.format(flag=str(flag := tmp_path / "low")))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    rng = Random(seed)
    with ExitStack() as stack:
        history = History(hosted, rng, flag, stack)
        for name, kind in zip(NAMES, ("learner", "built", "plain", "learner"), strict=True):
            history.submit(name, kind)
        events = [history.submit] * 5 + [history.kill_worker, history.remove_or_let_back, history.edit] * 3
        events += [history.withdraw, history.kill_host, history.low_disk, history.failing_disk]
        for event in rng.sample(events, len(events)):
            time.sleep(rng.random() / 2)
            event()
        history.finish()
    marks, games = outcome(hosted)
    assert {row[0] for row in marks} == {"random", *history.accepted} - history.removed
    assert {row[-1] for row in marks} == {"0"}
    assert (marks, games) == fresh_contest(history, tmp_path / "fresh")
