def choose(request):
    """Cooperates if both did the same last time."""
    first, second = request["state"]["played"]
    return "c" if first[-1:] == second[-1:] else "d"
