"""The workshop, as a student uses it."""

import re

import pytest
from browsing import click, rest

FIRST_FREE = {
    "py": 'def choose(request):\n    print("I see", len(request["legal"]))\n    return request["legal"][0]\n',
    "js": 'function choose({ legal }) {\n  console.log("I see", legal.length);\n  return legal[0];\n}',
}
FAULTS = [
    ("py", "def choose(request):\n    x = 1\n    return y\n", "bot.py:3: NameError", "3"),
    ("py", "\ndef choose(request)\n    return 1\n", "bot.py:2: SyntaxError", "2"),
    ("py", "def choose(request):\n    return choose(request)\n", "bot.py:2: RecursionError", "2"),
    ("py", "def choose(request):\n    return input()\n", "bot.py:2: EOFError", "2"),
    ("py", "def pick(request):\n    return 1\n", "it defines no function choose", None),
    ("py", "def choose(request):\n    return 9\n", '"9" is not legal', None),
    ("js", "function choose(request) {\n\n  return y;\n}", "bot.js:3: ReferenceError", "3"),
    ("js", "function choose(request) {\n  return 1 +* 2;\n}", "bot.js:2: SyntaxError", "2"),
    ("js", "const pick = () => 1;", "it defines no function choose", None),
    ("js", "module.exports = () => undefined;", '"undefined" is not legal', None),
]


@pytest.fixture(scope="module")
def tab(browser, site_host):
    tab = browser.new_context(reduced_motion="reduce").new_page()
    tab.set_default_timeout(120_000)
    tab.goto(f"{site_host.address}/workshop/")
    rest(tab)
    yield tab
    tab.context.close()


def write(tab, language, code):
    tab.select_option("#language", language)
    tab.fill("#code", code)


@pytest.mark.parametrize("language", FIRST_FREE)
def test_a_bot_gets_its_score_its_log_and_the_move_that_lost(tab, expect, language):
    write(tab, language, FIRST_FREE[language])
    tab.select_option("#rival", "hard")
    tab.click("#run")
    expect(tab.locator("#score")).to_contain_text("10 games against hard: 0 won", timeout=120_000)
    expect(tab.locator("#results [aria-pressed=true]")).to_have_text("L")
    expect(tab.locator("#log")).to_contain_text(re.compile("^Move (1: I see 9|2: I see 8)"))
    expect(tab.locator("#review")).to_contain_text(
        re.compile(r"your bot played \d, which turned a draw into a loss")
    )


@pytest.mark.parametrize("language", FIRST_FREE)
def test_a_person_plays_it_and_a_contest_takes_its_download(tab, expect, language, cli, tmp_path):
    write(tab, language, FIRST_FREE[language])
    before = tab.url
    tab.click("#face")
    expect(tab).not_to_have_url(before)
    click(tab, "0")
    expect(tab.locator("#moves button")).to_have_text(["0", "1"])
    expect(tab.locator("#speech")).to_have_text("I see 8")
    with tab.expect_download() as download:
        tab.click("#download")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert file.read_text() == FIRST_FREE[language]
    table = cli("match", "tictactoe", file, "random", "--games", 2, "--unconfined").stdout
    assert re.search(r"\d +bot .* none", table)  # no faults


LOGGING = """import logging
logging.basicConfig(level="INFO")
def choose(request):
    logging.info("hello")
    return request["legal"][0]
"""
BYTES = """import sys
def choose(request):
    sys.stderr.buffer.write("raw é".encode())
    return request["legal"][0]
"""
TREE = """function choose({ legal }) {
  const node = { wins: 0 };
  node.parent = node;
  console.log(node, [1n], new Set([2]));
  return legal[0];
}"""


@pytest.mark.parametrize(
    ("language", "code", "log"),
    [("py", LOGGING, "INFO:root:hello"), ("py", BYTES, "raw é"), ("js", TREE, '{wins, parent} ["1n"] [2]')],
)
def test_the_last_game_logs_whatever_a_bot_prints(tab, expect, language, code, log):
    write(tab, language, code)
    tab.click("#run")
    expect(tab.locator("#score")).to_contain_text("10 games", timeout=120_000)
    expect(tab.locator("#run")).to_have_text("Play 10 games")
    tab.locator("#results button").last.click()
    expect(tab.locator("#log")).to_contain_text(log)


@pytest.mark.parametrize(("language", "code", "message", "line"), FAULTS)
def test_a_fault_is_told_with_its_line(tab, expect, language, code, message, line):
    write(tab, language, code)
    tab.click("#run")
    expect(tab.locator("#fault")).to_contain_text(message)
    expect(tab.locator("#lines .problem")).to_have_text([line] if line else [])
    expect(tab.locator("#run")).to_have_text("Play 10 games")


@pytest.mark.parametrize(
    ("language", "code"),
    [("py", "def choose(request):\n    while True: print(1)"), ("js", "function choose() { for (;;); }")],
)
def test_an_endless_loop_is_stopped_and_the_next_bot_plays(tab, expect, language, code):
    write(tab, language, code)
    tab.click("#run")
    expect(tab.locator("#fault")).to_contain_text("took over 3 seconds to move, and was stopped")
    write(tab, language, FIRST_FREE[language])
    tab.click("#run")
    expect(tab.locator("#score")).to_contain_text("10 games", timeout=120_000)


def test_the_code_is_kept_and_no_link_brings_any(tab, site_host, expect):
    write(tab, "js", "// mine")
    write(tab, "py", "")
    tab.locator("#code").press_sequentially("def choose(request):\nreturn 4")
    tab.click("#face")
    click(tab, "0")
    expect(tab.locator("#moves button")).to_have_text(["0", "4"])
    code = "def+choose(r):return+8"
    tab.goto(f"{site_host.address}/workshop/tictactoe/?code={code}#code={code}&seat=entry:your+bot&seat=you")
    expect(tab.locator("#moves button")).to_have_text(["4"])
    expect(tab.locator("#code")).to_have_value("def choose(request):\n    return 4")
    tab.select_option("#language", "js")
    expect(tab.locator("#code")).to_have_value("// mine")
