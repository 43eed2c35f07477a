"""Games that are played for points."""

import random
import runpy
from pathlib import Path

import msgspec
import pytest

import matchyard
from matchyard import Mistake, Referee, find_game
from matchyard.contest.arena.store import Results
from matchyard.contest.report.exports import as_csv, as_markdown
from matchyard.contest.report.pages import Pages
from matchyard.contest.report.standings import standings
from matchyard.contest.report.tables import leads
from matchyard.stats.means import mean_score
from matchyard.stats.sprt import BOUND, NORMAL_ELO, normalised_ratio

KUHN = Path(__file__).parents[2] / "examples/kuhn-poker"
DILEMMA = '''
from matchyard import Builtin, Choice, Definition, Game, Outcome, Preset, Together

class Dilemma(Game[tuple], frozen=True):
    """Ten rounds. A defection earns 1, and cooperation gives the other 2."""
    for_points = True
    def start(self): return ()
    def turn(self, steps): return Together((Choice(0, ("c", "d")), Choice(1, ("c", "d"))))
    def play(self, steps, move): return (*steps, move.replace(" ", ""))
    def outcome(self, steps):
        if len(steps) == 10:
            gains = [sum((s[seat] == "d") + 2 * (s[1 - seat] == "c") for s in steps) for seat in (0, 1)]
            return Outcome.by_points(gains, "done")
    # more

class Mirror(Builtin):
    twin: int = 0
    def choose(self, ask): return ask.state[-1][1 - ask.seat] if ask.state else "c"

class Defector(Builtin):
    def choose(self, ask): return "d"

bots = {"mirror": Preset(Mirror(), ""), "defector": Preset(Defector(), "")}
definition = Definition(name="dilemma", rules=Dilemma, bots=lambda game: bots)
'''
FIELD = ["defector", "mirror", "mirror:twin=1", "mirror:twin=2"]
# A mirror scores 20 with a mirror and 9 with the defector, which scores 12 with it and 10 with itself.


def played(yard, more="", **keys):
    yard.write("game.py", DILEMMA.replace("# more", more))
    yard.contest(**{"game": "game.py", "builtins": FIELD, **keys})
    yard.play(1)
    with Results.read(yard.folder) as results:
        return standings(results)


@pytest.mark.parametrize("keys", [{}, {"gauntlet": "defector"}])
def test_the_entry_that_wins_every_game_can_come_last(yard, keys):
    result = played(yard, **keys)
    assert [row.mean for row in result.standings] == pytest.approx([49 / 3] * 3 + [12])
    assert (result.ranked_by, result.standings[-1].wins) == ("mean", 6)
    assert all(row.mean_low == row.mean == row.mean_high for row in result.standings)


@pytest.mark.parametrize("keys", [{}, {"games_each": 6}])
def test_with_self_play_an_entry_counts_as_one_of_its_own_rivals(yard, keys):
    result = played(yard, self_play=True, **keys)
    assert result.cross_means["defector"]["defector"] == 10
    assert (result.standings[-1].games, result.standings[-1].mean) == (8, (3 * 12 + 10) / 4)
    assert played(yard, **keys).standings[-1].mean == 12


def test_pages_and_exports_give_means_in_place_of_ratings(yard):
    result = played(yard)
    page, markdown = Pages(yard.folder).index(), as_markdown(result)
    assert "| 4 | defector | 12.00 | 6 |" in markdown
    assert "<b>16.33</b>" in page
    assert "Mean points against each rival" in page
    assert "Elo" not in page + markdown
    assert as_csv(result).splitlines()[4].startswith('4,"defector","","",72,6,12,')


def test_the_cross_table_is_coloured_by_score_and_not_by_who_won(yard):
    found = leads(played(yard))
    assert found["defector", "mirror"] == pytest.approx(-2 / 3)  # it won 12 to 9, where the others score 20
    assert found["mirror:twin=1", "mirror"] == pytest.approx(1 / 3)
    assert found["mirror", "defector"] == 0


