def choose(request):
    """Bets and calls with a king alone."""
    meek, bold = request["legal"]
    return bold if "K" in request["state"]["cards"] else meek
