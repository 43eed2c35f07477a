"""What a page is shown of a session. Nothing else about a game in progress leaves the server."""

from collections.abc import Container, Sequence

from msgspec import Struct

from matchyard.boards.frames import Frame, draw, frames
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Area, Choice, Move
from matchyard.core.outcome import Outcome
from matchyard.session.remarks import Remark, remark
from matchyard.session.session import Session


class Waiting(Struct, frozen=True):
    """A seat that is to move, with its legal moves if the viewer may know them."""

    seat: int
    moves: Sequence[Move] = ()
    area: dict[str, tuple[int, int]] | None = None


class View(Struct, frozen=True):
    kept: int
    steps: list[Frame]
    """The list of moves from step `kept` on, without scenes."""
    at: int
    frames: list[Frame]
    """The pictures to show in turn. The last is of the position after `at` steps."""
    waiting: list[Waiting]
    outcome: Outcome | None
    remarks: dict[int, Remark]
    """What each bot that has just moved said."""


def view(session: Session, seats: Container[int], since: int | None = None) -> View:
    """Returns what someone in these seats may see: all of it, or what is new after `since` steps."""
    loaded, steps, at = session.loaded, session.progress.steps, session.progress.at
    first = max(at - 1, 0) if since is None else since
    pictures = list(frames(loaded, session.states[first], steps[first:at], range(at + 1)))
    if since is None and not at:
        pictures = opening_view(loaded).frames
    listed = [Frame(steps[step], session.movers(step)) for step in range(since or 0, len(steps))]
    waiting = [
        _waiting(each) if each.seat in seats else Waiting(each.seat) for each in session.referee.waiting
    ]
    remarks = {seat: remark(session, seat, answer) for seat, answer in session.answers.items()}
    return View(since or 0, listed, at, pictures, waiting, session.referee.outcome, remarks)


def opening_view(loaded: LoadedGame) -> View:
    """Returns the view of a game that has not started, in which no die has been rolled."""
    return View(0, [], 0, [Frame("", [], draw(loaded, loaded.game.start()))], [], None, {})


def _waiting(choice: Choice) -> Waiting:
    if isinstance(choice.moves, Area):
        return Waiting(choice.seat, area=choice.moves.bounds())
    return Waiting(choice.seat, list(choice.moves))
