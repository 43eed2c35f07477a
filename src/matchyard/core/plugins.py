"""Finds the modules of a package, so that a new format or scheduler is one new file."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def offered(package: str, attribute: str) -> Iterator[Any]:
    """The value of this name from each module of the package that has one, in order of file name."""
    for found in iter_modules(import_module(package).__path__):
        if each := getattr(import_module(f"{package}.{found.name}"), attribute, None):
            yield each
