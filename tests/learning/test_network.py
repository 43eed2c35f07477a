"""A network that learns any game: what it learns, its files, and the bots that it gives."""

import shutil
import zlib
from functools import cache
from pathlib import Path
from random import Random

import msgspec
import pytest
from msgspec import structs

from matchyard import Referee
from matchyard.catalog import find_game
from matchyard.core.errors import Mistake
from matchyard.core.moves import position
from matchyard.core.record import Record
from matchyard.learning.features import survey
from matchyard.learning.loop import Workers
from matchyard.learning.network_files import pack
from matchyard.learning.network_training import NetworkTraining, state_path
from matchyard.learning.networks import blank_network
from matchyard.learning.training import open_positions
from matchyard.learning.tree import Tree
from matchyard.play.config import Config
from matchyard.play.review import review
from matchyard.search.judge import informed_analyst, question

PIG = '''
from matchyard import *

class Table(Struct, frozen=True):
    banks: tuple[int, ...]
    pot: int = 0
    seat: int = 0
    rolling: bool = False

class Pig(Game[Table], frozen=True):
    """Roll until you bank or throw a one. The first to 20 wins."""
    players: int = 2

    def start(self):
        return Table((0,) * self.players)

    def turn(self, table) -> Choice | Chance:
        if table.rolling:
            return Chance("123456")
        return Choice(table.seat, ["roll", "bank"] if table.pot else ["roll"])

    def play(self, table, move):
        banks, pot, seat = list(table.banks), table.pot, table.seat
        if move not in ("bank", "1"):
            return Table(table.banks, pot + (move != "roll" and int(move)), seat, move == "roll")
        banks[seat] += pot * (move == "bank")
        return Table(tuple(banks), 0, (seat + 1) % self.players)

    def outcome(self, table):
        best = max(table.banks)
        return Outcome.win(table.banks.index(best), "20", self.players) if best >= 20 else None
'''
HARVEST = '''
from matchyard import *

class Harvest(Game[tuple], frozen=True):
    """Each sows or reaps, six times. Reaping scores the square of what you have sown since you last did."""
    players: int = 3
    for_points = True

    def start(self):
        return 0, (0,) * self.players, (0,) * self.players

    def turn(self, state) -> Choice:
        return Choice(state[0] % self.players, ["sow", "reap"])

    def play(self, state, move):
        seat, sown, points = state[0] % self.players, list(state[1]), list(state[2])
        points[seat] += sown[seat] ** 2 * (move == "reap")
        sown[seat] = (sown[seat] + 1) * (move == "sow")
        return state[0] + 1, tuple(sown), tuple(points)

    def outcome(self, state):
        return Outcome.by_points(state[2], "the year is over") if state[0] == 6 * self.players else None
'''


def written(folder, code, options=""):
    (folder / "game.py").write_text(code)
    return find_game(f"{folder}/game.py:{options}")


def train(loaded, games, path=None, seed=0):
    training = NetworkTraining(Workers(loaded), path, seed)
    list(training.train(games))
    return training


def outcomes(loaded, bot, rival, games):
    """Yields the bot's seat and each game's outcome."""
    for number in range(games):
        referee, own = Referee(loaded.game, number), number % loaded.game.seats
        referee.play_out([loaded.bot(bot if seat == own else rival) for seat in range(loaded.game.seats)])
        yield own, referee.outcome


def test_it_learns_tictactoe_to_exact_play_with_no_search():
    loaded = find_game("tictactoe")
    game = loaded.game
    tree = Tree(game, train(loaded, 40_000).network())

    @cache
    def value(state):
        if end := game.outcome(state):
            return 2 * end.share(state.seat) - 1
        return max(-value(game.play(state, move)) for move in game.turn(state).moves)

    for state in open_positions(game):
        tree.start(state)
        tree.search(1)
        move = tree.children(state.seat)[tree.pick(Random(0), 0)][0]
        assert -value(game.play(state, move)) == value(state), state


