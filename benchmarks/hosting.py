"""A contest with a million games, and one with a tenth of them: standings, polls, an idle run and viewers.

The games are made up, and stored by the store's own code, which takes minutes. Name a folder to keep them
in for the next time. Memory is the peak of the largest process.
"""

import asyncio
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

import msgspec
import psutil
from msgspec import structs

from matchyard.contest.arena.folder import read_contest
from matchyard.contest.arena.runner import Run, plan_of
from matchyard.contest.arena.schedulers import scheduler_for
from matchyard.contest.arena.store import FILE, Results, Store
from matchyard.contest.arena.store.rows import Finished
from matchyard.contest.entries.packing import pack_entry
from matchyard.contest.hosting import intake, published, submissions
from matchyard.contest.hosting.field import Field
from matchyard.contest.hosting.pickup import Pickup
from matchyard.contest.hosting.registry import Registry
from matchyard.contest.hosting.submissions import playing
from matchyard.contest.report.pages import Pages
from matchyard.core.outcome import Outcome
from matchyard.core.record import Record

SIZES = (317, 1000)  # entries, who play 100,172 and 999,000 games
VIEWERS, SECONDS = 200, 20
BOT = "import random\ndef choose(request):\n    return random.choice(request['legal'])\n"
MATCHYARD = [sys.executable, "-m", "matchyard"]


def make_contest(folder, entries):
    (folder / "entries").mkdir(parents=True)
    (folder / "contest.toml").write_text('game = "tictactoe"\ngames = 2\n')
    for number in range(entries):
        (folder / f"entries/bot{number}.py").write_text(BOT)
    rng, contest = random.Random(1), read_contest(folder).admitted()
    strength = {entry.name: rng.gauss(0, 1) for entry in contest.entries}
    with Store.open(folder) as store:
        Run(contest, store)
        for count, slot in enumerate(scheduler_for(store.plan).slots()):
            lead = strength[slot.names[0]] - strength[slot.names[1]] + rng.gauss(0, 1.7)
            times = [[rng.uniform(0.001, 0.01)], [rng.uniform(0.001, 0.01)]]
            record = Record(Outcome.win(int(lead < 0), "three in a row"), [], 0, times)
            with store.changing():
                store.add(Finished.pack(slot, count, record, {}, {}))
            if not count % 50_000:
                store.commit()
        store.commit()


def make_open(source, folder):
    """The same games as an open contest's ladder, which knows its versions by other digests."""
    shutil.copytree(source, folder)
    with Registry.open(folder) as registry:
        contest = Pickup(registry).take()
        with registry.changing():
            for entry, version in zip(contest.entries, submissions.waiting(registry), strict=True):
                submissions.settle(
                    registry, version, submissions.CheckResult(True, "", "", pack_entry(entry))
                )
        registry.set_state(first_game=1)
        ladder = Field(registry, contest, building=False).contest(playing(registry), "ladder")
    plan = structs.replace(plan_of(ladder, 0), is_ladder=True)
    with closing(sqlite3.connect(folder / FILE)) as database, database:
        database.executemany(
            "UPDATE versions SET digest = ? WHERE name = ?", [(v.digest, v.name) for v in plan.versions]
        )
        database.execute("UPDATE series SET seed = ?", (str(plan.seed),))
        database.execute("UPDATE boards SET plan = ?", (msgspec.json.encode(plan).decode(),))


def measure(label, command):
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    wall, cpu = time.monotonic() - began, used.ru_utime + used.ru_stime
    print(f"  {label:<36} {wall:6.2f} s, {cpu:5.2f} s of CPU, {used.ru_maxrss / 1024:4.0f} MB")


def closed_contest(folder):
    page = (
        "import sys, pathlib, matchyard.contest.report.pages as p\np.Pages(pathlib.Path(sys.argv[1])).index()"
    )
    measure("The standings page, from a cold start", [sys.executable, "-c", page, folder])
    measure("`run` with nothing to play", [*MATCHYARD, "run", folder])
    began, cpu = time.monotonic(), time.process_time()
    for _ in range(100):
        Pages(folder).progress()
    wall, cpu = 10 * (time.monotonic() - began), 10 * (time.process_time() - cpu)
    print(f"  {'An unchanged poll of `serve`':<36} {wall:6.2f} ms, {cpu:4.2f} ms of CPU")


