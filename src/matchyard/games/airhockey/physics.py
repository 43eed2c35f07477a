"""Discs on a table. Lengths are in table units, with y downward, and speeds are in units a tick.

Only + - * / and sqrt are used: IEEE 754 fixes their results, so a game replays exactly on any machine.
"""

from math import sqrt

from msgspec import Struct

WIDTH = 480
LENGTH = 800
CORNER = 70
"""The radius of the table's corners, round which the puck slides instead of lodging."""
MOUTH = 240
"""The width of each goal, in the middle of an end wall."""
PUCK = 16
STRIKER = 30
"""Like PUCK, a radius."""
TOUCH = PUCK + STRIKER
PUCK_SPEED = 32.0
STRIKER_SPEED = 16.0
"""Well below the puck's, or a striker that merely kept in line with the puck would never concede."""
GLIDE = 0.996
"""The part of its speed that the puck keeps over a tick."""
WALL_BOUNCE = 0.9
STRIKER_BOUNCE = 1.0

_STRIDE = 8.0  # the most that a puck and a striker close in on each other between two looks for contact
_WALL_STRIDE = 4.0  # the same for walls, and shorter, since a goalpost is only a point
_CLEAR = TOUCH + 1e-6  # where a struck puck is put, so that rounding cannot leave it overlapping

Point = tuple[float, float]


class Disc(Struct, frozen=True, gc=False):
    x: float
    y: float
    vx: float = 0.0
    vy: float = 0.0


def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


def toward(x: float, y: float, target: Point, most: float) -> Point:
    """Returns the target, or the point at the distance `most` on the way to it."""
    dx, dy = target[0] - x, target[1] - y
    far = sqrt(dx * dx + dy * dy)
    return target if far <= most else (x + dx * most / far, y + dy * most / far)


def within_reach(seat: int, x: float, y: float) -> Point:
    """Returns the nearest point to which a seat's striker can go. Seat 0 has the half at the bottom."""
    y = max(y, LENGTH / 2 + STRIKER) if seat == 0 else min(y, LENGTH / 2 - STRIKER)
    return _inside(x, y, STRIKER)


def _inside(x: float, y: float, radius: float) -> Point:
    """Returns the nearest point at which a disc is clear of the walls, were there no goals."""
    core_x = CORNER if x < CORNER else WIDTH - CORNER if x > WIDTH - CORNER else x
    core_y = CORNER if y < CORNER else LENGTH - CORNER if y > LENGTH - CORNER else y
    return toward(core_x, core_y, (x, y), CORNER - radius)


def tick(puck: Disc, strikers: tuple[Disc, ...], targets: tuple[Point, ...]) -> tuple[Disc, tuple[Disc, ...]]:
    """Returns the puck and the strikers a tick later. Each target must be within its striker's reach."""
    speed = length(puck.vx, puck.vy)
    closing, moved = 0.0, []
    for striker, target in zip(strikers, targets, strict=True):
        x, y = toward(striker.x, striker.y, target, STRIKER_SPEED)
        moved.append(Disc(x, y, x - striker.x, y - striker.y))
        both = speed + length(x - striker.x, y - striker.y)
        if length(puck.x - striker.x, puck.y - striker.y) <= _CLEAR + both:
            closing = max(closing, both, _STRIDE)
    if closing:
        puck, moved = _jostle(puck, strikers, moved, int(closing / _STRIDE) + 1)
    else:
        puck = _slide(puck, 1.0)
    return Disc(puck.x, puck.y, puck.vx * GLIDE, puck.vy * GLIDE), tuple(moved)


def _jostle(puck: Disc, before: tuple[Disc, ...], after: list[Disc], parts: int) -> tuple[Disc, list[Disc]]:
    """Plays, in small parts, a tick in which a striker may touch the puck."""
    strikers = [Disc(each.x, each.y) for each in before]
    for _ in range(parts):
        pushing = [
            Disc(now.x + end.vx / parts, now.y + end.vy / parts, end.vx, end.vy)
            for now, end in zip(strikers, after, strict=True)
        ]
        slid = _slide(puck, 1 / parts)
        if struck := _struck(slid, pushing):
            puck, strikers = struck, pushing
        else:
            puck, strikers = _pinched(puck, slid, strikers, pushing)
    return puck, [
        Disc(now.x, now.y, now.x - old.x, now.y - old.y) for now, old in zip(strikers, before, strict=True)
    ]


