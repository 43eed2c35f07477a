"""What a move is charged, on both backends."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from contest_folder import Yard

from matchyard.sandbox import cores, crowding
from matchyard.sandbox.linux import LinuxProcessTree

# Its arguments are flags, and the microseconds that each child works.
# Flag 2 is SA_NOCLDWAIT, which /proc does not show.
DISCARDING = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
int main(int count, char **word) {
  struct sigaction action = {.sa_flags = atoi(word[1])};
  action.sa_handler = action.sa_flags ? SIG_DFL : SIG_IGN;
  sigaction(SIGCHLD, &action, 0);
  for (int children; scanf("%d", &children) == 1; puts("done"), fflush(stdout))
    while (children--) {
      if (!fork()) { while (clock() < atoi(word[2])); _exit(0); }
      wait(0);
    }
}
"""


@pytest.fixture(params=["linux", "macos says running", "macos says sleeping"])
def bot(request, monkeypatch):
    """A Python program under the Linux backend, or under the portable one with macOS's wrong statuses."""
    if request.param != "linux":
        request.getfixturevalue("new_sandboxes")
        monkeypatch.setenv("MATCHYARD_SANDBOX", "portable")
        monkeypatch.setattr(psutil.Process, "status", lambda _: request.param.split()[-1])
    return request.getfixturevalue("programs").python(confined=request.param == "linux")


@contextmanager
def crowded(pid):
    """Holds a process to one core, with five busy ones that stop by themselves."""
    core = {min(os.sched_getaffinity(pid))}
    os.sched_setaffinity(pid, core)
    busy = ["timeout", "20", "sh", "-c", "while :; do :; done"]
    places = [core] * 5 + [{other} for other in os.sched_getaffinity(0) - core]
    load = [
        subprocess.Popen(busy, start_new_session=True, preexec_fn=lambda at=at: os.sched_setaffinity(0, at))
        for at in places
    ]
    try:
        yield
    finally:
        for each in load:
            each.terminate()
            each.wait()


def test_waiting_for_a_core_costs_nothing_and_is_reported(bot):
    if os.environ.get("MATCHYARD_SANDBOX") and len(os.sched_getaffinity(0)) < os.cpu_count():
        pytest.skip("the portable backend takes any idle core for one that the bot could use")
    with crowded(int(bot.do("reply = os.getpid()").text)):
        crowding.waited()
        assert [bot.do("burn(0.03)", 0.05).violation for _ in range(2)] == [None, None]
        assert 0.3 < crowding.waited() <= 1
    assert crowding.waited() == 0


def test_a_bot_that_blocks_is_timed_out(bot):
    assert "asleep" in bot.do("time.sleep(8)", 0.05).violation.detail


def test_work_in_a_child_is_charged(bot):
    reply = bot.do("os.waitpid(os.fork() or burn(0.5) or os._exit(0), 0)", 0.1)
    assert "of CPU time" in reply.violation.detail


def test_threads_never_cost_more_than_the_bots_own_wall_clock(bot):
    hashing = """
    import hashlib
    def work(block=bytes(2**18), end=time.monotonic() + 0.15):
        while time.monotonic() < end:
            hashlib.sha256(block)
    workers = [threading.Thread(target=work) for _ in range(4)]
    [each.start() for each in workers], [each.join() for each in workers]
    """
    bot.do("import hashlib")
    assert bot.do(hashing, 0.25).violation is None


def test_an_orphan_is_charged_and_ends_with_the_program(bot):
    orphan = """
    reading, writing = os.pipe()
    if not (child := os.fork()):
        if not (orphan := os.fork()):
            os.read(reading, 1), burn(5)
        else:
            print(orphan, file=sys.stderr)
        os._exit(0)
    os.waitpid(child, 0)
    """
    left = psutil.Process(int(bot.do(orphan).log))
    assert "of CPU time" in bot.do("os.write(writing, b'x'); time.sleep(8)", 0.1).violation.detail
    Yard.until(lambda: not os.path.exists(f"/proc/{left.pid}/exe"), patience=3)


@pytest.mark.parametrize(
    "dawdle",
    [
        "burn(0.3)",
        "[burn(0.002) or time.sleep(0.1) for _ in range(30)]",
        "[os.waitpid(os.fork() or burn(0.004) or os._exit(0), 0) for _ in range(50)]",
        "worker = threading.Thread(target=burn, args=[0.3]); worker.start(); worker.join()",
    ],
    ids=["thinks", "dozes", "brief children", "thread"],
)
def test_too_long_a_move_is_a_timeout(programs, dawdle):
    assert programs.python().do(dawdle, 0.1).violation.kind == "timeout"


@pytest.fixture(scope="module")
def discarding(tmp_path_factory):
    program = tmp_path_factory.mktemp("c") / "bot"
    subprocess.run(["cc", "-xc", "-o", program, "-"], input=DISCARDING, text=True, check=True)
    return program.read_bytes()


