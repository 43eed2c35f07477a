"""The trial start of an entry, what a failed build says, and the machine's trouble in both."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from matchyard import find_game
from matchyard.contest.arena.folder import read_contest
from matchyard.contest.entries.builds import BuildFailed, prepare
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.sandbox.sandbox import Access
from matchyard.core.errors import HostError, Mistake
from matchyard.core.text import published_reason

FIRST = 'while read -r line; do rest=${line#*legal}; echo "${rest:4:1}"; done'
FUNCTION = "def choose(request):\n    return request['legal'][0]\n"


def prepared(path="bot", game="tictactoe", **access):
    return prepare(read_entry_path(Path(path)), game and find_game(game), Access(**access))


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def test_a_missing_import_sidelines_even_if_it_is_of_the_standard_library(yard):
    yard.contest(builtins=["random", "easy"])
    yard.write("entries/beeper.py", f"import winsound\n{FUNCTION}")
    yard.write("entries/divider.py", f"{FUNCTION}1 / 0\n")
    yard.bot("program", setup="import winsound")
    reasons = read_contest(yard.folder).admitted().sidelined
    assert "beeper.py:1: ModuleNotFoundError: No module named 'winsound'" in reasons["beeper"]
    assert "divider.py:3: ZeroDivisionError" in reasons["divider"]
    assert "bot.toml:1: it exited with status 1 before it read its input.\n" in reasons["program"]
    assert reasons["program"].endswith("No module named 'winsound'")


@pytest.mark.parametrize(
    "run",
    [
        "python3 -c 'while True: input()'",
        "sh -c 'read line; exit 3'",
        "sh -c 'head -c 1; exit 3'",
        "true",
        "python3 -c 'kept = bytearray(range(256)) * (600 << 12); import time; time.sleep(9)'",
    ],
)
def test_a_program_passes_unless_it_fails_before_it_reads(bench, run):
    bench.program("bot", "", run=run)
    assert prepared().built.has("bot.py")


@pytest.mark.parametrize(
    ("protocol", "game"), [("argv", "ultimate"), ("jsonl", None)], ids=["argv", "referee"]
)
def test_a_program_that_may_take_arguments_fails_only_for_its_command(bench, protocol, game):
    bench.program("bot", "import sys; open(sys.argv[1])", protocol=protocol)
    assert prepared(game=game).built.has("bot.py")
    bench.program("bot", "", protocol=protocol, run="python3 bto.py")
    with pytest.raises(Mistake, match=r'unknown file "bto.py". Did you mean "bot.py"'):
        prepared(game=game)


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        ("python3 -m bto", '"bto" is neither installed nor in the entry'),
        ("java -Xss8m -cp out a.Bto", '"a.Bto" is neither installed nor in the entry'),
        ("java -jar bto.jar", 'unknown file "bto.jar"'),
        ("node bto.js", 'unknown file "bto.js"'),
        ("perl bto.pl", 'unknown file "bto.pl"'),
        ("env A=1 pyhton3 bot.py", 'unknown file "pyhton3"'),
        ("python3 away.py", "away.py is a link that leads out of the entry"),
        ("./folder", "./folder is not a program"),
        ("./lost", 'the #! line of ./lost names "/no/shell"'),
        ("python3 {tmp}/private.py", "a confined entry cannot read .*private.py"),
    ],
)
def test_a_mistake_in_the_command_is_explained(bench, tmp_path, run, problem):
    if "/" not in run.split()[0]:
        needs(run.split()[0])
    bench.program("bot", "", run=run.format(tmp=tmp_path))
    bench.write("bot/folder/file", "")
    bench.write("bot/lost", "#!/no/shell")
    bench.write("private.py", "")
    Path("bot/away.py").symlink_to(tmp_path / "private.py")
    with pytest.raises(Mistake, match=f"^bot/bot.toml:1: {problem}") as caught:
        prepared()
    assert not isinstance(caught.value, HostError)


def test_the_trial_has_the_contests_memory(yard):
    yard.bot("ann", setup="import mmap; mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE)")  # it touches none
    yard.contest(builtins=["random", "easy"])
    assert list(read_contest(yard.folder).admitted().sidelined) == ["ann"]
    yard.contest(ram_mb=4096)
    assert read_contest(yard.folder).admitted().sidelined == {}


def test_a_passed_trial_is_kept_and_a_failed_one_is_not(bench, tmp_path):
    starts = tmp_path / "starts"
    bench.program(
        "bot", f"open({str(starts)!r}, 'a').write('.'); open({str(tmp_path / 'needed')!r}); input()"
    )
    for _ in range(2):
        with pytest.raises(Mistake, match="FileNotFoundError"):
            prepared(confined=False)
    bench.write("needed", "")
    for _ in range(2):
        prepared(confined=False)
    assert starts.read_text() == "..."
    bench.write("bot/more", "")
    prepared(confined=False)
    assert starts.read_text() == "...."


def test_a_failed_build_leads_with_its_first_error_and_keeps_its_whole_log(bench):
    needs("cc")
    warnings = "".join(f"#warning noise {number}\n" for number in range(30))
    bench.write("bot.c", warnings + "".join(f"int f{n}() {{ return secret{n}; }}\n" for n in range(100)))
    with pytest.raises(BuildFailed) as caught:
        prepared("bot.c")
    first, second, *_, last = str(caught.value).splitlines()
    assert first == published_reason(str(caught.value)) == 'bot.c: the build of "bot" exited with status 1.'
    assert second.strip() == caught.value.first_error
    assert "bot.c:31:" in second
    assert "secret0" in second
    assert Path(last.partition(" is in ")[2]).read_text().rstrip() == caught.value.log
    assert "noise 0" in caught.value.log
    assert "secret19" in caught.value.log


def test_a_good_builds_log_is_kept_with_it(bench):
    bench.bot("bot", build="sh -c 'seq 5000; head -c 8 /dev/urandom | od'")
    logs = [prepared().build_output for _ in range(2)]
    assert logs[0] == logs[1]
    assert logs[0].split()[:5000] == [str(number) for number in range(1, 5001)]


def first_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root finds programs that its entries cannot run")
@pytest.mark.parametrize("run", ["perl bot.pl", "sh -c 'exec ./through-env'"])
def test_an_interpreter_in_another_users_home_is_the_machines_trouble(yard, tmp_path, monkeypatch, run):
    needs("perl")
    home = tmp_path / "home"
    (home / "perl/bin").mkdir(parents=True)
    shutil.copy(shutil.which("perl"), home / "perl/bin")
    first_on_path(monkeypatch, home / "perl/bin")
    yard.contest(games=1)
    code = '$| = 1; while (<>) { /legal":\\["(.)/; print "$1\\n" }'
    yard.program("ann", run, {"bot.pl": code, "through-env": f"#!/bin/sh\nexec {home}/perl/bin/perl bot.pl"})
    os.chown(home, 1234, 1234)
    home.chmod(0o750)
    assert f"Entries cannot run {home}/perl/bin/perl" in yard.refusal()
    home.chmod(0o755)
    assert yard.faults("ann") == {}


def test_an_interpreter_that_is_lost_after_the_trial_costs_no_game(yard, tmp_path, monkeypatch):
    (tmp_path / "shell/bin").mkdir(parents=True)
    bash = Path(shutil.copy(shutil.which("bash"), tmp_path / "shell/bin"))
    first_on_path(monkeypatch, bash.parent)
    yard.contest(games=1)
    yard.program("ann", "bash bot.sh", {"bot.sh": FIRST})
    script = f"""
    from matchyard.contest.arena.folder import read_contest
    from matchyard.contest.formats.base import Seat, Seeds
    import os, pathlib
    contest = read_contest(pathlib.Path({str(yard.folder)!r})).admitted()
    os.unlink({str(bash)!r})
    contest.format.play([*map(Seat, contest.entries)], Seeds(1, 2), contest.terms)
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True)
    assert f"HostError: Entries cannot run {bash}" in done.stderr