def test_a_games_own_ranking_is_stored_as_data(yard):
    ranking = "def rank_entries(self, means): return {name: min(row.values()) for name, row in means.items()}"
    played(yard, ranking)
    (yard.folder / "game.py").unlink()
    with Results.read(yard.folder) as results:
        result = standings(results)
    assert [(row.name, row.score) for row in result.standings[:2]] == [("defector", 12), ("mirror", 9)]
    assert "<th>Score</th>" in Pages(yard.folder).index()
    assert played(yard).ranked_by == "mean"
    with pytest.raises(Mistake, match="py: `rank_entries` must give a dict"):
        played(yard, "def rank_entries(self, means): return list(means)")


def test_a_fault_does_not_cost_the_rival_its_score(yard):
    yard.bot("broken", "move = 'x'")
    rows = {row.name: row for row in played(yard, builtins=["defector"]).standings}
    assert rows["broken"].mean == 0
    assert rows["defector"].mean > 10


def test_a_search_goes_for_points_and_not_for_the_win():
    class Offer(matchyard.Game[str], frozen=True):
        for_points = True

        def start(self):
            return ""

        def turn(self, state) -> matchyard.Choice:
            return matchyard.Choice(0, ("win", "share"))

        def play(self, state, move):
            return move

        def outcome(self, state):
            return (
                matchyard.Outcome.by_points([5, 9] if state == "share" else [1, 0], "done") if state else None
            )

    best, _ = matchyard.match(Offer(), ["hard", "mcts"], seed=1, jobs=1).standings
    assert best.mean == 7


def test_an_equilibrium_player_of_kuhn_poker_loses_an_eighteenth_in_the_first_seat():
    """Kuhn, "A simplified two-person poker" (1950), gives the value."""
    choose, game = (
        runpy.run_path(str(KUHN / "entries/equilibrium.py"))["choose"],
        find_game(f"{KUHN}/game.py").game,
    )

    class Equilibrium:
        def choose(self, ask):
            return choose({"seat": ask.seat, "state": msgspec.to_builtins(ask.state), "legal": ask.legal})

    random.seed(1)
    chips = [Referee(game, seed).play_out([Equilibrium()] * 2).points[0] for seed in range(12_000)]
    found = mean_score(len(chips), sum(chips), sum(each**2 for each in chips))
    assert found.low < -1 / 18 < found.high < 0


def test_compare_agrees_with_the_contests_ranking(yard):
    rows = {row.name: row for row in played(yard).standings}
    game = yard.folder / "game.py"
    found = matchyard.compare(game, "mirror", "defector", benchmark=yard.folder, jobs=1, seed=1)
    assert found.verdict == "stronger"
    assert found.scores == pytest.approx({name: rows[name].mean for name in ("mirror", "defector")})
    alone = matchyard.compare(game, "defector", "mirror", jobs=1, seed=1)
    assert alone.scores == {"defector": (12 + 10) / 2, "mirror": (9 + 20) / 2}
    assert alone.sentence.startswith("mirror is stronger than defector")


@pytest.mark.parametrize("elo", [0, 60])
def test_the_test_of_means_keeps_its_error_rates(elo):
    rng, wrong = random.Random(elo), 0
    for _ in range(300):
        count = total = squares = 0
        while abs(ratio := normalised_ratio(count, total, squares, 0, 60)) < BOUND:
            lead = 7 * rng.gauss(elo / NORMAL_ELO, 1)
            count, total, squares = count + 1, total + lead, squares + lead**2
        wrong += (ratio > 0) != bool(elo)
    assert 0.01 < wrong / 300 < 0.08


def test_a_means_interval_holds_the_true_mean_and_leaves_out_the_rivals_differences(yard):
    rows = {
        row.name: row for row in played(yard, builtins=["defector", "mirror", "random"], games=60).standings
    }
    # Against random play the defector scores 20, with a deviation of the root of 10, and the mirror 14.5.
    assert rows["defector"].mean_low < (12 + 20) / 2 < rows["defector"].mean_high
    assert rows["mirror"].mean_low < (9 + 14.5) / 2 < rows["mirror"].mean_high
    width = rows["defector"].mean_high - rows["defector"].mean_low
    assert width == pytest.approx(2 * 1.96 * (10 / 2 / 120) ** 0.5, rel=0.35)
