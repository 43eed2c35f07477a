"""The shapes of a chart of an entry's rating. Coordinates are percentages, so it fits any width."""

import math
from itertools import groupby

from msgspec import Struct

from matchyard.contest.hosting.published import Point

MAX_LABELS = 8


class Stretch(Struct, frozen=True):
    """The part of one version."""

    version: int
    left: float
    line: str
    band: str
    """The outline of the 95% interval."""
    is_labelled: bool


class Chart(Struct, frozen=True):
    stretches: list[Stretch]
    ticks: list[tuple[int, float]]
    """Each is a rating and its distance from the top."""


def chart(points: list[Point]) -> Chart | None:
    """Lays out the ratings. Every version gets the same width, however long it played."""
    if not points:
        return None
    versions = [list(each) for _, each in groupby(points, key=lambda point: point.version)]
    # The first games' intervals are so wide that they would flatten the rest.
    spanned = [point.rating for point in points] + [
        end for each in versions for end in (each[-1].low, each[-1].high)
    ]
    step = next(
        step for step in (25, 50, 100, 200, 500, 1000, 10_000) if max(spanned) - min(spanned) <= 5 * step
    )
    bottom, top = math.ceil(min(spanned) / step - 1) * step, math.floor(max(spanned) / step + 1) * step

    def height(rating: float) -> float:
        return round(100 * min(1, max(0, (top - rating) / (top - bottom))), 2)

    def path(corners: list[tuple[float, float]]) -> str:
        return " ".join(f"{across:.2f},{height(rating)}" for across, rating in corners)

    stretches, width = [], 100 / len(versions)
    for place, own in enumerate(versions):
        own = own if len(own) > 1 else own * 2
        placed = [(width * (place + at / (len(own) - 1)), point) for at, point in enumerate(own)]
        band = [(x, point.high) for x, point in placed] + [(x, point.low) for x, point in reversed(placed)]
        line = [(x, point.rating) for x, point in placed]
        is_labelled = not place % math.ceil(len(versions) / MAX_LABELS)
        stretches.append(
            Stretch(own[0].version, round(width * place, 2), path(line), path(band), is_labelled)
        )
    return Chart(stretches, [(rating, height(rating)) for rating in range(bottom, top + 1, step)])