@pytest.mark.parametrize(("players", "by_chance", "learnt"), [(2, 0.5, 0.64), (3, 0.33, 0.48)])
def test_it_learns_a_game_with_dice(tmp_path, players, by_chance, learnt):
    loaded = written(tmp_path, PIG, f"players={players}")

    def wins():
        return (
            sum(end.winner == seat for seat, end in outcomes(loaded, "network:nodes=1", "random", 400)) / 400
        )

    assert wins() == pytest.approx(by_chance, abs=0.07)
    train(loaded, 2500)
    assert wins() > learnt


@pytest.mark.parametrize("players", [1, 3])
def test_it_learns_to_play_for_points(tmp_path, players):
    loaded = written(tmp_path, HARVEST, f"players={players}")
    train(loaded, 3000)
    assert {end.points[seat] for seat, end in outcomes(loaded, "network:nodes=1", "random", 30)} == {5**2}


@pytest.mark.parametrize(
    ("name", "symmetries"), [("tictactoe", 8), ("connect4", 2), ("treblecross", 2), ("quantum", 1)]
)
def test_it_finds_a_games_symmetries(name, symmetries):
    assert len(blank_network(find_game(name).game, None, Random(0)).wiring.symmetries) == symmetries


def test_it_finds_connect_fours_lines_in_its_bitboards():
    wiring = blank_network(find_game("connect4").game, None, Random(0)).wiring
    assert sum(len(each.inputs) == 4 for each in wiring.patterns) == 69 + 5 * 6  # lines, and squares of four


def test_it_finds_that_a_players_tokens_are_alike():
    game = find_game("ludo:players=2").game
    tree = Tree(game, blank_network(game, None, Random(0)))
    worths = []
    for tokens in ((3, 20, 41, -1), (41, 3, -1, 20), (3, 21, 41, -1)):
        tree.start(structs.replace(game.start(), tokens=(tokens, (0, 5, 9, 30))))
        worths.append(tree.worth(0))
    assert worths[0] == worths[1] != worths[2]


def test_declared_symmetries_are_learnt_from(tmp_path):
    swapped = (
        "Table(table.banks[::-1], table.pot, table.seat, table.rolling)"  # a false one, so that it shows
    )
    leads = []
    for code in PIG, f"{PIG}\n    def symmetries(self, table):\n        return [{swapped}]":
        loaded = written(tmp_path, code)
        tree = Tree(loaded.game, train(loaded, 1000, tmp_path / str(len(code))).network())
        tree.start(structs.replace(loaded.game.start(), banks=(14, 0)))
        leads.append(tree.worth(0))
    assert leads[0] > leads[1] + 0.2


def test_a_value_does_not_depend_on_what_was_judged_before():
    loaded = find_game("connect4")
    network, states = train(loaded, 100).network(), survey(loaded.game)[:100]
    used = Tree(loaded.game, network)
    for state in states:
        (fresh := Tree(loaded.game, network)).start(state)
        used.start(state)
        assert used.worth(0) == fresh.worth(0)


def test_a_round_that_was_saved_is_gone_on_from_as_if_there_had_been_no_stop(tmp_path):
    loaded = find_game("tictactoe")
    whole = train(loaded, 4000, tmp_path / "whole")
    first = next(NetworkTraining(Workers(loaded), tmp_path / "cut").train(4000))
    assert first.games < 4000
    assert train(loaded, 4000 - first.games, tmp_path / "cut").network() == whole.network()


def test_a_weaker_network_does_not_replace_the_brain(tmp_path):
    loaded, strong, weak = find_game("connect4"), tmp_path / "strong", tmp_path / "weak"
    train(loaded, 1500, strong)
    train(loaded, 10, weak)
    shutil.copy(state_path(weak), state_path(strong))
    before = strong.read_bytes()
    last = train(loaded, 10, strong).rounds[-1]
    assert last.against_best < 0.5
    assert strong.read_bytes() == before
    shutil.copy(strong, weak)
    state_path(weak).unlink()
    assert train(loaded, 10, weak).rounds[0].games == loaded_games(strong) + 10


