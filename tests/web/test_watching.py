"""Contest pages, live and from a file, and the Core War viewer."""

import re
import shutil
from urllib.parse import unquote

from matchyard.arena.store import Results


def test_standings_follow_a_run(page, serving, tmp_path, cli, expect):
    (tmp_path / "contest.toml").write_text('game = "tictactoe"\nbuiltins = ["hard", "random"]\n')
    with serving(tmp_path) as (address, _):
        page.goto(f"{address}/contest/")
        expect(page.locator("h1")).to_have_text("Nothing here yet.")
        for games in (2, 6):
            cli("run", tmp_path, "--games", games, "--jobs", 1)
            expect(page.locator("#headline")).to_contain_text(f"tictactoe: {games} games")
        expect(page.locator("#standings .interval")).to_have_count(2)
        page.goto("about:blank")


def test_a_cell_opens_a_replay_that_can_be_taken_over(page, server, contest, expect, markup):
    page.goto(f"{server}/contest/")
    expect(page.locator("#standings tbody th")).to_have_text(["hard", markup])
    page.locator("#cross a[href]").first.click()
    expect(page.locator("#verdict")).to_contain_text("turned a draw into a loss")
    page.click("#blame")
    expect(page.locator("#detail")).to_contain_text(f"{markup} played")
    expect(page.locator("#detail pre")).to_have_text(markup)
    with Results.read(contest) as results:
        record = results.game(int(re.findall(r"(\d+)\.html", page.url)[0]))[1]
    page.fill("#scrubber", "2")
    page.click("#take-over")
    expect(page.locator("#status")).to_have_text("Your move")
    expect(page.locator("#moves button")).to_have_text(record.moves[:2])
    assert "seat=entry:hard" in unquote(page.url)


def test_a_static_replay_opens_from_a_file(page, contest, tmp_path, cli, expect):
    cli("report", contest, "-o", tmp_path / "the site", "--replays", 1)
    page.goto((tmp_path / "the site" / "index.html").as_uri())
    expect(page.locator("main")).to_contain_text("replays of 1 of the 2 games")
    page.locator("#cross a[href]").first.click()
    expect(page.locator("#verdict")).to_contain_text("(proven)")
    expect(page.locator(".games a")).to_have_count(1)
    page.select_option("#speed", "20")
    page.click("#toggle")
    expect(page.locator("#count")).to_have_text(re.compile(r"^(\d) / \1$"))
    expect(page.locator("#board [role=img]")).to_have_count(page.locator("#moves button").count())
    expect(page.locator("#detail")).to_contain_text(re.compile(r"hard played \d.* m?s"))
    page.fill("#scrubber", "1")
    page.click("#take-over")
    expect(page.locator("#command")).to_have_text(
        re.compile(r"matchyard play 'tictactoe' --seat 1 --moves '\d'")
    )


def test_a_static_battle_opens_from_a_file(page, hill, tmp_path, cli, expect, markup):
    cli("report", hill, "-o", tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    name = rf"{markup}</script>\u202e"  # with the control that reverses text spelt out
    expect(page.locator("#cross tbody th")).to_have_text([name, "Short"])
    page.locator("#cross a[href]").first.click()
    expect(page.locator("#status")).to_have_text("The warriors are loaded")
    page.click("#last")
    expect(page.locator("#status")).to_have_text(f"{name} wins, 3 to 0")
    expect(page.locator("#deaths")).to_contain_text("Short's line 4: dat 0")


def test_a_live_battle_leads_to_the_code_that_played(page, serving, hill, tmp_path, expect):
    folder = shutil.copytree(hill, tmp_path / "hill")
    with serving(folder) as (address, _):
        (folder / "short.red").write_text("jmp 0\n")
        page.goto(f"{address}/contest/games/1.html")
        page.get_by_role("link", name="Other rounds").click()
        expect(page.locator("#source-1")).to_have_value((hill / "short.red").read_text())
        expect(page.locator("#status")).to_have_text("The warriors are loaded")
