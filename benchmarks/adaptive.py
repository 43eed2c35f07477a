"""How close `adaptive` keeps the score against each level, once it has had 20 games to find it.

python benchmarks/adaptive.py [GAMES after the first 20] [GAME ...]
"""

import sys
from statistics import fmean

import msgspec

from matchyard.catalog import find_game
from matchyard.core.referee import Referee
from matchyard.core.seeds import derive
from matchyard.learning.adaptive import Memory

SETTLING = 20


def series(loaded, level, games):
    """Its share of each game, seats alternating, and where it stands at the end."""
    memory, shares = b"", []
    for number in range(games):
        seat = number % loaded.game.seats
        bots = [loaded.bot("adaptive" if each == seat else level) for each in range(loaded.game.seats)]
        bots[seat].recall(memory, level)
        outcome = Referee(loaded.game, derive(0, level, number)).play_out(bots)
        memory = bots[seat].remember(outcome, seat)
        shares.append(outcome.share(seat))
    return shares, msgspec.json.decode(memory, type=Memory).opponents[level].level


def main(games="40", *names):
    print(f"Adaptive's score in its first {SETTLING} games, and in the next {games}. The aim is 40% to 60%.")
    for name in names or ("connect4", "ultimate", "airhockey"):
        for level in ("easy", "medium", "hard"):
            shares, standing = series(find_game(name), level, SETTLING + int(games))
            first, later = fmean(shares[:SETTLING]), fmean(shares[SETTLING:])
            print(f"{name:<16}{level:<8}{first:5.0%}{later:6.0%}   ends at level {standing}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
