"""Moves as people type them, and the positions that they lead to."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random

from matchyard.core.errors import IllegalMove
from matchyard.core.game import Chance, Game, Move, S, Together, Turn, Unlisted, choices


def offered(turn: Turn) -> list[Sequence[Move]]:
    """Returns the legal moves of each part of a step: those of chance, or those of each seat that chooses."""
    return [turn.moves] if isinstance(turn, Chance) else [choice.moves for choice in choices(turn)]


def list_moves(legal: Sequence[Move]) -> str:
    """Writes out legal moves, for a message."""
    return str(legal) if isinstance(legal, Unlisted) else " ".join(dict.fromkeys(legal))


def why_illegal(text: str, legal: Sequence[Move]) -> str:
    """Returns the sentence that follows "is not legal": the game's objection, or else the legal moves."""
    objection = legal.objection(text).rstrip(".") if isinstance(legal, Unlisted) else ""
    return f"The game says: {objection[:500]}" if objection else f"Legal moves: {list_moves(legal)}"


def find_move(text: str, legal: Sequence[Move]) -> Move | None:
    """Returns the legal move that `text` names, in any case of letters."""
    if isinstance(legal, Unlisted):
        return legal.read(text)
    if text in legal:
        return text
    found = {move for move in legal if move.casefold() == text.casefold()}
    return found.pop() if len(found) == 1 else None


def read_moves(game: Game[S], text: str, after: S | None = None) -> list[Move]:
    """Returns the steps of a move list from the start, or from `after`, checked against the rules.

    Spaces or commas separate moves, and a game whose moves are single characters needs neither.
    The move that stands for a missed one, such as a classic `pass`, is accepted too.
    """
    state = game.start() if after is None else after
    words = deque(word.strip(",") for word in text.removeprefix("\ufeff").split() if word.strip(","))
    steps: list[Move] = []
    place = 0
    while words:
        if game.outcome(state):
            raise IllegalMove(f'move {place + 1}, "{words[0]}", comes after the end of the game.')
        step = []
        for legal, stand_ins in _allowed(game, state):
            if not words:
                raise IllegalMove(f"the list ends in mid-step: move {place + 1} is missing.")
            place += 1
            if not isinstance(legal, Unlisted) and find_move(words[0], legal) is None:
                words.extendleft(reversed(_parts(game, words.popleft())))
            word = words.popleft()
            move = find_move(word, legal) or find_move(word, stand_ins)
            if move is None:
                raise IllegalMove(f'move {place}, "{word}", is not legal. {why_illegal(word, legal)}.')
            step.append(move)
        steps.append(" ".join(step))
        state = game.play(state, steps[-1])
    return steps


def _parts(game: Game[S], text: str) -> list[str]:
    """Returns the moves that are run together in a word which is no move itself."""
    opening = offered(turn := game.turn(game.start()))
    if any(isinstance(legal, Unlisted) or any("," in move for move in legal) for legal in opening):
        return [text]
    words = text.replace(",", " ").split()
    if isinstance(turn, Chance) or any(len(move) > 1 for move in opening[0]):
        return words
    return [part for word in words for part in (word if word.isdigit() else [word])]


def _allowed(game: Game[S], state: S) -> list[tuple[Sequence[Move], list[Move]]]:
    """Lists the legal moves of each part of the next step, with the move that stands for a missed one."""
    turn = game.turn(state)
    if isinstance(turn, Chance):
        return [(turn.moves, [])]
    costs = [(choice, game.missed(state, choice.seat, ["illegal"])) for choice in choices(turn)]
    return [(choice.moves, [cost] if isinstance(cost, str) else []) for choice, cost in costs]


def positions(game: Game[S], steps: Iterable[Move]) -> Iterator[S]:
    """Yields the start, and the position after each step. The steps are trusted."""
    state = game.start()
    yield state
    for step in steps:
        state = game.play(state, step)
        yield state


def position(game: Game[S], steps: Iterable[Move]) -> S:
    """Returns the position after all the steps, which are trusted."""
    return deque(positions(game, steps), maxlen=1)[0]


def random_game(
    game: Game[S], rng: Random, longest: int, *, as_listed: bool = False
) -> Iterator[tuple[Move, S]]:
    """Yields each step of a game of random moves, with the state after it.

    It sorts the legal moves, so that their order does not change the game, unless they are taken `as_listed`.
    """
    state = game.start()
    for _ in range(longest):
        if game.outcome(state):
            return
        step = " ".join(
            rng.choice(legal if as_listed or isinstance(legal, Unlisted) else sorted(legal))
            for legal in offered(game.turn(state))
        )
        state = game.play(state, step)
        yield step, state


def next_steps(game: Game[S], state: S) -> Sequence[Move]:
    """Returns every step that can follow a position."""
    if game.outcome(state):
        return ()
    turn = game.turn(state)
    if not isinstance(turn, Together):
        return list(dict.fromkeys(turn.moves)) if isinstance(turn, Chance) else turn.moves
    return list(map(" ".join, product(*offered(turn))))


def perft(game: Game[S], state: S, depth: int) -> int:
    """Returns the number of sequences of exactly `depth` steps. A finished game is not extended."""
    if depth == 0:
        return 1
    steps = next_steps(game, state)
    if depth == 1:
        return len(steps)
    return sum(perft(game, game.play(state, step), depth - 1) for step in steps)
