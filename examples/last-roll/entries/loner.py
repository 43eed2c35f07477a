def choose(request):
    """Outstays everyone else by one roll, unless the pot is large."""
    table = request["state"]
    return "bank" if len(table["standing"]) == 1 or table["pot"] >= 30 else "stay"
