"""The judge of a finished game. It values the moves once, and the verdict, slips and curve all follow."""

import time
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from math import ceil, inf
from typing import Any, Literal

from msgspec import Struct

from matchyard.boards.frames import scores
from matchyard.core.bot import MoveScore
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Chance, Choice, Move, Together, Turn, Unlisted, choices
from matchyard.core.moves import positions
from matchyard.core.record import Fault, Record
from matchyard.core.source import blaming
from matchyard.core.text import counted
from matchyard.learning.network_bot import NetworkBot
from matchyard.search.alphabeta import AlphaBeta
from matchyard.search.judge import informed_analyst, question
from matchyard.search.values import describe, preference

SECONDS = 2
"""The CPU time for a game. An exact search ignores it, so that stops after MAX_SECONDS."""
MAX_SECONDS = 10
MAX_POINTS = 200
"""A search judges so many of the last moves. Any other curve has so many points, evenly spread."""
MAX_STEPS = 2000
"""The judge looks no further back than this for a slip."""
SLIPS_EACH = 3
CLEAR_DROP = 0.25  # on the scale from -1 to 1; a brief search's smaller differences are mostly noise
CLEAR_SHARE = 0.1  # of the greatest lead in the game
_OPPOSITE: dict[Any, Any] = {"win": "loss", "loss": "win"}

CurveKind = Literal["chances", "lead", "score"]


class Verdict(Struct, frozen=True):
    kind: Literal["fault", "blunder", "lost already", "none"]
    text: str
    """A sentence or two. It holds entries' names and replies as they were written."""
    seat: int | None = None
    step: int | None = None
    """How many steps had been played. People count moves from 1, so the text says one more."""
    move: Move | None = None
    better: Move | None = None
    proven: bool = False


class Curve(Struct, frozen=True):
    kind: CurveKind
    """Chances run from -1, a proven loss, to 1. A lead and a score are in the game's own units."""
    points: list[tuple[int, Sequence[float]]]
    """After so many steps, each seat's value. It is empty where the judge cannot tell."""


class Review(Struct, frozen=True):
    verdict: Verdict
    slips: Sequence[Verdict] = ()
    """The worst moves of each seat that did not win, in the order of play. A blamed move is among them."""
    curve: Curve = Curve("score", [])

    def about(self, seats: Container[int], otherwise: Verdict) -> "Review":
        """Returns the review without what it says of other seats."""
        verdict = self.verdict if self.verdict.seat is None or self.verdict.seat in seats else otherwise
        return Review(verdict, [slip for slip in self.slips if slip.seat in seats], self.curve)


Notation = Callable[[int, Move], str]
"""Writes a seat's move for the reader."""


def review(
    loaded: LoadedGame | None, names: Sequence[str], record: Record, write: Notation = lambda _, move: move
) -> Review:
    """Explains the losers' results, or a draw. `names` are by seat."""
    if loaded is None:
        forfeits = (_forfeit(names, fault) for fault in record.faults)
        return Review(next(forfeits, Verdict("none", "No moves were refereed here, so none is to blame.")))
    with blaming():
        return _Judge(loaded, names, record, write).review()


def _forfeit(names: Sequence[str], fault: Fault) -> Verdict:
    text = f"{names[fault.seat]} forfeited at move {fault.step + 1} ({fault.kind}): {fault.detail}."
    return Verdict("fault", text, fault.seat, fault.step, proven=True)


class _Decision(Struct, frozen=True):
    """A move that was played, beside the best one."""

    seat: int
    step: int
    played: MoveScore
    best: MoveScore
    drop: float
    """What the move cost. It is 0 unless the judge is sure enough to blame it."""
    settled: bool = False
    """Whether it is proven that no move beats `best`."""

    @property
    def is_oversight(self) -> bool:
        """Whether the move loses within two turns, and the best holds out at least twice as long."""
        soon = self.played.plies if self.played.result == "loss" else None
        if soon is None or soon > 4:
            return False
        return self.best.result != "loss" or (self.best.plies or 0) >= 2 * soon

    @property
    def is_slip(self) -> bool:
        return self.drop > 0 or self.is_oversight


