import re
from math import dist
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from matchyard.catalog import find_game
from matchyard.core.moves import position, positions
from matchyard.core.referee import Referee
from matchyard.games.airhockey import physics
from matchyard.games.airhockey.physics import LENGTH, STRIKER, Disc
from matchyard.games.airhockey.rules import HOLD, PAUSE, TICKS, AirHockey, half

GAME = AirHockey()
STILL = "240,720 240,80"
LEVELS = ("beginner", "easy", "medium", "hard", "expert")


def after(table, ticks, step=STILL):
    for _ in range(ticks):
        table = GAME.play(table, step)
    return table


def played(first, second, seed=0, options="goals=7"):
    loaded = find_game(f"airhockey:{options}")
    referee = Referee(loaded.game, seed)
    referee.play_out([loaded.bot(first), loaded.bot(second)])
    return referee


@pytest.mark.parametrize(
    ("puck", "score", "server"), [(Disc(170, 5, 0, -9), (1, 0), 1), (Disc(170, 795, 0, 9), (0, 1), 0)]
)
def test_the_player_scored_on_serves(puck, score, server):
    table = after(replace(GAME.start(), puck=puck), 1)
    assert (table.score, half(table.puck), table.puck.vy) == (score, server, 0)


def test_nothing_moves_in_the_pause_before_a_serve():
    table = after(replace(GAME.start(), puck=Disc(170, 5, 0, -9)), 1)
    assert after(table, PAUSE, "0,0 0,0").strikers == table.strikers
    assert after(table, PAUSE + 1, "0,0 0,0").strikers != table.strikers


def test_holding_the_puck_for_seven_seconds_hands_it_over():
    assert HOLD == 420
    assert half(after(GAME.start(), HOLD - 1).puck) == 0
    table = after(GAME.start(), HOLD)
    assert (half(table.puck), table.score) == (1, (0, 0))


def test_a_striker_stops_at_the_centre_line():
    bottom, top = after(GAME.start(), 30, "60,0 420,800").strikers
    assert (bottom.y, top.y) == (LENGTH / 2 + STRIKER, LENGTH / 2 - STRIKER)


@pytest.mark.parametrize(
    ("score", "seconds", "places"),
    [((6, 6), 179, None), ((6, 7), 20, (2, 1)), ((2, 1), 180, (1, 2)), ((3, 3), 180, (1, 1))],
)
def test_first_to_seven_or_the_leader_at_the_time_limit(score, seconds, places):
    outcome = GAME.outcome(replace(GAME.start(), score=score, tick=seconds * TICKS))
    assert (outcome and outcome.places) == places


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_scores_against_itself_and_the_game_ends(level):
    referee = played(level, level, options="goals=1")
    assert referee.outcome.reason == "1 to 0 in goals"


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_keeps_to_its_speed(level):
    referee = played(level, "hard", options="seconds=10")
    tables = list(positions(referee.game, referee.steps))
    fastest = max(dist((0, 0), (table.strikers[0].vx, table.strikers[0].vy)) for table in tables)
    assert fastest == pytest.approx(find_game("airhockey").bot(level).speed, abs=0.75)  # whole points only


@pytest.mark.parametrize(("level", "delay"), [("easy", 36), ("expert", 15)])
def test_a_level_notices_a_shot_only_after_its_reaction_time(level, delay):
    def targets(vx):
        bot, referee = find_game("airhockey").bot(level), Referee(GAME, 0)
        ask = referee.ask(referee.waiting[0])
        pucks = [Disc(240, 60)] + [Disc(240 + vx * step, 60 + 8 * step, vx, 8) for step in range(40)]
        tables = [replace(ask.state, puck=puck, strikers=(Disc(240, 760), Disc(30, 90))) for puck in pucks]
        return [bot.choose(replace(ask, state=table)) for table in tables]

    same = [left == right for left, right in zip(targets(-0.5), targets(0.5), strict=True)]
    assert same.index(False) == 1 + delay


def test_a_stored_game_replays_exactly():
    referee = played("hard", "medium", options="seconds=60")
    stored = msgspec.json.decode(msgspec.json.encode(referee.steps))
    assert position(referee.game, stored) == referee.state


def test_the_physics_uses_no_function_whose_result_depends_on_the_machine():
    source = Path(physics.__file__).read_text()
    assert re.findall(r"^(?:from math )?import .*", source, re.MULTILINE) == ["from math import sqrt"]
    assert not re.search(r"\*\*|\bpow\(|\bsum\(", source)


def test_a_stronger_level_wins():
    assert played("hard", "easy").outcome.winner == 0
    assert played("easy", "hard").outcome.winner == 1


def test_a_bot_is_asked_the_same_whatever_target_is_pending():
    seen = set()
    for pending in ("0,400", "480,800"):
        referee = Referee(GAME, 0)
        referee.move(0, pending)
        ask = referee.ask(referee.waiting[0])
        seen.add((ask.state, tuple(ask.history), ask.rng.getstate()))
    assert len(seen) == 1


def test_equal_levels_reach_seven_goals_in_time():
    assert max(played("expert", "expert", seed=1).state.score) == 7


def test_keeping_in_line_with_the_puck_is_no_perfect_defence():
    class Supervisor:
        def choose(self, ask):
            return f"{round(ask.state.puck.x)},{LENGTH - 40}"

    loaded = find_game("airhockey:goals=1")
    assert Referee(loaded.game, 0).play_out([Supervisor(), loaded.bot("expert:reaction=0")]).winner == 1
