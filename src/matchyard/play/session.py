"""One game between people and bots. It reads no input and prints nothing: its caller does both."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from msgspec import Struct, structs

from matchyard.core.answer import Answer
from matchyard.core.bot import Ask
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import IllegalMove, Mistake
from matchyard.core.game import Move, Unlisted, choices
from matchyard.core.moves import find_move, positions
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee, demoted
from matchyard.core.seeds import derive
from matchyard.play.bots import Bots
from matchyard.play.remarks import Remark, in_words

NO_GOING_BACK = "This game has hidden information, so no move can be taken back."
REMARK_SECONDS = 3
"""In real time, how long a remark lasts."""


class Progress(Struct):
    """All that is needed to resume a game. The seed predicts the dice, so no player may see it."""

    seed: int
    steps: list[Move]
    """The whole game, including any steps that have been gone back over."""
    at: int
    """How many of those lead to the position on the board."""
    rewinds: int = 0
    """It changes the bots' random numbers, so that an undo does not reveal their next throw."""
    learnt: bool = False
    """Whether the bots have learnt from this game."""
    forfeit: Outcome | None = None
    """How a bot's fault ended the game after the last step."""
    retired: dict[int, int] = {}
    """The seats whose bots have retired, each with the step that it missed."""
    taken_over: dict[int, int] = {}
    """The seats that have changed hands, each with the first step that is its present player's."""
    remarks: dict[int, Remark] = {}
    """By seat, what has been said of the latest moves. A person's move ends it."""
    held: dict[int, Move] = {}
    """By seat, the moves of a simultaneous step that still waits for others. No player may see them."""


