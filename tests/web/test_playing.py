"""Games in a real browser, by real clicks."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from matchyard.catalog import find_game, game_names
from matchyard.core.moves import positions, read_moves

NIM = '''
from matchyard.core.game import Choice, Game
from matchyard.core.outcome import Outcome

class Nim(Game, frozen=True):
    """Take one to three sticks. Whoever takes the last one wins."""
    sticks: int = 5
    def start(self): return (self.sticks, 0)
    def turn(self, pile): return Choice(pile[1], ("1", "2", "3")[: pile[0]])
    def play(self, pile, move): return (pile[0] - int(move), 1 - pile[1])
    def outcome(self, pile): return None if pile[0] else Outcome.win(1 - pile[1], "took the last stick")
'''


@pytest.fixture
def sit(page, server):
    def open_game(name, *seats, **address):
        page.goto(f"{server}/play/{name}#{urlencode({'seed': 1, 'seat': seats, **address}, doseq=True)}")
        page.wait_for_selector("[data-phase=rest]")

    return open_game


def moves(page):
    """As the address has them."""
    return parse_qs(urlsplit(page.evaluate("location.href")).fragment).get("moves", [""])[0]


def click(page, *labels):
    for label in labels:
        page.locator(".targets").get_by_role("button", name=re.compile(f"^{label}(:|$)")).click()


@pytest.mark.parametrize("name", [name for name in game_names() if not find_game(name).definition.ticks])
def test_a_click_plays_and_the_bot_answers(page, sit, expect, name):
    game = find_game(name)
    opening = "6" if name == "ludo" else ""
    sit(name, "you", "easy", moves=opening)
    targets = page.locator(".targets [role=button]")
    targets.first.click()
    if name == "quantum":
        targets.last.click()
    if name == "ludo":  # a six rolls again
        expect(page.locator("#moves button").nth(2)).to_be_attached()
    else:
        expect(page.locator("#moves button")).to_have_count(1 if name == "rps" else 2)
    page.wait_for_selector("[data-phase=rest]")
    assert read_moves(game.game, moves(page))[len(opening) :]
    expect(page.locator("#problem")).to_be_hidden()


@pytest.mark.parametrize(
    ("name", "clicks", "played", "result"),
    [
        ("tictactoe", "0,3,1,4,2", "0 3 1 4 2", "X wins: three in a row"),
        (
            "connect4",
            ",".join(f"Column {each}" for each in "1212121"),
            "1 2 1 2 1 2 1",
            "X wins: four in a row",
        ),
        ("wild", "Write O,0,1,Write X,8,Write O,2", "O0 O1 X8 O2", "Player 2 wins: three in a row"),
        ("scrabble", "8,2,1,3,6", "8 2 1 3 6", "X wins: 1 + 6 + 8 = 15"),
        ("quantum", "0,1,1,0,1", "0+1 0+1 !1", "X to move"),
    ],
)
def test_two_people_play_by_clicks(page, sit, expect, name, clicks, played, result):
    sit(name, "you", "you")
    for label in clicks.split(","):
        click(page, label)
        page.wait_for_selector("[data-phase=rest]")
    expect(page.locator("#status")).to_have_text(result)
    assert moves(page) == played


def test_hint_undo_reload_and_rematch(page, sit, expect):
    sit("tictactoe", "you", "hard", moves="0 3 1 4")
    page.click("#hint")
    expect(page.locator(".hinted")).to_have_attribute("aria-label", "2")
    click(page, "8")
    expect(page.locator("#status")).to_have_text("O wins: three in a row")
    page.reload()
    expect(page.locator("#moves button")).to_have_text(list("031485"))
    page.click("#undo")
    expect(page.locator("#moves [aria-current]")).to_have_text("4")
    click(page, "2")
    expect(page.locator("#status")).to_have_text("You win: three in a row")
    page.click("#first")
    expect(page.get_by_role("img", name="X on 0")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("img", name="X on 0")).to_have_count(1)
    page.click("#rematch")
    expect(page.locator("#moves button")).to_have_count(0)


def test_options_seats_and_the_keyboard(page, sit, expect):
    sit("cube")
    page.fill("#option-size", "4")
    page.keyboard.press("Tab")
    expect(page.locator(".targets [role=button]")).to_have_count(64)
    page.select_option("#seat-1", "you")
    expect(page.locator("#status")).to_have_text("X to move")
    page.locator("summary").press("Tab")
    page.keyboard.press("ArrowDown")
    for _ in range(12):
        page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("O to move")
    assert int(moves(page)) < 4


def test_a_new_option_keeps_the_players(page, sit, expect):
    sit("airhockey:goals=3", "you", "beginner")
    expect(page.locator("#option-goals")).to_have_value("3")
    page.fill("#option-goals", "5")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("goals%3D5"))
    expect(page.locator("#seat-1")).to_have_value("beginner")


def test_a_bad_address_says_so_and_keeps_what_it_can(page, sit, expect):
    sit("tictactoe", "you", "nobody", moves="4 0")
    expect(page.locator("#problem")).to_contain_text('"nobody" cannot play this game')
    assert moves(page) == "4 0"
    sit("wild", moves="X4 X4", options="misere=true")
    expect(page.locator("#problem")).to_contain_text('move 2, "X4", is not legal')
    expect(page.locator("#option-misere")).to_have_value("true")
    assert moves(page) == ""


def test_a_refusal_or_a_lost_server_leaves_the_game_as_it_was(page, serving, tmp_path, expect):
    (tmp_path / "nim.py").write_text(NIM)
    with serving(tmp_path / "nim.py") as (address, _):
        page.goto(f"{address}/play/nim#seat=you&seat=you")
        click(page, "2")
        page.wait_for_selector("[data-phase=rest]")
        page.fill("#option-sticks", "99999")
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text("cannot set sticks")
        expect(page.locator("#option-sticks")).to_have_value("5")
        click(page, "3")
        expect(page.locator("#status")).to_have_text("Player 2 wins: took the last stick")
    expect(page.locator("#problem")).to_contain_text("The server has gone")
    page.click("#rematch")
    expect(page.locator("#game")).to_have_attribute("data-phase", "rest")
    expect(page.locator("#problem")).to_contain_text("The server has gone")


def test_the_search_controls(page, sit, expect):
    sit("cube")
    page.fill("#depth", "7")
    page.check("#heat")
    # Only the centre wins in 7, and every other opening is not lost before ply 10.
    expect(page.locator(".targets [aria-label$=': W7']")).to_have_attribute(
        "aria-label", re.compile("2, .*2, .*2")
    )
    expect(page.locator("#legend")).to_contain_text("Chance for O")
    for figure in ("nodes", "cutoffs", "hits", "time"):
        expect(page.locator(f"#{figure}")).to_have_text(re.compile("[1-9]"))
    page.uncheck("#heat")
    page.uncheck("#respond")
    page.click("#next")
    expect(page.locator("#status")).to_have_text("O to move")
    assert moves(page) == "13"
    page.fill("#depth", "1")
    page.click("#analyse")
    expect(page.locator("#nodes")).to_have_text("26")
    page.check("#respond")
    expect(page.locator("#moves button")).to_have_count(2)


def test_optimising_for_length_passes_up_a_win(page, sit, expect):
    sit("tictactoe", "you", "you", moves="0 3 1 4")
    page.check("#longest")
    page.click("#next")
    expect(page.locator("#status")).to_have_text("O to move")
    page.click("#oppose")
    expect(page.locator("#seat-1")).to_have_value("alphabeta")
    expect(page.locator("#status")).to_have_text("Your move")  # the slider's search has passed up its win too


def test_a_long_search_stalls_no_other_tab_and_can_be_stopped(page, sit, server, expect):
    sit("sos", options="size=10")
    page.fill("#depth", "16")
    page.click("#analyse")
    other = page.context.new_page()
    other.goto(f"{server}/play/tictactoe")
    click(other, "4")
    expect(other.locator("#moves button")).to_have_count(2)
    expect(page.locator("#game")).to_have_attribute("data-phase", "thinking")
    page.click("#pause")
    page.wait_for_selector("[data-phase=rest]")


def test_rock_paper_scissors_shows_the_habit(page, sit, expect):
    sit("rps", "you", "hard", moves="rock rock " * 5)
    click(page, "rock")
    expect(page.locator("#remark-1")).to_have_text("After rock, rock you threw rock 3 times in 3.")
    expect(page.locator("#caption")).to_contain_text("Rock against paper.")


def test_a_finger_and_the_mouse_share_air_hockey_and_score(page, sit, expect):
    def on_screen(*point):
        matrix = "document.querySelector('.scene').getScreenCTM()"
        found = page.evaluate(f"(p) => new DOMPoint(...p).matrixTransform({matrix}).toJSON()", point)
        return {"x": found["x"], "y": found["y"]}

    sit("airhockey", "you", "you", options="goals=1")
    page.click("#start")
    page.wait_for_selector("[data-phase=thinking]")
    screen = page.context.new_cdp_session(page)
    for kind, point in (("touchStart", (240, 80)), ("touchMove", (60, 200))):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [on_screen(*point)]})
    page.mouse.move(**on_screen(240, 720))
    page.mouse.move(**on_screen(240, 500))
    expect(page.locator("#status")).to_contain_text("Bottom wins: 1 to 0")


def test_air_hockey_against_a_bot_pauses_and_survives_a_reload(page, sit, expect):
    shot = "240,400 60,200 "  # at an open goal
    states = positions(find_game("airhockey").game, [shot] * 300)
    sit("airhockey", "easy", "hard", moves=shot * next(state.tick for state in states if state.pause))
    clock = page.inner_text("#caption")
    page.click("#start")
    expect(page.locator("#remark-1")).to_contain_text("I serve")
    expect(page.locator("#caption")).not_to_have_text(clock)
    page.keyboard.press("Space")
    expect(page.locator("#start")).to_be_visible()
    picture = page.locator(".scene").inner_html()
    page.reload()
    expect(page.locator("#start")).to_have_text("Go on")
    assert sorted(re.findall("translate[^;]*", page.locator(".scene").inner_html())) == sorted(
        re.findall("translate[^;]*", picture)
    )


def test_an_entry_takes_a_seat_and_its_log_stays_text(page, sit, expect, markup):
    sit("tictactoe", "you", f"entry:{markup}")
    click(page, "0")
    expect(page.locator("#remark-1")).to_have_text(markup)
    expect(page.locator("#moves button")).to_have_text(["0", "1"])


def test_a_game_with_no_board_needs_no_javascript(page, serving, tmp_path, expect):
    (tmp_path / "my game.py").write_text(NIM)
    with serving(tmp_path / "my game.py") as (address, _):
        page.goto(address)
        expect(page.locator(".picture svg")).to_have_count(len(game_names()) + 3)
        page.get_by_role("link", name="Nim").click()
        click(page, "1")
        expect(page.locator("#moves button")).to_have_count(2)
        page.click("#next")
        expect(page.locator("#status")).to_have_text("You win: took the last stick")


def test_the_learner_trains_shows_its_beads_and_learns_from_a_person(page, server, expect):
    page.goto(f"{server}/learn/tictactoe")
    expect(page.locator("#learnt")).to_have_text("0 games")
    expect(page.locator(".targets text")).to_have_text(["4"] * 9)
    page.click("#hint")
    expect(page.locator(".hinted text")).to_have_text("4")
    page.select_option("#games", "100")
    page.click("#train")
    expect(page.locator("#learnt")).to_have_text("100 games")
    page.reload()
    expect(page.locator("#learnt")).to_have_text("100 games")
    assert len(page.locator("#curve polyline").last.get_attribute("points").split()) > 3
    while "Your move" in page.wait_for_selector("[data-phase=rest] #status").inner_text():
        page.locator(".targets [role=button]").first.click()
    page.click("#rematch")
    expect(page.locator("#learnt")).to_have_text("101 games")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#forget")
    expect(page.locator("#learnt")).to_have_text("0 games")


def test_the_theme_is_kept(page, server):
    page.goto(server)
    light = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    page.click("#theme")
    page.reload()
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") != light
