import random

# After these bets, the chance to bet or call with each card. No rival can beat this over both seats.
BOLDNESS = {
    (): {"J": 1 / 3, "Q": 0, "K": 1},
    ("check",): {"J": 1 / 3, "Q": 0, "K": 1},
    ("bet",): {"J": 0, "Q": 1 / 3, "K": 1},
    ("check", "bet"): {"J": 0, "Q": 2 / 3, "K": 1},
}


def choose(request):
    hand, (meek, bold) = request["state"], request["legal"]
    chance = BOLDNESS[tuple(hand["bets"])][hand["cards"][request["seat"]]]
    return bold if random.random() < chance else meek
