from itertools import pairwise
from pathlib import Path

import msgspec
import pytest

from matchyard import Choice, Definition, Game, Numbers, Outcome
from matchyard.catalog import find_game, load_game
from matchyard.contest.entries.casual import CasualEntry
from matchyard.contest.entries.entry import InProcessBot
from matchyard.core.errors import IllegalMove
from matchyard.core.moves import read_moves
from matchyard.learning.userdata import user_file
from matchyard.play.bots import Bots
from matchyard.play.session import Progress, Session
from matchyard.play.view import view

EXAMPLES = Path(__file__).parents[2] / "examples"


def start(game, bot, moves="", seed=1):
    """Returns a session with a person in seat 0."""
    loaded = find_game(game)
    steps, player = read_moves(loaded.game, moves), loaded.bot(bot) if isinstance(bot, str) else bot
    bots = Bots(loaded, dict.fromkeys(range(1, loaded.game.seats), player))
    return Session(loaded, bots, Progress(seed, steps, len(steps)))


def throw(session):
    session.play(0, "rock")
    session.play_bots()
    return session.referee.steps[-1].split()[1]


def test_no_bot_throws_before_the_person_has():
    session = start("rps", "easy")
    session.play_bots()
    assert [choice.seat for choice in session.referee.waiting] == [0, 1]


def test_a_view_is_the_same_whatever_another_seat_has_thrown():
    seen = set()
    for seed, hand in enumerate(("rock", "paper", "scissors")):
        session = start("rps", "easy", seed=seed)
        session.play(0, hand)
        session.think()
        seen.add(msgspec.json.encode(view(session, [1])))
    assert len(seen) == 1


def test_neither_an_undo_nor_a_resumed_game_repeats_a_bots_throws():
    session, undone, again = start("rps", "easy"), [], []
    for _ in range(12):
        undone.append(throw(session))
        session.seek(0)
    for _ in range(12):
        again.append(throw(session))
        session = resumed(session)
    assert any(a != b for a, b in pairwise(undone))
    assert any(a != b for a, b in pairwise(again))


def test_later_steps_stay_until_a_move_replaces_them():
    session = start("tictactoe", "hard", "4 0 8 2")
    session.seek(2)
    with pytest.raises(IllegalMove):
        session.play(0, "4")
    assert (session.progress.steps, session.referee.steps) == (["4", "0", "8", "2"], ["4", "0"])
    session.play(0, "1")
    assert session.progress.steps == ["4", "0", "1"]


def test_going_back_keeps_the_dice_that_were_given():
    session = start("ludo:players=2", "easy", "1 2 3 4 6 t0 5 t0")
    session.seek(0)
    assert session.referee.steps == ["1", "2", "3", "4", "6"]


def test_a_forfeit_outlasts_a_restart():
    session = start("tictactoe", CasualEntry(InProcessBot("wrong", Wrong)), "4")
    session.play_bots()
    assert resumed(session).referee.outcome.reason == "forfeit (illegal)"


def test_a_bot_learns_once_from_a_game_but_again_from_one_played_from_the_start():
    def finish(at):
        session.seek(at)
        while not session.referee.outcome:
            session.play_bots() if session.bots_due else session.play(0, session.referee.waiting[0].moves[0])
        session.learn()
        return user_file("memories", "adaptive-tictactoe").read_bytes()

    session = start("tictactoe", "adaptive")
    first = finish(0)
    assert finish(2) == first
    assert finish(0) != first


@pytest.mark.parametrize(
    ("game", "moves", "words"),
    [
        ("connect4", "4 1 4 1 4", "I blocked your column."),
        ("connect4", "1 1 2 2 3", "I blocked your row."),
        ("tictactoe", "0 1 4", "I blocked your diagonal."),
        ("scrabble", "8 2 1", "I blocked your win."),
        ("tictactoe", "0 3 1 4 8", "That wins it for me."),
        ("tictactoe", "4", "With best play this is a draw."),
        ("tictactoe", "0 4 8 1 7 6 2", "I blocked your column."),
    ],
)
def test_a_bot_speaks_in_words_and_keeps_its_figures_apart(game, moves, words):
    session = start(game, "hard", moves)
    session.play_bots()
    remark = view(session, [0], 0).remarks[1]
    assert remark.words == words
    assert remark.figures.startswith(f"{session.referee.steps[-1]}: ")


@pytest.mark.parametrize(
    ("moves", "caption"),
    [
        ("3", "Red rolled a 3, but needs a 6 to leave the yard."),
        ("6", "Red rolled a 6."),
        ("6 t0 3 t0", "Red rolled a 3."),
        ("6 t0 6 t0 6", "Red rolled a 6, the third in a row, which loses the turn."),
        ("6 t0" + " 5 t0 1" * 11 + " 4", "Red rolled a 4, but the goal needs an exact roll."),
    ],
)
def test_ludo_says_why_a_turn_was_lost(moves, caption):
    session = start("ludo:players=2", "easy", moves)
    assert view(session, [0], 0).frames[len(moves.split()) - 1].scene.caption == caption


class Wrong:
    def choose(self, ask):
        return "9"


def resumed(session):
    progress = msgspec.json.decode(msgspec.json.encode(session.progress), type=Progress)
    return Session(session.loaded, session.bots, progress)


def test_a_retirement_outlasts_a_restart_and_a_look_back():
    session = start(
        str(EXAMPLES / "kuhn-poker/game.py"), CasualEntry(InProcessBot("wrong", Wrong)), "JK check"
    )
    session.play_bots()
    if session.referee.waiting:
        session.play(0, "call")
    outcome = session.referee.outcome
    assert outcome.places == (1, 2)  # though the king is the higher card
    assert outcome.reason == "the higher card, but a player that retired comes last"
    assert resumed(session).referee.outcome == session.final_outcome() == outcome

    session = start(f"{EXAMPLES}/last-roll/game.py:players=3", CasualEntry(InProcessBot("wrong", Wrong)))
    session.play(0, "stay")
    session.play_bots()
    while not (session := resumed(session)).referee.outcome:
        assert not session.bots_due
        session.play(0, "bank")
    steps = list(session.progress.steps)
    for at in range(len(steps) + 1):
        session.seek(at)
        assert session.progress.steps == steps
    assert session.referee.outcome.places == (1, 2, 2)


class Bid(Game[int], frozen=True):
    def start(self):
        return 0

    def turn(self, bid):
        return Choice(0, Numbers(1, 100_000))

    def play(self, bid, move):
        return int(move)

    def outcome(self, bid):
        return Outcome.win(0, "the only bid") if bid else None


def test_a_persons_move_is_played_without_naming_every_unlisted_one():
    named = []
    definition = Definition(name="bid", rules=Bid, move_name=lambda seat, move: named.append(move) or move)
    loaded = load_game(definition, Bid())
    session = Session(loaded, Bots(loaded, {}), Progress(1, [], 0))
    session.play(0, "250")
    assert (session.referee.steps, len(named)) == (["250"], 0)
