"""The rules, the classic scoring and the two encodings."""

from random import Random

import pytest
from msgspec import structs

from matchyard.core.errors import IllegalMove, Mistake
from matchyard.core.moves import perft, position, read_moves
from matchyard.core.outcome import Outcome
from matchyard.core.referee import Referee
from matchyard.games.ultimate.encodings import Argv, CodinGame
from matchyard.games.ultimate.rules import Position, Ultimate, status
from matchyard.games.ultimate.view import board

STANDARD, CLASSIC, CODINGAME = Ultimate(), Ultimate("classic"), Ultimate("codingame")
BLANK, X, O, FULL = "---------", "XXX------", "OOO------", "XOXXOOOXX"  # noqa: E741


def setting(*boards, seat=0, last=None, passes=(0, 0)):
    boards += (BLANK,) * (9 - len(boards))
    return Position(boards, "".join(map(status, boards)), seat, last, passes=passes)


def ask(referee):
    return referee.ask(referee.waiting[0])


def test_perft_from_the_start():
    assert [perft(STANDARD, STANDARD.start(), depth) for depth in (1, 2, 3, 4)] == [81, 720, 6336, 55080]


def test_perft_in_mid_game(truth):
    for case in truth["ultimate"]["midgame_perft"]:
        state = position(STANDARD, read_moves(STANDARD, case["moves"]))
        assert [perft(STANDARD, state, depth) for depth in range(1, 6)] == case["perft"]


@pytest.mark.parametrize("closed", [X, O, FULL])
def test_a_closed_board_frees_the_move_and_takes_none(closed):
    moves = STANDARD.turn(setting(closed, last="40")).moves
    assert list(moves) == [f"{board}{tile}" for board in range(1, 9) for tile in range(9)]


def test_three_drawn_boards_are_no_line():
    assert STANDARD.outcome(setting(FULL, FULL, FULL)) is None


@pytest.mark.parametrize(
    ("game", "middle", "places", "points"),
    [
        (STANDARD, O, (1, 1), (0.5, 0.5)),
        (CLASSIC, O, (1, 1), (0, 0)),
        (CODINGAME, O, (1, 2), (1, 0)),
        (CODINGAME, FULL, (1, 2), (1, 0)),
    ],
)
def test_game_with_no_line(game, middle, places, points):
    outcome = game.outcome(setting(X, O, X, X, middle, O, O, X, X))
    assert (outcome.places, outcome.points) == (places, points)


def test_as_many_boards_each_draw_under_codingame_rules():
    assert CODINGAME.outcome(setting(X, O, X, X, O, O, O, X, FULL)).winner is None


def test_a_line_beats_more_boards():
    assert CODINGAME.outcome(setting(O, O, O, X, X, FULL, X, FULL, X)).winner == 1


def test_classic_winner_scores_every_empty_tile_less_lost_turns():
    outcome = CLASSIC.outcome(setting(O, O, O, "X--------", passes=(2, 5)))
    assert (outcome.places, outcome.points) == ((2, 1), (-2, 100 + 71 - 5))


def test_classic_game_stops_after_250_turns():
    referee = Referee(CLASSIC, 0, ["44"])
    while referee.outcome is None:
        referee.miss(referee.waiting[0].seat, "illegal")
    assert len(referee.steps) == 250
    assert (referee.outcome.places, referee.outcome.points) == ((1, 1), (-10 - 124, -10 - 125))


def test_third_crash_of_any_kind_forfeits_a_classic_game():
    referee = Referee(CLASSIC, 0)
    for fault, reply in [("crash", "00"), ("illegal", "11"), ("memory", "22")]:
        referee.miss(0, fault)
        referee.move(1, reply)
    referee.miss(0, "timeout")
    assert referee.outcome == Outcome((2, 1), (-4, 178), "forfeit (timeout)")


@pytest.mark.parametrize("game", [STANDARD, CODINGAME])
def test_other_rules_have_no_pass(game):
    assert game.missed(game.start(), 0, ["illegal"]).winner == 1
    with pytest.raises(IllegalMove):
        read_moves(game, "38 pass")


def test_jsonl_state():
    assert STANDARD.show(setting(X, FULL, seat=1, last="04")) == {
        "mark": "O",
        "boards": (X, FULL, *[BLANK] * 7),
        "master": "X#-------",
        "target": 4,
    }


def test_view_puts_tiles_in_place_and_names_only_legal_moves():
    drawn = board(STANDARD, position(STANDARD, ["38"]))
    assert drawn.rows[5][2].mark == "X"
    assert [cell.moves for row in drawn.rows for cell in row if cell.moves] == [(f"8{n}",) for n in range(9)]
    assert drawn.caption == "O moves in board 8."


