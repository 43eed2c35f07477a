"""What a move is charged, on both backends."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from contest_folder import Yard
from small_programs import OBEDIENT, Obedient

from matchyard.contest.sandbox import cores, crowding


@pytest.fixture(params=["linux", "linux, traced", "macos says running", "macos says sleeping"])
def bot(request, monkeypatch):
    """A Python program under the Linux backend, or under the portable one with macOS's wrong statuses."""
    if "traced" in request.param:
        request.getfixturevalue("traced")
    if "macos" in request.param:
        request.getfixturevalue("new_sandboxes")
        monkeypatch.setenv("MATCHYARD_SANDBOX", "portable")
        monkeypatch.setattr(psutil.Process, "status", lambda _: request.param.split()[-1])
    return request.getfixturevalue("programs").python(confined="linux" in request.param)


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
def test_too_long_a_move_is_a_timeout(either_counter, programs, dawdle):
    assert programs.python().do(dawdle, 0.1).violation.kind == "timeout"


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
    from matchyard.contest.sandbox import cores
    import os
    claims = [cores.Claim() for _ in range(20 * len(os.sched_getaffinity(0)))]
    assert {claim.core for claim in claims} == os.sched_getaffinity(0)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    mine = cores.claim()
    assert cores.claim() is mine
    with ThreadPoolExecutor(1) as other:
        assert other.submit(cores.claim).result() is not mine


def test_a_bot_is_paused_between_its_moves(either_counter, programs):
    bot = programs.python()
    process = psutil.Process(int(bot.do("reply = os.getpid()").text))
    child = psutil.Process(int(bot.do("reply = subprocess.Popen(['sleep', '30']).pid").text))
    stopped = {psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP}
    Yard.until(lambda: {process.status(), child.status()} <= stopped, patience=10)


def test_no_thread_works_during_a_pause(either_counter, programs):
    bot = programs.python()
    bot.do("threading.Thread(target=burn, args=[20], daemon=True).start()")
    time.sleep(0.6)
    assert bot.do("pass").seconds < 0.2


@pytest.fixture
def quick_bot(programs):
    """A program that is not paused between quick moves. The limit of its last was long, as a first one is."""
    with programs.sandbox() as sandbox:
        bot = Obedient(sandbox, ["python3", "-S", "-c", OBEDIENT], idles=True)
        try:
            bot.do("(asked, ask), (told, tell) = os.pipe(), os.pipe()")
            bot.do("pass")
            yield bot
        finally:
            bot.end()


def test_quick_moves_that_a_child_makes_are_not_all_charged_to_a_later_one(quick_bot):
    helper = """
    if not os.fork():
        for _ in range(100):
            os.read(asked, 1), burn(0.002), os.write(tell, b"x")
        os._exit(0)
    """
    quick_bot.do(helper)
    charged = [quick_bot.do("os.write(ask, b'x'); os.read(told, 1)").seconds for _ in range(99)]
    assert max(charged) < 0.03
    assert sum(charged) > 0.19


def test_a_quick_bots_child_is_found_within_a_quarter_of_the_present_limit(quick_bot):
    child = psutil.Process(int(quick_bot.do("reply = os.fork() or time.sleep(8) or os._exit(0)", 0.1).text))
    time.sleep(0.03)
    quick_bot.do("pass", 0.1)
    stopped = {psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP}
    Yard.until(lambda: child.status() in stopped, patience=3)
