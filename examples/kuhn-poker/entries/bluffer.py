def choose(request):
    """Always bets, and always calls."""
    return request["legal"][1]
