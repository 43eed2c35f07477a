"""The conformance kit: what every game must get right, ours and other people's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from matchyard.core.bot import Analyst, Ask, Role
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.core.game import Chance, Choice, Game, Move, Together, Traits, Unlisted, choices, overrides
from matchyard.core.moves import offered, positions, random_game, read_moves, why_illegal
from matchyard.core.outcome import Outcome
from matchyard.core.source import blame

GAMES_CHECKED = 20
MAX_STEPS = 100_000
SPOT_STEPS = 500
SEATS_CHECKED = 4  # in each position, for what they observe
POSITIONS_CHECKED = 100  # of each game: a longer one is sampled evenly


class BrokenGame(Mistake):
    """A game that does not keep the contract of `Game`."""


def check_game(loaded: LoadedGame, games: int = GAMES_CHECKED) -> Traits:
    """Plays seeded random games, and raises BrokenGame at the first thing that is wrong.

    Returns the traits that the game declares, or if it declares none, the ones that these games showed.
    """
    game, traits = loaded.game, loaded.game.traits
    for seed in range(games):
        steps, states = _check_one(loaded, seed, MAX_STEPS)
        if len(steps) == MAX_STEPS:
            raise BrokenGame(f"{loaded.text}: random play has not ended it in {MAX_STEPS:,} steps.")
        for number, state in enumerate(states[:-1]):
            turn = game.turn(state)
            chance, together = isinstance(turn, Chance), isinstance(turn, Together)
            if chance > traits.chance or together > traits.together:
                with _showing_moves(loaded, steps[:number]):
                    kind = type(turn).__name__
                    _require(not traits.declared, f"turn gave {kind}. Add that to its return annotation")
                traits = replace(traits, chance=traits.chance or chance, together=traits.together or together)
        if seed == 0:
            with _showing_moves(loaded, steps[:-1]):
                _check_roles(loaded, states[-2], steps[:-1])
    return traits


def spot_checked(loaded: LoadedGame) -> LoadedGame:
    """Tries someone else's game briefly, since a broken one would show as bots' faults or as a traceback."""
    if not type(loaded.game).__module__.startswith("matchyard."):
        _check_one(loaded, 0, SPOT_STEPS)
    return loaded


def _check_one(loaded: LoadedGame, seed: int, max_steps: int) -> tuple[list[Move], list[Any]]:
    """Checks one random game of at most `max_steps` steps. Returns its steps and its states."""
    steps: list[Move] = []
    with _showing_moves(loaded, steps):
        _check_sides(loaded.game)
        states = _checked_game(loaded, seed, steps, max_steps)
        replayed = list(positions(loaded.game, steps))
        _require(
            replayed == states,
            "the same moves gave unequal states. Use frozen structs, and leave all randomness to Chance",
        )
        _require(read_moves(loaded.game, " ".join(steps)) == steps, "its moves do not read back as played")
    for number in {*range(0, len(states), 1 + len(states) // POSITIONS_CHECKED), len(steps)}:
        with _showing_moves(loaded, steps[:number]):
            _check_position(loaded, states[number])
    return steps, states


def _check_sides(game: Game[Any]) -> None:
    _require("sides" not in game.__struct_fields__, "sides is no option, so write it with no annotation")
    _require(
        isinstance(game.sides, tuple | list)
        and all(isinstance(side, str) and re.fullmatch(r"[\w-]+", side) for side in game.sides),
        'sides must have a word for each seat, as in sides = ("hunter", "hunter", "prey")',
    )


def _check_roles(loaded: LoadedGame, state: Any, steps: list[Move]) -> None:
    """Holds the bots to their roles. `state` is a game's last, where a proof should come quickly."""
    levels = [loaded.role(name).level for name in loaded.levels()]
    _require(len(set(levels)) == len(levels), f"two of {', '.join(loaded.levels())} have the same level")
    for name, preset in loaded.bots.items():
        role = preset.role or Role()
        _require(role.level in (None, *range(6)), f"the level of {name} must be from 0 to 5")
        _require(isinstance(preset.bot, Analyst) or not role.analyst, f"{name} cannot score moves")
    if isinstance(turn := loaded.game.turn(state), Choice):
        for name in loaded.analysts("exact"):
            ask = Ask.of(loaded.game, state, turn, steps, Random(0))
            scores = cast(Analyst[Any], loaded.bot(name)).analyse(ask).moves
            _require(all(each.result for each in scores), f"{name} should be exact, but left a move unproven")


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise BrokenGame(problem)


def _require_json(value: object, problem: str) -> None:
    try:
        msgspec.json.encode(value)
    except TypeError as error:
        raise BrokenGame(f"{problem} ({error})") from None


