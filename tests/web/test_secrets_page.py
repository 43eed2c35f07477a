"""A game with hidden information, in a real browser."""

import json
from pathlib import Path

from browsing import click, moves, open_game, rest

KUHN = Path(__file__).parents[2] / "examples/kuhn-poker/game.py"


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

        page.click("#rematch")
        expect(page.locator("#status")).to_have_text("Your move")
        dealt = page.url
        page.locator("#player-0 select").select_option("you")
        page.wait_for_url(lambda address: address != dealt)  # to take the other seat deals a new hand


def shapes(update):
    return [shape for frame in update.get("view", {}).get("frames", []) for shape in frame["scene"]["shapes"]]
