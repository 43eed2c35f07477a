"""An arena for game bots. The public names are those of `matchyard.api`, loaded at their first use."""

from importlib import import_module


def __getattr__(name: str) -> object:
    from importlib.util import find_spec  # every command loads this module before it handles Ctrl-C

    # `from matchyard import catalog` asks here before it looks for a module, and tools probe for dunders.
    if name == "__all__" or not (name.startswith("_") or "." in name or find_spec(f"{__name__}.{name}")):
        api = import_module("matchyard.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *import_module("matchyard.api").__all__})
