"""The wall time of whole commands that people wait for, beside Python's own start."""

import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

MATCHYARD = Path(sysconfig.get_path("scripts"), "matchyard")
WARRIORS = Path(__file__).parent.parent / "examples/warriors"
EMPTY_BOARD = ["X", *["-" * 9] * 10, "xx"]
COMMANDS = {
    "python": [sys.executable, "-c", "pass"],
    "--help": [MATCHYARD, "--help"],
    "mars -r 1": [MATCHYARD, "mars", "-r", "1", WARRIORS / "stone.red", WARRIORS / "scanner.red"],
    "bot, thinking 0.1 s": [
        MATCHYARD,
        "bot",
        "ultimate",
        "champion:seconds=0.1",
        "--protocol=argv",
        "--",
        *EMPTY_BOARD,
    ],
    "analyse cube to depth 10": [MATCHYARD, "analyse", "cube", "--bot", "alphabeta:depth=10"],
}


def seconds(command: list) -> float:
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    for name, command in COMMANDS.items():
        print(f"{name}: {statistics.median(seconds(command) for _ in range(15)) * 1000:.0f} ms")
