"""A position as a flat list of shapes, for the browser."""

from msgspec import Struct


class Scene(Struct, frozen=True):
    width: float
    height: float
