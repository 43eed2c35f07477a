"""Plays any legal move at random.

Its data.txt counts the moves that it has made in the contest. The count seeds the next choice,
so no two games are alike and yet the whole contest can be repeated.
"""

import random
import sys

DATA = "dice/data.txt"  # the working directory is the contest's root

boards, master, last = sys.argv[2:11], sys.argv[11], sys.argv[12]
playable = [board for board in range(9) if master[board] == "-" and "-" in boards[board]]
if last != "xx" and int(last[1]) in playable:
    playable = [int(last[1])]
legal = [f"{board}{tile}" for board in playable for tile in range(9) if boards[board][tile] == "-"]

with open(DATA) as data:
    count = int(data.read().strip() or 0)
with open(DATA, "w") as data:
    print(count + 1, file=data)

print(random.Random(count).choice(legal))
