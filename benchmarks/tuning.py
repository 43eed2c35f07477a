"""How much of `champion`'s strength `tune` recovers from bad constants, measured against its own."""

import argparse
import json
import subprocess
import sys

from matchyard.stats.elo import difference

BAD = "exploration=1.5,minimax=1"


def matchyard(*words: object) -> dict:
    command = [sys.executable, "-m", "matchyard", *map(str, words), "--seed", "1", "--json"]
    return json.loads(subprocess.check_output(command))


def lead(bot: str, rival: str, games: int) -> str:
    """Bounds this close together never stop the comparison early."""
    found = difference(
        matchyard("compare", "ultimate", bot, rival, "--games", games, "--elo1", 0.01)["pairs"]
    )
    return f"{found.elo:+.0f} Elo ({found.low:+.0f} to {found.high:+.0f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--simulations", type=int, default=100)
    given = parser.parse_args()
    shipped = f"champion:simulations={given.simulations},megabytes=1"
    ranges = ["--vary", "exploration=0..2", "--vary", "minimax=0..1"]
    tuned = matchyard("tune", "ultimate", f"{shipped},{BAD}", *ranges, "--games", given.games)
    print(tuned["sentence"])
    for values in (BAD, ",".join(f"{name}={value}" for name, value in tuned["best"].items())):
        print(
            f"{values} against the shipped values: {lead(f'{shipped},{values}', shipped, given.games // 2)}"
        )
