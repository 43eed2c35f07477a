from functools import cache
from random import Random

import pytest

from matchyard.boards.marks import Grid
from matchyard.catalog import find_game
from matchyard.core.bot import Ask
from matchyard.core.moves import next_steps
from matchyard.core.referee import Referee
from matchyard.games.treblecross.bots import Grundy, LengthSearch, grundy, nim_sum, splits
from matchyard.games.treblecross.rules import Treblecross
from matchyard.search.budget import Budget


def analysis(game, row):
    return Grundy().analyse(Ask(game, row, row.seat, game.turn(row).moves, [], None, Random(0)))


def test_the_first_player_loses_at_the_known_lengths():
    losing = [length for length in range(3, 101) if not grundy(length)]
    assert losing == [6, 12, 22, 30, 32, 44, 54, 64, 76, 86, 98]


def test_grundy_values_and_winning_openings(truth):
    known = truth["treblecross"]
    assert [grundy(length) for length in range(1, 101)] == known["grundy_N_1_to_100"]
    assert [length for length in range(1, 1001) if not grundy(length)] == known["losing_N_up_to_1000"]
    for length, cells in known["winning_first_moves_0_based"].items():
        game = Treblecross(int(length))
        assert [
            int(each.move) for each in analysis(game, game.start()).moves if each.result == "win"
        ] == cells


@pytest.mark.parametrize("length", [3, 4, 7, 12])
def test_every_result_and_distance_is_that_of_the_literal_game(length):
    game = Treblecross(length)

    @cache
    def best(cells):
        """Checks every position from here on. A win in n plies is 100 - n, and a loss is n - 100."""
        row = Grid(cells, 0)
        if game.outcome(row):
            return -100
        theirs = {move: best(game.play(row, move).cells) for move in next_steps(game, row)}
        values = {move: -value - 1 if value < 0 else -value + 1 for move, value in theirs.items()}
        found = analysis(game, row)
        assert {each.move: each.score * (100 - each.plies) for each in found.moves} == values
        assert values[found.best] == max(values.values())
        ask = Ask(game, row, 0, list(values), [], None, Random(0))
        assert Grundy().prove(ask, Budget()).plies == 100 - abs(values[found.best])
        return values[found.best]

    assert (best(game.start().cells) < 0) == (length == 12)


def test_perfect_wins_the_longest_row_against_itself():
    loaded = find_game("treblecross:length=100")
    assert Referee(loaded.game, 1).play_out([loaded.bot("perfect"), loaded.bot("perfect")]).winner == 0


def test_the_short_cuts_in_counting_plies_change_no_count():
    @cache
    def plies(runs):
        afters = [
            tuple(sorted(runs[:place] + runs[place + 1 :] + left))
            for place, run in enumerate(runs)
            for left in splits(run)
        ]
        if nim_sum(runs):
            return 1 + min(plies(after) for after in afters if not nim_sum(after))
        return 1 + max(map(plies, afters), default=1)

    watch = LengthSearch(Budget())
    for length in range(3, 50):
        assert watch.plies_left((length,)) == plies((length,))