def _pinched(puck: Disc, slid: Disc, strikers: list[Disc], pushing: list[Disc]) -> tuple[Disc, list[Disc]]:
    """Handles a puck with nowhere to go: it stops the strikers that press on it, and is squeezed aside."""
    stopped = [
        Disc(old.x, old.y) if length(slid.x - new.x, slid.y - new.y) < TOUCH + _STRIDE else new
        for old, new in zip(strikers, pushing, strict=True)
    ]
    squeezed = slid
    for striker in pushing:
        squeezed = _off_walls(_off_striker(squeezed, striker))
    for tried in (squeezed, slid):
        if free := _struck(tried, stopped):
            return free, stopped
    return Disc(puck.x, puck.y), strikers


def _struck(puck: Disc, strikers: list[Disc]) -> Disc | None:
    """Returns the puck after bouncing off any striker that it overlaps, or None if it cannot get clear."""
    struck = puck
    for striker in strikers:
        struck = _off_striker(struck, striker)
    if struck is puck:
        return puck
    struck = _off_walls(struck)
    return struck if all(length(struck.x - each.x, struck.y - each.y) >= TOUCH for each in strikers) else None


def _off_striker(puck: Disc, striker: Disc) -> Disc:
    """Bounces the puck off a striker. A hand holds the striker, so the puck does not push it back."""
    dx, dy = puck.x - striker.x, puck.y - striker.y
    apart = length(dx, dy)
    if apart >= TOUCH:
        return puck
    nx, ny = dx / apart, dy / apart
    kick = (1 + STRIKER_BOUNCE) * max(0.0, (striker.vx - puck.vx) * nx + (striker.vy - puck.vy) * ny)
    vx, vy = toward(0.0, 0.0, (puck.vx + kick * nx, puck.vy + kick * ny), PUCK_SPEED)
    return Disc(striker.x + nx * _CLEAR, striker.y + ny * _CLEAR, vx, vy)


def _slide(puck: Disc, time: float) -> Disc:
    """Returns the puck some time later, where only walls are in its way."""
    x, y = puck.x + puck.vx * time, puck.y + puck.vy * time
    if PUCK <= x <= WIDTH - PUCK and CORNER <= y <= LENGTH - CORNER:
        return Disc(x, y, puck.vx, puck.vy)
    parts = int(length(puck.vx, puck.vy) * time / _WALL_STRIDE) + 1
    time /= parts
    for _ in range(parts):
        puck = _off_walls(Disc(puck.x + puck.vx * time, puck.y + puck.vy * time, puck.vx, puck.vy))
    return puck


def _off_walls(puck: Disc) -> Disc:
    x, y = puck.x, puck.y
    clear_x, clear_y = _off_post(x, y) if abs(x - WIDTH / 2) < MOUTH / 2 else _inside(x, y, PUCK)
    depth = length(clear_x - x, clear_y - y)
    if depth < 1e-9:  # too shallow to tell the wall's direction
        return puck
    nx, ny = (clear_x - x) / depth, (clear_y - y) / depth
    kick = (1 + WALL_BOUNCE) * max(0.0, -puck.vx * nx - puck.vy * ny)
    return Disc(clear_x, clear_y, puck.vx + kick * nx, puck.vy + kick * ny)


def _off_post(x: float, y: float) -> Point:
    """Moves a puck that is between the posts clear of them, and of the goal's sides behind them."""
    post_x = (WIDTH - MOUTH) / 2 if x < WIDTH / 2 else (WIDTH + MOUTH) / 2
    post_y = min(y, 0.0) if y < LENGTH / 2 else max(y, LENGTH)
    apart = length(x - post_x, y - post_y)
    if apart >= PUCK:
        return x, y
    return post_x + (x - post_x) * PUCK / apart, post_y + (y - post_y) * PUCK / apart
