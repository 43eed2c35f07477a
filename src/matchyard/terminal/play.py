"""A person's game against bots, a line of input at a time."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from random import Random
from typing import Any

import msgspec
from rich.text import Text

from matchyard.core.bot import Bot, Builtin
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Choice, Move, choices
from matchyard.core.moves import find_move, list_moves, position
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee
from matchyard.core.text import printable
from matchyard.entries.entry import InProcessBot, Program
from matchyard.entries.players import Player, seat_player
from matchyard.learning.memories import after_game, before_game
from matchyard.learning.menace import Menace
from matchyard.sandbox.sandbox import Access
from matchyard.terminal.board import draw_board, seat_style
from matchyard.terminal.console import console

COMMANDS = ("hint", "undo", "moves", "quit")
ADVISERS = ("perfect", "expert", "hard", "random")
LISTED_MOVES = 4
"""A prompt lists this many legal moves, or fewer."""


class Sitting:
    """The person has one seat, and a copy of `rival` has each of the others. Nobody is on a clock."""

    def __init__(
        self, loaded: LoadedGame, rival: Program | InProcessBot, access: Access, seat: int, seed: int
    ) -> None:
        self.loaded, self.rival, self.access, self.seat, self.seed = loaded, rival, access, seat, seed
        self.screen = console()
        self._turns: list[int] = []  # how many steps had been played before each of the person's moves
        self._programs = ExitStack()

    def play(self, opening: Sequence[Move] = ()) -> None:
        """Plays until the game ends, the person quits, or the input does."""
        with self._programs:
            self._begin(opening)
            try:
                self._play_on()
            except KeyboardInterrupt:
                self._say("")
                self._recap()
                raise
        if self.referee.outcome:
            self._draw(())
            self._say(self._verdict(self.referee.outcome), "bold")
            if isinstance(self._any_bot, Builtin) and list(self.referee.steps) != list(opening):
                after_game(self.loaded, self._any_bot, self.referee, self.seat)
        self._recap()

    def _play_on(self) -> None:
        self._introduce()
        self._narrate()
        while self.referee.outcome is None:
            # The person goes last, so that in a simultaneous step no bot moves after they have.
            choice = min(self.referee.waiting, key=lambda each: each.seat == self.seat)
            if choice.seat != self.seat:
                self._bots_turn(choice)
            elif not self._persons_turn(choice):
                break
            self._narrate()

    def _recap(self) -> None:
        """The moves, so that the game can be resumed or analysed."""
        if self.referee.steps:
            self._say(f"Moves: {' '.join(self.referee.steps)}", "dim")

    def _begin(self, steps: Sequence[Move]) -> None:
        """Starts from a position, with bots that have seen nothing past it."""
        game = self.loaded.game
        self._programs.close()
        self._bots = {seat: self._fresh_bot() for seat in range(game.seats) if seat != self.seat}
        self._any_bot = next(iter(self._bots.values()), None)
        self.referee = Referee(game, self.seed, steps)
        self._told, self._state = len(steps), position(game, steps)
        self._said: dict[int, list[str]] = {}

    def _fresh_bot(self) -> Bot[Any] | Player:
        if isinstance(self.rival, Program):
            seated = seat_player(self.rival, self.loaded, access=self.access, clocked=False)
            return self._programs.enter_context(seated)
        bot = self.rival.fresh()
        if isinstance(bot, Builtin):
            before_game(self.loaded, bot)
        return bot

    def _introduce(self) -> None:
        loaded, bot = self.loaded, self._any_bot
        preset = loaded.bots.get(self.rival.name.lower()) if isinstance(self.rival, InProcessBot) else None
        self._say(loaded.title, "bold")
        self._say(" ".join((type(loaded.game).__doc__ or "").split()))
        about = f" {preset.about}" if preset else ""
        self._say(f"You are {loaded.seat_name(self.seat)}, against {self.rival.name}.{about}")
        if isinstance(bot, Menace) and not any(box.touched for box in bot.brain.learner.boxes.values()):
            self._say(f"It has learnt nothing yet: `matchyard train` fills its brain, {bot.brain.path}.")
        self._say("Type a move, or hint, undo, moves or quit.")

    def _bots_turn(self, choice: Choice) -> None:
        bot, ask = self._bots[choice.seat], self.referee.ask(choice)
        if not isinstance(bot, Player):
            self.referee.move(choice.seat, bot.choose(ask))
            self._said[choice.seat] = ask.said
            return
        answer = bot.answer(ask)
        if answer.fault:
            who = self.loaded.seat_name(choice.seat)
            self._say(f"{who} misses a move ({answer.fault.kind}): {answer.fault.detail}")
            self._remark(answer.log.splitlines())
            self.referee.miss(choice.seat, answer.fault.kind)
        elif answer.move is not None:
            self.referee.move(choice.seat, answer.move)
            self._said[choice.seat] = answer.log.splitlines()

    def _narrate(self) -> None:
        """Tells the steps played since the last call. What a bot said waits until its move is public."""
        game = self.loaded.game
        for step in self.referee.steps[self._told :]:
            asked = choices(game.turn(self._state))
            self._state = game.play(self._state, step)
            self._told += 1
            if not asked:
                view = self.loaded.definition.board
                caption = view(game, self._state).caption if view else ""
                self._say(caption if step in caption else f"Chance gives {step}.", "dim")
            for choice, move in zip(asked, step.split(), strict=False):
                if choice.seat != self.seat:
                    self._say(f"{self.loaded.seat_name(choice.seat)} plays {move}.", seat_style(choice.seat))
                    self._remark(self._said.pop(choice.seat, []))

    def _persons_turn(self, choice: Choice) -> bool:
        """Takes a move or an undo. False if the person leaves."""
        self._draw(choice.moves)
        if isinstance(self._any_bot, Menace):
            self._say(self._any_bot.describe(self.referee.state), "dim")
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
            text = input(printable(f"Your move as {self.loaded.seat_name(self.seat)}{offer}: "))
        except EOFError:
            self._say("")
            return None
        if not sys.stdin.isatty():  # no terminal has echoed it
            self._say(text.strip())
        return text.removeprefix("\ufeff").strip()

    def _hint(self, choice: Choice) -> None:
        adviser = next(name for name in ADVISERS if name in self.loaded.bots)
        ask = msgspec.structs.replace(self.referee.ask(choice), rng=Random(len(self.referee.steps)))
        self._say(f"Hint: {adviser} would play {self.loaded.bot(adviser).choose(ask)}.")
        self._remark(ask.said)

    def _draw(self, legal: Sequence[Move]) -> None:
        game, state, view = self.loaded.game, self.referee.state, self.loaded.definition.board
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
        result = "A draw" if outcome.winner is None else f"{self.loaded.seat_name(outcome.winner)} wins"
        seats = len(outcome.places)
        place = f" Your place is {outcome.places[self.seat]} of {seats}." if seats > 2 else ""
        return f"{result}: {outcome.reason}.{place}"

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
