"""Contests on a real Dask scheduler and workers, all on loopback."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pytest
from open_contest import FIRST, LAST

import matchyard
from matchyard.contest.arena.cluster import check_address
from matchyard.contest.entries.archives import zipped
from matchyard.contest.hosting import intake
from matchyard.contest.hosting.checks import Checker
from matchyard.contest.hosting.pickup import read_open_contest
from matchyard.contest.sandbox.sandbox import Sandbox
from matchyard.core.errors import Mistake

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextmanager
def cluster(yard, workers, protocol="tcp", folder=None):
    """Yields the scheduler's address, and the workers' processes, which import from `folder` first."""
    card = yard.folder.parent / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--protocol", protocol, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder or card.parent))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", card)
        address = json.loads(yard.until(lambda: card.exists() and card.read_text()))["address"]
        yield address, [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(workers)]


def test_a_cluster_that_loses_a_worker_gives_the_same_standings(yard):
    counter = "seen = os.path.getsize('data.txt'); open('data.txt', 'a').write('x')"
    yard.contest(builtins=["random", "medium"], games=12, harness="harness.py")
    yard.bot(
        "ann",
        "move = request['legal'][seen % len(request['legal'])]",
        counter,
        memory="keep",
        build="touch data.txt",
    )
    yard.write(
        "harness.py", "def adapt(entry, name):\n    return lambda request: entry.pick(request['legal'])"
    )
    yard.write("entries/ben.py", "import time\ndef pick(legal):\n    return time.sleep(0.01) or legal[0]")
    local = yard.table(yard.run())
    assert not any(record.faults for record in yard.records())
    yard.forget()
    with cluster(yard, workers=2) as (address, workers), yard.running("--scheduler", address) as runner:
        yard.until(lambda: yard.stored() > 20)
        workers[0].kill()
        assert yard.stored() < 72
        output, errors = runner.communicate()
    assert runner.returncode == 0, errors
    assert yard.table(json.loads(output)) == local


def test_a_worker_with_other_code_or_none_is_refused(yard, tmp_path):
    yard.contest(builtins=["random", "easy"])
    copy = tmp_path / "other/matchyard"
    copy.mkdir(parents=True)
    (copy / "__init__.py").write_text("raise ImportError('it is not installed')")
    with cluster(yard, workers=1, folder=copy.parent) as (address, _):
        assert "A worker cannot import this matchyard: it is not installed" in yard.refusal(
            "--scheduler", address
        )
        shutil.copytree(Path(matchyard.__file__).parent, copy, dirs_exist_ok=True)
        with (copy / "games/tictactoe/rules.py").open("a") as rules:
            rules.write("# an edit")
        assert "A worker has other code" in yard.refusal("--scheduler", address)


GAME = """
from matchyard import Choice, Game, Outcome

class Race(Game[int]):
    def start(self): return 0
    def turn(self, total): return Choice(total % 2, ["1", "3"])
    def play(self, total, move): return total + int(move)
    def outcome(self, total): return Outcome.win(total % 2, "got there") if total > 9 else None
"""


def test_warriors_and_a_games_own_file_travel_over_tls(yard, monkeypatch, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=matchyard"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(certificate))
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(certificate))
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY", str(key))
    yard.write("race.py", GAME)
    for warrior in sorted((Path(__file__).parents[2] / "examples/capture-the-flag").glob("*.red"))[:3]:
        shutil.copy(warrior, yard.folder)
    with cluster(yard, workers=1, protocol="tls") as (address, _):
        for settings in (
            {"game": "corewar:hill=ctf88", "rounds": 5},
            {"game": "race.py", "builtins": ["random", "hard"]},
        ):
            yard.settings(seed=1, **settings)
            remote = yard.table(yard.run("--scheduler", address))
            yard.forget()
            assert remote == yard.table(yard.run())


@pytest.mark.parametrize(
    "address", ["tcp://dask.example:8786", "192.0.2.1:8786", "tcp://127.0.0.1.example:1"]
)
def test_a_scheduler_off_loopback_needs_tls(address):
    with pytest.raises(Mistake, match="needs TLS"):
        check_address(address)  # which only reads the text


def test_an_open_contest_runs_no_entry_on_its_own_machine(yard, hosted, monkeypatch):
    monkeypatch.delattr(Sandbox, "acquire")
    hosted.settings(move_time=5)
    hosted.send("Ada", FIRST)
    settings = b'run = "bot.py"\nprotocol = "function"\nbuild = "cp last.txt bot.py"\n'
    hosted.send("Bob", zipped({"bot.toml": settings, "last.txt": LAST.encode()}), "bot.zip")
    with cluster(yard, workers=1) as (address, _):
        with closing(Checker(hosted.registry, None, address)) as checker:
            checker.use(read_open_contest(hosted.folder), None)
            while checker.step():
                pass
        assert hosted.play(cluster=address).standings.distinct_games == 2
        hosted.registry.set_state(closed_by_host=True)
        assert hosted.play(cluster=address).standings.games == 2
    assert not any(game.faults for game in hosted.stored())


def test_withdrawing_an_entry_ends_its_build_on_a_worker(yard, hosted):
    hosted.settings(move_time=5)
    hosted.send("Ada", zipped({"bot.toml": b'run = "./bot"\nbuild = "sleep 250"'}), "bot.zip")
    with (
        cluster(yard, workers=1) as (address, (worker,)),
        closing(Checker(hosted.registry, None, address)) as checker,
    ):
        checker.use(read_open_contest(hosted.folder), None)
        checker.step()
        builds = yard.until(
            lambda: [
                each for each in psutil.Process(worker.pid).children(recursive=True) if each.name() == "sleep"
            ]
        )
        intake.withdraw(hosted.registry, hosted.entry("Ada"))
        hosted.send("Bob", FIRST)
        while checker.step():
            pass
        assert hosted.entry("Bob").playing
        assert psutil.wait_procs(builds, 30)[1] == []
