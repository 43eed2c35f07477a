def choose(request):
    """Banks at 20, where one more roll stands to lose as much as it gains."""
    return "bank" if request["state"]["pot"] >= 20 else "stay"