@pytest.mark.parametrize("counter", [True, False])
@pytest.mark.parametrize("flags", ["0", "2"])
@pytest.mark.parametrize("microseconds", [200, 1000])
def test_children_whose_accounts_are_discarded_are_charged(
    new_sandboxes, programs, monkeypatch, discarding, counter, flags, microseconds
):
    if not counter or not (probe := LinuxProcessTree(os.getpid()).counter()):
        monkeypatch.setattr(LinuxProcessTree, "counter", lambda _: None)
        work, limit = 1.0, 0.5
    else:
        probe.close()
        work, limit = 0.15, 0.1
    bot = programs.start("./bot", flags, str(microseconds), files={"bot": discarding})
    assert bot.ask(b"0\n", 30).text == "done"
    assert "of CPU time" in bot.ask(b"%d\n" % (work * 1e6 / microseconds), limit).violation.detail


def test_with_no_counter_a_shell_that_waits_for_its_children_pays_nothing_for_their_sleep(
    new_sandboxes, programs, monkeypatch
):
    monkeypatch.setattr(LinuxProcessTree, "counter", lambda _: None)
    naps = "for each in $(seq 20); do (sleep 0.015 &); (sleep 0.03; true) | cat; done"
    assert programs.start("sh", "-c", naps).finish(5).seconds < 0.3  # of at least 0.6


def test_with_no_counter_a_program_that_discards_accounts_pays_once_for_its_own_work(
    new_sandboxes, programs, monkeypatch
):
    monkeypatch.setattr(LinuxProcessTree, "counter", lambda _: None)
    work = """
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    began = time.monotonic()
    for _ in range(15):
        os.spawnvp(os.P_NOWAIT, "sleep", ["sleep", "0.012"]), burn(0.03)
    reply = time.monotonic() - began
    """
    bot = programs.python()
    bot.do("pass")
    reply = bot.do(work, 30)
    assert 0.45 < reply.seconds < 1.25 * float(reply.text)


RUNTIMES = {
    "node": ("bot.js", "console.log(require('os').availableParallelism?.() ?? 1, process.execArgv[0])"),
    "java": (
        "Bot.java",
        """class Bot { public static void main(String[] words) {
        var collector = java.lang.management.ManagementFactory.getGarbageCollectorMXBeans().get(0).getName();
        System.out.println(Runtime.getRuntime().availableProcessors() + " " + collector); } }""",
    ),
}


@pytest.mark.parametrize(("runtime", "says"), [("node", "1 --single-threaded-gc"), ("java", "1 Copy")])
def test_runtimes_see_one_core(programs, runtime, says):
    if not shutil.which(runtime):
        pytest.skip(f"{runtime} is not installed")
    name, text = RUNTIMES[runtime]
    assert programs.start(runtime, name, files={name: text}).finish(60).text == says


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_node_collects_its_garbage_before_it_passes_the_bound(programs):
    code = """const grow = (depth) => depth ? [grow(depth - 1), grow(depth - 1)] : null, trees = [];
    for (let count = 0; count < 12000; count++) trees[count % 1000] = grow(10);"""  # 64 MB are alive
    reply = programs.start("node", "bot.js", files={"bot.js": code}, ram_mb=250).finish(60)
    assert (reply.violation, reply.status) == (None, 0)


@pytest.mark.skipif(not shutil.which("java"), reason="java is not installed")
@pytest.mark.parametrize(("options", "heap_mb"), [((), 307), (("-Xmx100m",), 100)])
def test_java_starts_with_its_whole_heap(programs, options, heap_mb):
    code = "class Bot { public static void main(String[] words) { System.out.println(%s); } }"
    files = {"Bot.java": code % "Runtime.getRuntime().totalMemory() >> 20"}
    reply = programs.start("java", *options, "Bot.java", files=files).finish(60)
    assert int(reply.text) == pytest.approx(heap_mb, rel=0.05)


def test_a_program_cannot_leave_its_core(programs):
    widen = "os.sched_setaffinity(0, range(os.cpu_count())); reply = len(os.sched_getaffinity(0))"
    assert programs.python().do(widen).text == "1"


def test_games_at_once_get_different_cores_and_the_seats_of_one_game_share():
    script = """if True:
    from matchyard.sandbox import cores
    import os
    claims = [cores.Claim() for _ in range(20 * len(os.sched_getaffinity(0)))]
    assert {claim.core for claim in claims} == os.sched_getaffinity(0)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    mine = cores.claim()
    assert cores.claim() is mine
    with ThreadPoolExecutor(1) as other:
        assert other.submit(cores.claim).result() is not mine


def test_a_bot_is_paused_between_its_moves(programs):
    bot = programs.python()
    process = psutil.Process(int(bot.do("reply = os.getpid()").text))
    child = psutil.Process(int(bot.do("reply = subprocess.Popen(['sleep', '30']).pid").text))
    Yard.until(lambda: process.status() == child.status() == psutil.STATUS_STOPPED, patience=10)