@contextmanager
def _showing_moves(loaded: LoadedGame, steps: list[Move]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        name = loaded.source.path if loaded.source else loaded.text
        if isinstance(error, Mistake):
            problem = f"{name}: {error}"
        elif isinstance(error, NotImplementedError):
            problem = f"{name}: a game needs the four methods start, turn, play and outcome"
        else:
            problem = blame(error) or f"{name}: {error!r}"
        shown = " ".join(steps if len(steps) <= 100 else [*steps[:100], "..."])
        where = f'after the moves "{shown}"' if steps else "at the start"
        raise BrokenGame(f"{problem.rstrip('.')} ({where}).") from error


def _checked_game(loaded: LoadedGame, seed: int, steps: list[Move], max_steps: int) -> list[Any]:
    """Appends to `steps` as it plays, so that a failure can show them. Returns the states."""
    game, rng = loaded.game, Random(seed)
    states = [game.start()]
    _require(game.outcome(states[0]) is None, "outcome must be None while the game goes on")
    while game.outcome(states[-1]) is None and len(steps) < max_steps:
        try:
            before = hash(states[-1])
        except TypeError as error:
            raise BrokenGame(f"states must be hashable: use tuples and frozen structs ({error})") from None
        turn = game.turn(states[-1])
        _require(isinstance(turn, Choice | Together | Chance), "turn must give Choice, Together or Chance")
        parts = offered(turn)
        for legal in parts:
            kind = type(legal).__name__
            _require(isinstance(legal, Sequence), f"moves must be a list or a tuple, not a {kind}")
        _require(game.turn(states[-1]) == turn, "turn gave two answers. Leave all randomness to Chance")
        _require(parts and all(parts), "no move is legal, but outcome is None")
        picked = [rng.choice(legal) for legal in parts]
        _require(all(isinstance(move, str) for move in picked), "moves must be strings")
        for move, legal in zip(picked, parts, strict=True):
            if isinstance(legal, Unlisted) and move not in legal:
                raise BrokenGame(f'`random` would play "{move}". {why_illegal(move, legal)}. Mend `draw`')
        steps.append(" ".join(picked))
        states.append(game.play(states[-1], steps[-1]))
        _require(states[-1] is not None, "play must return the next state")
        _require(hash(states[-2]) == before, "play changed the state that it was given")
    return states


def _check_position(loaded: LoadedGame, state: Any) -> None:
    game = loaded.game
    _require_json(
        game.show(state), "bots cannot be sent this state. Use a Struct, or give the game a show method"
    )
    seen = [game.observe(state, seat) for seat in range(min(game.seats, SEATS_CHECKED))] if game.hides else []
    _require_json(seen, "bots cannot be sent what observe gives. Use a Struct, or lists and dicts")
    for view in filter(None, (loaded.definition.board, loaded.definition.scene)):
        for drawn in (state, *filter(loaded.is_state, seen)):
            msgspec.json.encode(view(game, drawn))
    if (outcome := game.outcome(state)) is not None:
        _check_outcome(outcome, game.seats)
        _require(game.outcome(state) == outcome, "outcome gave two answers. Leave all randomness to Chance")
        return
    asked = choices(game.turn(state))
    _require(len({choice.seat for choice in asked}) == len(asked), "a seat is asked twice in one step")
    for choice in asked:
        _require(choice.seat in range(game.seats), f"seat {choice.seat} is not from 0 to {game.seats - 1}")
        if not isinstance(choice.moves, Unlisted):
            _require(len(set(choice.moves)) == len(choice.moves), "a legal move is listed twice")
            _require(all(move.split() == [move] for move in choice.moves), "a move is empty or has a space")
        cost = game.missed(state, choice.seat, ["illegal"])
        if isinstance(cost, Outcome):
            _check_outcome(cost, game.seats)
        elif len(asked) == 1 and cost is not None:
            game.outcome(game.play(state, cost))
    if game.hides and overrides(game, "guess"):
        for choice in asked[:SEATS_CHECKED]:
            _check_guess(game, state, choice)


def _check_guess(game: Game[Any], state: Any, choice: Choice) -> None:
    seen = game.observe(state, choice.seat)
    guessed = game.guess(seen, choice.seat, Random(0))
    _require(game.observe(guessed, choice.seat) == seen, "guess gave a state that looks different")
    _require(
        game.outcome(guessed) is None and choice in choices(game.turn(guessed)),
        "guess gave a state with other legal moves. Either it is wrong, or they give a secret away",
    )


def leak_warning(game: Game[Any]) -> str:
    """Returns a warning if `show` leaves out a step that the list of moves tells bots anyway."""
    if game.hides or not overrides(game, "show"):
        return ""
    state, rng = game.start(), Random(0)
    for step, after in random_game(game, rng, SPOT_STEPS):
        turn = game.turn(state)
        other = " ".join(map(rng.choice, offered(turn)))
        tried = [other] if isinstance(turn, Together) else [other, turn.moves[0], turn.moves[-1]]
        for other in tried if game.outcome(after) is None else ():
            if (instead := game.play(state, other)) != after and game.show(instead) == game.show(after):
                return (
                    f'Warning: `show` is the same after "{step}" as after "{other}", but bots are sent every '
                    "move, so that hides nothing. To keep a secret, give the game a method `observe`."
                )
        state = after
    return ""


def _check_outcome(outcome: Outcome, seats: int) -> None:
    _require(isinstance(outcome, Outcome), "outcome must give an Outcome or None")
    _require(
        len(outcome.places) == len(outcome.points) == seats,
        f"an outcome needs all {seats} seats. Give Outcome.win, loss and draw the argument seats={seats}",
    )
    _require_json(outcome, "an outcome's places and points must be plain numbers")
    _require(min(outcome.places) == 1, "places count from 1")
    _require(all(abs(points) < float("inf") for points in outcome.points), "points must be finite")
    _require(outcome.reason, "an outcome needs a reason")
