"""Ultimate in the two protocols that were made for it."""

import re
from collections.abc import Iterator
from itertools import islice

from matchyard.boards.cells import EMPTY
from matchyard.boards.marks import MARKS
from matchyard.core.bot import Ask
from matchyard.core.encoding import Encoding
from matchyard.core.errors import Mistake
from matchyard.core.game import Game, Move
from matchyard.core.moves import list_moves, next_steps
from matchyard.games.ultimate.rules import PASS, Position, Ultimate, move_at, row_and_column, status

_ARGUMENTS = (
    ("[XO0]", "the mark to move, X or O"),
    *(("[-XO0]{9}", f"board {board}, nine of X, O and -") for board in range(9)),
    (".{9}", "the master board, nine characters"),
    ("[0-8]{2}|XX", "the last move, such as 38, or xx"),
)


class Argv(Encoding[Position]):
    """The classic contest's arguments: the mark to move, nine boards, the master board and the last move."""

    def request(self, ask: Ask[Position]) -> list[str]:
        position = ask.state
        return [MARKS[position.seat], *position.boards, position.owners, position.last or "xx"]

    def move(self, reply: str) -> Move | None:
        digits = re.fullmatch(r"([0-8])\s*([0-8])", reply.strip())
        return digits[1] + digits[2] if digits else None

    def position(self, game: Game[Position], state: Position, request: Iterator[str]) -> Position:
        given = list(request)
        if len(given) != len(_ARGUMENTS):
            raise Mistake(
                f"argv: 12 arguments are needed, not {len(given)}: "
                "X or O, nine boards, the master board, and the last move or xx."
            )
        for number, (text, (pattern, meaning)) in enumerate(zip(given, _ARGUMENTS, strict=True), 1):
            if not re.fullmatch(pattern, text.upper()):
                raise Mistake(f'argv: argument {number} must be {meaning}, not "{text}".')
        # The contest's write-up has the digit 0 for O. The master board follows from the others.
        mark, *boards = (text.upper().replace("0", "O") for text in given[:10])
        for number, tiles in enumerate(boards):
            if all(status(tiles.replace(other, EMPTY)) in MARKS for other in MARKS):
                raise Mistake(f"argv: board {number} has a line for each side, which no game can reach.")
        last = given[11] if given[11].isdigit() else None
        position = Position(tuple(boards), "".join(map(status, boards)), MARKS.index(mark), last)
        if outcome := game.outcome(position):
            raise Mistake(f"argv: the game is over in this position: {outcome.reason}.")
        return position

    def reply(self, move: Move) -> str:
        return move


class CodinGame(Encoding[Position]):
    """Lines of `row col` on the 9 by 9 grid: the opponent's move, then a count, then the legal moves."""

    gives_position = False
    _NO_MOVE = "-1 -1"

    def first_move_seconds(self, game: Game[Position]) -> float | None:
        return 1.0 if isinstance(game, Ultimate) and game.rules == "codingame" else None

    def request(self, ask: Ask[Position]) -> list[str]:
        last = ask.state.last
        legal = [self.reply(move) for move in ask.legal]
        ask.rng.shuffle(legal)
        return [self.reply(last) if last else self._NO_MOVE, str(len(legal)), *legal]

    def move(self, reply: str) -> Move | None:
        place = re.match(r"\s*([0-8])\s+([0-8])(?!\S)", reply)
        return move_at(int(place[1]), int(place[2])) if place else None

    def position(self, game: Game[Position], state: Position, request: Iterator[str]) -> Position:
        line = next(request, "").strip()
        if line.split() != self._NO_MOVE.split():
            move = self.move(line)
            if move is None or move not in next_steps(game, state):
                raise Mistake(f'codingame: "{line}" is not a legal move for the opponent, as row and column.')
            state = game.play(state, move)
        elif state.turns:
            state = game.play(state, PASS)
        count = next(request, "").strip()
        if not re.fullmatch("[0-9]{1,2}", count):
            raise Mistake(f'codingame: the number of legal moves must come next, not "{count}".')
        offered = {self.move(line) for line in islice(request, int(count))}
        legal = next_steps(game, state)
        if not legal or offered != set(legal):
            expected = list_moves([f"({self.reply(move)})" for move in legal]) or "none"
            raise Mistake(f"codingame: the moves on offer are not this position's, which are: {expected}.")
        return state

    def reply(self, move: Move) -> str:
        return "{} {}".format(*row_and_column(move))
