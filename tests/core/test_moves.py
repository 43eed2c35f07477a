import pytest

from matchyard.catalog import find_game
from matchyard.core.errors import IllegalMove
from matchyard.core.game import Area
from matchyard.core.moves import read_moves


@pytest.mark.parametrize(
    ("game", "text", "steps"),
    [
        ("connect4", "4453", ["4", "4", "5", "3"]),
        ("connect4", "\ufeff4, 4,\t53\r\n", ["4", "4", "5", "3"]),
        ("treblecross:length=20", "12 1", ["12", "1"]),
        ("wild", "x4 o0", ["X4", "O0"]),
        ("rps", "Rock paper paper ROCK", ["rock paper", "paper rock"]),
        ("ultimate:rules=classic", "38 pass 00", ["38", "pass", "00"]),
        ("tictactoe", " ", []),
    ],
)
def test_move_lists_are_read_as_people_type_them(game, text, steps):
    assert read_moves(find_game(game).game, text) == steps


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("tictactoe", "4 0 4", 'move 3, "4", is not legal. Legal moves: 1 2 3 5 6 7 8.'),
        ("tictactoe", "0 3 1 4 2 5", 'move 6, "5", comes after the end of the game.'),
        ("rps", "rock", "the list ends in mid-step: move 2 is missing."),
        ("ultimate", "38 pass", 'move 2, "pass", is not legal'),
    ],
)
def test_a_bad_move_is_named_with_its_place(game, text, message):
    with pytest.raises(IllegalMove) as refusal:
        read_moves(find_game(game).game, text)
    assert str(refusal.value).startswith(message)


def test_an_area_holds_exactly_the_points_that_it_lists():
    area = Area(range(-1, 2), range(9, 11))
    assert list(area) == ["-1,9", "0,9", "1,9", "-1,10", "0,10", "1,10"]
    assert all(move in area for move in area)
    assert not any(move in area for move in ("2,9", "0,11", "00,9", "0, 9", "0,9\n", "0", "9" * 5000 + ",9"))