class _Judge:
    def __init__(self, loaded: LoadedGame, names: Sequence[str], record: Record, write: Notation) -> None:
        self.loaded, self.game = loaded, loaded.game
        self.names, self.record, self.write = names, record, write
        self.deadline, end = time.process_time() + MAX_SECONDS, len(record.moves)
        self.spread = sorted({*range(0, end, ceil(end / MAX_POINTS) or 1), end})
        kept = {*self.spread, *range(end - MAX_STEPS, end), *(fault.step for fault in record.faults)}
        self.states: dict[int, Any] = {}  # an arena's would not all fit in memory
        self.turns: list[Turn] = []
        for step, state in enumerate(positions(self.game, record.moves)):
            if step in kept:
                self.states[step] = state
            if step < end:
                self.turns.append(self.game.turn(state))
        self.losers = [seat for seat in range(len(names)) if seat != record.outcome.winner]

    def review(self) -> Review:
        obstacle = self._obstacle()
        curve, decisions = self._without_search() if obstacle else self._by_search()
        decisions = [
            each for each in decisions if each.seat in self.losers and each.step >= self.record.opening
        ]
        worst = sorted((each for each in decisions if each.is_slip), key=lambda each: -each.drop)
        if obstacle:
            unexplained = Verdict("none", f"No one move can be blamed, since {obstacle}.")
            found: _Decision | Verdict = next((each for each in decisions if each.best.result), unexplained)
        else:
            found = self._draw(decisions) if len(self.losers) == 2 else self._loss(decisions)
        verdict = next(self._forfeits(), self._blunder(found) if isinstance(found, _Decision) else found)
        shown = chain.from_iterable(
            [each for each in worst if each.seat == seat][:SLIPS_EACH] for seat in self.losers
        )
        slips = {each.step: each for each in (*shown, found) if isinstance(each, _Decision)}
        return Review(verdict, [self._blunder(slips[step]) for step in sorted(slips)], curve)

    def _obstacle(self) -> str | None:
        """Says why a search cannot say what a move was worth."""
        if self.game.hides:
            return "the players could not see all that the replay shows"
        if self.game.for_points:
            return "the aim is to score, not to win"
        if self.game.traits.together or any(isinstance(turn, Together) for turn in self.turns):
            return "moves are made at once, and the best of them depends on what the other side picks"
        if self.game.traits.chance or any(isinstance(turn, Chance) for turn in self.turns):
            return "chance decides too, and a good move can lose"
        if any(isinstance(choice.moves, Unlisted) for turn in self.turns for choice in choices(turn)):
            return "there are too many moves to search"
        if self.game.seats == 1:
            return "a search needs a rival to measure a move against"
        return None if self.game.seats == 2 else "a move's worth depends on whom the other players go for"

    def _choices(self, count: int) -> Iterator[tuple[int, Choice]]:
        """Yields the choices in the last `count` steps, from the end, for as long as there is time."""
        steps = range(len(self.turns))[::-1][:count]
        for step in takewhile(lambda _: time.process_time() < self.deadline, steps):
            if isinstance(turn := self.turns[step], Choice) and not isinstance(turn.moves, Unlisted):
                yield step, turn

    def _by_search(self) -> tuple[Curve, list[_Decision]]:
        """Works from the end, so that what is proven of a late position also settles the move that led to it.

        In a game that no analyst knows, only proofs count.
        """
        moves, decisions = self.record.moves, []
        seconds = min(SECONDS / min(max(len(moves), 1), MAX_POINTS), 0.2)
        informed = informed_analyst(self.loaded, seconds)
        analyst = informed or AlphaBeta[Any](seconds=seconds)
        values: dict[int, MoveScore] = {}  # for seat 0
        if end := self.game.outcome(self.states[len(moves)]):
            result: Any = {0: "win", 1: "loss", None: "draw"}[end.winner]
            values[len(moves)] = MoveScore("", 2 * end.share(0) - 1, result)
        for step, turn in self._choices(MAX_POINTS):
            analysis = analyst.analyse(question(self.game, self.states[step], moves[:step]))
            found = {each.move: each for each in analysis.moves}
            later = _seen_by(turn.seat, values.get(step + 1, MoveScore("", 0)), moves[step])
            played = found.get(moves[step], later)  # a missed turn is not among the moves
            played = found[moves[step]] = later if later.result and not played.result else played
            trusted = [
                each for each in found.values() if each.result or each.move in (analysis.best, played.move)
            ]
            own = found[analysis.best]  # of equal moves it names the one that a hint would
            best = max([own, *(found.values() if own.result == "loss" else trusted)], key=preference)
            drop = best.score - max(played.score, later.score)  # so that the curve shows each slip
            is_clear = (best.result and played.result) or (informed and drop >= CLEAR_DROP)
            settled = best.result == "win" or all(each.result for each in found.values())
            decisions.append(_Decision(turn.seat, step, played, best, drop if is_clear else 0, settled))
            values[step] = _seen_by(turn.seat, best if settled else MoveScore("", best.score), "")
        known = takewhile(lambda step: informed or values[step].result, sorted(values, reverse=True))
        points = [(step, round(values[step].score, 2)) for step in sorted(known)]
        return Curve("chances", [(step, (score, -score)) for step, score in points]), decisions

    def _without_search(self) -> tuple[Curve, list[_Decision]]:
        """Compares each move with the others by the lead that it leaves, so luck is never blamed on a player.

        A win in one is proven in any game that is played in the open, to win.
        """
        game, lead = self.game, self.loaded.definition.lead
        curve = self._curve()
        clear = CLEAR_SHARE * max((max(each) for _, each in curve.points), default=0)
        decisions = []
        for step, turn in self._choices(0 if game.hides else MAX_STEPS if lead else MAX_POINTS):
            played = MoveScore(self.record.moves[step], 0)
            after = {move: game.play(self.states[step], move) for move in turn.moves}
            ends = {} if game.for_points else {move: game.outcome(state) for move, state in after.items()}
            if wins := [move for move, end in ends.items() if end and end.winner == turn.seat]:
                if played.move not in wins:
                    decisions.append(_Decision(turn.seat, step, played, MoveScore(wins[0], 1, "win", 1), inf))
            elif lead and played.move in after:
                leads = {move: MoveScore(move, lead(game, state)[turn.seat]) for move, state in after.items()}
                played, best = leads[played.move], max(leads.values(), key=preference)
                if best.score - played.score > clear:
                    decisions.append(_Decision(turn.seat, step, played, best, best.score - played.score))
        return curve, decisions

    def _curve(self) -> Curve:
        """Returns the game's own lead, or else the chances that its network sees, or else its scores."""
        loaded, lead = self.loaded, self.loaded.definition.lead

        def measured(kind: CurveKind, measure: Callable[[Any], Sequence[float] | None]) -> Curve:
            values = ((step, measure(self.states[step])) for step in self.spread)
            return Curve(kind, [(step, [round(x, 2) for x in each]) for step, each in values if each])

        if lead:
            return measured("lead", partial(lead, self.game))
        if not self.game.for_points and isinstance(judge := informed_analyst(loaded, SECONDS), NetworkBot):
            return measured("chances", judge.chances)
        has_scores = scores(loaded, self.states[len(self.turns)])
        return measured("score", partial(scores, loaded)) if has_scores else Curve("score", [])

    def _forfeits(self) -> Iterator[Verdict]:
        """Yields what ended the game early, and then the faults after which a seat made no legal move."""
        record = self.record
        yield from (_forfeit(self.names, fault) for fault in record.faults if fault.step == len(record.moves))
        if not self.game.outcome(self.states[len(record.moves)]):
            yield Verdict("none", f"The game was cut short: {record.outcome.reason}.")
        last = {each.seat: (step, each) for step, turn in enumerate(self.turns) for each in choices(turn)}
        for fault in record.faults:
            step, choice = last[fault.seat]
            played = record.moves[step].split()[choices(self.turns[step]).index(choice)]
            retired = self.game.missed(self.states[fault.step], fault.seat, [fault.kind]) is None
            gave_up = fault.step == step and played not in choice.moves and self._obstacle()
            if fault.seat in self.losers and (retired or gave_up):
                yield _forfeit(self.names, fault)

    def _loss(self, decisions: list[_Decision]) -> _Decision | Verdict:
        """Goes back to where the loser last stood well. Earlier mistakes were forgiven, and cost nothing."""
        behind: list[_Decision] = []
        for decision in decisions:
            behind.append(decision)
            if decision.best.result in ("win", "draw") or decision.played.score >= 0:
                break
        if slips := [each for each in behind if each.is_slip]:
            return max(slips, key=lambda each: each.drop)
        (seat,), opening = self.losers, self.record.opening
        name = self.names[seat]
        if self._has_all(behind, [seat]) and all(each.best.result == "loss" for each in behind):
            since = (
                f"after the given opening of {counted(opening, 'move')}" if opening else "against best play"
            )
            text = f"{name} stood lost from the first choice, {since} (proven)."
            return Verdict("lost already", text, seat, opening, proven=True)
        if informed_analyst(self.loaded, SECONDS):
            return Verdict("none", f"No one move stands out: {name} lost ground slowly (estimated).", seat)
        text = f"The review cannot tell where {name} lost the game, since no bot can judge its positions."
        return Verdict("none", text, seat)

    def _draw(self, decisions: list[_Decision]) -> _Decision | Verdict:
        """Finds the last move that is proven to have given up a win."""
        if missed := [each for each in decisions if each.drop and each.best.result == "win"]:
            return missed[0]
        if self._has_all(decisions, self.losers) and all(each.settled for each in decisions):
            return Verdict("none", "A fair draw: no win was given up (proven).", proven=True)
        return Verdict("none", "A draw. No win was given up, as far back as the search can prove.")

    def _has_all(self, decisions: list[_Decision], seats: list[int]) -> bool:
        """Says whether these are all the choices that the seats made."""
        chosen = self.turns[self.record.opening :]
        return len(decisions) == sum(each.seat in seats for turn in chosen for each in choices(turn))

    def _blunder(self, found: _Decision) -> Verdict:
        seat, step, played, best = found.seat, found.step, found.played, found.best
        missed = [fault.kind for fault in self.record.faults if (fault.seat, fault.step) == (seat, step)]
        did = f"missed its turn ({missed[0]})" if missed else f"played {self.write(seat, played.move)}"
        better, proven = self.write(seat, best.move), True
        if best.result == "win" and best.plies == 1 and not played.result:
            cost = f" when {better} would have won at once"
        elif found.drop and played.result and best.result:
            cost = f", which turned a {best.result} into a {played.result}; {better} would have "
            cost += "drawn" if best.result == "draw" else "won"
            if best.result == "win" and best.plies:
                cost += f" by move {step + best.plies}" if best.plies > 1 else " at once"
        elif found.is_oversight:
            when = "at once" if (played.plies or 0) <= 2 else f"by move {step + (played.plies or 0)}"
            cost = f", which let {self.names[1 - seat]} win {when}; {better} would have stopped that"
            cost += ", though the game was lost against best play" if best.result == "loss" else ""
        else:
            cost, proven = f" ({describe(played)}), where {better} ({describe(best)}) looks better", False
        text = f"At move {step + 1}, {self.names[seat]} {did}{cost} ({'proven' if proven else 'estimated'})."
        return Verdict("blunder", text, seat, step, played.move, best.move, proven)


def _seen_by(seat: int, value: MoveScore, move: Move) -> MoveScore:
    """Turns a value for seat 0 into one for `seat`, or back. It becomes the score of `move`."""
    result = _OPPOSITE.get(value.result, value.result) if seat else value.result
    return MoveScore(move, -value.score if seat else value.score, result)
