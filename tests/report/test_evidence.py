"""What counts as luck and as evidence, and the tables of a game with sides."""

import csv
from io import StringIO

import pytest

import matchyard
from matchyard.contest.arena.store import Results
from matchyard.contest.report.exports import as_csv, as_markdown
from matchyard.contest.report.pages import Pages
from matchyard.contest.report.standings import standings

GAME = '''
from matchyard import Builtin, Chance, Choice, Definition, Game, Outcome, Preset, Together

class Pick(Game[tuple], frozen=True):
    """Each picks 0 or 1. A 1 scores as much as there are of them."""
    players: int = {players}
    {more}
    def start(self): return ()
    def turn(self, picks):
        if picks: return Chance({dice})
        return Together(tuple(Choice(seat, ("0", "1")) for seat in range(self.players)))
    def play(self, picks, move): return (*picks, *map(int, move.split()))
    def outcome(self, picks):
        if len(picks) >= self.players + bool({dice}):
            return Outcome.by_points([{points} for seat, own in enumerate(picks[: self.players])], "done")

class Coin(Builtin):
    ones: int = 100
    twin: int = 0
    def choose(self, ask): return str(int(ask.rng.random() * 100 < self.ones))

definition = Definition(name="pick", rules=Pick, bots=lambda game: {{"coin": Preset(Coin(), "")}})
'''
STEADY = ["coin", "coin:twin=1", "coin:ones=0", "coin:ones=0,twin=1"]


def write_game(yard, players=2, more="", dice=(), points="own * sum(picks)"):
    yard.write("game.py", GAME.format(players=players, more=more, dice=dice, points=points))


def played(yard, builtins, **keys):
    yard.contest(game="game.py", builtins=builtins, **keys)
    yard.play(1)
    with Results.read(yard.folder) as results:
        return standings(results)


@pytest.mark.parametrize(
    ("rules", "builtins", "keys", "has_luck"),
    [
        ({"players": 3}, STEADY, {}, False),
        ({"points": "own + seat"}, STEADY, {"games": 4}, False),
        ({"points": "own + seat"}, STEADY, {}, True),  # each seating is played once, so nothing shows it
        ({"players": 3}, [*STEADY, "coin:ones=50"], {}, True),
        ({"players": 3}, STEADY, {"games_each": 6}, True),  # the tables are drawn
        ({"dice": ("0",) * 999 + ("1",)}, STEADY, {}, True),  # a jackpot that never came
    ],
)
def test_a_mean_has_an_interval_unless_it_shows_no_luck(yard, rules, builtins, keys, has_luck):
    write_game(yard, more="for_points = True", **rules)
    result = played(yard, builtins, **keys)
    assert {row.mean_low < row.mean_high for row in result.standings} == {has_luck}
    assert ("no luck" in as_markdown(result)) != has_luck


def test_games_that_repeat_by_chance_narrow_a_rating_and_other_repeats_do_not(yard):
    """Of 0.8 and 0.2, the first scores 80%, which is 241 Elo: 120 above the average of the two."""
    write_game(yard)
    best = played(yard, ["coin:ones=80", "coin:ones=20"], games=400).standings[0]
    assert best.low < 120 < best.high < best.low + 50
    few, many = (played(yard, ["coin", "coin:ones=0"], games=games) for games in (2, 100))
    assert many.standings[0].low <= few.standings[0].rating
    assert "do not narrow" in as_markdown(many)


def test_a_battle_with_pspace_is_one_piece_of_evidence_however_many_rounds_it_has(yard):
    """Two imps tie every round. Two ties say little of their ratings, and 200 say much."""

    def width(idle, rounds):
        yard.settings(game="corewar:hill=nano", rounds=rounds, seed=1)
        yard.write("one.red", f"mov 0, 1\n{idle} #1, #0 ; it never gets to ldp")
        yard.write("two.red", "mov 0, 1")
        best = yard.run("--jobs", 1)["standings"][0]
        assert best["draws"] == 2 * rounds
        return best["high"] - best["low"]

    assert width("ldp", 100) == width("nop", 1) > 5 * width("nop", 100)


def test_compare_decides_a_game_with_few_courses_but_luck_in_them(yard):
    write_game(yard)
    game = str(yard.folder / "game.py")
    found = matchyard.compare(game, "coin:ones=80", "coin:ones=20", opening=0, seed=1, jobs=1)
    assert (found.verdict, found.distinct_games <= 32) == ("stronger", True)


def test_a_lead_with_no_luck_in_it_has_no_interval(yard):
    write_game(yard, more="for_points = True")
    found = matchyard.compare(str(yard.folder / "game.py"), "coin", "coin:ones=0", seed=1, jobs=1)
    assert (found.verdict, found.lead) == ("stronger", [1.5] * 3)


def test_each_side_has_its_own_table(yard, cli):
    write_game(yard, more='sides = ("hunter", "prey")', points="own * (2 - seat)")
    for path, move in {"hunter/keen": 1, "hunter/lazy": 0, "prey/quick": 1, "prey/slow": 0}.items():
        yard.write(f"entries/{path}.py", f"def choose(request): return {move}")
    yard.contest(game="game.py", builtins=[])
    shown = cli("run", yard.folder, "--jobs", 1).stdout
    with Results.read(yard.folder) as results:
        result = standings(results)
    order = [("keen", "hunter", "1"), ("lazy", "hunter", "2"), ("quick", "prey", "1"), ("slow", "prey", "2")]
    assert [(row.name, row.side) for row in result.standings] == [each[:2] for each in order]
    assert result.standings[2].rating == -result.standings[3].rating > 0
    assert [
        (row["name"], row["side"], row["rank"]) for row in csv.DictReader(StringIO(as_csv(result)))
    ] == order
    for text in (shown, as_markdown(result), Pages(yard.folder).index()):
        hunters, prey = (
            text.partition("Standings: hunter")[2].partition("Points against")[0].split("Standings: prey", 1)
        )
        assert ("lazy" in hunters, "quick" in hunters, "quick" in prey, "lazy" in prey) == (
            True,
            False,
            True,
            False,
        )
    assert "has sides" in cli("compare", yard.folder / "game.py", "coin", "random", status=1).stderr
