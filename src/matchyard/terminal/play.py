"""A person's game against bots, a line of input at a time."""

import sys
from collections.abc import Sequence
from contextlib import closing

from rich.text import Text

from matchyard.contest.report.tables import points
from matchyard.core.game import Move
from matchyard.core.moves import find_move, list_moves
from matchyard.core.outcome import Outcome
from matchyard.core.text import printable
from matchyard.learning.menace import Menace
from matchyard.play.advice import hint
from matchyard.play.session import NO_GOING_BACK, Session
from matchyard.terminal.board import seat_style
from matchyard.terminal.console import console
from matchyard.terminal.position import draw_position

COMMANDS = ("hint", "undo", "moves", "quit")
LISTED_MOVES = 4
"""A prompt lists this many legal moves, or fewer."""


class TerminalGame:
    """Shows a session that has one person, and reads that person's moves. `rival` names the bots."""

    def __init__(self, session: Session, rival: str) -> None:
        self.session, self.loaded, self.rival = session, session.loaded, rival
        (self.seat,) = session.people
        self.screen = console()
        self._menace = next((bot for bot in session.bots.players.values() if isinstance(bot, Menace)), None)

    def play(self, given: int) -> None:
        """Plays on from `given` steps, until the game ends, the person quits, or the input does."""
        session = self.session
        try:
            with closing(session.bots):
                self._introduce()
                self._narrate(given)
                self._play_on()
        except KeyboardInterrupt:
            self._say("")
            raise
        finally:
            if session.referee.steps and not session.is_secret:  # so that the game can be resumed or analysed
                self._say(f"Moves: {' '.join(session.referee.steps)}", "dim")

    def _play_on(self) -> None:
        session = self.session
        while (outcome := session.referee.outcome) is None:
            before = session.progress.at
            if session.bots_due:
                session.play_bots()
            elif not self._persons_turn():
                return
            self._narrate(before)
            session.learn()
        self._draw(())
        self._say(self._result(outcome), "bold")

    def _introduce(self) -> None:
        loaded, menace = self.loaded, self._menace
        preset = loaded.bots.get(self.rival.lower())
        self._say(loaded.title, "bold")
        self._say(" ".join((type(loaded.game).__doc__ or "").split()))
        about = f" {preset.about}" if preset else ""
        self._say(f"You are {loaded.seat_name(self.seat)}, against {self.rival}.{about}")
        if menace and not any(box.touched for box in menace.brain.learner.boxes.values()):
            self._say(f"It has learnt nothing yet: `matchyard train` fills its brain, {menace.brain.path}.")
        self._say("Type a move, or hint, undo, moves or quit.")

    def _narrate(self, since: int) -> None:
        """Tells the bots' faults, and the steps after the first `since` with what the bots said."""
        session, loaded = self.session, self.loaded
        if session.is_secret:
            return
        for seat, answer in session.answers.items():
            if fault := answer.fault:
                self._say(f"{loaded.seat_name(seat)} misses a move ({fault.kind}): {fault.detail}")
                self._remark(answer.log.splitlines())
        for number in range(since, session.progress.at):
            step, seats = session.progress.steps[number], session.movers(number)
            if not seats:
                board = loaded.definition.board
                caption = board(loaded.game, session.states[number + 1]).caption if board else ""
                self._say(caption if step in caption else f"Chance gives {step}.", "dim")
            for seat, move in zip(seats, step.split(), strict=False):
                if seat in session.answers and not session.answers[seat].fault:
                    self._say(f"{loaded.seat_name(seat)} plays {move}.", seat_style(seat))
                    self._remark(session.answers[seat].log.splitlines())

    def _persons_turn(self) -> bool:
        """Takes a move or an undo. Returns False if the person leaves."""
        session = self.session
        legal = session.referee.choice_of(self.seat).moves
        self._draw(legal)
        if self._menace:
            self._say(self._menace.describe(session.referee.state), "dim")
        while (text := self._prompt(legal)) is not None:
            move = _read_move(text, legal)
            if move is not None:
                session.play(self.seat, move)
                return True
            command = next((each for each in COMMANDS if text.lower() in (each, each[0])), None)
            if command == "quit":
                return False
            if command == "undo" and session.is_secret:
                self._say(NO_GOING_BACK)
            elif command == "undo" and (step := session.last_move_of([self.seat])) is not None:
                session.seek(step)
                return True
            elif command == "undo":
                self._say("There is no move of yours to take back.")
            elif command == "hint":
                move, reasons = hint(session, self.seat)
                self._say(f"Hint: try {move}.")
                self._remark(reasons)
            else:
                if text and not command and text.lower() not in ("help", "?"):
                    self._say(f'"{text[:40]}" is not a legal move.')
                self._say(f"Legal moves: {list_moves(legal)}. Or type hint, undo or quit.")
        self._say("The input ended before the game did.")
        return False

    def _prompt(self, legal: Sequence[Move]) -> str | None:
        """Returns what was typed, or None at the end of the input."""
        offer = f" ({list_moves(legal)})" if len(legal) <= LISTED_MOVES else ""
        if len(legal) == 1:
            offer = f" (Enter plays {legal[0]})"
        try:
            text = input(printable(f"Your move as {self.loaded.seat_name(self.seat)}{offer}: "))
        except EOFError:
            self._say("")
            return None
        if not sys.stdin.isatty():  # no terminal has echoed it
            self._say(text.strip())
        return text.removeprefix("\ufeff").strip()

    def _draw(self, legal: Sequence[Move]) -> None:
        game, state, view = self.loaded.game, self.session.referee.state, self.loaded.definition.board
        if is_secret := self.session.is_secret:
            state = game.observe(state, self.seat)
        self._say("")
        self.screen.print(draw_position(self.loaded, state, legal, is_observed=is_secret))
        has_board = view and (not is_secret or self.loaded.is_state(state))
        if not has_board and len(legal) > LISTED_MOVES:
            self._say(f"Legal moves: {list_moves(legal)}")
        self._say("")

    def _result(self, outcome: Outcome) -> str:
        names = [self.loaded.seat_name(seat) for seat in range(len(outcome.places))]
        score = f" You score {points(outcome.points[self.seat])}." if self.loaded.game.for_points else ""
        if (winner := outcome.winner) == self.seat:
            return f"You win: {outcome.reason}.{score}"
        result = outcome.summary(names) if winner is None else f"{names[winner]} wins: {outcome.reason}"
        place = f" Your place is {outcome.places[self.seat]} of {len(names)}." if len(names) > 2 else ""
        return f"{result}.{place}{score}"

    def _remark(self, lines: Sequence[str]) -> None:
        for line in lines:
            self._say(f"  {line}", "dim")

    def _say(self, text: str, style: str = "") -> None:
        self.screen.print(Text(printable(text), style))


def _read_move(text: str, legal: Sequence[Move]) -> Move | None:
    """Forgives spaces, and the halves of `a+b` the other way round. Nothing stands for an only move."""
    if not text and len(legal) == 1:
        return legal[0]
    parts = text.replace("+", " ").split()
    spellings = (text, "".join(text.split()), "+".join(parts), "+".join(reversed(parts)))
    return next(filter(None, (find_move(each, legal) for each in spellings)), None)
