def choose(request):
    """Is seldom outscored in a game, and seldom scores well."""
    return "d"
