"""Real programs that misbehave. Each stops by itself soon, whatever the arena does."""

import os
import signal
import subprocess
import sys
import time

import pytest

BURN = """
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

def hidden_work():
    try:
        os.waitpid(os.fork() or burn(0.001) or os._exit(0), 0)
    except ChildProcessError:
        pass
"""


def test_bots_that_use_most_of_their_time_do_not_forfeit_on_a_loaded_machine(yard):
    yard.contest(move_time=0.05, time_margin=0, games=8)
    yard.bot("steady", "burn(0.04)", BURN)
    hog = [sys.executable, "-c", "import time\nwhile time.process_time() < 10: pass"]
    load = [subprocess.Popen(hog, start_new_session=True) for _ in range(4)]
    try:
        assert yard.faults("steady", "--jobs", 8) == {}
    finally:
        for each in load:
            each.kill()
            each.wait()


def test_a_slow_start_gets_its_allowance_and_all_its_games(yard):
    yard.contest(move_time=0.05)
    yard.bot("slow", setup=BURN + "burn(0.6); time.sleep(0.6)")
    row = yard.run()["rows"]["slow"]
    assert (row["wins"] + row["draws"] + row["losses"], sum(row["faults"].values())) == (2, 0)
    assert row["worst_seconds"] >= 0.6 > 0.05 > row["median_seconds"]


@pytest.mark.parametrize(
    "dawdle",
    [
        "burn(0.4)",
        "time.sleep(5)",
        "[burn(0.002) or time.sleep(0.1) for _ in range(30)]",
        "subprocess.run([sys.executable, '-c', 'import time\\nwhile time.process_time() < 0.4: pass'])",
        "[os.waitpid(os.fork() or burn(0.004) or os._exit(0), 0) for _ in range(100)]",
        "import signal; signal.signal(17, signal.SIG_IGN); [hidden_work() for _ in range(1500)]",
        "import threading; worker = threading.Thread(target=burn, args=[0.4]); worker.start(); worker.join()",
    ],
    ids=["thinks", "sleeps", "dozes", "child", "brief children", "uncounted children", "thread"],
)
def test_too_long_a_move_is_a_timeout_and_forfeits(yard, dawdle):
    yard.contest(move_time=0.15, games=1)
    yard.bot("late", f"if len(request['legal']) < 8: {dawdle}", BURN)
    row = yard.run()["rows"]["late"]
    assert (row["faults"], row["losses"]) == ({"illegal": 0, "timeout": 1, "crash": 0}, 1)


def test_the_margin_covers_a_small_overshoot(yard):
    yard.contest(move_time=0.1, games=1)
    yard.bot("keen", "burn(0.11)", BURN)
    assert yard.faults("keen") == {}


def test_an_exit_in_mid_move_is_a_crash_with_its_status_and_stderr(yard):
    yard.contest(move_time=600, games=1)  # waiting for the clock would time this test out
    yard.bot(
        "quits", "subprocess.Popen(['sleep', '200']); print('out of ideas', file=sys.stderr); sys.exit(7)"
    )
    assert yard.faults("quits") == {"crash": 1}
    (fault,) = yard.records()[0].faults
    assert (fault.detail, fault.stderr) == ("exited with status 7", "out of ideas\n")
    assert '"legal":["0","1"' in fault.request


def test_an_answer_stands_though_the_bot_exits_straight_after_it(yard):
    yard.contest(game="ultimate", games=1)
    yard.program("once", "sh bot.sh", {"bot.sh": "read line; echo 44"})
    assert yard.faults("once") == {"crash": 1}
    assert yard.records()[0].moves[0] == "44"


def test_games_that_end_before_one_bot_is_ever_started_follow_each_other_safely(yard):
    yard.contest(builtins=[], games=300)
    for name in ("ann", "ben"):
        yard.program(name, "false")
    assert yard.faults("ann") == {"crash": 150}


def test_an_illegal_reply_is_kept(yard):
    yard.contest(games=1)
    yard.bot("wrong", "move = 'eleven'")
    assert yard.faults("wrong") == {"illegal": 1}
    assert yard.records()[0].faults[0].reply == "eleven"


