"""A game with hidden information, in a real browser."""

import json
from pathlib import Path

from browsing import click, moves, open_game, rest

KUHN = Path(__file__).parents[2] / "examples/kuhn-poker/game.py"
ODD = """
from matchyard import Choice, Game, Outcome

class Odd(Game, frozen=True):
    players: int = 3
    def start(self): return ""
    def turn(self, said): return Choice(len(said), ("a", "b"))
    def play(self, said, move): return said + move
    def outcome(self, said):
        return Outcome.by_points([each == "a" for each in said], "said a") if len(said) == 3 else None
    def observe(self, said, seat): return {"said": (True,) * len(said)}
"""


def test_a_page_gets_the_rivals_card_only_when_the_hand_is_over(serving, page, expect):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    with serving(KUHN) as (server, _):
        open_game(page, server, "kuhn", "medium", "you", moves="KQ bet")
        assert moves(page) == ""
        page.keyboard.press("Home")
        page.keyboard.press(" ")
        rest(page)
        marks = {shape.get("text") for each in received for shape in shapes(json.loads(each))}
        assert {"?", "Q"} <= marks
        assert "K" not in marks
        assert "KQ" not in "".join(received).replace(page.url.partition("#id=")[2], "")
        click(page, "call")
        expect(page.locator("#status")).to_contain_text("the higher card")
        assert moves(page) == "KQ bet call"
        expect(page.locator("#caption")).to_have_text("Points: medium 2, You -2")

        page.click("#rematch")
        expect(page.locator("#status")).to_have_text("Your move")
        dealt = page.url
        page.locator("#player-0 select").select_option("you")
        page.wait_for_url(lambda address: address != dealt)  # to take the other seat deals a new hand


def test_a_page_without_a_board_is_true_while_it_waits_and_at_the_end(serving, page, expect, tmp_path):
    (tmp_path / "odd.py").write_text(ODD)
    with serving(tmp_path / "odd.py") as (server, _):
        open_game(page, server, "odd", "guest", "you", "you")
        expect(page.locator("#status")).to_have_text("Waiting for the others")
        expect(page.locator("#pause")).to_be_disabled()
        page.goto("about:blank")
        open_game(page, server, "odd", "you", "you", "you", moves="a b")
        expect(page.locator("#board")).to_contain_text("said: [true, true]")
        click(page, "a")
        expect(page.locator("#status")).to_have_text("Player 1 and Player 3 share first place: said a")
        page.goto(server)
        expect(page.locator("#older a").first).to_contain_text("Player 1, Player 2, Player 3")


def shapes(update):
    return [shape for frame in update.get("view", {}).get("frames", []) for shape in frame["scene"]["shapes"]]