def test_a_compiler_that_fails_for_every_entry_is_the_machines_trouble(yard, tmp_path, monkeypatch):
    (shim := tmp_path / "manager/bin/cc").parent.mkdir(parents=True)
    (tmp_path / "manager/settings").write_text("")
    shim.write_text(f"#!/bin/sh\ncat {tmp_path}/manager/settings\n")
    shim.chmod(0o755)
    first_on_path(monkeypatch, shim.parent)
    yard.contest(builtins=["random", "easy"])
    yard.write("entries/ann.c", "int main() {}")
    assert f"Entries cannot run {shim}" in yard.refusal()


def test_a_compiler_may_keep_its_system_files_as_condas_does(bench, tmp_path, monkeypatch):
    needs("cc")
    sysroot = "conda/x86_64-conda-linux-gnu/sysroot/usr/include"
    bench.write(f"{sysroot}/conda.h", "#define STATUS 0")
    bench.write(
        "conda/bin/x86_64-conda-linux-gnu-cc",
        f'#!/bin/sh\nexec {shutil.which("cc")} -I{tmp_path}/{sysroot} "$@"',
    )
    os.chmod("conda/bin/x86_64-conda-linux-gnu-cc", 0o755)
    os.symlink("x86_64-conda-linux-gnu-cc", "conda/bin/cc")
    first_on_path(monkeypatch, tmp_path / "conda/bin")
    bench.write(
        "bot.c", '#include <conda.h>\n#include <stdio.h>\nint main() { puts("rock"); return STATUS; }'
    )
    assert "OK" in bench.run("check bot.c --game rps:throws=1").stdout


