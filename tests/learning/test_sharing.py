"""Several trainers and games use one file, and nothing that any of them saved is lost."""

import json
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest

from matchyard.catalog import find_game
from matchyard.core.referee import Referee
from matchyard.learning.brains import Brain, brain_path, forget, train
from matchyard.learning.memories import after_game, before_game
from matchyard.learning.training import Training, WorstLoss, worst_loss
from matchyard.learning.userdata import user_file

LOADED = find_game("tictactoe")
GAME = LOADED.game
START = "111111111"


def opened(path=None):
    return Brain("tictactoe", GAME, path)


def trained(games, seed, path=None):
    brain = opened(path)
    Training(brain.learner, seed).play(games)
    return brain


def test_two_commands_on_one_brain_keep_all_games(cli, tmp_path):
    path = tmp_path / "brain.json"
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda games: cli("train", "tictactoe", "--brain", path, "--games", games), [2000, 3000])
        )
    learner = opened(path).learner
    assert learner.games == sum(learner.boxes[START].tries) == 5000


def test_saves_at_the_same_moment_keep_all_games():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Brain.save, [trained(10, seed) for seed in range(16)]))
    assert opened().learner.games == 160


def test_a_merge_adds_each_sides_beads_once():
    trained(2, 0).save()
    before = opened().learner.boxes[START].beads
    one, other = opened(), opened()
    for brain in (one, other):
        brain.learner.learn_game(["4", "0", "1", "2", "7"])
    for brain in (one, other, one, other):
        brain.save()
    learner = opened().learner
    assert learner.games == 4
    assert learner.boxes[START].beads == [beads + 6 * (cell == 4) for cell, beads in enumerate(before)]


@pytest.mark.parametrize("content", [None, "{}"], ids=["brain", "weights"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_unbeatable_brain_stays_so_when_merged_with_a_weak_one(tmp_path, content, order):
    path = tmp_path / "file.json"
    if content:
        path.write_text(content)
    for brain in [trained(10_000, 1, path), trained(1000, 2, path)][::order]:
        brain.save()
    assert worst_loss(opened(path).learner) == WorstLoss(0, 0)


def test_a_weights_file_keeps_grids_that_never_come_up(tmp_path):
    path = tmp_path / "weights.json"
    unused = {"111111131": [0, 0, 0, 0, 9, 0, 0, 0, 0], "222331111": [0.5] * 9}
    path.write_text(json.dumps({"111111121": [0, 0, 0, 0, 2, 0, 0, 0, 0]} | unused))
    trained(1, 0, path).save()
    assert json.loads(path.read_text()).items() >= unused.items()


def test_forgetting_again_keeps_every_copy():
    assert forget("tictactoe", GAME) is None
    copies = []
    for games in (300, 1):
        assert train("tictactoe", GAME, games).games == games
        copies.append(forget("tictactoe", GAME))
    assert not brain_path("tictactoe", GAME).exists()
    assert [opened(copy).learner.games for copy in copies] == [300, 1]


def test_a_trainer_that_saves_after_a_forget_adds_only_its_own_games():
    train("tictactoe", GAME, 300)
    late = trained(7, 0)
    forget("tictactoe", GAME)
    late.save()
    learner = opened().learner
    assert learner.games == sum(learner.boxes[START].tries) == 7


def test_adaptive_counts_games_that_overlap():
    bots = [LOADED.bot("adaptive") for _ in range(8)]
    for bot in bots:
        before_game(LOADED, bot)
    finished = Referee(GAME, 0, ["4", "0", "1", "2", "7"])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda bot: after_game(LOADED, bot, finished, 0), bots))
    kept = json.loads(user_file("memories", "adaptive-tictactoe").read_text())["memory"]
    assert json.loads(b64decode(kept))["opponents"]["you"]["games"] == 8
