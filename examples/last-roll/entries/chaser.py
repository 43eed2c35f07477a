def choose(request):
    """Banks at 15, but in the last round only if that takes the lead."""
    table = request["state"]
    if table["round"] < request["options"]["rounds"]:
        return "bank" if table["pot"] >= 15 else "stay"
    return "bank" if table["banks"][request["seat"]] + table["pot"] > max(table["banks"]) else "stay"
