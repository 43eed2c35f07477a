"""Every route of an open contest, as each kind of visitor, against the real command."""

import base64
import json
import os
import re
import subprocess
import zlib
from types import SimpleNamespace

import pytest
from contest_folder import Yard
from open_contest import DWARF, FIRST, IMP, LAST, Hosted, Server, accept_unchecked

from matchyard.contest.arena.store import Results
from matchyard.contest.hosting import entrants, intake, submissions, unrated
from matchyard.contest.hosting.registry import HOST, Registry
from matchyard.web.host.app import doors
from matchyard.web.host.replays import Replays

# It passes its check, and plays an illegal move if its rival answers its first move in the last cell.
SECRETIVE = """# SECRET source
seen = []
def choose(request):
    print("SECRET log")
    seen.append(legal := request["legal"])
    return "SECRET" if len(legal) == 7 and seen[0][-1] not in legal else legal[0]
"""
ENTRY, VERSION = "/entries/{entry:id}", "/entries/{entry:id}/versions/{version:id}"
# The status for nobody, for a revoked token and for a rival, when the address is about Ada's things.
EXPECTED = {
    ("GET", "/"): (200, 200, 200),
    ("GET", "/rules"): (200, 200, 200),
    ("GET", "/files/{name}"): (200, 200, 200),
    ("GET", ENTRY): (200, 200, 200),
    ("GET", f"{VERSION}/source"): (403, 403, 403),
    ("GET", "/games/{game:id}.html"): (200, 200, 200),
    ("GET", "/games/{game:id}.json"): (200, 200, 200),
    ("GET", "/api/standings"): (200, 200, 200),
    ("GET", "/join"): (200, 200, 200),
    ("POST", "/join"): (401, 401, 401),
    ("POST", "/signup"): (403, 403, 403),
    ("GET", "/welcome"): (401, 401, 303),
    ("POST", "/leave"): (303, 303, 303),
    ("GET", "/me"): (401, 401, 200),
    ("POST", "/me"): (401, 401, 409),
    ("POST", "/api/entries"): (401, 401, 422),
    ("GET", f"/api{VERSION}"): (401, 401, 403),
    ("GET", VERSION): (401, 401, 403),
    ("GET", f"{VERSION}/build.log"): (401, 401, 403),
    ("POST", f"{ENTRY}/unrated"): (401, 401, 403),
    ("POST", "/manage/extend"): (401, 401, 403),
    ("POST", "/manage/submit"): (401, 401, 403),
    ("POST", f"{VERSION}/restore"): (401, 401, 403),
    ("POST", f"{ENTRY}/withdraw"): (401, 401, 403),
    ("GET", "/manage"): (401, 401, 403),
    ("GET", "/manage/marks.csv"): (401, 401, 403),
    ("POST", "/manage/state"): (401, 401, 403),
    ("POST", "/manage/invite"): (401, 401, 403),
    ("POST", "/manage/entrants/{entrant:id}/revoke"): (401, 401, 403),
    ("POST", "/manage/entrants/{entrant:id}/renew"): (401, 401, 403),
    ("POST", f"/manage{ENTRY}/remove"): (401, 401, 403),
    ("POST", f"/manage{ENTRY}/let-back"): (401, 401, 403),
}
FORM = {"name": "Ada", "names": "Eve", "action": "close", "code": FIRST, "language": ".py", "token": "0" * 40}


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """Ada has lost a game to Bob by a fault. Her earlier token is revoked."""
    folder = tmp_path_factory.mktemp("open") / "the cup"
    folder.mkdir()
    with Registry.open(folder) as registry:
        hosted = Hosted(registry)
        hosted.settings("publish_sources = true\ndeadline = 2999-01-01T00:00:00Z", move_time=5)
        revoked = entrants.add(registry, "Ada").token
        assert hosted.submit("Ada", SECRETIVE).accepted
        assert hosted.submit("Bob", LAST).accepted
        hosted.play()
        game = next(at for at, each in enumerate(hosted.stored(), 1) if each.faults)
        tokens = {
            name: entrants.renew(registry, hosted.entrant(name).id).token for name in ("Ada", "Bob", "Cy")
        }
        tokens |= {"host": entrants.renew(registry, HOST).token, "revoked": revoked}
        ada = hosted.entry("Ada")
        parts = {"entry": ada.id, "entrant": ada.entrant, "version": 1, "game": game, "name": "bot.py"}
        with Server(folder) as server:
            yield SimpleNamespace(hosted=hosted, server=server, ask=server.ask, tokens=tokens, parts=parts)
        assert not any(token in server.printed + server.log.read_text() for token in tokens.values())


def address(cup, path):
    return path.replace(":id", "").format(**cup.parts)


def unpacked(text):
    """A page with the data that is packed into it for its script."""
    films = re.findall(r'type="text/plain">([^<]+)<', text)
    return text + "".join(zlib.decompress(base64.b64decode(film)).decode() for film in films)


