from typing import Annotated

from msgspec import Meta, Struct

from matchyard.core.game import Area, Choice, Game, Move, Together
from matchyard.core.outcome import Outcome
from matchyard.games.airhockey.physics import LENGTH, WIDTH, Disc, tick, within_reach

TICKS = 60
"""In a second."""
HOLD = 7 * TICKS
PAUSE = TICKS // 2

_ANYWHERE = Area(range(WIDTH + 1), range(LENGTH + 1))
_BOTH = Together((Choice(0, _ANYWHERE), Choice(1, _ANYWHERE)))
_HOMES = (Disc(WIDTH / 2, LENGTH - 80.0), Disc(WIDTH / 2, 80.0))
_SERVES = (Disc(WIDTH / 2, LENGTH - 240.0), Disc(WIDTH / 2, 240.0))


class Table(Struct, frozen=True):
    puck: Disc
    strikers: tuple[Disc, ...]
    """By seat. Seat 0 defends the goal at y = LENGTH, and seat 1 the goal at y = 0."""
    score: tuple[int, int] = (0, 0)
    tick: int = 0
    held: int = 0
    """Ticks since the puck came into the half that it is in."""
    pause: int = 0
    """Ticks until a serve, during which nothing moves."""


def half(puck: Disc) -> int:
    """Returns the seat in whose half the puck is."""
    return 0 if puck.y >= LENGTH / 2 else 1


class AirHockey(Game[Table], frozen=True):
    """Knock the puck into the far goal with a striker that stays in your half.

    The first to 7 goals wins, or the leader when time is up. Whoever is scored on serves. If the puck stays
    in your half for 7 seconds, your opponent gets to serve.

    Notation: the point that your striker heads for, as in `240,600`.
    """

    goals: Annotated[int, Meta(ge=1, le=99)] = 7
    seconds: Annotated[int, Meta(ge=1, le=3600)] = 180

    def start(self) -> Table:
        return Table(_SERVES[0], _HOMES)

    def turn(self, table: Table) -> Together:
        return _BOTH

    def play(self, table: Table, move: Move) -> Table:
        score, now = table.score, table.tick + 1
        if table.pause:
            return Table(table.puck, table.strikers, score, now, pause=table.pause - 1)
        x0, y0, x1, y1 = map(float, move.replace(",", " ").split())
        puck, strikers = tick(table.puck, table.strikers, (within_reach(0, x0, y0), within_reach(1, x1, y1)))
        side = half(puck)
        if not 0 <= puck.y <= LENGTH:
            return Table(_SERVES[side], _HOMES, (score[0] + side, score[1] + 1 - side), now, pause=PAUSE)
        held = table.held + 1 if side == half(table.puck) else 0
        if held >= HOLD:
            return Table(_SERVES[1 - side], _HOMES, score, now, pause=PAUSE)
        return Table(puck, strikers, score, now, held)

    def outcome(self, table: Table) -> Outcome | None:
        most = max(table.score)
        if most < self.goals and table.tick < self.seconds * TICKS:
            return None
        least = min(table.score)
        reason = f"{most} to {least} in goals" + (" when time was up" if most < self.goals else "")
        return Outcome.draw(reason) if most == least else Outcome.win(table.score.index(most), reason)
