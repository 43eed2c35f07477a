"""The environments, held to PettingZoo's and Gymnasium's own checks."""

import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import matchyard
from matchyard import Chance, Choice, Game, Mistake, Outcome, gymnasium_env, pettingzoo_env, policy_bot
from matchyard.catalog import game_names

EXPRESSED = [name for name in game_names() if name != "airhockey"]
OTHERS = ["openspiel:game=leduc_poker", "openspiel:game=goofspiel,num_cards=4", "openspiel:game=connect_four"]
SHORTER = {"rps": "rps:throws=20", "ludo": "ludo:players=2"}
# They are advice on taste: PettingZoo exempts its own games with masks from the first two by name.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation.* (probably should be|is not a NumPy array|all zeros)",
    "ignore:.*(not having a spec|Action mask numpy array is all zeros)",
)


@pytest.mark.parametrize("name", EXPRESSED + OTHERS)
def test_the_libraries_own_checks_pass(name):
    game = matchyard.find_game(SHORTER.get(name, name))
    envs = [pettingzoo_env(game, render_mode="ansi") for _ in range(2)]
    api_test(envs[0], num_cycles=100)
    seed_test(envs.pop, num_cycles=50)
    check_env(gymnasium_env(game, "random", render_mode="ansi"))


def test_moves_that_are_not_listed_are_refused():
    with pytest.raises(Mistake, match="needs listed moves"):
        pettingzoo_env("airhockey")


def play(env, actions):
    env.reset(seed=0)
    for action in actions:
        env.step(action)
    return env


def test_a_line_wins_and_the_board_is_drawn():
    env = play(pettingzoo_env("tictactoe", render_mode="ansi"), [0, 3, 1, 4])
    assert env.observe("player_0")["action_mask"].tolist() == [0, 0, 1, 0, 0, 1, 1, 1, 1]
    assert not env.observe("player_1")["action_mask"].any()
    env.step(2)
    assert env.rewards == {"player_0": 1, "player_1": -1}
    assert (env.render().count("[X]"), env.render().count("O")) == (3, 2)


def test_an_illegal_action_forfeits():
    assert play(pettingzoo_env("tictactoe"), [4, 4]).rewards == {"player_0": 1, "player_1": -1}


def test_a_seat_that_moves_at_once_with_another_does_not_see_its_action():
    seen = [play(pettingzoo_env("rps:throws=3"), [throw]).last()[0]["observation"] for throw in range(3)]
    assert np.array_equal(seen[0], seen[1])
    assert np.array_equal(seen[0], seen[2])


def test_actions_follow_the_numbers_in_the_moves():
    assert pettingzoo_env("cube").moves == tuple(map(str, range(27)))


class Coin(Game[tuple], frozen=True):
    """Seat 0 is shown a coin and calls it. Seat 1 is not shown it, and calls too."""

    for_points = True

    def start(self):
        return ()

    def turn(self, calls) -> Choice | Chance:
        return Choice(len(calls) - 1, ["H", "T"]) if calls else Chance(["H", "T"])

    def play(self, calls, move):
        return (*calls, move)

    def outcome(self, calls):
        return (
            Outcome.by_points([5 * (each == calls[0]) for each in calls[1:]], "calls") if calls[2:] else None
        )

    def observe(self, calls, seat):
        return calls[0] if calls and seat == 0 else "?"


def first_sights(seat):
    env = gymnasium_env(Coin, "random", seat=seat)
    return {env.reset(seed=seed)[0].tobytes() for seed in range(20)}


def test_an_observation_holds_no_secret():
    assert (len(first_sights(0)), len(first_sights(1))) == (2, 1)


def test_a_policy_learnt_in_the_environment_plays_a_match():
    env, learnt = gymnasium_env(Coin, "random", seat=0), {}
    for seed in range(20):
        observation, _ = env.reset(seed=seed)
        if env.step(seed % 2)[1] == 5:
            learnt[observation.tobytes()] = seed % 2
    bot = policy_bot(Coin, lambda observation, mask: learnt[observation.tobytes()])
    for seed in range(10):
        referee = matchyard.Referee(Coin(), seed)
        assert bot.choose(referee.ask(referee.waiting[0])) == referee.steps[0]


@pytest.mark.parametrize("name", ["leduc_poker", "liars_dice", "phantom_ttt", "goofspiel,imp_info=true"])
def test_a_policy_sees_what_it_saw_in_training_in_openspiel_s_games_with_secrets(name):
    loaded, shown = matchyard.find_game(f"openspiel:game={name}"), []
    bot = policy_bot(loaded, lambda observation, mask: shown.append((observation, mask)) or mask.argmax())
    env = play(pettingzoo_env(loaded), [])
    referee = env._episodes.referee
    while referee.waiting:
        bot.choose(referee.ask(referee.waiting[0]))
        seen = env.last()[0]
        assert np.array_equal(shown[-1][0], seen["observation"])
        assert np.array_equal(shown[-1][1], seen["action_mask"])
        env.step(seen["action_mask"].argmax())
    assert len(shown) > 1


def test_a_model_gets_its_mask_in_a_match():
    class Leftmost:
        def predict(self, observation, action_masks, deterministic):
            return np.array(action_masks.argmax()), None

    bots = {"model": policy_bot("connect4", Leftmost()), "hard": "hard"}
    result = matchyard.match("connect4", bots, games=2, seed=1, jobs=1)
    assert [(row.name, row.wins, sum(row.faults.values())) for row in result.standings] == [
        ("hard", 2, 0),
        ("model", 0, 0),
    ]


OPENMP = """
import ctypes, matchyard
work = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda data: None)
def policy(observation, mask):
    ctypes.CDLL("libgomp.so.1").GOMP_parallel(work, None, 2, 0)
    return mask.argmax()
policy(None, __import__("numpy").ones(1))  # as training does
print(matchyard.match("tictactoe", [matchyard.policy_bot("tictactoe", policy), "hard"], games=2).played)
"""


def test_a_policy_that_has_used_openmp_plays_a_match():
    assert subprocess.check_output([sys.executable, "-c", OPENMP], timeout=100) == b"2\n"


def test_a_policy_refuses_another_game():
    referee = matchyard.Referee(matchyard.find_game("connect4").game, 0)
    with pytest.raises(Mistake, match="made for tictactoe"):
        policy_bot("tictactoe", lambda observation, mask: 0).choose(referee.ask(referee.waiting[0]))


@pytest.mark.parametrize("kind", ["program", "object"])
def test_any_bot_is_a_rival(tmp_path, kind):
    class First:
        def choose(self, ask):
            return ask.legal[0]

    (tmp_path / "first.py").write_text("def choose(request):\n    return request['legal'][0]\n")
    env = gymnasium_env("tictactoe", First if kind == "object" else tmp_path / "first.py", seat=1)
    for _ in range(2):
        env.reset()
        assert env.action_masks().tolist() == [False] + [True] * 8
        assert [env.step(action)[1:3] for action in (8, 7)] == [(0, False), (-1, True)]
    env.close()
