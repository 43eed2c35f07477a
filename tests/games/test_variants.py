"""The small variants of tic-tac-toe, against their known values."""

from functools import cache
from random import Random

import pytest

from matchyard.catalog import find_game
from matchyard.core.moves import next_steps, position, read_moves
from matchyard.core.referee import Referee
from matchyard.search.alphabeta import Perfect
from matchyard.search.judge import question
from matchyard.search.values import describe

CENTRE_ONLY = ["loss in 9"] * 4 + ["draw"] + ["loss in 9"] * 4


def openings(text):
    loaded = find_game(text)
    referee = Referee(loaded.game, 0)
    found = loaded.bot("perfect").analyse(referee.ask(referee.waiting[0]))
    return {each.move: describe(each) for each in found.moves}


def test_misere_is_drawn_by_the_centre_only():
    assert list(openings("misere").values()) == CENTRE_ONLY


def test_centre_then_mirroring_never_loses_misere():
    game = find_game("misere").game

    def winners(state):
        for reply in next_steps(game, state):
            after = game.play(state, reply)
            if not game.outcome(after):
                after = game.play(after, str(8 - int(reply)))
            yield from [outcome.winner] if (outcome := game.outcome(after)) else winners(after)

    found = list(winners(position(game, ["4"])))
    assert (found.count(0), found.count(None), found.count(1)) == (168, 192, 0)


@pytest.mark.parametrize(
    ("text", "values"),
    [("wild", ["draw"] * 4 + ["win in 7"] + ["draw"] * 4), ("wild:misere=true", CENTRE_ONLY)],
)
def test_wild_openings(text, values):
    assert openings(text) == {f"{mark}{cell}": value for cell, value in enumerate(values) for mark in "XO"}


def test_scrabble_is_tic_tac_toe_on_a_magic_square():
    numbers, grid = find_game("scrabble").game, find_game("tictactoe").game
    square = "276951438"

    @cache
    def games(hands, cells):
        if outcome := grid.outcome(cells):
            assert numbers.outcome(hands).points == outcome.points
            return 1
        pairs = [(square[int(cell)], cell) for cell in next_steps(grid, cells)]
        assert list(next_steps(numbers, hands)) == sorted(number for number, _ in pairs)
        return sum(games(numbers.play(hands, number), grid.play(cells, cell)) for number, cell in pairs)

    assert games(numbers.start(), grid.start()) == 255_168
    assert list(openings("scrabble").values()) == ["draw"] * 9


def test_the_openings_of_sos_on_sixteen_cells(truth):
    known, found = truth["sos"]["4x4_extra_turn"], openings("sos:size=4")
    for letter in "SO":
        expected = [{0: "draw", -1: "loss in 16"}[margin] for margin in known[f"first_{letter}"]]
        assert [found[f"{letter}{cell}"] for cell in range(16)] == expected


@pytest.mark.parametrize("size", [3, 4])
def test_perfect_sos_agrees_with_the_generic_search(size):
    loaded, rng = find_game(f"sos:size={size}"), Random(0)
    game, bot = loaded.game, loaded.bot("perfect")
    for _ in range(25):
        sheet = game.start()
        while sheet.cells.count("-") > 5:
            sheet = game.play(sheet, rng.choice(game.turn(sheet).moves))
        ask = question(game, sheet, [])
        expected = Perfect().analyse(ask)
        assert bot.analyse(ask).moves == expected.moves
        results = {each.move: each.result for each in expected.moves}
        assert results[bot.choose(ask)] == results[expected.best]


def test_every_opening_of_the_smallest_sos_draws():
    assert list(openings("sos:size=3").values()) == ["draw"] * 18


@pytest.mark.parametrize(
    ("moves", "points", "seat"),
    [
        ("S0 O1 S2", (1, 0), 0),
        ("S0 S8 S2 S6 O4", (2, 0), 0),
        ("S0 O1 S8 O5 O3 S2", (0, 2), 1),
        ("O0 S1 O2", (0, 0), 1),
        ("S1 O2 S3", (0, 0), 1),  # a row does not run on into the next
        ("S0 O1 S2 O7", (1, 0), 1),
    ],
)
def test_sos_scores_each_new_word_and_moves_again(moves, points, seat):
    game = find_game("sos:size=3").game
    sheet = position(game, read_moves(game, moves))
    assert (sheet.points, game.turn(sheet).seat) == (points, seat)


def test_hard_sos_gives_away_the_shortest_run():
    loaded = find_game("sos:size=6")
    game, checked = loaded.game, 0

    @cache
    def longest_run(sheet):
        afters = [game.play(sheet, move) for move in next_steps(game, sheet)]
        runs = [sum(a.points) - sum(sheet.points) + longest_run(a) for a in afters if a.seat == sheet.seat]
        return max(runs, default=0)

    for seed in range(10):
        referee, hard = Referee(game, seed), loaded.bot("hard")
        while referee.state.cells.count("-") > 12:
            ask = referee.ask(referee.waiting[0])
            move = hard.choose(ask)
            if not longest_run(ask.state) and longest_run(game.play(ask.state, move)):
                offers = {each: longest_run(game.play(ask.state, each)) for each in ask.legal}
                assert offers[move] == min(offers.values())
                checked += 1
            referee.move(ask.seat, move)
    assert checked


@pytest.mark.parametrize(
    ("text", "weaker", "stronger", "games"),
    [
        *[(text, "easy", "medium", 40) for text in ("misere", "wild", "scrabble", "treblecross", "sos")],
        *[(text, "medium", "hard", 8) for text in ("misere", "wild", "scrabble")],
        ("sos:size=6", "medium", "hard:nodes=500", 30),
        ("treblecross", "medium", "hard", 60),
        ("quantum", "easy", "medium", 10),
    ],
)
def test_each_level_is_ahead_of_the_one_below(text, weaker, stronger, games):
    loaded, score = find_game(text), 0
    for seed in range(games):
        seat = seed % 2
        bots = [loaded.bot(stronger if each == seat else weaker) for each in (0, 1)]
        score += Referee(loaded.game, seed).play_out(bots).share(seat)
    assert score > games / 2
