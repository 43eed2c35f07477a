"""The compiled searches, and the games' short cuts for them, against plain Python."""

from enum import StrEnum
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchyard import AlphaBeta, Choice, Game, Mcts, Outcome, Referee, find_game
from matchyard.games.ludo.rules import Ludo
from matchyard.games.sos.rules import Sheet, Sos
from matchyard.games.sos.scoring import Offers
from matchyard.search.judge import question


@pytest.mark.parametrize("game", [Ludo(), Ludo(2, True), Ludo(3, True)])
@pytest.mark.parametrize("most", [0, 1, 150, 10_000])
def test_ludos_playout_is_the_game_that_random_choices_would_play(game, most):
    rng, race, steps = Random(most), game.start(), 0
    while steps < most and not game.outcome(race):
        race, steps = game.play(race, rng.choice(game.turn(race).moves)), steps + 1
    quick = Random(most)
    assert game.random_playout(game.start(), quick, most) == (race, steps)
    assert quick.random() == rng.random()


@pytest.mark.parametrize("steps", [1, 40, 3000])
def test_a_limit_in_steps_stops_mcts_at_the_same_step_with_or_without_the_short_cut(steps):
    class Plain(Ludo, frozen=True):
        random_playout = None

    def search(game):
        referee = Referee(game, seed=3)
        ask = referee.ask(referee.waiting[0])
        found = Mcts(steps=steps).analyse(ask)
        return found.moves, found.nodes, ask.rng.random()

    assert search(Ludo(2)) == search(Plain(2))


@pytest.mark.parametrize("nodes", [10, 33, 100, 1000])
def test_alpha_beta_stops_at_the_first_node_past_its_limit(nodes):
    game = find_game("tictactoe").game
    assert AlphaBeta(nodes=nodes).analyse(question(game, game.start(), [])).nodes == nodes + 1


@settings(max_examples=60)
@given(st.text("SO--", min_size=16, max_size=16))
def test_the_offers_on_a_sheet_are_the_moves_that_the_rules_score(cells):
    game, sheet = Sos(4), Sheet(cells, 0, (0, 0))
    points = {move: game.play(sheet, move).points[0] for move in game.turn(sheet).moves}
    assert sorted(Offers(cells, 4).scoring()) == sorted(move for move in points if points[move])
    assert {move: Offers(cells, 4).write(int(move[1:]), move[0]) for move in points} == points


Take = StrEnum("Take", {"ONE": "1", "TWO": "2"})


class Loose(Game[tuple], frozen=True):
    """Nim, with moves that are a subclass of str, and outcomes that hold lists."""

    def start(self):
        return 7, 0

    def turn(self, pile) -> Choice:
        return Choice(pile[1], list(Take)[: pile[0]])

    def play(self, pile, move):
        return pile[0] - int(move), 1 - pile[1]

    def outcome(self, pile):
        return None if pile[0] else Outcome([2 - pile[1], 1 + pile[1]], [pile[1], 1 - pile[1]], "last stick")


def test_users_subclasses_search_users_games():
    class Counting(AlphaBeta):
        def estimate(self, game, pile, seat):
            return (pile[0] % 3 == 0) * (0.5 if pile[1] != seat else -0.5)

    class Patient(Mcts):
        simulations: int = 3000

    for bot in (Counting(depth=1), Counting(), Patient()):
        assert bot.choose(question(Loose(), (7, 0), [])) == "1"
