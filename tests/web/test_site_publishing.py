"""What `matchyard site` writes, and how that behaves on a host."""

import gzip
import os
import shutil
from pathlib import Path

import pytest
import static_site
from browsing import NIM, click, open_game, rest

from matchyard.core.errors import Mistake
from matchyard.site import downloads
from matchyard.site.writing import LISTING, files_in, replace_site

KUHN = Path(__file__).parents[2] / "examples/kuhn-poker/game.py"
INSTALLED = "() => navigator.serviceWorker.controller?.state === 'activated'"


def test_a_first_game_fetches_under_10_mb_and_only_from_its_own_folder(device, site_host, expect):
    tab, asked = device(service_workers="block"), []
    tab.context.on("request", lambda request: asked.append(request.url))
    site_host.asked.clear()
    tab.goto(f"{site_host.address}/play/connect4/")
    expect(tab.locator("#loading")).to_contain_text("Python")
    expect(tab.locator("#board .opening")).to_be_visible()
    click(tab, "Column 4")
    expect(tab.locator("#moves button")).to_have_count(2)
    expect(tab.locator("#seat-1 option", has_text="Other device")).to_have_count(0)
    assert [each for each in asked if not each.startswith((site_host.address, "blob:", "data:"))] == []
    files = [site_host.folder / path.removeprefix(f"{static_site.SUB_PATH}/") for path in {*site_host.asked}]
    assert sum(len(gzip.compress(each.read_bytes(), 6)) for each in files if each.is_file()) < 10e6


def test_it_works_offline_and_a_new_site_replaces_it_whole(device, write_site, site_host, tmp_path, expect):
    folder, tab = shutil.copytree(site_host.folder, tmp_path / "site"), device()
    with static_site.hosted(folder) as host:
        tab.goto(f"{host.address}/")
        tab.wait_for_function(INSTALLED)
        assert tab.context.new_cdp_session(tab).send("Page.getAppManifest")["errors"] == []
        host.folder = tmp_path / "nothing"
        tab.context.set_offline(True)
        open_game(tab, host.address, "ultimate", "hard", "you")
        expect(tab.locator("#moves button")).to_have_count(1)
        tab.context.set_offline(False)

        (tmp_path / "nim.py").write_text(NIM)
        host.folder = write_site(tmp_path / "nim.py", folder=folder)
        tab.goto(f"{host.address}/")
        tab.evaluate(
            "navigator.serviceWorker.ready.then((each) => void each.update())"
        )  # a browser waits a little
        tab.get_by_role("link", name="Nim").click()
        click(tab, "1")
        expect(tab.locator("#moves button")).to_have_count(2)
        kept = tab.evaluate(
            "async () => (await (await caches.open((await caches.keys())[0])).keys()).map((it) => it.url)"
        )
    paths = [each.removeprefix(f"{host.address}/").partition("?")[0] for each in kept]
    assert len(paths) == len({*paths})
    assert {*paths} < files_in(folder).keys()
    assert not any("numpy" in each or "bitbully" in each for each in paths)


def test_the_large_packages_can_be_kept_for_offline_play(device, site_host, tmp_path, expect):
    tab = device()
    with static_site.hosted(site_host.folder) as host:
        tab.goto(f"{host.address}/")
        tab.click("#offline")
        expect(tab.locator("#news")).to_have_text("Every game and bot now works offline.")
        host.folder = tmp_path
        open_game(tab, host.address, "connect4", "perfect", "you")
        expect(tab.locator("#moves button")).to_have_text(["4"])


def test_a_contest_keeps_its_secrets_and_a_replay_is_tried_again(page, write_site, contest, expect, markup):
    folder = write_site(contest)
    for path, content in files_in(folder).items():
        content = gzip.decompress(content) if path.endswith(".pack") else content
        for private in (contest.parent, Path(__file__).parents[2], "json.loads(line)"):
            assert str(private).encode() not in content, path
    with static_site.hosted(folder) as host:
        page.goto(f"{host.address}/")
        wide = page.viewport_size
        for width in (320, 390, 430, 520, 600, 700):
            page.set_viewport_size({"width": width, "height": 700})
            last, button = (page.locator(each).last.bounding_box() for each in ("header nav a", "#theme"))
            assert last["x"] + last["width"] <= button["x"] <= width - button["width"], width
        page.set_viewport_size(wide)
        page.get_by_role("link", name="Contest", exact=True).click()
        expect(page.locator("#standings tbody th")).to_have_text(["hard", markup])
        page.locator("#cross a[href]").first.click()
        page.get_by_role("button", name="Show", exact=True).first.click()
        page.click("#forward")
        expect(page.locator("#detail")).to_contain_text(f"{markup} played")
        expect(page.locator("#detail pre")).to_have_count(0)
        page.click("#retry")
        expect(page.locator("#status")).to_have_text("Your move")
        assert {page.input_value(f"#seat-{seat}") for seat in (0, 1)} == {"you", "hard"}
        expect(page.locator("#problem")).to_be_hidden()


