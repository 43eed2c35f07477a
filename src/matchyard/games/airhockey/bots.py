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
    PUCK_SPEED,
    STRIKER_BOUNCE,
    STRIKER_SPEED,
    TOUCH,
    WALL_BOUNCE,
    WIDTH,
    Disc,
    Point,
    length,
    toward,
    within_reach,
)
from matchyard.games.airhockey.rules import TICKS, AirHockey, Table

_MIDDLE = WIDTH / 2
_GUARD_LINE = LENGTH - 40
_SLOW = 7.0
_RUN_UP = TOUCH + 18
_BANK = (_MIDDLE - PUCK) * (1 + 1 / WALL_BOUNCE)  # from the goal to its image in a side wall
_SHOTS = {"straight at the goal": 0, "off the left wall": -_BANK, "off the right wall": _BANK}


class Striker(Builtin[Table]):
    """Guards its goal, and gets behind a slow puck to strike.

    It holds itself to `speed` units a tick, and sees the puck as it was `reaction` seconds ago,
    though it feels its own touch at once.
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
        if table.pause or _just_struck(own, puck):
            self._seen.clear()
        self._seen.append(puck)
        puck = _coasted(self._seen[0], len(self._seen) - 1)
        if puck.y > LENGTH / 2 - PUCK and length(puck.vx, puck.vy) < _SLOW:
            target = _attack(own, puck, self._shot(ask), self.speed)
        else:
            self._aim = None
            target = _guard(puck)
        x, y = within_reach(0, *toward(own.x, own.y, target, self.speed))
        return f"{round(WIDTH - x)},{round(LENGTH - y)}" if ask.seat else f"{round(x)},{round(y)}"

    def _shot(self, ask: Ask[Table]) -> float:
        """Returns where along the far end to aim. It is picked once for each possession."""
        if self._aim is None:
            name = ask.rng.choice(list(_SHOTS))
            self._aim = _MIDDLE + _SHOTS[name] + ask.rng.choice((-1, 1)) * ask.rng.uniform(0.2, 0.4) * MOUTH
            if ask.state.pause:
                ask.say(f"I serve {name}.")
        return self._aim


def _turned(disc: Disc) -> Disc:
    return Disc(WIDTH - disc.x, LENGTH - disc.y, -disc.vx, -disc.vy)


def _just_struck(own: Disc, puck: Disc) -> bool:
    dx, dy = puck.x - own.x, puck.y - own.y
    return length(dx, dy) < TOUCH + PUCK_SPEED and dx * puck.vx + dy * puck.vy > 0


def _folded(at: float, speed: float, size: float) -> tuple[float, float]:
    """Returns one coordinate and its speed after bouncing, given a path that ran through the walls."""
    lane = size - 2 * PUCK
    bounces, rest = divmod(at - PUCK, lane)
    return (size - PUCK - rest, -speed) if bounces % 2 else (PUCK + rest, speed)


def _coasted(puck: Disc, ticks: float) -> Disc:
    """Returns a player's guess at the puck some ticks on: straight lines, and no friction."""
    x, vx = _folded(puck.x + puck.vx * ticks, puck.vx, WIDTH)
    y, vy = _folded(puck.y + puck.vy * ticks, puck.vy, LENGTH)
    return Disc(x, y, vx, vy)


def _guard(puck: Disc) -> Point:
    """Returns a point in front of the goal, and in the puck's path if that leads near the goal."""
    if puck.vy > 1 and puck.y < _GUARD_LINE:
        x = _coasted(puck, (_GUARD_LINE - puck.y) / puck.vy).x
        if abs(x - _MIDDLE) < MOUTH / 2 + TOUCH:
            return x, _GUARD_LINE
    return _MIDDLE + (puck.x - _MIDDLE) / 8, _GUARD_LINE


def _attack(own: Disc, puck: Disc, aim: float, speed: float) -> Point:
    """Heads through the puck if the striker is behind it, and otherwise round it to get there."""
    puck = _coasted(puck, min(8, (length(puck.x - own.x, puck.y - own.y) - TOUCH) / speed))
    # The blow has to cancel the puck's drift, as well as send it to the aim.
    shot_x, shot_y = toward(0, 0, (aim - puck.x, -puck.y), (1 + STRIKER_BOUNCE) * speed)
    ahead_x, ahead_y = toward(0, 0, (shot_x - puck.vx, shot_y - puck.vy), 1)
    behind = (puck.x - own.x) * ahead_x + (puck.y - own.y) * ahead_y
    aside = (puck.x - own.x) * ahead_y - (puck.y - own.y) * ahead_x
    touch = (puck.x - ahead_x * (TOUCH - 4), puck.y - ahead_y * (TOUCH - 4))
    if within_reach(0, *touch) != touch:
        return puck.x, puck.y  # no room behind it, so bounce it off the wall
    if behind > TOUCH / 2 and abs(aside) < 3:
        return puck.x, puck.y
    if behind > TOUCH + abs(aside):
        return own.x + 9 * (touch[0] - own.x), own.y + 9 * (touch[1] - own.y)
    spot = (puck.x - ahead_x * _RUN_UP, puck.y - ahead_y * _RUN_UP)
    if behind < TOUCH / 2:
        side = _RUN_UP if aside > 0 else -_RUN_UP
        return spot[0] - ahead_y * side, spot[1] + ahead_x * side
    return spot


_LEVELS = {
    "beginner": ("very slowly", 4.0, 0.9),
    "easy": ("slowly", 7.0, 0.6),
    "medium": ("briskly", 9.5, 0.45),
    "hard": ("fast", 12.0, 0.35),
    "expert": ("very fast", 16.0, 0.25),
}


def bots(game: AirHockey) -> dict[str, Preset]:
    return {
        name: Preset(Striker(speed, reaction), f"Moves {pace}, and reacts in {reaction} seconds.")
        for name, (pace, speed, reaction) in _LEVELS.items()
    }
