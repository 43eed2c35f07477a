"""Winning lines and symmetries. Cells count from 0, row by row (and layer by layer)."""

from functools import cache
from itertools import product
from math import prod

Line = tuple[int, ...]


@cache
def lines(shape: tuple[int, ...], length: int) -> tuple[Line, ...]:
    """Lists the straight runs of `length` cells, diagonals too, in a grid such as (3, 3) or (4, 4, 4)."""
    strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    forward = [step for step in product((-1, 0, 1), repeat=len(shape)) if step > (0,) * len(shape)]
    found = []
    for first, start in enumerate(product(*map(range, shape))):
        for step in forward:
            if all(
                0 <= at + by * (length - 1) < size for at, by, size in zip(start, step, shape, strict=True)
            ):
                stride = sum(by * each for by, each in zip(step, strides, strict=True))
                found.append(tuple(first + stride * place for place in range(length)))
    return tuple(found)


def symmetries(size: int) -> list[list[int]]:
    """Returns where each turn or flip of a square grid takes each cell."""
    ways = (range(size), range(size)[::-1])
    return [
        [row * down + column * across for row in rows for column in columns]
        for rows, columns, (down, across) in product(ways, ways, ((size, 1), (1, size)))
    ]