def everything(registry):
    return [
        registry.execute(f"SELECT * FROM {table}").fetchall()
        for table in ("entrants", "entries", "submissions", "unrated")
    ]


def test_the_table_has_every_route(tmp_path):
    assert {(door.method, door.path) for door in doors(Replays(tmp_path))} == EXPECTED.keys()


@pytest.mark.parametrize(("method", "path"), EXPECTED)
def test_no_route_shows_or_changes_what_is_anothers(cup, method, path):
    registry = cup.hosted.registry
    before, state = everything(registry), registry.state()
    with Results.read(cup.hosted.folder) as results:
        seeds = [str(results.plan.seed), str(state.seed)]
    cookie = {"origin": cup.server.url}
    for who, status in zip((None, "revoked", "Bob"), EXPECTED[method, path], strict=True):
        token, body = cup.tokens.get(who), FORM if method == "POST" else None
        for reply in (
            cup.ask(method, address(cup, path), token, body),
            cup.ask(method, address(cup, path), None, body, **cookie, cookie=f"{state.cookie}={token or ''}"),
        ):
            assert reply.status == status, (who, reply.text)
            for secret in ("SECRET", str(cup.hosted.folder), *seeds, *cup.tokens.values()):
                assert secret not in unpacked(reply.text)
            assert "default-src 'self'" in reply.headers["content-security-policy"]
    assert (everything(registry), registry.state()) == (before, state)


@pytest.mark.parametrize("who", ["Ada", "host"])
def test_the_owner_and_the_host_see_the_source_the_log_and_the_review(cup, who):
    def seen(path):
        return unpacked(cup.ask("GET", address(cup, path), cup.tokens[who]).text)

    assert seen(f"{VERSION}/source") == SECRETIVE
    assert "SECRET log" in seen("/games/{game}.html")
    assert "SECRET" in json.loads(seen("/games/{game}.json"))["verdict"]["text"]
    assert "OK in" in seen(VERSION)


@pytest.mark.parametrize("path", [path for method, path in EXPECTED if method == "POST"])
def test_a_form_from_another_site_is_refused(cup, path):
    cookie = f"{cup.hosted.registry.state().cookie}={cup.tokens['host']}"
    for origin in ({"origin": "http://127.0.0.1:1"}, {"origin": "null"}, {}):
        assert cup.ask("POST", address(cup, path), None, FORM, cookie=cookie, **origin).status == 403


def test_another_name_for_the_server_and_free_play_are_refused(cup):
    assert cup.ask("GET", "/", host="rebound.example").status == 400
    paths = [
        "/play/tictactoe",
        "/channel/game",
        "/corewar",
        "/files/..%2Fentrants.sqlite",
        "/games/999999.html",
    ]
    for path in [*paths, f"/entries/{'9' * 30}", "/entries/77", "/games/0.json"]:
        assert cup.ask("GET", path).status == 404, path


def test_an_unchanged_page_is_not_sent_again_but_one_for_another_viewer_is(cup):
    def tag(path, who=None):
        return cup.ask("GET", path, cup.tokens.get(who)).headers["etag"]

    Yard.until(lambda: cup.ask("GET", "/", if_none_match=tag("/")).status == 304)
    assert cup.ask("GET", "/me", cup.tokens["Bob"], if_none_match=tag("/me", "Ada")).status == 200


def test_a_link_of_someone_else_does_not_sign_one_in_unasked(cup):
    name, origin = cup.hosted.registry.state().cookie, cup.server.url
    form = {"token": cup.tokens["Bob"]}
    asked = cup.ask("POST", "/join", None, form, origin=origin, cookie=f"{name}={cup.tokens['Ada']}")
    assert (asked.status, asked.headers["set-cookie"]) == (200, None)
    assert "HttpOnly" in cup.ask("POST", "/join", None, form, origin=origin).headers["set-cookie"]


def test_uploads_are_limited_in_size_and_rate(cup):
    token, size = cup.tokens["Cy"], submissions.MAX_UPLOAD + 2**20
    kind = {"content_type": "multipart/form-data; boundary=x"}
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    assert cup.ask("POST", "/api/entries", token, head + bytes(size), **kind).status == 413
    assert cup.ask("POST", "/api/entries", token, iter([head, bytes(size)]), **kind).status == 413
    assert cup.ask("POST", "/api/entries", token, b"no form at all", **kind).status == 400
    statuses = [cup.ask("POST", "/api/entries", token, {}).status for _ in range(12)]
    assert statuses == [422] * 7 + [429] * 5


