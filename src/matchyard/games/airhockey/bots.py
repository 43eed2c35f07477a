"""One way to play, at several speeds. It plans as if it had the bottom half, and turns the table if not."""

from collections import deque
from typing import Annotated

from msgspec import Meta

from matchyard.core.bot import Ask, Builtin, Preset
from matchyard.core.game import Move
from matchyard.games.airhockey.physics import (
    LENGTH,
    MOUTH,
    PUCK,
    STRIKER_SPEED,
    TOUCH,
    WIDTH,
    Disc,
    Point,
    length,
    toward,
    within_reach,
)
from matchyard.games.airhockey.rules import TICKS, AirHockey, Table

_MIDDLE = WIDTH / 2
_GUARD_LINE = LENGTH - 70
_SLOW = 7.0
_RUN_UP = TOUCH + 18
_LANE = (
    WIDTH - 2 * PUCK
)  # the width that the puck's centre can use, and so the shift of a goal's mirror image
_SHOTS = {"straight at the goal": 0, "off the left wall": -_LANE, "off the right wall": _LANE}


class Striker(Builtin[Table]):
    """Guards its goal, and gets behind a slow puck to strike.

    It holds itself to `speed` units a tick, and sees the puck as it was `reaction` seconds ago.
    """

    speed: Annotated[float, Meta(ge=1, le=STRIKER_SPEED)] = 12.0
    reaction: Annotated[float, Meta(ge=0, le=2)] = 0.2

    def __post_init__(self) -> None:
        self._seen: deque[Disc] = deque(maxlen=round(self.reaction * TICKS) + 1)
        self._aim: float | None = None

    def choose(self, ask: Ask[Table]) -> Move:
        table = ask.state
        puck, own = table.puck, table.strikers[ask.seat]
        if ask.seat:
            puck, own = _turned(puck), _turned(own)
        if table.pause:
            self._seen.clear()
        self._seen.append(puck)
        puck = _coasted(self._seen[0], len(self._seen) - 1)
        if puck.y > LENGTH / 2 - PUCK and length(puck.vx, puck.vy) < _SLOW:
            target = _attack(own, puck, self._shot(ask))
        else:
            self._aim = None
            target = _guard(puck)
        x, y = toward(own.x, own.y, within_reach(0, *target), self.speed)
        return f"{round(WIDTH - x)},{round(LENGTH - y)}" if ask.seat else f"{round(x)},{round(y)}"

    def _shot(self, ask: Ask[Table]) -> float:
        """Where along the far end to aim. It is picked once for each possession."""
        if self._aim is None:
            name = ask.rng.choice(list(_SHOTS))
            self._aim = _MIDDLE + _SHOTS[name] + ask.rng.choice((-1, 1)) * ask.rng.uniform(0.2, 0.4) * MOUTH
            if ask.state.pause:
                ask.say(f"I serve {name}.")
        return self._aim


def _turned(disc: Disc) -> Disc:
    return Disc(WIDTH - disc.x, LENGTH - disc.y, -disc.vx, -disc.vy)


def _folded(at: float, speed: float, size: float) -> tuple[float, float]:
    """One coordinate and its speed, once the walls have mirrored a path that ran through them."""
    lane = size - 2 * PUCK
    bounces, rest = divmod(at - PUCK, lane)
    return (size - PUCK - rest, -speed) if bounces % 2 else (PUCK + rest, speed)


def _coasted(puck: Disc, ticks: float) -> Disc:
    """A player's guess at the puck some ticks on: straight lines, and no friction."""
    x, vx = _folded(puck.x + puck.vx * ticks, puck.vx, WIDTH)
    y, vy = _folded(puck.y + puck.vy * ticks, puck.vy, LENGTH)
    return Disc(x, y, vx, vy)


def _guard(puck: Disc) -> Point:
    """In front of the goal, and in the puck's path if it is coming."""
    if puck.vy > 1 and puck.y < _GUARD_LINE:
        x = _coasted(puck, (_GUARD_LINE - puck.y) / puck.vy).x
    else:
        x = _MIDDLE + (puck.x - _MIDDLE) / 5
    return min(max(x, _MIDDLE - MOUTH / 2), _MIDDLE + MOUTH / 2), _GUARD_LINE


def _attack(own: Disc, puck: Disc, aim: float) -> Point:
    """Through the puck if the striker is behind it, and otherwise round it to get there."""
    puck = _coasted(puck, 2)
    far = length(aim - puck.x, puck.y)
    ahead_x, ahead_y = (aim - puck.x) / far, -puck.y / far
    behind = (puck.x - own.x) * ahead_x + (puck.y - own.y) * ahead_y
    aside = (own.x - puck.x) * -ahead_y + (own.y - puck.y) * ahead_x
    if behind > 0 and abs(aside) < 8:
        return puck.x, puck.y
    wanted = (puck.x - ahead_x * _RUN_UP, puck.y - ahead_y * _RUN_UP)
    spot = within_reach(0, *wanted)
    if length(spot[0] - wanted[0], spot[1] - wanted[1]) > _RUN_UP - TOUCH:
        return puck.x, puck.y  # no room behind it, so bounce it off the wall
    if length(spot[0] - own.x, spot[1] - own.y) < 8:
        return puck.x, puck.y
    if behind < TOUCH / 2:
        side = _RUN_UP if aside > 0 else -_RUN_UP
        return spot[0] - ahead_y * side, spot[1] + ahead_x * side
    return spot


def bots(game: AirHockey) -> dict[str, Preset]:
    return {
        "easy": Preset(Striker(speed=7.0, reaction=0.4), "Moves slowly, and reacts in 0.4 seconds."),
        "medium": Preset(Striker(speed=10.0, reaction=0.3), "Moves briskly, and reacts in 0.3 seconds."),
        "hard": Preset(Striker(speed=14.0, reaction=0.2), "Moves fast, and reacts in 0.2 seconds."),
    }