def loaded_games(path):
    return content_of(path)["games"]


def content_of(path):
    return msgspec.msgpack.decode(zlib.decompress(path.read_bytes().partition(b"\n")[2]))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("rps", "move at once"),
        ("airhockey", "too many moves"),
        (str(Path(__file__).parents[2] / "examples/kuhn-poker/game.py"), "secrets"),
    ],
)
def test_a_game_that_it_cannot_learn_is_refused_with_the_reason(name, reason):
    loaded = find_game(name)
    assert "network" not in loaded.bots
    with pytest.raises(Mistake, match=reason):
        NetworkTraining(Workers(loaded))


@pytest.mark.parametrize(
    ("code", "options", "reason"),
    [
        (PIG, "players=3", r"not a network for pig:players=3: it was trained on pig\."),
        (PIG + "    version = 2", "", "version 1 of the rules, and these are version 2"),
        (PIG.replace(">= 20", ">= 25"), "", "moves, results or state have changed"),
        (PIG.replace("pot", "heap"), "", "moves, results or state have changed"),
    ],
    ids=["options", "version", "rules", "state"],
)
def test_a_brain_for_other_rules_is_refused_and_gives_no_levels(tmp_path, code, options, reason):
    train(written(tmp_path, PIG), 20)
    loaded = written(tmp_path, code, options)
    assert "expert" not in loaded.bots
    with pytest.raises(Mistake, match=reason):
        loaded.bot(f"network:brain={tmp_path}/game.brain").fingerprint()


def edited(content, path, value):
    inner = content
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return pack(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: pack(content)[:-20],
        lambda content: pack(content).replace(b"network 1", b"network 2"),
        lambda content: pack([b"\0" * 130 * 2**20], level=1),
        lambda content: edited(content, ["network", "rows"], b"12"),
        lambda content: edited(content, ["network", "outputs", 0], float("nan")),
        lambda content: edited(content, ["network", "seats"], 3),
        lambda content: edited(content, ["network", "layout", "parts", 0, "length"], 20_000),
        lambda content: edited(content, ["network", "layout", "names", 0], "__class__"),
        lambda content: edited(content, ["network", "wiring", "inputs", 0], [[99], b"\0\1\2"]),
        lambda content: edited(content, ["network", "wiring", "inputs", 0], [[0], b"\0\1\xff"]),
        lambda content: edited(content, ["network", "wiring", "patterns", 0], [[0], 10**6]),
        lambda content: edited(content, ["network", "wiring", "symmetries", 1, 0], -1),
    ],
)
def test_a_damaged_brain_is_refused_and_left_as_it_is(tmp_path, damage):
    loaded, path = find_game("tictactoe"), tmp_path / "brain"
    train(loaded, 5, path)
    path.write_bytes(damaged := damage(content_of(path)))
    for use in (lambda: train(loaded, 5, path), loaded.bot(f"network:brain={path}").fingerprint):
        with pytest.raises(Mistake, match="not a network for tictactoe"):
            use()
    assert path.read_bytes() == damaged


def test_a_brain_gives_its_game_a_judge_and_a_ladder_of_levels(tmp_path):
    plain = written(tmp_path, PIG)
    assert informed_analyst(plain, 1) is None
    train(plain, 2500)
    loaded = find_game(f"{tmp_path}/game.py")
    assert loaded.levels() == ["random", "easy", "medium", "hard", "expert"]
    assert loaded.bot("adaptive").fingerprint() != plain.bot("adaptive").fingerprint()
    assert sum(end.winner == seat for seat, end in outcomes(loaded, "hard", "easy", 200)) > 110
    steps = ["roll", "6"] * 4
    judge = structs.replace(informed_analyst(loaded, 1), nodes=100)
    found = judge.analyse(question(loaded.game, position(loaded.game, steps), steps))
    assert (found.best, [each.result for each in found.moves]) == ("bank", [None, "win"])