@contextmanager
def hosting(folder):
    with subprocess.Popen(
        [*MATCHYARD, "host", folder, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as host:
        try:
            yield psutil.Process(host.pid), int(re.search(r":(\d+)/", host.stdout.readline())[1])
        finally:
            host.terminate()
            host.stdout.read()


async def get(connection, path, tag=""):
    """Returns the seconds that it took, the status and the ETag."""
    (reader, writer), began = connection, time.monotonic()
    writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nIf-None-Match: {tag}\r\n\r\n".encode())
    head = (await reader.readuntil(b"\r\n\r\n")).decode()
    await reader.readexactly(int(size[1]) if (size := re.search(r"content-length: (\d+)", head)) else 0)
    assert head[9:12] in ("200", "304"), head
    return time.monotonic() - began, head[9:12], re.search(r"etag: (\S+)", head)[1]


async def viewer(port, path, times):
    """It asks again a second after each reply, as the pages do."""
    await asyncio.sleep(random.random() * 5)
    connection, tag, end = await asyncio.open_connection("127.0.0.1", port), "", time.monotonic() + SECONDS
    while time.monotonic() < end:
        seconds, _, tag = await get(connection, path, tag)
        times.append(seconds)
        await asyncio.sleep(1)
    connection[1].close()


def cpu_of(*processes):
    seconds = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # a game's process may have just ended
            seconds += sum(process.cpu_times()[:2])
    return seconds


async def open_contest(folder, server, port, registry):
    def is_shown(version):
        return (table := published.read(registry)) and table.versions["bot0"] == version

    first = submissions.entries(registry, "entries.name = 'bot0'")[0]
    before = registry.revision()
    while registry.revision() == before or not is_shown(first.version):
        await asyncio.sleep(0.1)
    connection = await asyncio.open_connection("127.0.0.1", port)
    for label, path in (("The standings page of `host`", "/"), ("Its /api/standings", "/api/standings")):
        cpu = cpu_of(server, *server.children(recursive=True))
        seconds = (await get(connection, path))[0]
        cpu = cpu_of(server, *server.children(recursive=True)) - cpu
        print(f"  {label:<36} {seconds:6.2f} s, {cpu:5.2f} s of CPU")
    tag, cpu = (await get(connection, "/"))[2], cpu_of(server)
    polls = [(await get(connection, "/", tag))[0] for _ in range(500)]
    wall, cpu = 1000 * median(polls), 2 * (cpu_of(server) - cpu)
    print(f"  {'An unchanged poll of `host`':<36} {wall:6.2f} ms, {cpu:4.2f} ms of CPU")

    with Results.read(folder) as results:
        stored = results.last_game()
    for entry in submissions.entries(registry, "entries.id <= 10"):  # new versions keep the games going
        intake.go_back(registry, entry, 1)
    while not is_shown(first.version + 1):
        await asyncio.sleep(0.1)
    paths = ["/" if each % 4 else f"/entries/{1 + each // 4}" for each in range(VIEWERS)]
    times, cpu = [], cpu_of(server)
    await asyncio.gather(*(viewer(port, path, times) for path in paths))
    with Results.read(folder) as results:
        stored = results.last_game() - stored
    cuts = [1000 * each for each in quantiles(times, n=100)]
    print(
        f"  {VIEWERS} viewers during {stored:,} games: median {cuts[49]:.0f} ms, "
        f"95% within {cuts[94]:.0f} ms, 99% within {cuts[98]:.0f} ms, "
        f"{1000 * (cpu_of(server) - cpu) / len(times):.1f} ms of CPU a request"
    )
    peaks, total = [], 0
    for process in (server, *server.children(recursive=True)):
        with suppress(OSError, psutil.Error):
            total += process.memory_full_info().pss
            peaks += re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    largest = max(map(int, peaks)) >> 10
    print(
        f"  `host`: {largest} MB in its largest process at its peak, and {total >> 20} MB in all at the end"
    )


def main(home):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for entries in SIZES:
        if not (folder := home / str(entries)).exists():
            make_contest(folder.with_suffix(".part"), entries)
            folder.with_suffix(".part").rename(folder)
        print(f"{entries:,} entries and {entries * (entries - 1):,} games", flush=True)
        closed_contest(folder)
        with tempfile.TemporaryDirectory() as scratch:
            make_open(folder, copy := Path(scratch, "cup"))
            with hosting(copy) as (server, port), Registry.open(copy) as registry:
                asyncio.run(open_contest(copy, server, port, registry))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
