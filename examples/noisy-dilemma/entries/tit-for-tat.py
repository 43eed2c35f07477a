def choose(request):
    """Cooperates at first, and then does what the rival did last."""
    theirs = request["state"]["played"][1 - request["seat"]]
    return theirs[-1:] or "c"