def test_a_game_of_ones_own_with_secrets_and_a_file_beside_it(page, write_site, tmp_path, expect):
    (tmp_path / "my game.py").write_text(f"{KUHN.read_text()}\nimport beside\n")
    (tmp_path / "beside.py").write_text("")
    with static_site.hosted(write_site(tmp_path / "my game.py")) as host:
        open_game(page, host.address, "kuhn", "medium", "you", moves="KQ bet")
        click(page, "call")
        expect(page.locator("#status")).to_contain_text("the higher card")
        rest(page)


def test_a_network_for_a_game_of_ones_own_outlasts_a_reload(page, write_site, tmp_path, expect):
    (tmp_path / "nim.py").write_text(NIM)
    with static_site.hosted(write_site(tmp_path / "nim.py")) as host:
        page.goto(f"{host.address}/learn/nim/")
        rest(page)
        page.select_option("#learner", "network")
        expect(page.locator("#worst")).to_contain_text("It knows nothing yet")
        page.select_option("#seconds", "2")
        page.click("#train")
        expect(page.locator("#learnt")).not_to_have_text("0 games")
        expect(page.locator("#train")).to_have_text("Train")
        learnt = page.inner_text("#learnt")
        page.reload()
        expect(page.locator("#learnt")).to_have_text(learnt)


def test_an_old_browser_and_a_broken_upload_are_told_plainly(browser, site_host, expect):
    tab = browser.new_page(service_workers="block")
    tab.route("**/*-matchyard.pack", lambda route: route.fulfill(status=404))
    tab.goto(f"{site_host.address}/play/tictactoe/")
    expect(tab.locator("#problem")).to_contain_text("Python could not be fetched")
    tab.add_init_script("delete WebAssembly.Tag")
    tab.goto(f"{site_host.address}/")
    expect(tab.locator("#trouble")).to_contain_text("This browser is too old")
    tab.close()


def test_it_has_the_licence_of_all_that_it_ships(site_host):
    text = (site_host.folder / "licences.txt").read_text("utf-8")
    for part in (
        "Mozilla Public License",
        "PYTHON SOFTWARE FOUNDATION LICENSE",
        "Emscripten",
        "NumPy",
        "msgspec-",
        "platformdirs-",
        "bitbully",
    ):
        assert part in text


def test_missing_tools_are_named_with_the_way_to_get_them(cli, tmp_path):
    said = cli("site", "-o", tmp_path / "site", status=1, env=os.environ | {"PATH": str(tmp_path)}).stderr
    assert "emcc: Install Emscripten" in said
    assert "npm: Install Node.js" in said
    assert not (tmp_path / "site").exists()


def test_a_download_with_another_hash_is_refused_and_not_kept(monkeypatch):
    monkeypatch.setattr(downloads, "run", lambda *_, folder: (folder / "a.whl").write_text("changed"))
    for _ in range(2):
        with pytest.raises(Mistake, match="so it is not used"):
            downloads.wheel(downloads.MSGSPEC)


def test_a_site_replaces_the_one_before_and_nobody_elses_files(tmp_path):
    site = tmp_path / "site"
    replace_site(site, {"index.html": b"1", "old/deep/page.html": b"1"})
    for path in (site / "CNAME", site / "mine.html", tmp_path / "outside"):
        path.write_text("mine")
    (site / LISTING).write_text((site / LISTING).read_text() + "\n../outside")
    with pytest.raises(Mistake, match=r"mine\.html: this is not from an earlier site"):
        replace_site(site, {"index.html": b"2", "mine.html": b"2"})
    assert (site / "index.html").read_text() == "1"
    replace_site(site, {"index.html": b"2"})
    assert {each.name for each in site.iterdir()} == {"CNAME", "mine.html", "index.html", LISTING}
    assert (tmp_path / "outside").exists()