class Session:
    """Holds the referee, takes people's moves, and plays the bots' moves.

    In a simultaneous step the bots are asked last, so no move of theirs exists before the people have chosen.
    """

    def __init__(self, loaded: LoadedGame, bots: Bots, progress: Progress) -> None:
        self.loaded, self.bots, self.progress = loaded, bots, progress
        self.people = [seat for seat in range(loaded.game.seats) if seat not in bots.players]
        self.states: list[Any] = list(positions(loaded.game, progress.steps))
        """The start, and the position after each step."""
        self.answers: dict[int, Answer] = {}
        """By seat, the answers that the last call of `play_bots` played."""
        self._chosen: dict[int, tuple[Answer, Remark]] = {}
        self._start_at(progress.at)
        for seat, move in progress.held.items():
            with suppress(IllegalMove):  # the rules have changed since, so the seat is asked again
                self.referee.move(seat, move)

    @property
    def bots_due(self) -> bool:
        """Whether the game waits for bots alone."""
        waiting = self.referee.waiting
        return bool(waiting) and all(choice.seat not in self.people for choice in waiting)

    @property
    def is_secret(self) -> bool:
        """Whether people may see only what their seats observe. That lasts until the game is over."""
        return self.loaded.game.hides and bool(self.people) and self.final_outcome() is None

    def movers(self, step: int) -> list[int]:
        """Returns the seats that made a step, counted from 0. There are none where chance did."""
        return [choice.seat for choice in choices(self.loaded.game.turn(self.states[step]))]

    def final_outcome(self) -> Outcome | None:
        """Returns the outcome after the last step, wherever the board is."""
        progress = self.progress
        if progress.forfeit or not (outcome := self.loaded.game.outcome(self.states[-1])):
            return progress.forfeit
        return demoted(outcome, progress.retired)

    def ask(self, seat: int, rng: Random) -> Ask[Any]:
        """Returns what a seat that is to move may know."""
        return structs.replace(self.referee.ask(self.referee.choice_of(seat)), rng=rng)

    def play(self, seat: int, move: Move) -> None:
        """Plays a person's move, in any case of letters, or by the name that the browser gives it."""
        legal, before = self.referee.choice_of(seat).moves, self.referee.state
        if self.loaded.definition.move_name and not isinstance(legal, Unlisted):
            named = {self.loaded.move_name(seat, each): each for each in legal}
            move = named.get(find_move(move, list(named)) or "", move)
        move = find_move(move, legal) or move
        self.referee.move(seat, move)
        self.progress.held[seat] = move
        deed = self.loaded.definition.deed
        words = deed(self.loaded.game, before, move) if deed else ""
        self.progress.remarks = {seat: Remark(words)} if words else {}
        if self.progress.learnt and self.last_move_of([seat]) is None:
            self.progress.learnt = False  # a game that is played again from the start is a new game
        self.answers = {}
        self._record()

    def think(self) -> None:
        """Lets the bots choose their moves, which stay secret until `play_bots`. It may take long."""
        progress = self.progress
        for seat in (choice.seat for choice in self.referee.waiting if self.bots_due):
            if seat not in self._chosen:
                rng = Random(derive(progress.seed, "seat", seat, progress.at, progress.rewinds))
                answer = self.bots.answer(ask := self.ask(seat, rng))
                self._chosen[seat] = answer, self._remark(ask, answer)

    def play_bots(self) -> None:
        """Plays one step for the bots, if it is their turn."""
        self.think()
        self.answers = {seat: answer for seat, (answer, _) in self._chosen.items()}
        lasting = {seat: each for seat, each in self.progress.remarks.items() if seat in self.people}
        said = {seat: each for seat, (_, each) in self._chosen.items() if each.words or each.figures}
        self.progress.remarks = lasting | said
        for seat, answer in self.answers.items():
            if answer.fault:
                self.referee.miss(seat, answer.fault.kind)
            else:
                self.referee.move(seat, str(answer.move))
        self._record()
        if self.referee.outcome and not self.loaded.game.outcome(self.referee.state):
            del self.progress.steps[self.progress.at :], self.states[self.progress.at + 1 :]
            self.progress.forfeit = self.referee.outcome

    def tick(self, aims: Mapping[int, Move]) -> None:
        """Plays one step in real time. A person with no legal aim makes the first legal move."""
        progress = self.progress
        oldest = progress.at - REMARK_SECONDS * (self.loaded.definition.ticks or 0)
        lasting = {seat: each for seat, each in progress.remarks.items() if each.step > oldest}
        for choice in self.referee.waiting:
            if choice.seat in self.people:
                aim = aims.get(choice.seat, "")
                self.play(choice.seat, aim if aim in choice.moves else choice.moves[0])
        self.play_bots()
        if not self.referee.outcome:
            progress.remarks = lasting | progress.remarks

    def seek(self, at: int) -> None:
        """Goes to the position after so many steps. The later steps stay until a move is played there."""
        if self.is_secret:
            raise Mistake(NO_GOING_BACK)
        self.bots.close()  # they must not know what came later
        self.progress.rewinds += 1
        self.answers, self.progress.remarks, self.progress.held = {}, {}, {}
        self._start_at(min(max(at, 0), len(self.progress.steps)))

    def last_move_of(self, seats: list[int]) -> int | None:
        """Returns the latest step before the position that one of these seats took part in."""
        earlier = reversed(range(self.progress.at))
        return next((step for step in earlier if set(self.movers(step)) & set(seats)), None)

    def learn(self) -> None:
        """Lets the bots learn, once, from a game that one person has just finished without a forfeit."""
        is_due = len(self.people) == 1 and not self.progress.learnt
        if is_due and self.loaded.game.outcome(self.referee.state):
            self.progress.learnt = True
            self.bots.learn(self.referee, self.people[0])

    def _remark(self, ask: Ask[Any], answer: Answer) -> Remark:
        """Returns the remark on an answer that is about to be played. A program's log is passed on whole."""
        at = self.progress.at
        if fault := answer.fault:
            return Remark(
                f"A fault ({fault.kind}): {fault.detail}\n{answer.log}".strip(), "", at, is_log=True
            )
        if not self.bots.is_builtin(ask.seat):
            return Remark(answer.log, "", at, is_log=True)
        return Remark(*in_words(self.loaded, self.referee.state, str(answer.move), ask.said), at)

    def _start_at(self, at: int) -> None:
        progress = self.progress
        # Dice that have fallen stay as they fell, and so do the referee's moves for retired seats.
        while at < len(progress.steps) and self._retired_before(at).keys() >= set(self.movers(at)):
            at += 1
        progress.at, steps = at, islice(progress.steps, at)
        self.referee = Referee(self.loaded.game, progress.seed, steps, self._retired_before(at))
        if progress.forfeit and at == len(progress.steps):
            self.referee.outcome, self.referee.waiting = progress.forfeit, ()
        self._record()

    def _retired_before(self, at: int) -> dict[int, int]:
        return {seat: step for seat, step in self.progress.retired.items() if step < at}

    def _record(self) -> None:
        """Puts the referee's new steps in the place of any that had been gone back over."""
        progress, self._chosen = self.progress, {}
        if (news := self.referee.steps[progress.at :]) or self.referee.outcome:
            progress.held = {}
        if news:
            progress.steps[progress.at :], progress.forfeit = news, None
            progress.retired = dict(self.referee.retired)
            progress.taken_over = {seat: min(step, progress.at) for seat, step in progress.taken_over.items()}
            del self.states[progress.at + 1 :]
            for step in news:
                self.states.append(self.loaded.game.play(self.states[-1], step))
            progress.at += len(news)