@pytest.mark.parametrize("players", [2, 3])
def test_a_brain_draws_the_reviews_curve_of_a_game_with_dice(tmp_path, players):
    plain = written(tmp_path, PIG, f"players={players}")
    steps = ["roll", "6"] * 4 + ["bank"]
    names, record = "abc"[:players], Record(plain.game.outcome(position(plain.game, steps)), steps)
    assert review(plain, names, record).curve.points == []
    train(plain, 2500)
    curve = review(find_game(f"{tmp_path}/game.py:players={players}"), names, record).curve
    first = [values[0] for _, values in curve.points]
    assert (curve.kind, len(first), len(curve.points[0][1])) == ("chances", 10, players)
    assert first[0] < first[4] < first[-1] == 1


def test_a_served_game_gets_its_levels_from_a_brain_that_is_trained_meanwhile(tmp_path):
    config = Config(worker=None, own=written(tmp_path, PIG))
    assert "expert" not in config.game("pig").bots
    train(config.own, 20)
    assert "expert" in config.game("pig").bots


def test_check_says_when_a_brain_no_longer_fits(cli, tmp_path):
    train(written(tmp_path, PIG), 20)
    assert "not a network" not in cli("check", tmp_path / "game.py").stdout
    written(tmp_path, PIG.replace(">= 20", ">= 25"))
    assert "moves, results or state have changed" in cli("check", tmp_path / "game.py").stdout


def test_a_game_keeps_its_own_levels():
    before = find_game("connect4")
    train(before, 5)
    after = find_game("connect4")
    assert [after.bot(name) for name in after.levels()] == [before.bot(name) for name in before.levels()]


def test_an_analysis_proves_every_move_that_it_can_reach():
    loaded = find_game("tictactoe")
    train(loaded, 5)
    ask = question(loaded.game, position(loaded.game, ["4", "1"]), ["4", "1"])
    network, perfect = (loaded.bot(name).analyse(ask).moves for name in ("network", "perfect"))
    assert [each.result for each in network] == [each.result for each in perfect]


def test_a_bot_that_has_been_entered_keeps_its_brain(tmp_path):
    loaded = written(tmp_path, PIG)
    train(loaded, 20)
    entered = loaded.bot("network")
    before = entered.fingerprint()
    (tmp_path / "game.brain").unlink()
    with pytest.raises(Mistake, match=r"no such brain. Make it: matchyard train .*game.py --bot network$"):
        loaded.bot("network").fingerprint()
    train(loaded, 20, seed=1)
    assert entered.fresh().fingerprint() == before != loaded.bot("network").fingerprint()


def test_a_search_goes_on_from_the_last_only_along_the_moves_that_were_played():
    game = find_game("tictactoe").game
    tree = Tree(game, blank_network(game, None, Random(0)))
    tree.search(200)
    tree.move_to(position(game, ["4"]), ["4"])
    assert [move for move, *_ in tree.children(1)] == list("01235678")
    tree.move_to(elsewhere := position(game, ["4", "1"]), ["0"])
    assert (tree.state, tree.children(0)) == (elsewhere, [])


def test_it_learns_an_openspiel_game_from_its_tensor():
    pytest.importorskip("pyspiel")
    loaded = find_game("openspiel:game=tic_tac_toe")
    assert len(train(loaded, 1200).network().wiring.symmetries) == 8
    assert sum(end.share(seat) for seat, end in outcomes(loaded, "network:nodes=1", "random", 60)) > 48


def test_a_brain_of_format_1_opens_and_plays_as_it_did():
    """If the play differs, raise the bot's version."""
    loaded, path = find_game("scrabble"), Path(__file__).parents[1] / "released/1/network.brain"
    referee = Referee(loaded.game, 1)
    referee.play_out([loaded.bot(f"network:brain={path},nodes=50") for _ in range(2)])
    assert " ".join(referee.steps) == "5 2 3 7 6 4 9 1 8"