@pytest.mark.parametrize(
    ("each", "faults"),
    [
        ("sys.stderr.write('x' * 2**20)", {}),
        ("move = f' {move}\\r'", {}),
        ("move = f'\\n{move}'", {}),
        ("move = json.dumps(move)", {}),
        ("os.write(2, b'\\xff\\xfe')", {}),
        ("os.write(1, b'\\xff\\xfe\\n')", {"illegal": 1}),
        ("[os.write(1, b'x' * 4096) for _ in range(100_000)]", {"output": 1}),
        ("[os.write(1, b'y\\n' * 4096) for _ in range(100_000)]", {"illegal": 1}),
        ("[os.write(1, b'\\n' * 4096) for _ in range(100_000)]", {"output": 1}),
        ("os.close(0)", {"crash": 1}),
        ("len(request['legal']) < 9 and [os.close(1), time.sleep(30)]", {"timeout": 1}),
        ("os.kill(os.getpid(), 11)", {"crash": 1}),
        ("len(request['legal']) < 9 and os.kill(os.getpid(), 19)", {"timeout": 1}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_odd_output_is_survived_and_named(yard, each, faults):
    yard.contest(games=1, move_time=0.1)
    yard.bot("odd", each)
    assert yard.faults("odd") == faults
    assert (yard.folder / "results.sqlite").stat().st_size < 200_000


def test_a_bot_that_never_reads_cannot_block_the_referee(yard):
    yard.contest(game="rps:throws=1000", games=1, move_time=0.05)
    yard.program("deaf", "sh bot.sh", {"bot.sh": "yes rock | head -n 1000; sleep 30"})
    assert yard.faults("deaf") == {"timeout": 1}


@pytest.mark.parametrize(
    ("greed", "kind"),
    [
        ("hoard = b'x' * 200 * 2**20", "memory"),
        ("[os.fork() or [b'x' * 40 * 2**20, time.sleep(5), os._exit(0)] for _ in range(4)]", "memory"),
        ("[subprocess.Popen(['sleep', '10']) for _ in range(100)]", "processes"),
        (
            "import threading as t; t.stack_size(2**18); [t.Timer(9, int).start() for _ in range(600)]",
            "processes",
        ),
        ("open('big', 'wb').truncate(65 * 2**20)", "files"),
        ("file = open('big', 'wb'); [file.write(bytes(2**20)) for _ in range(100)]", "files"),
        ("[open(os.environ['TMPDIR'] + f'/{n}', 'w').close() for n in range(2500)]", "files"),
    ],
    ids=lambda value: value[:30],
)
def test_each_bound_has_its_own_fault(yard, greed, kind):
    yard.contest(games=1, ram_mb=100, move_time=5)
    yard.bot("greedy", f"{greed}; time.sleep(10)")
    assert yard.faults("greedy") == {kind: 1}


def test_a_bot_is_paused_on_its_opponents_turn(yard):
    yard.contest(builtins=[], games=1, move_time=0.5)
    ticking = """
    import threading
    ticks = []
    def tick():
        for _ in range(5000):
            ticks.append(time.monotonic())
            time.sleep(0.002)
    threading.Thread(target=tick, daemon=True).start()
    """
    yard.bot("eager", "print('ticks', *ticks[-200:], file=sys.stderr)", ticking)
    yard.bot(
        "patient",
        "start = time.monotonic(); time.sleep(0.2); print('turn', start, time.monotonic(), file=sys.stderr)",
    )
    yard.run()
    logs = [log.split() for log in yard.logs()]
    ticks = [float(tick) for log in logs if log[0] == "ticks" for tick in log[1:]]
    turns = [(float(log[1]), float(log[2])) for log in logs if log[0] == "turn"]
    assert ticks
    assert len(turns) == 3
    assert not [tick for tick in ticks for start, end in turns if start + 0.1 < tick < end]


DETACHED = """
if os.fork() == 0:
    os.setsid()
    os.setpgid(0, 0) if os.getpgid(0) != os.getpid() else None
    if os.fork() == 0:
        os.execvp("sleep", ["detached", "60"])
    os._exit(0)
"""


def detached(yard):
    return [process for process in yard.processes() if process.info["cmdline"][:1] == ["detached"]]


@pytest.mark.parametrize("flags", [[], ["--unconfined"]], ids=["confined", "unconfined"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_outlives_the_runner(yard, flags, how):
    yard.contest(move_time=60)
    yard.bot("sly", DETACHED + "time.sleep(60)")
    with yard.running(*flags) as runner:
        yard.until(lambda: detached(yard))
        if how == signal.SIGINT:
            os.killpg(runner.pid, how)  # as a terminal does
            assert runner.wait() == 130
            assert "Traceback" not in runner.stderr.read()
        else:
            runner.kill()
        yard.until(lambda: not yard.processes(), patience=10)
    assert not list(yard.scratch.iterdir())


def test_a_bots_children_end_even_if_its_supervisor_is_killed(yard):
    yard.contest(games=1, move_time=60)
    yard.bot("sly", DETACHED + "time.sleep(60)")
    with yard.running():
        (child,) = yard.until(lambda: detached(yard))
        time.sleep(0.5)
        child.parent().kill()  # the supervisor, which has adopted it
        yard.until(lambda: child not in detached(yard), patience=10)


def test_nothing_outlives_its_game(yard):
    yard.contest(games=2, move_time=60)
    yard.bot("sly", "time.sleep(60 * (request['seat'] == 0))\n" + DETACHED)  # it sits second in game 1
    with yard.running("--jobs", 1):
        yard.until(lambda: yard.stored() == 1)
        assert not detached(yard)


def test_folders_that_a_bot_locks_or_nests_are_cleared(yard):
    mess = """
    os.mkdir("shut", 0o300), open("shut/file", "w")
    for _ in range(1200):
        os.mkdir("d"), os.chdir("d")
    """
    yard.contest(games=1)
    yard.bot(
        "messy",
        setup=mess,
    )
    with yard.running() as runner:
        assert runner.wait() == 0
    assert not list(yard.scratch.iterdir())