def test_a_hill_by_sign_up_submit_and_curl(hosted, cli, tmp_path):
    hosted.settings('signup = "anyone"\nsize = 5', game="corewar:hill=nano", rounds=5)
    (tmp_path / "imp.red").write_text(IMP)
    (tmp_path / "wrong.red").write_text("not redcode")
    (hosted.folder / "handouts").mkdir()
    (hosted.folder / "handouts/rules.md").write_text("Be <b>kind</b>.")
    with Server(hosted.folder) as server:
        assert "Be &lt;b&gt;kind" in server.ask("GET", "/rules").text
        token = re.search(r"#(\w{40})", server.ask("POST", "/signup", body={"name": "Zoë"}).text)[1]
        assert server.ask("POST", "/signup", body={"name": "ZOË"}).status == 409
        variables = os.environ | {"MATCHYARD_TOKEN": token}
        refused = cli("submit", server.url, tmp_path / "wrong.red", "--json", status=1, env=variables)
        assert json.loads(refused.stdout)["message"].startswith("wrong.red:1:")
        accepted = json.loads(cli("submit", server.url, tmp_path / "imp.red", "--json", env=variables).stdout)
        assert accepted == {"name": "Zoë", "version": 2, "accepted": True, "message": "OK."}
        (other,) = json.loads(cli("invite", hosted.folder, "Bob", "--json").stdout)
        starter = server.ask("GET", "/files/thrower.red").text.encode()
        curl = ["curl", "-sS", "--noproxy", "*", "-H", f"Authorization: Bearer {other['token']}"]
        curl += ["-F", "file=@-;filename=w.red", "-F", "name=stone", f"{server.url}/api/entries"]
        assert json.loads(subprocess.check_output(curl, input=starter))["accepted"]
        (hosted.folder / "dwarf.red").write_text(DWARF)
        Yard.until(lambda: server.standings()["games"] == 6)
        assert "seed" not in server.standings()
        Yard.until(lambda: "Its challenge ended" in server.ask("GET", "/me", other["token"]).text)
        host = entrants.renew(hosted.registry, HOST).token
        shown = [
            'id="trace"' in server.ask("GET", "/games/1.html", each).text for each in (None, token, host)
        ]
        assert shown == [False, False, True]
        server.ask("POST", f"/entries/{hosted.entry('Zoë').id}/withdraw", token)
        Yard.until(lambda: server.standings()["games"] == 2)
        assert "Zoë" in server.ask("GET", "/games/1.html").text
        zoe, stone = hosted.entry("Zoë"), hosted.entry("stone")
        assert server.ask("POST", "/manage/state", host, {"action": "pause"}).status == 303
        server.ask("POST", f"/entries/{zoe.id}/versions/2/restore", token)
        Yard.until(
            lambda: "The games are paused" in server.ask("GET", "/").text and hosted.entry("Zoë").playing
        )
        assert server.standings()["games"] == 2
        server.ask("POST", "/manage/state", host, {"action": "resume"})
        Yard.until(lambda: server.standings()["games"] == 6)
        server.ask("POST", f"/manage/entries/{stone.id}/remove", host)
        server.ask("POST", f"/manage/entrants/{stone.entrant}/revoke", host)
        assert server.ask("GET", f"/entries/{stone.id}").status == 404
        assert server.ask("GET", "/me", other["token"]).status == 401
        assert "/join#" in server.ask("POST", "/manage/invite", host, {"names": "Cy"}).text
        assert '"Bob","stone","removed"' in server.ask("GET", "/manage/marks.csv", host).text
        statuses = [server.ask("POST", "/signup", body={"name": ""}).status for _ in range(100)]
        assert statuses == [422] * 98 + [429] * 2
        addresses = [*(f"2001:db8::{each}" for each in range(101)), "2001:db8:0:1::"]
        replies = [server.ask("POST", "/signup", body={"name": ""}, x_forwarded_for=at) for at in addresses]
        assert [reply.status for reply in replies] == [422] * 100 + [429, 422]


def test_unrated_games_are_only_against_levels_and_rivals_that_play_and_are_limited(hosted):
    hosted.settings(move_time=5)
    accept_unchecked(hosted, Ada=0, Bob=1, Cy=2)
    hosted.submit("Ada", "def choose(")
    ada, bob, cy = (hosted.entry(name) for name in ("Ada", "Bob", "Cy"))
    intake.withdraw(hosted.registry, cy)
    hosted.registry.set_state(is_paused=True)
    token = entrants.renew(hosted.registry, ada.entrant).token
    with Server(hosted.folder) as server:

        def ask(rival, version=1):
            form = {"rival": rival, "version": version}
            return server.ask("POST", f"/entries/{ada.id}/unrated", token, form).status

        assert [ask(each) for each in ("mcts:simulations=999", "", ada.id, cy.id, 99)] == [
            422,
            422,
            409,
            409,
            404,
        ]
        assert [ask(bob.id, version) for version in (2, 3, "x")] == [409, 404, 404]
        assert [ask(each) for each in (bob.id, bob.id, "easy", "hard")] == [303, 303, 303, 429]
        submissions.set_removed(hosted.registry, bob.id, True)
        assert [each.rival for each in unrated.waiting(hosted.registry)] == ["easy"]
        assert "has left the contest" in server.ask("GET", f"/entries/{ada.id}", token).text