def test_the_write_ups_example_argument_for_argument():
    calls = [
        "X --------- --------- --------- --------- --------- "
        "--------- --------- --------- --------- --------- xx",
        "O --------- --------- --------- --------X --------- "
        "--------- --------- --------- --------- --------- 38",
        "X --------- --------- --------- --------X --------- "
        "--------- --------- --------- ----O---- --------- 84",
        "O --------- --------- --------- --------X --------- "
        "--------- --------- --------- ----O---- --------- xx",
    ]
    referee = Referee(CLASSIC, 0)
    sent = [Argv().request(ask(referee))]
    for seat, move in [(0, "38"), (1, "84")]:
        referee.move(seat, move)
        sent.append(Argv().request(ask(referee)))
    with pytest.raises(IllegalMove):
        referee.move(0, "30")
    referee.miss(0, "illegal")
    assert [*sent, Argv().request(ask(referee))] == [call.split() for call in calls]
    assert len(ask(referee).legal) == 79
    assert referee.steps == ["38", "84", "pass"]


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("38", "38"),
        ("3 8\r\n", "38"),
        ("3\n8\n", "38"),
        ("39", None),
        ("380", None),
        ("", None),
        ("pass", None),
    ],
)
def test_argv_reply(reply, move):
    assert Argv().move(reply) == move


def test_argv_shows_a_drawn_board_as_nobodys():
    referee = Referee(CLASSIC, 0)
    referee.state = setting(X, FULL, O)
    assert Argv().request(ask(referee))[10] == "X-O------"


def test_argv_bot_reads_the_digit_0_as_o():
    request = ["0", "000------", *[BLANK] * 8, "0--------", "00"]
    assert Argv().position(CLASSIC, CLASSIC.start(), iter(request)) == setting(O, seat=1, last="00")


@pytest.mark.parametrize(
    ("request_", "problem"),
    [
        (["X", BLANK], "12 arguments are needed, not 2"),
        (["Y", *[BLANK] * 10, "xx"], "argument 1 must be the mark"),
        (["X", BLANK, "--", *[BLANK] * 8, "xx"], "argument 3 must be board 1"),
        (["X", *[BLANK] * 10, "49"], "argument 12 must be the last move"),
        (["X", "XXXOOO---", *[BLANK] * 9, "xx"], "board 0 has a line for each side"),
        (["O", X, X, X, *[BLANK] * 6, X, "22"], "the game is over"),
    ],
)
def test_argv_bot_names_what_it_cannot_read(request_, problem):
    with pytest.raises(Mistake, match=problem):
        Argv().position(CLASSIC, CLASSIC.start(), iter(request_))


def test_codingame_speaks_in_rows_and_columns():
    assert CodinGame().request(ask(Referee(CODINGAME, 0)))[:2] == ["-1 -1", "81"]
    last, count, *legal = CodinGame().request(ask(Referee(CODINGAME, 0, ["32"])))
    in_order = [f"{row} {column}" for row in (0, 1, 2) for column in (6, 7, 8)]
    assert (last, count, sorted(legal)) == ("3 2", "9", in_order)
    assert legal != in_order


@pytest.mark.parametrize(
    ("reply", "move"),
    [("0 8", "22"), ("5 2 good luck\r", "38"), ("5 20", None), ("52", None), ("-1 -1", None)],
)
def test_codingame_reply(reply, move):
    assert CodinGame().move(reply) == move


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["9 9"], "not a legal move"),
        (["4 4"], "number of legal moves"),
        (["4 4", "1", "0 0"], "moves on offer"),
    ],
)
def test_codingame_bot_names_what_it_cannot_read(lines, problem):
    with pytest.raises(Mistake, match=problem):
        CodinGame().position(CODINGAME, CODINGAME.start(), iter(lines))


@pytest.mark.parametrize("encoding", [Argv(), CodinGame()])
def test_bot_side_follows_the_referee_through_the_opponents_passes(encoding):
    for seed in range(20):
        referee, rng, known = Referee(CLASSIC, seed), Random(seed), CLASSIC.start()
        while referee.outcome is None:
            seat, move = referee.waiting[0].seat, rng.choice(referee.waiting[0].moves)
            if seat == seed % 2:
                known = encoding.position(CLASSIC, known, iter(encoding.request(ask(referee))))
                assert structs.astuple(known)[:4] == structs.astuple(referee.state)[:4]
                known = CLASSIC.play(known, move)
                referee.move(seat, encoding.move(encoding.reply(move)))
            elif referee.steps and rng.random() < 0.1:
                referee.miss(seat, "illegal")
            else:
                referee.move(seat, move)
