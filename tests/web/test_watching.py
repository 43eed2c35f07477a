"""Contest pages, live and from a file, and the Core War viewer."""

import re
import shutil

from browsing import click

from matchyard.contest.arena.store import Results

LONG_NAME = "alphabeta:depth=1,longest=false,nodes=1000000000,seconds=1000.000000000001"


def test_standings_follow_a_run_keep_the_focus_and_say_when_they_stop(page, serving, tmp_path, cli, expect):
    (tmp_path / "contest.toml").write_text(f'game = "tictactoe"\nbuiltins = ["hard", "{LONG_NAME}"]\n')
    with serving(tmp_path) as (address, _):
        page.goto(f"{address}/contest/")
        expect(page.locator("h1")).to_have_text("Nothing here yet.")
        for games in (2, 6):
            cli("run", tmp_path, "--games", games, "--jobs", 1)
            expect(page.locator("#headline")).to_contain_text(f"tictactoe: {games} games")
            if games == 2:
                page.locator("#cross a[href]").first.focus()
        expect(page.locator("#cross a:focus")).to_have_count(1)
        expect(page.locator("#standings .interval")).to_have_count(2)
        expect(page.get_by_role("columnheader", name="Worst")).to_be_in_viewport(ratio=1)
        expect(page.locator("#frozen")).to_be_hidden()
    expect(page.locator("#frozen")).to_be_visible()


def test_the_focus_stays_on_its_two_entries_when_a_newcomer_moves_them(page, serving, tmp_path, cli, expect):
    def run(*bots):
        (tmp_path / "contest.toml").write_text(f'game = "tictactoe"\nseed = 1\nbuiltins = {list(bots)}\n')
        cli("run", tmp_path, "--games", 20, "--jobs", 1)

    run("easy", "random")
    with serving(tmp_path) as (address, _):
        page.goto(f"{address}/contest/")
        page.get_by_title("easy against random").focus()
        run("easy", "random", "perfect")
        expect(page.locator("#cross tbody th").first).to_have_text("perfect")
        expect(page.get_by_title("easy against random")).to_be_focused()


def test_a_replay_gives_the_losers_seat_before_the_blunder(page, server, contest, expect, markup):
    page.goto(f"{server}/contest/")
    expect(page.locator("#standings tbody th")).to_have_text(["hard", markup])
    page.locator("#cross a[href]").first.click()
    expect(page.locator("#verdict")).to_contain_text("turned a draw into a loss")
    expect(page.locator("#lead polygon")).to_have_count(2)
    blunder = int(re.findall(r"At move (\d+)", page.inner_text("#verdict"))[0]) - 1
    page.get_by_role("button", name="Show", exact=True).first.click()
    page.click("#forward")
    expect(page.locator("#detail")).to_contain_text(f"{markup} played")
    expect(page.locator("#detail pre")).to_have_text(markup)
    with Results.read(contest) as results:
        summary, record = results.game(int(re.findall(r"(\d+)\.html", page.url)[0]))
    page.click("#retry")
    expect(page.locator("#status")).to_have_text("Your move")
    expect(page.locator("#moves button")).to_have_text(record.moves[:blunder])
    expect(page.locator(f"#seat-{summary.names.index('hard')} :checked")).to_have_text("hard, as it was")


def test_a_forfeit_is_tried_again_against_the_version_that_played(page, serving, tmp_path, cli, expect):
    def enter(name, move):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "bot.toml").write_text('run = "sh bot.sh"')
        (tmp_path / name / "bot.sh").write_text(f"for move in {move}; do read request; echo $move; done")

    (tmp_path / "contest.toml").write_text('game = "tictactoe"\nmove_time = 5\n')
    enter("broken", "4 4")
    enter("rival", "8 7")
    cli("run", tmp_path, "--jobs", 1, "--unconfined")
    enter("rival", "6")
    with Results.read(tmp_path) as results:
        game = next(game for game, _, names in results.seatings() if names[0] == "broken")
    with serving(tmp_path, "--unconfined") as (address, _):
        page.goto(f"{address}/contest/games/{game}.html")
        page.click("#blame")
        page.click("#retry")
        expect(page.locator("#moves button")).to_have_text(["4", "8"])
        click(page, "0")  # the old version starts with 8, which is taken, and the new one would play 6
        expect(page.locator("#speech")).to_contain_text('"8" is not legal')
        expect(page.locator("#status")).to_have_text("You win: forfeit (illegal)")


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
    expect(page.locator("#lead polygon")).to_have_count(2)
    page.get_by_role("button", name="Try again", exact=True).first.click()
    expect(page.locator("#command")).to_have_text(
        re.compile(r"matchyard play 'tictactoe' --seat \d --moves '[\d ]+'")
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


def test_two_warriors_with_one_name_are_told_apart(page, tmp_path, cli, expect):
    name = "Silk Warrior, the Deluxe Edition"
    (tmp_path / "contest.toml").write_text('game = "corewar:hill=nano"\nrounds = 1\nseed = 1\n')
    (tmp_path / "old.red").write_text(f";name {name}\ndat 0\n")
    (tmp_path / "new.red").write_text(f";name {name}\njmp 0\n")
    cli("run", tmp_path, "--jobs", 1)
    cli("report", tmp_path, "-o", tmp_path / ".site")
    page.goto((tmp_path / ".site/index.html").as_uri())
    twins = [f"{name} (new)", f"{name} (old)"]
    for table in ("standings", "cross"):
        names = page.locator(f"#{table} tbody th span")
        expect(names).to_have_text(twins)
        assert names.evaluate_all("(all) => all.every((each) => each.scrollWidth <= each.clientWidth)")
    page.get_by_title(" against ".join(twins)).click()
    expect(page.locator(".games .won").first).to_have_text(twins[0])
    page.click("#last")
    expect(page.locator("#status")).to_have_text(f"{twins[0]} wins, 3 to 0")
    assert sorted(page.locator("#warriors b").all_text_contents()) == twins


def test_a_live_battle_leads_to_the_code_that_played(page, serving, hill, tmp_path, expect):
    folder = shutil.copytree(hill, tmp_path / "hill")
    with serving(folder) as (address, _):
        (folder / "short.red").write_text("jmp 0\n")
        page.goto(f"{address}/contest/games/1.html")
        page.get_by_role("link", name="Other rounds").click()
        expect(page.locator("#source-1")).to_have_value((hill / "short.red").read_text())
        expect(page.locator("#status")).to_have_text("The warriors are loaded")
