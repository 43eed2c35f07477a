def choose(request):
    """Defects only after two defections in a row, since one may be noise."""
    theirs = request["state"]["played"][1 - request["seat"]]
    return "d" if theirs.endswith("dd") else "c"
