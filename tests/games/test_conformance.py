"""What every registered game is held to. `pytest --snapshot-update` writes a new game's golden file."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from matchyard.catalog import find_game, game_names
from matchyard.core.options import options
from matchyard.core.referee import Referee
from matchyard.testing import check_game, playthrough


class Golden(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def variants(name):
    """The game at its defaults, and with each flag, choice and lowest value in turn."""
    yield name
    for option in options(find_game(name).game):
        for value in option.choices or [option.lowest]:
            if value not in (None, option.value):
                yield f"{name}:{option.name}={value}"


@pytest.mark.parametrize("name", game_names())
def test_game_keeps_the_contract(name):
    for text in variants(name):
        check_game(find_game(text, casual=True), games=3)


@pytest.mark.parametrize("name", game_names())
def test_playthrough(name, snapshot):
    assert playthrough(find_game(name)) == snapshot(extension_class=Golden)


@pytest.mark.parametrize("name", game_names())
def test_levels_play_the_same_game_from_the_same_seed(name):
    setup = find_game(name, casual=True)

    def first_steps(level):
        referee = Referee(setup.game, seed=7)
        bots = [setup.bot(level) for _ in range(setup.game.seats)]
        while referee.waiting and len(referee.steps) < 6:
            choice = referee.waiting[0]
            referee.move(choice.seat, bots[choice.seat].choose(referee.ask(choice)))
        return referee.steps

    for level in ("random", "easy", "medium", "hard", "adaptive"):
        assert first_steps(level) == first_steps(level)
