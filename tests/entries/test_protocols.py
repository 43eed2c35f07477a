"""Programs in each protocol, and in every kind of game."""

import json
import os
import shutil
from pathlib import Path

import pytest

from matchyard import find_game
from matchyard.contest import protocols
from matchyard.contest.entries.entry import Limits
from matchyard.contest.entries.players import seat_player
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.experiments.checker import check_program
from matchyard.contest.formats.base import Terms
from matchyard.contest.formats.game import GameFormat
from matchyard.core.errors import Mistake
from matchyard.core.referee import Referee

LISTED = """
from matchyard.contest.protocols import Protocol

class Listed(Protocol):
    def plays(self, loaded): return True
    def request(self, loaded, ask, told): return [" ".join(ask.legal)]
    def move(self, loaded, reply): return reply

protocol = Listed()
"""
ECHO = "print(line.strip(), file=sys.stderr)"


def test_a_request_has_the_steps_since_the_last_one(yard):
    yard.contest(builtins=[], games=1, move_time=2)
    yard.bot("ann", ECHO)
    yard.bot("ben")
    yard.run()
    first, second, *_ = map(json.loads, yard.logs())
    assert (first["moves"], first["legal"]) == ([], list("012345678"))
    assert second == {
        "game": "tictactoe",
        "seat": 0,
        "state": {"cells": "XO-------", "seat": 0},
        "moves": ["0", "1"],
        "legal": list("2345678"),
        "seconds": 2.0,
        "options": {},
    }


def test_a_request_tells_the_games_options(yard):
    yard.bot("ann", ECHO)
    told = []
    for game in ("wild", "wild:misere=true"):
        yard.forget()
        yard.contest(game=game, games=1)
        yard.run()
        told.append(json.loads(yard.logs()[0])["options"])
    assert told == [{"misere": False}, {"misere": True}]


def test_a_new_protocol_is_one_new_file(bench, monkeypatch):
    shutil.copytree(protocols.__path__[0], "protocols")
    bench.write("protocols/listed.py", LISTED)
    monkeypatch.setattr(protocols, "__path__", [os.path.abspath("protocols")])
    bench.program("bot", "while True: print(input().split()[-1], flush=True)", protocol="Listed")
    checkup = check_program(read_entry_path(Path("bot")), GameFormat(find_game("tictactoe")), Terms())
    assert (checkup.problem, checkup.moves > 4) == (None, True)


def test_the_second_seat_does_not_see_the_first_seats_throw(yard):
    yard.contest(game="rps:throws=3", builtins=[], games=1)
    yard.bot("ann", "move = 'scissors'")
    yard.bot("ben", ECHO)
    yard.run()
    assert [json.loads(log)["moves"] for log in yard.logs()] == [[], ["scissors rock"], ["scissors rock"]]
    assert "scissors" not in json.dumps(json.loads(yard.logs()[0])["state"])


def test_air_hockey_gives_bounds_for_its_moves(yard):
    yard.contest(game="airhockey:goals=1,seconds=10", builtins=["easy"])
    code = """
    import json, sys
    for line in sys.stdin:
        legal = json.loads(line)["legal"]
        print(f"{legal['x'][0]},{legal['y'][1]}", flush=True)
    """
    yard.program("corner", "python3 bot.py", {"bot.py": code})
    assert yard.faults("corner") == {}


@pytest.mark.parametrize("players", [3, 4])
def test_a_faulty_ludo_entry_comes_last_while_the_others_play_on(yard, players):
    yard.contest(game="ludo", builtins=["random", "easy"][: players - 2])
    yard.bot("steady")
    yard.bot("quits", "sys.exit(1)")
    result = yard.run()
    last = result["standings"][-1]
    assert (result["games"], last["name"], last["faults"]["crash"], last["points"]) == (
        players,
        "quits",
        players,
        0,
    )
    assert all(sorted(record.outcome.places) == [*range(1, players + 1)] for record in yard.records())


@pytest.mark.parametrize(
    ("game", "seconds", "fault"),
    [
        ("ultimate:rules=codingame", 0.5, None),
        ("ultimate:rules=codingame", 1.2, "timeout"),
        ("ultimate", 1.2, None),
    ],
)
def test_codingames_rules_and_protocol_give_a_first_move_one_second(bench, game, seconds, fault):
    code = f"import time\nwhile time.process_time() < {seconds}: pass\nprint('4 4', flush=True)\ninput()"
    bench.program("bot", code, protocol="codingame")
    loaded = find_game(game)
    referee = Referee(loaded.game, 0)
    with seat_player(read_entry_path(Path("bot")), loaded, Limits(0.1)) as player:
        answer = player.answer(referee.ask(referee.waiting[0]))
    assert (answer.fault and answer.fault.kind) == fault


@pytest.mark.parametrize(
    ("line", "advice"),
    [("move_time = 0,5", "decimal point"), ("move_time = 2s", "no unit"), ("game = rps", "straight quotes")],
)
@pytest.mark.parametrize("end", ["", "\r\nseed = 7\r\n"])
def test_a_line_that_is_not_toml_gets_advice_that_fits(bench, line, advice, end):
    bench.write("bot/bot.toml", f"# cup\n{line}{end}")
    with pytest.raises(Mistake, match=f"bot.toml:2: not valid TOML.*{advice}"):
        read_entry_path(Path("bot"))
