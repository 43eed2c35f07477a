def choose(request):
    """Takes the first pot worth having."""
    return "bank" if request["state"]["pot"] >= 8 else "stay"
