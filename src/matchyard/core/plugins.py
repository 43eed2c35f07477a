"""Finds the modules of a package, so that a new game, protocol, format or scheduler needs no list."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


@cache
def modules_in(folder: str) -> list[str]:
    """Lists a folder's public modules and packages by name, in order. It imports none of them."""
    return [found.name for found in iter_modules([folder]) if not found.name.startswith("_")]


def offered(package: str, attribute: str) -> Iterator[Any]:
    """Yields this attribute from each module of the package that has it, in order of file name."""
    for name in modules_in(import_module(package).__path__[0]):
        if each := getattr(import_module(f"{package}.{name}"), attribute, None):
            yield each
