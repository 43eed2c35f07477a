from random import Random

import pytest

from matchyard.boards.frames import draw
from matchyard.catalog import find_game, game_names
from matchyard.core.moves import positions
from matchyard.core.referee import Referee

GAMES = [
    *game_names(),
    "cube:size=4",
    "ludo:players=2",
    "sos:size=10",
    "treblecross:length=3",
    "treblecross:length=100",
]


@pytest.mark.parametrize("text", GAMES)
def test_clicks_single_out_every_legal_move_and_all_is_in_view(text):
    loaded = find_game(text, casual=True)
    referee, rng = Referee(loaded.game, 1), Random(1)
    while referee.waiting and len(referee.steps) < 400:
        choice, scene = referee.waiting[0], draw(loaded, referee.state)
        for move in () if scene.handles else choice.moves:
            places = [set(target.moves) for target in scene.targets if move in target.moves]
            assert places
            assert set(choice.moves).intersection(*places) == {move}
        referee.move(choice.seat, rng.choice(choice.moves))
    for state in positions(loaded.game, referee.steps):
        scene = draw(loaded, state)
        keys = [shape.key for shape in scene.shapes if shape.key]
        assert len(keys) == len(set(keys))
        assert len(scene.colours) >= loaded.game.seats
        assert all(0 <= each.x <= scene.width and 0 <= each.y <= scene.height for each in scene.targets)
