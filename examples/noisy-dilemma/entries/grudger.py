def choose(request):
    """Never forgives a defection, though it may have been noise."""
    return "d" if "d" in request["state"]["played"][1 - request["seat"]] else "c"