@pytest.mark.parametrize("flag", ["", "-XX:MaxRAM={memory}", "-Xmx64m"])
def test_javas_heap_fits_the_bound_even_where_maxram_is_ignored(programs, flag):
    """JDK 27 ignores -XX:MaxRAM, as any JDK does if it is then set to the machine's memory."""
    needs("java")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    command = ["java", *flag.format(memory=memory).split(), "-XX:+PrintCommandLineFlags", "-version"]
    flags = dict(each.partition("=")[::2] for each in programs.start(*command).finish(20).text.split())
    megabytes = [int(flags[f"-XX:{size}HeapSize"]) / 2**20 for size in ("Initial", "Max")]
    assert megabytes == pytest.approx([64 if "Xmx" in flag else 0.6 * 512] * 2, abs=4)


CHILD = """
import json, multiprocessing, sys
def pick(legal, end):
    end.send(legal[0])
if __name__ == "__main__":
    for line in sys.stdin:
        mine, its = multiprocessing.Pipe()
        child = multiprocessing.Process(target=pick, args=(json.loads(line)["legal"], its))
        child.start()
        print(mine.recv(), flush=True)
        child.join()
"""


@pytest.mark.parametrize("python", ["python3", "python3.14"])
def test_multiprocessing_has_processes_and_pipes(bench, monkeypatch, python):
    needs(python)
    first_on_path(monkeypatch, Path(shutil.which(python)).parent)
    bench.program("bot", CHILD)
    assert "OK" in bench.run("check bot --game rps:throws=2").stdout


def test_a_pythons_own_sitecustomize_still_runs(bench, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    (next(Path("venv/lib").glob("*/site-packages")) / "sitecustomize.py").write_text("MOVE = 'rock'")
    first_on_path(monkeypatch, tmp_path / "venv/bin")
    bench.bot("bot", each="move = sys.modules['sitecustomize'].MOVE")
    assert "OK" in bench.run("check bot --game rps:throws=1").stdout


def run_with_mount(yard, mount):
    """Runs the contest in a private namespace, after a mount that nothing else on the machine sees."""
    yard.scratch.mkdir(exist_ok=True)
    environment = os.environ | {"TMPDIR": str(yard.scratch)}
    if subprocess.run(["unshare", "-rm", "sh", "-c", mount], env=environment).returncode:
        pytest.skip("this user cannot mount a file system in a private namespace")
    command = shlex.join([sys.executable, "-m", "matchyard", "run", str(yard.folder), "--jobs=2"])
    script = ["unshare", "-rm", "sh", "-c", f"{mount} && {command}"]
    return subprocess.run(script, env=environment, capture_output=True, text=True)


def test_a_build_that_a_low_disk_cuts_short_is_the_machines_trouble(yard):
    yard.contest(builtins=["random", "easy"], games=1)
    files = {"bot.sh": FIRST, "build.sh": "head -c 160000000 /dev/zero > big && sleep 0.3 && rm big"}
    files["weights"] = bytes(20 * 2**20)  # which leave the build less than its due
    yard.program("ann", "bash bot.sh", files, build="sh build.sh")
    done = run_with_mount(yard, 'mount -t tmpfs -o size=270m none "$TMPDIR"')
    assert (done.returncode, yard.stored()) == (1, 0)
    assert 'The build of "ann" needs more room' in done.stderr
    assert yard.faults("ann") == {}


def test_a_build_that_keeps_writing_is_the_entrys_fault_on_a_small_disk_too(yard):
    yard.contest(builtins=["random", "easy"], games=1)
    filling = "for n in $(seq 50); do head -c 5000000 /dev/zero > big$n; sleep 0.02; done"
    yard.program("ann", "bash bot.sh", {"bot.sh": FIRST, "build.sh": filling}, build="sh build.sh")
    done = run_with_mount(yard, 'mount -t tmpfs -o size=280m none "$TMPDIR"')
    assert (done.returncode, yard.stored()) == (0, 1), done.stderr
    assert "ann is sidelined" in done.stderr
    assert "MB of files" in done.stderr


def test_a_contest_needs_no_shared_memory(yard):
    yard.contest(games=2)
    yard.write("entries/ann.py", FUNCTION)
    done = run_with_mount(yard, "mount -t tmpfs -o ro none /dev/shm")
    assert (done.returncode, yard.stored()) == (0, 2), done.stderr
