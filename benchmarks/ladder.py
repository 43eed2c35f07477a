"""Each level against the one below it, in every game, with 95% intervals.

python benchmarks/ladder.py [TIMES the usual number of games] [GAME ...]
"""

import sys
import time
from itertools import pairwise

from matchyard.catalog import find_game, game_names
from matchyard.core.referee import Referee
from matchyard.core.seeds import derive
from matchyard.stats.elo import difference

LEVELS = ("random", "beginner", "easy", "medium", "hard", "expert")
# Games for a pairing: fewer where they are slow, and more where luck is large. They are fixed beforehand,
# since stopping once an interval looks good would make it too narrow.
# Each is for the levels up to medium, then for those above.
USUAL = (1000, 60)
GAMES = {
    "airhockey": (10, 10),
    "connect4": (40, 60),
    "cube": (200, 36),
    "ludo": (200, 200),
    "quantum": (100, 30),
    "rps": (20, 10),
    "sos": (200, 24),
    "ultimate": (100, 10),
}
VARIANTS = ("cube:size=4", "ludo:players=2")


def shares(loaded, stronger, weaker, games):
    """The stronger level takes each seat in turn, and the weaker has all the others."""
    seats = range(loaded.game.seats)
    for number in range(games):
        seat = number % len(seats)
        bots = [loaded.bot(stronger if each == seat else weaker) for each in seats]
        yield Referee(loaded.game, derive(0, stronger, number)).play_out(bots).share(seat)


def compare(loaded, stronger, weaker, games):
    started = time.process_time()
    most = 2 * (loaded.game.seats - 1)
    halves = [round(share * most) for share in shares(loaded, stronger, weaker, games)]
    lead = difference([halves.count(each) for each in range(most + 1)])
    verdict = "ahead" if lead.low > 0 else "BEHIND" if lead.high < 0 else "not shown"
    if loaded.definition.name == "rps" and {weaker, stronger} & {"random", "easy"}:
        verdict = "nothing beats random"
    seconds = time.process_time() - started
    print(
        f"{loaded.text:<15}{stronger:<9}{weaker:<9}{games:>6}{sum(halves) / most / games:>7.0%}"
        f"{lead.elo:>+6.0f}{lead.low:>+6.0f}{lead.high:>+6.0f}{seconds:>7.1f}  {verdict}",
        flush=True,
    )


def main(times="1", *names):
    print(f"{'game':<15}{'level':<9}{'against':<9} games  score   Elo   low  high  CPU s")
    for name in names or sorted([*game_names(), *VARIANTS]):
        loaded = find_game(name)
        for weaker, stronger in pairwise(level for level in LEVELS if level in loaded.bots):
            games = GAMES.get(loaded.definition.name, USUAL)[stronger in ("hard", "expert")]
            compare(loaded, stronger, weaker, round(float(times) * games))


if __name__ == "__main__":
    main(*sys.argv[1:])
