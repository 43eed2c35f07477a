"""A person's game against bots, a line of input at a time."""

import sys
from collections.abc import Sequence
from random import Random
from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from matchyard.arena.memories import after_game, before_game
from matchyard.arena.referee import Referee
from matchyard.core.bot import Builtin
from matchyard.core.definition import Setup
from matchyard.core.game import Choice, Move, choices
from matchyard.core.moves import find_move, list_moves, position
from matchyard.core.options import split_options
from matchyard.core.outcome import Outcome
from matchyard.core.text import printable
from matchyard.search.menace import Menace
from matchyard.terminal.board import draw_board, seat_style

COMMANDS = ("hint", "undo", "moves", "quit")
ADVISERS = ("perfect", "expert", "hard", "random")
LISTED_MOVES = 4
"""A prompt lists this many legal moves, or fewer."""


def introduction(setup: Setup, bot_text: str, bot: Builtin[Any], seat: int) -> Text:
    """The rules, who plays whom, and what to type."""
    name, options = split_options(bot_text)
    about = "" if options else setup.bots[name.lower()].about
    lines = [
        " ".join((type(setup.game).__doc__ or "").split()),
        f"You are {setup.seat_name(seat)}, against {bot_text}. {about}",
    ]
    if isinstance(bot, Menace) and not any(box.touched for box in bot.brain.learner.boxes.values()):
        lines.append(f"It has learnt nothing yet: `matchyard train` fills its brain, {bot.brain.path}.")
    lines.append("Type a move, or hint, undo, moves or quit.")
    return Text.assemble(
        (printable(setup.title), "bold"), *(f"\n{printable(line)}" for line in lines if line)
    )


class Sitting:
    """The person has one seat, and a copy of `bot` has each of the others."""

    def __init__(self, setup: Setup, bot: Builtin[Any], seat: int, seed: int, screen: Console) -> None:
        self.setup, self.bot, self.seat, self.seed, self.screen = setup, bot, seat, seed, screen
        self._turns: list[int] = []  # how many steps had been played before each of the person's moves

    def play(self, opening: Sequence[Move] = ()) -> None:
        """Plays until the game ends, the person quits, or the input does."""
        self._begin(opening)
        playing = True
        while playing and self.referee.outcome is None:
            # The person goes last, so that in a simultaneous step no bot moves after they have.
            choice = min(self.referee.waiting, key=lambda each: each.seat == self.seat)
            if choice.seat == self.seat:
                playing = self._persons_turn(choice)
            else:
                ask = self.referee.ask(choice)
                self.referee.move(choice.seat, self.bots[choice.seat].choose(ask))
                self._said[choice.seat] = ask.said
            self._narrate()
        if self.referee.outcome:
            self._draw(())
            self._say(self._verdict(self.referee.outcome), "bold")
            after_game(self.setup, next(iter(self.bots.values())), self.referee, self.seat)
        if self.referee.steps:
            self._say(f"Moves: {' '.join(self.referee.steps)}", "dim")

    def _begin(self, steps: Sequence[Move]) -> None:
        """Starts from a position, with bots that have seen nothing past it."""
        game = self.setup.game
        self.bots = {seat: self.bot.fresh() for seat in range(game.seats) if seat != self.seat}
        for bot in self.bots.values():
            before_game(self.setup, bot)
        self.referee = Referee(game, self.seed, steps)
        self._told, self._state = len(steps), position(game, steps)
        self._said: dict[int, list[str]] = {}
        self._narrate()

    def _narrate(self) -> None:
        """Tells the steps played since the last call. What a bot said waits until its move is public."""
        game = self.setup.game
        for step in self.referee.steps[self._told :]:
            asked = choices(game.turn(self._state))
            self._state = game.play(self._state, step)
            self._told += 1
            if not asked:
                view = self.setup.definition.board
                caption = view(game, self._state).caption if view else ""
                self._say(caption if step in caption else f"Chance gives {step}.", "dim")
            for choice, move in zip(asked, step.split(), strict=False):
                if choice.seat != self.seat:
                    self._say(f"{self.setup.seat_name(choice.seat)} plays {move}.", seat_style(choice.seat))
                    for remark in self._said.pop(choice.seat, ()):
                        self._say(f"  {remark}", "dim")

    def _persons_turn(self, choice: Choice) -> bool:
        """Takes a move or an undo. False if the person leaves."""
        self._draw(choice.moves)
        for bot in self.bots.values():
            if isinstance(bot, Menace):
                self._say(bot.describe(self.referee.state), "dim")
        while (text := self._prompt(choice.moves)) is not None:
            move = _read_move(text, choice.moves)
            if move is not None:
                self._turns.append(len(self.referee.steps))
                self.referee.move(self.seat, move)
                return True
            command = next((each for each in COMMANDS if text.lower() in (each, each[0])), None)
            if command == "quit":
                return False
            if command == "undo" and self._turns:
                self._begin(self.referee.steps[: self._turns.pop()])
                return True
            if command == "undo":
                self._say("There is no move of yours to take back.")
            elif command == "hint":
                self._hint(choice)
            else:
                if text and not command and text.lower() not in ("help", "?"):
                    self._say(f'"{text[:40]}" is not a legal move.')
                self._say(f"Legal moves: {list_moves(choice.moves)}. Or type hint, undo or quit.")
        self._say("The input ended before the game did.")
        return False

    def _prompt(self, legal: Sequence[Move]) -> str | None:
        """None at the end of the input."""
        offer = f" ({list_moves(legal)})" if len(legal) <= LISTED_MOVES else ""
        if len(legal) == 1:
            offer = f" (Enter plays {legal[0]})"
        try:
            text = input(printable(f"Your move as {self.setup.seat_name(self.seat)}{offer}: "))
        except EOFError:
            self._say("")
            return None
        if not sys.stdin.isatty():  # no terminal has echoed it
            self._say(text.strip())
        return text.removeprefix("\ufeff").strip()

    def _hint(self, choice: Choice) -> None:
        adviser = next(name for name in ADVISERS if name in self.setup.bots)
        ask = msgspec.structs.replace(self.referee.ask(choice), rng=Random(len(self.referee.steps)))
        self._say(f"Hint: {adviser} would play {self.setup.bot(adviser).choose(ask)}.")
        for remark in ask.said:
            self._say(f"  {remark}", "dim")

    def _draw(self, legal: Sequence[Move]) -> None:
        game, state, view = self.setup.game, self.referee.state, self.setup.definition.board
        self._say("")
        if view:
            self.screen.print(draw_board(view(game, state), legal))
        else:
            self._say(f"Position: {msgspec.json.encode(game.show(state)).decode()}")
            if len(legal) > LISTED_MOVES:
                self._say(f"Legal moves: {list_moves(legal)}")
        self._say("")

    def _verdict(self, outcome: Outcome) -> str:
        if outcome.winner == self.seat:
            return f"You win: {outcome.reason}."
        result = "A draw" if outcome.winner is None else f"{self.setup.seat_name(outcome.winner)} wins"
        seats = len(outcome.places)
        place = f" Your place is {outcome.places[self.seat]} of {seats}." if seats > 2 else ""
        return f"{result}: {outcome.reason}.{place}"

    def _say(self, text: str, style: str = "") -> None:
        self.screen.print(Text(printable(text), style))


def _read_move(text: str, legal: Sequence[Move]) -> Move | None:
    """Forgives spaces, and the halves of `a+b` the other way round. Nothing stands for an only move."""
    if not text and len(legal) == 1:
        return legal[0]
    text = "".join(text.split())
    return find_move(text, legal) or find_move("+".join(reversed(text.split("+"))), legal)
